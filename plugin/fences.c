#include "fences.h"

#include "ir.h"
#include "layout/sections.h"

#include <llvm-c/Comdat.h>

DEFINE_VECTOR(values, LLVMValueRef);

// Code generation decides late whether a variable is zero-filled, so both kinds are fenced.
static void add_fences(const struct member *member, struct values *fences) {
    LLVMModuleRef module = LLVMGetGlobalParent(member->global);
    LLVMTypeRef nothing = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(module)), 0);
    const char *const kinds[] = {".data", ".bss"};
    for (size_t i = 0; i < ARRAY_COUNT(kinds); i++) {
        SCOPED(freep) char *section = hot_section_name(kinds[i], member->hot);
        LLVMValueRef fence = LLVMAddGlobal(module, nothing, "hearth.fence");
        LLVMSetInitializer(fence, LLVMConstNull(nothing));
        LLVMSetLinkage(fence, LLVMPrivateLinkage);
        LLVMSetAlignment(fence, CACHE_LINE);
        LLVMSetSection(fence, section);
        LLVMSetComdat(fence, LLVMGetComdat(member->global));
        VECTOR_PUSH(fences, fence);
    }
}

// A comdat has sections of its own, so each of its members gets its own fences.
static bool share_fences(const struct member *a, const struct member *b) {
    return a->hot->group == b->hot->group && !LLVMGetComdat(a->global) && !LLVMGetComdat(b->global);
}

static int member_compare(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    if (a->hot->rank != b->hot->rank)
        return COMPARE(a->hot->rank, b->hot->rank);
    return strcmp(value_name(a->global).data, value_name(b->global).data);
}

void fence_groups(LLVMModuleRef module, struct members *members) {
    SCOPED(vector_deinit) struct values fences = {0};
    VECTOR_SORT(members, member_compare);
    VECTOR_FOR_EACH (member, members) {
        if (member == members->items || !share_fences(member - 1, member))
            add_fences(member, &fences);
        bridge_move_global_to_end(member->global);
        if (member == VECTOR_LAST(members) || !share_fences(member, member + 1))
            add_fences(member, &fences);
    }
    if (fences.count)
        bridge_keep_globals(module, fences.items, fences.count);
}
