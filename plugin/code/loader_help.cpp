// LLVM loads a sample profile into code that is barely optimised. Most of its branches are about to
// be folded, so they have no machine code and no counts. The loader weighs them evenly, and those
// weights then spoil the branches that they are folded into. So the code is simplified first, as it
// is for an instrumented profile, and the loader meets blocks that the recorded program had too.
#include "code/loader_help.h"

#include "code/line_masks.h"
#include "passes.h"

#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/Inliner.h>
#include <llvm/Transforms/Utils/SizeOpts.h>

using namespace llvm;

namespace {

// The passes that LLVM's own pipeline runs before any inlining.
const char BEFORE_INLINING[] =
    "forceattrs,inferattrs,function(ee-instrument,lower-expect,simplifycfg,sroa,early-cse)";

// Nothing here may rotate or unroll a loop, which would give a line's count to each of its copies.
const char AFTER_INLINING[] =
    "function-attrs,function(sroa,early-cse<memssa>,jump-threading,correlated-propagation,"
    "simplifycfg,instcombine<no-verify-fixpoint>,gvn,jump-threading,memcpyopt,dse,simplifycfg,"
    "instcombine<no-verify-fixpoint>)";

// That of LLVM's own inliner before instrumentation. Larger callees wait for the counts, or they
// would swell cold code, and then each hot copy of it.
constexpr int EARLY_INLINING_THRESHOLD = 75;

bool has_coroutines(const Module &module) {
    return any_of(module, [](const Function &function) {
        return function.getName().starts_with("llvm.coro.");
    });
}

struct SimplifyFirst : PassInfoMixin<SimplifyFirst> {
    const plan *(*get_plan)();
    bool (*is_wanted)(const Module &);
    ModulePassManager passes;

    SimplifyFirst(PassBuilder &builder, const plan *(*get_plan)(),
                  bool (*is_wanted)(const Module &))
        : get_plan(get_plan), is_wanted(is_wanted) {
        InlineParams limits = getInlineParams();
        limits.HintThreshold = limits.DefaultThreshold =
            std::min(limits.DefaultThreshold, EARLY_INLINING_THRESHOLD);
        ModuleInlinerWrapperPass inliner(limits, false);
        cantFail(builder.parsePassPipeline(inliner.getPM(), AFTER_INLINING));
        cantFail(builder.parsePassPipeline(passes, BEFORE_INLINING));
        passes.addPass(std::move(inliner));
        passes.addPass(createModuleToFunctionPassAdaptor(MaskStrayLines()));
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
        // Coroutines have yet to be made fit for optimising.
        if (!is_wanted(module) || !has_sampled_function(wrap(&module), get_plan()) ||
            has_coroutines(module) || is_instrumented(wrap(&module)))
            return PreservedAnalyses::all();
        forbid_early_inlining(wrap(&module), get_plan());
        passes.run(module, analyses);
        allow_inlining(wrap(&module));
        return PreservedAnalyses::none();
    }
};

// Under a sample profile, a call is hot only if the loader left a count on it. Under an
// instrumented one it is as hot as its block, and the inliner weighs what inlining would save
// against its size. The module's own summary is left alone, since LTO needs them all alike.
struct HeatByBlock : PassInfoMixin<HeatByBlock> {
    const plan *(*get_plan)();

    explicit HeatByBlock(const plan *(*get_plan)()) : get_plan(get_plan) {}

    // The profile's own summary counts each inlined copy of a line apart. That spreads the counts
    // so thinly that nearly every call in template code would be hot.
    ProfileSummary as_if_instrumented(ProfileSummary &sampled) const {
        SummaryEntryVector entries;
        for (const ProfileSummaryEntry &entry : sampled.getDetailedSummary()) {
            uint64_t least_count = entry.MinCount, lines = entry.NumCounts;
            find_threshold(get_plan(), entry.Cutoff, &least_count, &lines);
            entries.emplace_back(entry.Cutoff, least_count, lines);
        }
        return ProfileSummary(ProfileSummary::PSK_Instr, entries, sampled.getTotalCount(),
                              sampled.getMaxCount(), sampled.getMaxInternalCount(),
                              sampled.getMaxFunctionCount(), sampled.getNumCounts(),
                              sampled.getNumFunctions());
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
        ProfileSummaryInfo &info = analyses.getResult<ProfileSummaryAnalysis>(module);
        if (!info.hasSampleProfile() || info.hasPartialSampleProfile())
            return PreservedAnalyses::all();
        Metadata *own = module.getProfileSummary(false);
        std::unique_ptr<ProfileSummary> sampled(ProfileSummary::getFromMD(own));
        // The analysis works out its thresholds only when it is made, and only from the module.
        module.setProfileSummary(as_if_instrumented(*sampled).getMD(module.getContext()),
                                 ProfileSummary::PSK_Instr);
        info.~ProfileSummaryInfo();
        new (&info) ProfileSummaryInfo(module);
        module.setProfileSummary(own, ProfileSummary::PSK_Sample);
        return PreservedAnalyses::all();
    }
};

bool wants_speed(OptimizationLevel level) {
    return level == OptimizationLevel::O2 || level == OptimizationLevel::O3;
}

} // namespace

// The loader runs between these two points.
void register_loader_help(PassBuilder &builder, const plan *(*plan)(),
                          bool (*is_wanted)(const Module &)) {
    builder.registerPipelineStartEPCallback(
        [&builder, plan, is_wanted](ModulePassManager &passes, OptimizationLevel level) {
            if (wants_speed(level))
                passes.addPass(SimplifyFirst(builder, plan, is_wanted));
        });
    builder.registerPipelineEarlySimplificationEPCallback(
        [](ModulePassManager &passes, OptimizationLevel level, auto...) {
            if (wants_speed(level))
                passes.addPass(createModuleToFunctionPassAdaptor(UnmaskLines()));
        });
}

void register_block_heat(PassBuilder &builder, const plan *(*plan)()) {
    // Under an instrumented profile LLVM optimises for size whatever is not hot. Samples miss too
    // much for that: a loop that was not seen would lose its vectorisation.
    if (!EnablePGSO.getNumOccurrences())
        EnablePGSO = false;
    builder.registerPipelineEarlySimplificationEPCallback(
        [plan](ModulePassManager &passes, OptimizationLevel level, auto...) {
            if (wants_speed(level))
                passes.addPass(HeatByBlock(plan));
        });
}
