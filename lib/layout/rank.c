// Puts the touched objects in order.
//
// Each starts as a chain of its own. Chains whose objects are used together are joined, strongest
// tie first, while the result fits a page and neither dilutes the other much. Chains then go by
// accesses per byte, except that those of one owner stay side by side, so as to share lines.
#include "layout/usage.h"

#include <assert.h>

enum {
    MOST_DILUTION = 8, // the ratio of densities beyond which chains stay apart
    WEAKEST_TIE = 64,  // a tie counts if it is one in this many of the quieter object's accesses
};

struct chain {
    const struct usage *usage;
    struct chain *next;   // member
    struct chain *joined; // the chain that absorbed this one, or null at a head

    // At a head:
    struct chain *last;
    double accesses, size;
    double owner_density; // of the densest chain with the same owner
};

struct tie {
    struct chain *a, *b;
    uint64_t count;
};

static double density(const struct chain *head) {
    return head->accesses / head->size;
}

static struct chain *head_of(struct chain *member) {
    while (member->joined) {
        if (member->joined->joined)
            member->joined = member->joined->joined;
        member = member->joined;
    }
    return member;
}

static int densest_first(const struct chain *a, const struct chain *b) {
    return density(a) != density(b) ? COMPARE(density(b), density(a))
                                    : COMPARE(a->usage->key, b->usage->key);
}

static void join(struct chain *a, struct chain *b) {
    struct chain *front = densest_first(a, b) < 0 ? a : b, *back = front == a ? b : a;
    if (a == b || a->size + b->size > SMALL_PAGE || density(front) > density(back) * MOST_DILUTION)
        return;
    assert(!a->joined && !b->joined && a->usage->owner == b->usage->owner);
    front->last->next = back;
    front->last = back->last;
    front->accesses += back->accesses;
    front->size += back->size;
    back->joined = front;
}

static int strongest_first(const void *left, const void *right) {
    const struct tie *x = left, *y = right;
    if (x->count != y->count)
        return COMPARE(y->count, x->count);
    return x->a != y->a ? COMPARE(x->a->usage->key, y->a->usage->key)
                        : COMPARE(x->b->usage->key, y->b->usage->key);
}

static bool can_be_neighbours(const struct usage *a, const struct usage *b) {
    return a && b && a->accesses && b->accesses && a->owner == b->owner &&
           a->is_writable == b->is_writable;
}

static void join_partners(struct chain *chains, const struct usages *usages,
                          const struct profile *profile) {
    SCOPED(vector_deinit) VECTOR(struct tie) ties = {0};
    TABLE_FOR_EACH (pair, &profile->tables, pairs) {
        const struct usage *a = usages_find(usages, profile, pair->first);
        const struct usage *b = usages_find(usages, profile, pair->second);
        if (can_be_neighbours(a, b) &&
            pair->count >= min_u64(a->accesses, b->accesses) / WEAKEST_TIE)
            VECTOR_PUSH(&ties, (struct tie){&chains[a - usages->items], &chains[b - usages->items],
                                            pair->count});
    }
    VECTOR_SORT(&ties, strongest_first);
    VECTOR_FOR_EACH (tie, &ties)
        join(head_of(tie->a), head_of(tie->b));
}

DEFINE_VECTOR(chain_heads, struct chain *);
DEFINE_MAP(densities, uint64_t, double, hash_u64, u64_equal);

static void find_owner_densities(const struct chain_heads *heads) {
    SCOPED(densities_deinit) struct densities by_owner = {0};
    VECTOR_FOR_EACH (head, heads) {
        double *most = densities_slot(&by_owner, (*head)->usage->owner);
        if (*most < density(*head))
            *most = density(*head);
    }
    VECTOR_FOR_EACH (head, heads) {
        uint64_t owner = (*head)->usage->owner;
        (*head)->owner_density = owner ? *densities_slot(&by_owner, owner) : density(*head);
    }
}

static int memory_order(const void *left, const void *right) {
    const struct chain *a = *(struct chain *const *)left, *b = *(struct chain *const *)right;
    if (a->owner_density != b->owner_density)
        return COMPARE(b->owner_density, a->owner_density);
    return a->usage->owner != b->usage->owner ? COMPARE(a->usage->owner, b->usage->owner)
                                              : densest_first(a, b);
}

static void append_in_order(const struct chain_heads *heads, struct plan *plan) {
    uint64_t owner = 0;
    uint32_t group = 0;
    VECTOR_FOR_EACH (head, heads) {
        if ((*head)->usage->owner != owner) {
            owner = (*head)->usage->owner;
            group = owner ? plan->hot.count + 1 : 0;
        }
        for (const struct chain *member = *head; member; member = member->next)
            VECTOR_PUSH(&plan->hot, (struct hot_object){
                                        .key = member->usage->key,
                                        .reads = member->usage->reads,
                                        .writes = member->usage->writes,
                                        .rank = plan->hot.count + 1,
                                        .group = group,
                                        .sharing = member->usage->sharing,
                                        .follows_partner = member != *head,
                                    });
    }
}

void usages_rank(const struct usages *usages, const struct profile *profile, struct plan *plan) {
    SCOPED(freep) struct chain *chains = xcalloc(usages->count + 1, sizeof(*chains));
    for (size_t i = 0; i < usages->count; i++)
        chains[i] = (struct chain){
            .usage = &usages->items[i],
            .last = &chains[i],
            .accesses = usages->items[i].accesses,
            .size = max_u64(usages->items[i].size, 1),
        };
    join_partners(chains, usages, profile);

    SCOPED(vector_deinit) struct chain_heads heads = {0};
    for (size_t i = 0; i < usages->count; i++)
        if (chains[i].usage->accesses && !chains[i].joined)
            VECTOR_PUSH(&heads, &chains[i]);
    find_owner_densities(&heads);
    VECTOR_SORT(&heads, memory_order);
    append_in_order(&heads, plan);
}
