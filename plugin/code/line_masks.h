// LLVM's profile loader gives a block the largest count among its instructions' lines. That goes
// wrong for an instruction that has left the rest of its line, or has no line. These passes hide
// such instructions from the loader, behind a discriminator that no profile has, and bring them back.
#pragma once

#include <llvm/IR/PassManager.h>

struct MaskStrayLines : llvm::PassInfoMixin<MaskStrayLines> {
    llvm::PreservedAnalyses run(llvm::Function &, llvm::FunctionAnalysisManager &);
};

struct UnmaskLines : llvm::PassInfoMixin<UnmaskLines> {
    llvm::PreservedAnalyses run(llvm::Function &, llvm::FunctionAnalysisManager &);
};
