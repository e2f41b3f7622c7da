// Every difference between the versions of LLVM that the plugin is built for, 19 to 22.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <optional>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

// Whether a plugin can add a pass to code generation.
#define HAS_MACHINE_PASS_HOOK (LLVM_VERSION_MAJOR >= 22)

// LLVM 19 does not tell a callback which phase of LTO it is in.
using Phase = std::optional<llvm::ThinOrFullLTOPhase>;

// For a pass that is added unless the phase is None. With LLVM 19, clang's mark has to tell.
inline bool is_for_lto(const llvm::Module &module) {
    return LLVM_VERSION_MAJOR > 19 || module.getModuleFlag("EnableSplitLTOUnit");
}

template <typename Callback> void on_optimizer_last(llvm::PassBuilder &builder, Callback callback) {
    builder.registerOptimizerLastEPCallback(
        [callback](llvm::ModulePassManager &passes, llvm::OptimizationLevel level, auto... phase) {
            callback(passes, level, Phase(phase...));
        });
}

// Before 22 there is no such hook, and no data that code generation could split by heat.
template <void (*Callback)(llvm::Module &, llvm::TargetMachine &)>
void on_code_generation([[maybe_unused]] llvm::PassPluginLibraryInfo &info) {
#if LLVM_VERSION_MAJOR >= 22
    info.PreCodeGenCallback = [](llvm::Module &module, llvm::TargetMachine &machine,
                                 llvm::CodeGenFileType, llvm::raw_pwrite_stream &) {
        Callback(module, machine);
        return false;
    };
#endif
}

inline void partition_static_data([[maybe_unused]] llvm::TargetMachine &machine) {
#if LLVM_VERSION_MAJOR >= 22
    machine.Options.EnableStaticDataPartitioning = true;
#endif
}
