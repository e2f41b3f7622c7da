// LLVM looks a function up in the profile by its name up to the first dot, unless an attribute says
// otherwise. clang sets that on the user's functions but not on its own, so `fill.omp_outlined`
// would be given the samples of `fill`.
#include "ir.h"
#include "passes.h"

#include <llvm-c/DebugInfo.h>

static const char policy[] = "sample-profile-suffix-elision-policy";

void name_outlined_functions(LLVMModuleRef module, const struct plan *plan) {
    (void)plan;
    FOR_EACH_FUNCTION (function, module)
        if (has_attribute(function, USES_PROFILE) && !has_attribute(function, policy))
            LLVMAddTargetDependentFunctionAttr(function, policy, "selected");
}

// Samples cannot be matched to a `nodebug` function. LLVM would warn of that, and -Werror fail.
void exempt_functions_without_lines(LLVMModuleRef module, const struct plan *plan) {
    (void)plan;
    FOR_EACH_FUNCTION (function, module)
        if (!LLVMGetSubprogram(function))
            LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, USES_PROFILE,
                                             strlen(USES_PROFILE));
}
