// Finds what a plan says about something in the program that is being compiled.
#include "layout/keys.h"
#include "layout/plan.h"
#include "support/io/path.h"

#define FIND_KEY(vector, key)                                                                      \
    ((vector)->count ? bsearch(&(key), (vector)->items, (vector)->count, sizeof(*(vector)->items), \
                               key_compare)                                                        \
                     : NULL)

static struct verdict verdict_for(const struct plan *plan, uint64_t key) {
    const struct hot_object *hot = FIND_KEY(&plan->hot, key);
    if (hot)
        return (struct verdict){HEAT_HOT, hot};
    if (FIND_KEY(&plan->cold, key))
        return (struct verdict){.heat = HEAT_COLD};
    return (struct verdict){.heat = FIND_KEY(&plan->quiet, key) ? HEAT_QUIET : HEAT_UNKNOWN};
}

static struct verdict verdict_in_unit(const struct plan *plan, const char *unit,
                                      struct text symbol) {
    SCOPED(buffer_deinit) struct buffer key = {0};
    struct verdict verdict =
        verdict_for(plan, key_of_object(object_key_of_symbol(&key, unit, symbol)));
    struct text stem = symbol_stem(symbol);
    if (verdict.heat || stem.size == symbol.size)
        return verdict;
    return verdict_for(plan, key_of_object(object_key_of_symbol(&key, unit, stem)));
}

static struct verdict verdict_as_static(const struct plan *plan, const char *unit,
                                        struct text symbol) {
    struct verdict verdict = {0};
    for (; unit && !verdict.heat; unit = path_shorten(unit))
        verdict = verdict_in_unit(plan, unit, symbol);
    return verdict;
}

// Without DWARF, a global that LTO made local was taken for a static, so a global may have either
// key. A static never borrows a global's, which would be another object's.
struct verdict plan_for_symbol(const struct plan *plan, const char *unit, struct text symbol,
                               bool is_static) {
    symbol = symbol_undecorated(symbol);
    struct verdict verdict = is_static ? (struct verdict){0} : verdict_in_unit(plan, NULL, symbol);
    return verdict.heat ? verdict : verdict_as_static(plan, unit, symbol);
}

struct verdict plan_for_literal(const struct plan *plan, struct text bytes) {
    SCOPED(buffer_deinit) struct buffer key = {0};
    return verdict_for(plan, key_of_object(object_key_of_literal(&key, bytes)));
}

struct verdict plan_for_tables_of(const struct plan *plan, struct text function) {
    return verdict_for(plan, key_of_tables(key_of_function(function)));
}

uint64_t plan_function_samples(const struct plan *plan, struct text function) {
    uint64_t key = key_of_function(function);
    const struct function_heat *heat = FIND_KEY(&plan->functions, key);
    return heat ? heat->samples : 0;
}

bool plan_function_was_reached(const struct plan *plan, struct text function) {
    uint64_t key = key_of_function(function);
    return FIND_KEY(&plan->reached, key);
}

static int most_used_first(const void *left, const void *right) {
    const struct vtable_use *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->vtable, b->vtable);
}

// A discriminator matters only on a line that has several sites: elsewhere it may just have moved.
static void find_vtables(const struct plan *plan, uint64_t key, uint32_t discriminator,
                         struct vtable_uses *uses) {
    size_t first = VECTOR_BISECT(use, &plan->vtable_uses, use->key < key);
    size_t end = VECTOR_BISECT(use, &plan->vtable_uses, use->key <= key);
    const struct vtable_use *all = plan->vtable_uses.items;
    for (size_t i = first; i < end; i++)
        if (all[i].discriminator == discriminator ||
            all[first].discriminator == all[end - 1].discriminator)
            VECTOR_PUSH(uses, all[i]);
    VECTOR_SORT(uses, most_used_first);
}

void plan_vtables_at(const struct plan *plan, struct text function, struct location at,
                     struct vtable_uses *uses) {
    find_vtables(plan, key_of_line(key_of_function(function), at.line), at.discriminator, uses);
}

void plan_vtables_in(const struct plan *plan, struct text function, struct vtable_uses *uses) {
    find_vtables(plan, key_of_every_line(key_of_function(function)), 0, uses);
}
