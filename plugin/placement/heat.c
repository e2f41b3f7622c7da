#include "placement/heat.h"

#include "ir.h"
#include "passes.h"

static void set_heat(LLVMValueRef value, LLVMMetadataRef *fields, size_t count) {
    LLVMContextRef context = value_context(value);
    LLVMGlobalSetMetadata(value, metadata_kind(context, "hearth.heat"),
                          LLVMMDNodeInContext2(context, fields, count));
}

void annotate_functions(LLVMModuleRef module, const struct plan *plan) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    FOR_EACH_FUNCTION (function, module) {
        uint64_t samples =
            LLVMIsDeclaration(function) ? 0 : plan_function_samples(plan, value_name(function));
        if (!samples)
            continue;
        LLVMMetadataRef fields[] = {metadata_string(context, "samples"),
                                    metadata_number(context, 64, samples)};
        set_heat(function, fields, ARRAY_COUNT(fields));
    }
}

void annotate_global(LLVMValueRef global, struct verdict verdict) {
    LLVMContextRef context = value_context(global);
    LLVMMetadataRef fields[] = {
        metadata_string(context, "reads"),
        metadata_number(context, 64, verdict.hot ? verdict.hot->reads : 0),
        metadata_string(context, "writes"),
        metadata_number(context, 64, verdict.hot ? verdict.hot->writes : 0),
    };
    set_heat(global, fields, ARRAY_COUNT(fields));
}
