// Gets better branch weights and inlining out of a line profile than LLVM's loader does alone.
#pragma once

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

struct plan;

// For a compilation. `plan` is not called until a pipeline runs.
void register_loader_help(llvm::PassBuilder &builder, const plan *(*plan)(),
                          bool (*is_wanted)(const llvm::Module &));

// For a compilation, and again for an LTO link.
void register_block_heat(llvm::PassBuilder &builder, const plan *(*plan)());
