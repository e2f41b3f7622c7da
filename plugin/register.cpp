// Hearth's passes, and where they go in LLVM's pipeline.
//
//     clang -O2 -fpass-plugin=HearthPlugin.so -mllvm -hearth-profile=app.prof
//     opt -load-pass-plugin=HearthPlugin.so -passes=hearth -hearth-profile=app.prof
#include "code/block_layout.h"
#include "code/loader_help.h"
#include "passes.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/RelLookupTableConverter.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

using namespace llvm;

namespace {

cl::opt<std::string> profile_path("hearth-profile", cl::value_desc("file"),
                                  cl::desc("The profile, from hearth convert"));
cl::opt<bool> for_mold("hearth-mold", cl::desc("Name sections for mold, which reads no script"));
cl::opt<bool> refine_weights("hearth-weights",
                             cl::desc("Refine weights and inlining, for a plain line profile"));

// lld parses its options before it loads a plugin, so there one of LLVM's own names the profile.
std::string link_time_profile_path() {
    cl::Option *option = cl::getRegisteredOptions().lookup("sample-profile-file");
    return option ? static_cast<cl::opt<std::string> *>(option)->getValue() : "";
}

// Read once, however many passes and modules there are.
const plan *shared_plan() {
    static const plan *loaded =
        plugin_open_plan((profile_path.empty() ? link_time_profile_path() : profile_path).c_str());
    return loaded;
}

struct HearthPass : PassInfoMixin<HearthPass> {
    using Step = void (*)(LLVMModuleRef, const plan *);
    std::vector<Step> steps;

    HearthPass(std::initializer_list<Step> steps) : steps(steps) {}

    // The steps add metadata, attributes and empty globals, which no analysis depends on.
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        if (!is_instrumented(wrap(&module)))
            for (Step step : steps)
                step(wrap(&module), shared_plan());
        return PreservedAnalyses::all();
    }
    static StringRef name() {
        return "HearthPass";
    }
    static bool isRequired() {
        return true;
    }
};

HearthPass::Step placement_step() {
    return for_mold ? place_globals_for_mold : place_globals;
}

bool add_by_name(StringRef name, ModulePassManager &passes,
                 ArrayRef<PassBuilder::PipelineElement>) {
    if (name != "hearth")
        return false;
    passes.addPass(HearthPass{annotate_virtual_calls, annotate_functions, placement_step()});
    return true;
}

// The linker refuses to combine modules whose summaries differ, as when two programs with a profile
// each share an object. It loads its own profile anyway, and takes the summary from that.
struct DropProfileSummary : PassInfoMixin<DropProfileSummary> {
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        NamedMDNode *flags = module.getModuleFlagsMetadata();
        Metadata *summary = module.getProfileSummary(false);
        if (!summary || is_instrumented(wrap(&module)))
            return PreservedAnalyses::all();
        SmallVector<MDNode *> all(flags->operands());
        flags->clearOperands();
        for (MDNode *flag : all)
            if (flag->getOperand(2) != summary)
                flags->addOperand(flag);
        return PreservedAnalyses::all();
    }
};

void add_first(ModulePassManager &passes, OptimizationLevel level) {
    passes.addPass(HearthPass{annotate_virtual_calls});
    if (level != OptimizationLevel::O0 && !profile_path.empty())
        passes.addPass(HearthPass{exempt_functions_without_lines, name_outlined_functions,
                                  mark_profiled_functions});
}

#if LLVM_VERSION_MAJOR >= 20
void add_last(ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
    if (phase != ThinOrFullLTOPhase::None) {
        passes.addPass(DropProfileSummary());
        passes.addPass(HearthPass{keep_labelled_functions_whole});
    } else {
        // This is about to run anyway, and would replace placed tables with unplaced ones.
        if (level != OptimizationLevel::O0)
            passes.addPass(RelLookupTableConverterPass());
        passes.addPass(HearthPass{keep_fragile_functions_whole});
    }
#else
void add_last(ModulePassManager &passes, OptimizationLevel) {
#endif
    passes.addPass(HearthPass{annotate_functions, placement_step()});
}

void register_link_passes(PassBuilder &builder) {
    auto add_at_link = [](ModulePassManager &passes, auto...) {
        passes.addPass(RelLookupTableConverterPass());
        passes.addPass(HearthPass{place_new_tables, keep_fragile_functions_whole});
    };
    builder.registerOptimizerLastEPCallback(add_at_link);
    builder.registerFullLinkTimeOptimizationLastEPCallback(add_at_link);
    register_block_heat(builder, shared_plan);
}

void register_passes(PassBuilder &builder) {
    builder.registerPipelineParsingCallback(add_by_name);
    builder.registerPipelineStartEPCallback(add_first); // which a link never reaches
    if (!profile_path.empty())
        builder.registerOptimizerLastEPCallback(add_last);
    else if (!link_time_profile_path().empty())
        register_link_passes(builder);
    if (!profile_path.empty() || !link_time_profile_path().empty())
        register_block_layout(shared_plan);
    if (refine_weights) {
        register_loader_help(builder, shared_plan);
        register_block_heat(builder, shared_plan);
    }
}

#if LLVM_VERSION_MAJOR >= 22
// Jump tables and constant pools do not exist until code generation, which can split them by heat.
// The driver has a flag for that, but an older clang would reject it before the version check ran.
bool split_generated_data(Module &module, TargetMachine &machine, CodeGenFileType,
                          raw_pwrite_stream &) {
    machine.Options.EnableStaticDataPartitioning |= !is_instrumented(wrap(&module));
    // Code generation reads only a flow-sensitive profile, and would warn of any other.
    if (!EnableFSDiscriminator)
        machine.setPGOOption(std::nullopt);
    return false;
}
#endif

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    PassPluginLibraryInfo info = {LLVM_PLUGIN_API_VERSION, "Hearth", HEARTH_VERSION,
                                  register_passes};
#if LLVM_VERSION_MAJOR >= 22
    info.PreCodeGenCallback = split_generated_data;
#endif
    return info;
}
