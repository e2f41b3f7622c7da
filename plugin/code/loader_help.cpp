// LLVM loads a sample profile into code that is barely optimised. Most of its branches are about to
// be folded, so they have no machine code and no counts. The loader weighs them evenly, and those
// weights then spoil the branches that they are folded into. So the code is simplified first, as it
// is for an instrumented profile, and the loader meets blocks that the recorded program had too.
#include "code/loader_help.h"

#include "code/line_masks.h"
#include "passes.h"

#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/SizeOpts.h>

using namespace llvm;

namespace {

// Nothing here may rotate or unroll a loop, which would give a line's count to each of its copies.
// The first passes are those that LLVM's own pipeline runs before any inlining.
const char SIMPLIFICATION[] =
    "forceattrs,inferattrs,function(ee-instrument,lower-expect,simplifycfg,sroa,early-cse),"
    "cgscc(inline,function-attrs,function(sroa,early-cse<memssa>,jump-threading,"
    "correlated-propagation,simplifycfg,instcombine<no-verify-fixpoint>,gvn,jump-threading,"
    "memcpyopt,dse,simplifycfg,instcombine<no-verify-fixpoint>))";

bool has_coroutines(const Module &module) {
    return any_of(module, [](const Function &function) {
        return function.getName().starts_with("llvm.coro.");
    });
}

struct SimplifyFirst : PassInfoMixin<SimplifyFirst> {
    const plan *(*get_plan)();
    ModulePassManager passes;

    SimplifyFirst(PassBuilder &builder, const plan *(*get_plan)()) : get_plan(get_plan) {
        cantFail(builder.parsePassPipeline(passes, SIMPLIFICATION));
        passes.addPass(createModuleToFunctionPassAdaptor(MaskStrayLines()));
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
        // Coroutines have yet to be made fit for optimising.
        if (!has_sampled_function(wrap(&module), get_plan()) || has_coroutines(module) ||
            is_instrumented(wrap(&module)))
            return PreservedAnalyses::all();
        forbid_early_inlining(wrap(&module), get_plan());
        passes.run(module, analyses);
        allow_inlining(wrap(&module));
        return PreservedAnalyses::none();
    }
};

#if LLVM_VERSION_MAJOR >= 22
// Under a sample profile, a call is hot only if the loader left a count on it. Under an
// instrumented one it is as hot as its block, and the inliner weighs what inlining would save
// against its size. The module's own summary is left alone, since LTO needs them all alike.
struct HeatByBlock : PassInfoMixin<HeatByBlock> {
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
        ProfileSummaryInfo &info = analyses.getResult<ProfileSummaryAnalysis>(module);
        if (!info.hasSampleProfile() || info.hasPartialSampleProfile())
            return PreservedAnalyses::all();
        std::unique_ptr<ProfileSummary> sampled(
            ProfileSummary::getFromMD(module.getProfileSummary(false)));
        info.refresh(std::make_unique<ProfileSummary>(
            ProfileSummary::PSK_Instr, sampled->getDetailedSummary(), sampled->getTotalCount(),
            sampled->getMaxCount(), sampled->getMaxInternalCount(), sampled->getMaxFunctionCount(),
            sampled->getNumCounts(), sampled->getNumFunctions()));
        return PreservedAnalyses::all();
    }
};
#endif

bool wants_speed(OptimizationLevel level) {
    return level == OptimizationLevel::O2 || level == OptimizationLevel::O3;
}

} // namespace

// The loader runs between these two points.
void register_loader_help(PassBuilder &builder, const plan *(*plan)()) {
    builder.registerPipelineStartEPCallback(
        [&builder, plan](ModulePassManager &passes, OptimizationLevel level) {
            if (wants_speed(level))
                passes.addPass(SimplifyFirst(builder, plan));
        });
    builder.registerPipelineEarlySimplificationEPCallback(
        [](ModulePassManager &passes, OptimizationLevel level, auto...) {
            if (wants_speed(level))
                passes.addPass(createModuleToFunctionPassAdaptor(UnmaskLines()));
        });
}

void register_block_heat([[maybe_unused]] PassBuilder &builder) {
#if LLVM_VERSION_MAJOR >= 22
    // Under an instrumented profile LLVM optimises for size whatever is not hot. Samples miss too
    // much for that: a loop that was not seen would lose its vectorisation.
    if (!EnablePGSO.getNumOccurrences())
        EnablePGSO = false;
    builder.registerPipelineEarlySimplificationEPCallback(
        [](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase) {
            if (wants_speed(level))
                passes.addPass(HeatByBlock());
        });
#endif
}
