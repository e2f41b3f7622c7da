// Limits the inlining that is done before the profile is loaded.
//
// A function's own samples are lost to any copy of it that is inlined so early. And a function that
// the recording never reached would become a cold part of its caller, and its loops would be laid
// out as cold. Left apart, it has no counts at all, and is compiled as without a profile.
#include "ir.h"
#include "layout/plan.h"
#include "passes.h"

#define MARK "hearth-no-early-inlining"

static const LLVMAttributeIndex WHOLE = LLVMAttributeFunctionIndex;

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static bool is_sampled(LLVMValueRef function, const struct plan *plan) {
    return !LLVMIsDeclaration(function) && plan_function_samples(plan, value_name(function));
}

static bool should_stay_apart(LLVMValueRef function, const struct plan *plan) {
    return is_sampled(function, plan) ||
           (!LLVMIsDeclaration(function) &&
            !plan_function_was_reached(plan, value_name(function)) && bridge_has_loop(function));
}

bool has_sampled_function(LLVMModuleRef module, const struct plan *plan) {
    FOR_EACH_FUNCTION (function, module)
        if (is_sampled(function, plan))
            return true;
    return false;
}

void forbid_early_inlining(LLVMModuleRef module, const struct plan *plan) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    unsigned never = attribute_kind("noinline"), always = attribute_kind("alwaysinline");
    FOR_EACH_FUNCTION (function, module) {
        if (!should_stay_apart(function, plan) ||
            LLVMGetEnumAttributeAtIndex(function, WHOLE, never) ||
            LLVMGetEnumAttributeAtIndex(function, WHOLE, always))
            continue;
        LLVMAddAttributeAtIndex(function, WHOLE, LLVMCreateEnumAttribute(context, never, 0));
        LLVMAddAttributeAtIndex(function, WHOLE,
                                LLVMCreateStringAttribute(context, MARK, strlen(MARK), "", 0));
    }
}

void allow_inlining(LLVMModuleRef module) {
    FOR_EACH_FUNCTION (function, module) {
        if (!has_attribute(function, MARK))
            continue;
        LLVMRemoveStringAttributeAtIndex(function, WHOLE, MARK, strlen(MARK));
        LLVMRemoveEnumAttributeAtIndex(function, WHOLE, attribute_kind("noinline"));
    }
}
