// Lets LLVM compare vtables at a hot virtual call, rather than load and compare the function.
//
// Its promotion pass can, given the value profile that instrumentation would have put on the load
// of the vtable pointer. This writes one from samples.
#include "ir.h"
#include "layout/plan.h"
#include "passes.h"

enum { VALUE_KIND_VTABLE = 2 };

// LLVM wants vtable counts that cover the call counts, which were sampled at another rate. Only
// their proportions matter otherwise, so they are scaled to more than any call could reach.
#define SCALED_TOTAL 0x1p56

struct virtual_call {
    LLVMValueRef call, slot_load, vtable_load;
};

static bool match_virtual_call(LLVMValueRef instruction, struct virtual_call *found) {
    if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
        return false;
    LLVMValueRef slot_load = LLVMIsALoadInst(LLVMGetCalledValue(instruction));
    if (!slot_load)
        return false;
    LLVMValueRef vtable = LLVMGetOperand(slot_load, 0);
    if (LLVMIsAGetElementPtrInst(vtable))
        vtable = LLVMGetOperand(vtable, 0);
    *found = (struct virtual_call){instruction, slot_load, LLVMIsALoadInst(vtable)};
    return found->vtable_load;
}

static void find_uses(const struct plan *plan, LLVMValueRef instruction, struct vtable_uses *uses) {
    struct source_site site = bridge_source_site(instruction);
    if (site.function)
        plan_vtables_at(plan, (struct text){site.function, site.function_size},
                        (struct location){site.line_offset, site.discriminator}, uses);
}

static bool has_type_test(LLVMValueRef vtable_load) {
    FOR_EACH_USE (use, vtable_load) {
        LLVMValueRef user = LLVMIsAIntrinsicInst(LLVMGetUser(use));
        if (user && text_ends_with(value_name(LLVMGetCalledValue(user)), ".type.test"))
            return true;
    }
    return false;
}

static void set_value_profile(LLVMValueRef vtable_load, const struct vtable_uses *uses) {
    LLVMContextRef context = value_context(vtable_load);
    double seen = 0;
    VECTOR_FOR_EACH (use, uses)
        seen += use->count;
    SCOPED(vector_deinit) VECTOR(LLVMMetadataRef) fields = {0};
    VECTOR_PUSH(&fields, metadata_string(context, "VP"));
    VECTOR_PUSH(&fields, metadata_number(context, 32, VALUE_KIND_VTABLE));
    VECTOR_PUSH(&fields, metadata_number(context, 64, SCALED_TOTAL));
    VECTOR_FOR_EACH (use, uses) {
        VECTOR_PUSH(&fields, metadata_number(context, 64, use->vtable));
        VECTOR_PUSH(&fields,
                    metadata_number(context, 64, seen ? use->count / seen * SCALED_TOTAL : 0));
    }
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, fields.items, fields.count);
    LLVMSetMetadata(vtable_load, metadata_kind(context, "prof"),
                    LLVMMetadataAsValue(context, node));
}

static void annotate_call(const struct virtual_call *site, const struct vtable_uses *uses) {
    if (!uses->count)
        return;
    if (!has_type_test(site->vtable_load)) {
        bridge_remark(site->call, REMARK_MISSED, "NoTypeTest",
                      "virtual call cannot compare vtables without -flto -fwhole-program-vtables");
        return;
    }
    set_value_profile(site->vtable_load, uses);
    SCOPED(freep) char *message = xasprintf("virtual call may compare against %zu sampled vtable%s",
                                            uses->count, plural(uses->count));
    bridge_remark(site->call, REMARK_PASSED, "Vtables", message);
}

// Returns whether the profile has the call's line.
static bool annotate_by_line(const struct plan *plan, const struct virtual_call *site) {
    // The slot is read by the call itself, or else by an instruction of its own.
    SCOPED(vector_deinit) struct vtable_uses uses = {0};
    find_uses(plan, site->call, &uses);
    if (!uses.count)
        find_uses(plan, site->slot_load, &uses);
    annotate_call(site, &uses);
    return uses.count;
}

static void annotate_calls_in(const struct plan *plan, LLVMValueRef function) {
    SCOPED(vector_deinit) VECTOR(struct virtual_call) sites = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            struct virtual_call site;
            if (match_virtual_call(instruction, &site))
                VECTOR_PUSH(&sites, site);
        }
    }
    bool found_any = false;
    VECTOR_FOR_EACH (site, &sites)
        found_any |= annotate_by_line(plan, site);
    if (found_any || !sites.count)
        return;

    // The lines may have moved. LLVM ignores the vtables that do not lead to a call's hot targets.
    SCOPED(vector_deinit) struct vtable_uses uses = {0};
    plan_vtables_in(plan, value_name(function), &uses);
    VECTOR_FOR_EACH (site, &sites)
        annotate_call(site, &uses);
}

void annotate_virtual_calls(LLVMModuleRef module, const struct plan *plan) {
    if (!plan->vtable_uses.count)
        return;
    FOR_EACH_FUNCTION (function, module)
        annotate_calls_in(plan, function);
}
