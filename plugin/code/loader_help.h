// Gets better branch weights and inlining out of a line profile than LLVM's loader does alone.
#pragma once

namespace llvm {
class PassBuilder;
}

struct plan;

// For a compilation. `plan` is not called until a pipeline runs.
void register_loader_help(llvm::PassBuilder &builder, const plan *(*plan)());

// For a compilation, and again for an LTO link.
void register_block_heat(llvm::PassBuilder &builder, const plan *(*plan)());
