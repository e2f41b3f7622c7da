// Tells builds that count their own execution. Reshaping their code first would change the counts.
#include "ir.h"
#include "passes.h"

static bool has_named_metadata(LLVMModuleRef module, const char *name) {
    return LLVMGetNamedMetadata(module, name, strlen(name));
}

// The first two are there from the start, and the rest once LLVM has added the counters.
bool is_instrumented(LLVMModuleRef module) {
    if (has_named_metadata(module, "llvm.gcov") ||
        LLVMGetNamedGlobal(module, "__llvm_coverage_mapping"))
        return true;
    FOR_EACH_FUNCTION (function, module)
        if (text_starts_with(value_name(function), "llvm.instrprof."))
            return true;
    return LLVMGetNamedGlobal(module, "__llvm_prf_nm") ||
           LLVMGetNamedGlobal(module, "__llvm_profile_raw_version");
}
