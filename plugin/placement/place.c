// Puts each global in a section whose name holds its rank, for hearth.ld to sort.
//
// It does so with the attributes behind `#pragma clang section`, which name a section for each kind
// of data and leave code generation to pick the kind. Unlike an outright section, they cannot take
// protection from a constant or put zeros in the file, and they do not stop ThinLTO from importing
// a function that uses a static. They also ride through LTO, whichever linker runs it.
#include "ir.h"
#include "layout/sections.h"
#include "passes.h"
#include "placement/explain.h"
#include "placement/heat.h"
#include "placement/identify.h"
#include "placement/padding.h"

static const struct {
    const char *attribute, *section;
} data_kinds[] = {
    {"bss-section", ".bss"},
    {"data-section", ".data"},
    {"relro-section", ".data.rel.ro"},
    {"rodata-section", ".rodata"},
};

struct placer {
    struct u64_map retained; // the addresses of the globals in llvm.used
    bool tags_memory;
};

static void placer_deinit(struct placer *placer) {
    u64_map_deinit(&placer->retained);
}

static void find_retained(struct placer *placer, LLVMModuleRef module) {
    LLVMValueRef used = LLVMGetNamedGlobal(module, "llvm.used");
    LLVMValueRef list = used ? LLVMGetInitializer(used) : NULL;
    for (int i = 0; list && i < LLVMGetNumOperands(list); i++)
        u64_map_slot(&placer->retained, (uintptr_t)LLVMGetOperand(list, i));
}

static bool any_function_has(LLVMModuleRef module, const char *attribute) {
    unsigned kind = LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
    FOR_EACH_FUNCTION (function, module)
        if (LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind))
            return true;
    return false;
}

static bool is_defined_here(LLVMValueRef global) {
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage &&
           !text_starts_with(value_name(global), "llvm.") &&
           !text_starts_with(value_name(global), "__llvm");
}

static const char *find_obstacle(const struct placer *placer, LLVMValueRef global) {
    if (bridge_has_section(global))
        return "it has a section of its own";
    if (LLVMIsThreadLocal(global))
        return "it is thread-local";
    if (LLVMGetLinkage(global) == LLVMCommonLinkage)
        return "it is a common symbol, which -fno-common would change";
    if (u64_map_find(&placer->retained, (uintptr_t)global))
        return "it is marked to be retained";
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)))
        return "it is in another address space";
    if (bridge_is_far(global))
        return "the code model keeps it with the large data";
    return placer->tags_memory ? "the sanitizer tags it where it is" : NULL;
}

static void name_sections(LLVMValueRef global, struct verdict verdict, enum naming naming) {
    for (size_t i = 0; i < ARRAY_COUNT(data_kinds); i++) {
        const char *kind = data_kinds[i].section;
        SCOPED(freep) char *name = verdict.hot ? hot_section_name(naming, kind, verdict.hot)
                                               : cold_section_name(kind, value_name(global));
        bridge_add_global_attribute(global, data_kinds[i].attribute, name);
    }
}

static int rank_compare(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    return a->hot->rank != b->hot->rank
               ? COMPARE(a->hot->rank, b->hot->rank)
               : strcmp(value_name(a->global).data, value_name(b->global).data);
}

// A link without the script keeps the order of the module, which can gather one file's hot data.
static void move_together(struct members *hot) {
    VECTOR_SORT(hot, rank_compare);
    VECTOR_FOR_EACH (member, hot)
        bridge_move_global_to_end(member->global);
}

static void place_with_naming(LLVMModuleRef module, const struct plan *plan, enum naming naming) {
    if (!bridge_targets_elf(module))
        return;
    SCOPED(placer_deinit) struct placer placer = {
        .tags_memory = any_function_has(module, "sanitize_hwaddress") ||
                       any_function_has(module, "sanitize_memtag"),
    };
    find_retained(&placer, module);
    SCOPED(freep) char *unit = module_unit_path(module);
    SCOPED(vector_deinit) struct members padded = {0}, unpadded = {0};
    bool explains = bridge_wants_remarks(module);
    FOR_EACH_GLOBAL (global, module) {
        if (!is_defined_here(global))
            continue;
        struct verdict verdict = identify_global(plan, unit, global);
        const char *obstacle = find_obstacle(&placer, global);
        if (explains)
            explain_global(global, plan, verdict, obstacle);
        if (verdict.heat != HEAT_HOT && verdict.heat != HEAT_COLD)
            continue;
        annotate_global(global, verdict);
        if (obstacle)
            continue;
        name_sections(global, verdict, naming);
        if (verdict.hot)
            VECTOR_PUSH(verdict.hot->group ? &padded : &unpadded,
                        (struct member){global, verdict.hot});
    }
    move_together(&unpadded);
    pad_groups(module, naming, &padded);
}

void place_globals(LLVMModuleRef module, const struct plan *plan) {
    place_with_naming(module, plan, NAMING_FOR_SCRIPT);
}

void place_globals_for_mold(LLVMModuleRef module, const struct plan *plan) {
    place_with_naming(module, plan, NAMING_FOR_MOLD);
}

void place_new_tables(LLVMModuleRef module, const struct plan *plan) {
    FOR_EACH_GLOBAL (global, module) {
        if (!text_starts_with(value_name(global), "switch.table.") || bridge_has_section(global) ||
            bridge_is_far(global))
            continue;
        struct verdict verdict = identify_global(plan, NULL, global);
        if (verdict.hot)
            name_sections(global, verdict, NAMING_FOR_SCRIPT);
    }
}
