#include "placement/padding.h"

#include "ir.h"

#include <llvm-c/Comdat.h>

DEFINE_VECTOR(values, LLVMValueRef);

enum side { SIDE_FRONT, SIDE_BACK };

// Code generation decides late whether a variable is zero-filled, so both kinds are padded.
static void add_boundaries(const struct member *member, enum side side, enum naming naming,
                           struct values *boundaries) {
    LLVMModuleRef module = LLVMGetGlobalParent(member->global);
    LLVMTypeRef nothing = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(module)), 0);
    const char *const kinds[] = {".data", ".bss"};
    for (size_t i = 0; i < ARRAY_COUNT(kinds); i++) {
        SCOPED(freep) char *section = side == SIDE_FRONT
                                          ? hot_section_name(naming, kinds[i], member->hot)
                                          : end_section_name(naming, kinds[i], member->hot);
        LLVMValueRef boundary = LLVMAddGlobal(module, nothing, "hearth.boundary");
        LLVMSetInitializer(boundary, LLVMConstNull(nothing));
        LLVMSetLinkage(boundary, LLVMPrivateLinkage);
        LLVMSetAlignment(boundary, CACHE_LINE);
        if (strcmp(kinds[i], ".bss") == 0) // an outright section might take room in the file
            bridge_add_global_attribute(boundary, "bss-section", section);
        else
            LLVMSetSection(boundary, section);
        if (side == SIDE_FRONT)
            LLVMSetComdat(boundary, LLVMGetComdat(member->global));
        VECTOR_PUSH(boundaries, boundary);
    }
}

// A comdat has sections of its own, so each of its members gets its own boundaries.
static bool share_boundaries(const struct member *a, const struct member *b) {
    return a->hot->group == b->hot->group && !LLVMGetComdat(a->global) && !LLVMGetComdat(b->global);
}

static int member_compare(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    if (a->hot->group != b->hot->group)
        return COMPARE(a->hot->group, b->hot->group);
    if (!LLVMGetComdat(a->global) != !LLVMGetComdat(b->global))
        return LLVMGetComdat(a->global) ? 1 : -1;
    if (a->hot->rank != b->hot->rank)
        return COMPARE(a->hot->rank, b->hot->rank);
    return strcmp(value_name(a->global).data, value_name(b->global).data);
}

void pad_groups(LLVMModuleRef module, enum naming naming, struct members *members) {
    if (!members->count)
        return;
    SCOPED(vector_deinit) struct values fronts = {0}, backs = {0};
    VECTOR_SORT(members, member_compare);
    VECTOR_FOR_EACH (member, members) {
        if (member == members->items || !share_boundaries(member - 1, member))
            add_boundaries(member, SIDE_FRONT, naming, &fronts);
        bridge_move_global_to_end(member->global);
        if (member == VECTOR_LAST(members) || !share_boundaries(member, member + 1))
            add_boundaries(member, SIDE_BACK, naming, &backs);
    }
    bridge_keep_globals(module, fronts.items, fronts.count, KEEP_FROM_OPTIMISER);
    bridge_keep_globals(module, backs.items, backs.count, KEEP_FROM_LINKER_TOO);
}
