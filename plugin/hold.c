// A function's own samples are lost to any copy of it that is inlined before the profile is loaded.
// So only functions that have none are inlined that early: the recorded build inlined them too.
#include "ir.h"
#include "layout/plan.h"
#include "passes.h"

#define HELD "hearth-held"

static const LLVMAttributeIndex WHOLE = LLVMAttributeFunctionIndex;

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static bool is_sampled(LLVMValueRef function, const struct plan *plan) {
    return !LLVMIsDeclaration(function) && plan_function_samples(plan, value_name(function));
}

bool has_sampled_function(LLVMModuleRef module, const struct plan *plan) {
    FOR_EACH_FUNCTION (function, module)
        if (is_sampled(function, plan))
            return true;
    return false;
}

void hold_sampled_functions(LLVMModuleRef module, const struct plan *plan) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    unsigned never = attribute_kind("noinline"), always = attribute_kind("alwaysinline");
    FOR_EACH_FUNCTION (function, module) {
        if (!is_sampled(function, plan) || LLVMGetEnumAttributeAtIndex(function, WHOLE, never) ||
            LLVMGetEnumAttributeAtIndex(function, WHOLE, always))
            continue;
        LLVMAddAttributeAtIndex(function, WHOLE, LLVMCreateEnumAttribute(context, never, 0));
        LLVMAddAttributeAtIndex(function, WHOLE,
                                LLVMCreateStringAttribute(context, HELD, strlen(HELD), "", 0));
    }
}

void release_functions(LLVMModuleRef module) {
    FOR_EACH_FUNCTION (function, module) {
        if (!LLVMGetStringAttributeAtIndex(function, WHOLE, HELD, strlen(HELD)))
            continue;
        LLVMRemoveStringAttributeAtIndex(function, WHOLE, HELD, strlen(HELD));
        LLVMRemoveEnumAttributeAtIndex(function, WHOLE, attribute_kind("noinline"));
    }
}
