#include "placement/identify.h"

#include "ir.h"
#include "support/io/path.h"

#include <unistd.h>

char *module_unit_path(LLVMModuleRef module) {
    size_t size;
    const char *name = LLVMGetSourceFileName(module, &size);
    SCOPED(freep) char *source = xstrndup(name, size);
    SCOPED(freep) char *directory = get_current_dir_name();
    return path_resolve(directory ? directory : "", source);
}

// Passing an address on, as to printf, does not count: the profile charges that to the callee.
static struct verdict hottest_reader(const struct plan *plan, LLVMValueRef address) {
    struct verdict hottest = {0};
    FOR_EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        struct verdict verdict = {0};
        if (is_address_arithmetic(user) && LLVMGetOperand(user, 0) == address && user != address) {
            verdict = hottest_reader(plan, user);
        } else if (LLVMIsALoadInst(user) || LLVMIsAIntrinsicInst(user)) {
            struct source_site site = bridge_source_site(user);
            struct text function =
                site.function ? (struct text){site.function, site.function_size}
                              : value_name(LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
            verdict = plan_for_tables_of(plan, function);
        }
        if (verdict.hot && (!hottest.hot || verdict.hot->rank < hottest.hot->rank))
            hottest = verdict;
    }
    return hottest;
}

// A private global leaves no symbol, so it is known by its bytes or by the code that reads it.
static struct verdict identify_nameless(const struct plan *plan, LLVMValueRef global) {
    if (!LLVMIsGlobalConstant(global))
        return (struct verdict){0};
    struct text bytes;
    bytes.data = bridge_constant_bytes(LLVMGetInitializer(global), &bytes.size);
    struct verdict verdict = bytes.size ? plan_for_literal(plan, bytes) : (struct verdict){0};
    return verdict.heat ? verdict : hottest_reader(plan, global);
}

// The profile has one name for each address, which may be that of an alias.
static struct verdict identify_named(const struct plan *plan, const char *unit,
                                     LLVMValueRef global) {
    bool is_static = LLVMGetLinkage(global) == LLVMInternalLinkage;
    struct verdict verdict = plan_for_symbol(plan, unit, value_name(global), is_static);
    FOR_EACH_USE (use, global)
        if (!verdict.heat && LLVMIsAGlobalAlias(LLVMGetUser(use)))
            verdict = identify_named(plan, unit, LLVMGetUser(use));
    return verdict;
}

struct verdict identify_global(const struct plan *plan, const char *unit, LLVMValueRef global) {
    return LLVMGetLinkage(global) == LLVMPrivateLinkage ? identify_nameless(plan, global)
                                                        : identify_named(plan, unit, global);
}
