// Leaves word in the object file of the functions that the profile reached. See profile/marks.h.
#include "profile/marks.h"
#include "ir.h"
#include "layout/keys.h"
#include "passes.h"

static void put_mark(struct buffer *assembly, LLVMValueRef function) {
    SCOPED(vector_deinit) struct line_set lines = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block)
            line_set_add(&lines, bridge_source_site(instruction).line_offset);
    }
    line_set_add(&lines, bridge_opening_line_offset(function));
    buffer_put_string(assembly, ".asciz \"");
    mark_encode(assembly, key_of_function(value_name(function)), &lines);
    buffer_put_string(assembly, "\"\n");
}

// Only assembly can make a section that is not loaded. The linker merges its equal strings.
void mark_profiled_functions(LLVMModuleRef module, const struct plan *plan) {
    if (!bridge_targets_elf(module))
        return;
    SCOPED(buffer_deinit) struct buffer assembly = {0};
    buffer_put_string(&assembly, ".pushsection " MARKS_SECTION ",\"MS\",%progbits,1\n.byte 0\n");
    buffer_printf(&assembly, ".asciz \"" STAMP_FORMAT "\"\n", plan_stamp(plan));
    FOR_EACH_FUNCTION (function, module)
        if (has_attribute(function, USES_PROFILE) && !LLVMIsDeclaration(function) &&
            plan_function_was_reached(plan, value_name(function)))
            put_mark(&assembly, function);
    buffer_put_string(&assembly, ".popsection\n");
    LLVMAppendModuleInlineAsm(module, assembly.items, assembly.count);
}
