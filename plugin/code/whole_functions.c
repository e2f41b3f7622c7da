// Exempts from splitting the functions that it could break.
//
// The distance between two labels is a constant only within one section. And llvm-bolt loses the
// exception tables of a split function. LLVM leaves alone any function that names its own section,
// so each of these is given one, among the hot code if it has samples.
#include "ir.h"
#include "layout/plan.h"
#include "passes.h"

// A label or a directive may pair up with one in another statement.
static bool may_define_labels(LLVMValueRef instruction) {
    struct text assembly;
    assembly.data = bridge_assembly_text(instruction, &assembly.size);
    return assembly.size &&
           (memchr(assembly.data, ':', assembly.size) || memchr(assembly.data, '.', assembly.size));
}

static bool has_labels(LLVMValueRef function) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (may_define_labels(instruction))
                return true;
    return bridge_has_labels(function);
}

static bool is_fragile(LLVMValueRef function) {
    return LLVMHasPersonalityFn(function) || has_labels(function);
}

static void keep_whole(LLVMModuleRef module, const struct plan *plan,
                       bool (*should)(LLVMValueRef function)) {
    if (!bridge_targets_elf(module))
        return;
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function) || !bridge_can_be_split(function) || !should(function))
            continue;
        SCOPED(freep) char *section = xasprintf(
            ".text.%s%.*s", plan_function_was_reached(plan, value_name(function)) ? "hot." : "",
            TEXT_ARGS(value_name(function)));
        LLVMSetSection(function, section);
    }
}

void keep_fragile_functions_whole(LLVMModuleRef module, const struct plan *plan) {
    keep_whole(module, plan, is_fragile);
}

// Before an LTO link, a section can keep a function from being imported, so this marks fewer.
void keep_labelled_functions_whole(LLVMModuleRef module, const struct plan *plan) {
    keep_whole(module, plan, has_labels);
}
