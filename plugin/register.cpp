// Hearth's passes, and where they go in LLVM's pipeline.
//
//     clang -O2 -fpass-plugin=HearthPlugin.so -mllvm -hearth-profile=app.prof
//     HEARTH_PROFILE=app.prof clang -O2 -fpass-plugin=HearthPlugin.so
//     opt -load-pass-plugin=HearthPlugin.so -passes=hearth -hearth-profile=app.prof
#include "code/block_layout.h"
#include "code/loader_help.h"
#include "llvm_versions.h"
#include "passes.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/RelLookupTableConverter.h>

using namespace llvm;

namespace {

cl::opt<std::string> profile_path("hearth-profile", cl::value_desc("file"),
                                  cl::desc("The profile, from hearth convert"));
cl::opt<bool> for_mold("hearth-mold", cl::desc("Name sections for mold, which reads no script"));
cl::opt<bool> refine_weights("hearth-weights",
                             cl::desc("Refine weights and inlining, for a plain line profile"));

// lld and rustc parse their options before they load a plugin, so there one of LLVM's own names the
// profile. The environment serves a compiler that passes on no options at all.
std::string find_profile() {
    if (!profile_path.empty())
        return profile_path;
    cl::Option *option = cl::getRegisteredOptions().lookup("sample-profile-file");
    std::string path = option ? static_cast<cl::opt<std::string> *>(option)->getValue() : "";
    const char *variable = getenv("HEARTH_PROFILE");
    return path.empty() && variable ? variable : path;
}

// Read once, however many passes and modules there are.
const plan *shared_plan() {
    static const plan *loaded = plugin_open_plan(find_profile().c_str());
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
        if (!summary || !is_for_lto(module) || is_instrumented(wrap(&module)))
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
    if (level != OptimizationLevel::O0 && !find_profile().empty())
        passes.addPass(HearthPass{exempt_functions_without_lines, name_outlined_functions,
                                  mark_profiled_functions});
}

void add_at_link(ModulePassManager &passes, OptimizationLevel) {
    passes.addPass(RelLookupTableConverterPass());
    passes.addPass(HearthPass{place_new_tables, keep_fragile_functions_whole});
}

void add_last(ModulePassManager &passes, OptimizationLevel level, Phase phase) {
    if (phase == ThinOrFullLTOPhase::None) {
        // This is about to run anyway, and would replace placed tables with unplaced ones.
        if (level != OptimizationLevel::O0)
            passes.addPass(RelLookupTableConverterPass());
        passes.addPass(HearthPass{keep_fragile_functions_whole});
    } else {
        passes.addPass(DropProfileSummary());
        passes.addPass(HearthPass{keep_labelled_functions_whole});
    }
    passes.addPass(HearthPass{annotate_functions, placement_step()});
}

// Hearth's flags for rustc cannot say -hearth-weights, and always mean it.
bool wants_weights(const Module &module) {
    return refine_weights || any_of(module.debug_compile_units(), [](const DICompileUnit *unit) {
               return unit->getProducer().contains("rustc version");
           });
}

void register_passes(PassBuilder &builder) {
    builder.registerPipelineParsingCallback(add_by_name);
    auto is_link = std::make_shared<bool>(profile_path.empty());
    builder.registerPipelineStartEPCallback(
        [is_link](ModulePassManager &passes, OptimizationLevel level) {
            *is_link = false; // a link never comes here
            add_first(passes, level);
        });
    if (!find_profile().empty()) {
        on_optimizer_last(
            builder, [is_link](ModulePassManager &passes, OptimizationLevel level, Phase phase) {
                *is_link ? add_at_link(passes, level) : add_last(passes, level, phase);
            });
        builder.registerFullLinkTimeOptimizationLastEPCallback(add_at_link);
        register_block_layout(shared_plan);
    }
    if (refine_weights || (profile_path.empty() && !find_profile().empty())) {
        register_loader_help(builder, shared_plan, wants_weights);
        register_block_heat(builder, shared_plan);
    }
}

// Jump tables and constant pools do not exist until code generation, which can split them by heat.
// The driver has a flag for that, but an older clang would reject it before the version check ran.
void split_generated_data(Module &module, TargetMachine &machine) {
    if (!is_instrumented(wrap(&module)))
        partition_static_data(machine);
    // Code generation reads only a flow-sensitive profile, and would warn of any other.
    if (!EnableFSDiscriminator)
        machine.setPGOOption(std::nullopt);
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    PassPluginLibraryInfo info = {LLVM_PLUGIN_API_VERSION, "Hearth", HEARTH_VERSION,
                                  register_passes};
    on_code_generation<split_generated_data>(info);
    return info;
}
