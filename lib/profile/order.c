#include "profile/order.h"

#define SORTED_COPY(list_type, source, compare, order)                                             \
    __extension__({                                                                                \
        struct list_type copy_ = {0};                                                              \
        VECTOR_RESERVE(&copy_, (source)->count);                                                   \
        VECTOR_FOR_EACH (item_, source)                                                            \
            VECTOR_PUSH(&copy_, *item_);                                                           \
        VECTOR_SORT_WITH(&copy_, compare, order);                                                  \
        copy_;                                                                                     \
    })

static int compare_texts(const void *a, const void *b, void *context) {
    const struct profile *profile = context;
    const char *first = names_string(&profile->names, *(const struct name *)a);
    const char *second = names_string(&profile->names, *(const struct name *)b);
    int by_digits = profile->traits.md5_names ? COMPARE(strlen(first), strlen(second)) : 0;
    return by_digits ? by_digits : strcmp(first, second);
}

static int order_names(const struct profile_order *order, struct name a, struct name b) {
    return COMPARE(order->ranks[a.id], order->ranks[b.id]);
}

int order_contexts(const struct profile_order *order, struct context a, struct context b) {
    for (size_t i = 0; i < a.depth && i < b.depth; i++) {
        int by_name = order_names(order, a.frames[i].function, b.frames[i].function);
        int by_frame = by_name ? by_name : location_compare(a.frames[i].call, b.frames[i].call);
        if (by_frame)
            return by_frame;
    }
    return COMPARE(a.depth, b.depth);
}

static int compare_roots(const void *left, const void *right, void *order) {
    const struct profile_root *a = left, *b = right;
    int by_total = COMPARE(b->samples->total, a->samples->total);
    return by_total ? by_total : order_contexts(order, a->context, b->context);
}

static int compare_inlinees(const void *left, const void *right, void *order) {
    const struct inlinee *a = left, *b = right;
    int by_location = location_compare(a->at, b->at);
    return by_location ? by_location : order_names(order, a->samples->name, b->samples->name);
}

static int compare_count_names(const void *left, const void *right, void *order) {
    const struct name_count *a = left, *b = right;
    return order_names(order, a->name, b->name);
}

static int compare_counts(const void *left, const void *right, void *order) {
    const struct name_count *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : compare_count_names(a, b, order);
}

struct profile_order profile_order_of(const struct profile *profile) {
    struct profile_order order = {.ranks = xcalloc(names_limit(&profile->names), sizeof(uint32_t))};
    for (uint32_t id = 0; id < names_limit(&profile->names); id++)
        VECTOR_PUSH(&order.names, (struct name){id});
    VECTOR_SORT_WITH(&order.names, compare_texts, profile);
    for (uint32_t rank = 0; rank < order.names.count; rank++)
        order.ranks[order.names.items[rank].id] = rank;
    order.roots = SORTED_COPY(root_list, &profile->roots, compare_roots, &order);
    return order;
}

void profile_order_deinit(struct profile_order *order) {
    vector_deinit(&order->names);
    vector_deinit(&order->roots);
    free(order->ranks);
}

struct inlinee_list order_inlinees(const struct profile_order *order,
                                   const struct samples *caller) {
    return SORTED_COPY(inlinee_list, &caller->inlinees, compare_inlinees, order);
}

struct name_counts order_by_count(const struct profile_order *order,
                                  const struct name_counts *counts) {
    return SORTED_COPY(name_counts, counts, compare_counts, order);
}

struct name_counts order_by_name(const struct profile_order *order,
                                 const struct name_counts *counts) {
    return SORTED_COPY(name_counts, counts, compare_count_names, order);
}

struct name_numbering numbering_begin(const struct profile_order *order) {
    return (struct name_numbering){.numbers = xcalloc(order->names.count, sizeof(uint32_t))};
}

void numbering_seal(struct name_numbering *numbering, const struct profile_order *order) {
    VECTOR_FOR_EACH (name, &order->names) {
        if (!numbering->numbers[name->id])
            continue;
        numbering->numbers[name->id] = numbering->names.count;
        VECTOR_PUSH(&numbering->names, *name);
    }
}

void numbering_deinit(struct name_numbering *numbering) {
    free(numbering->numbers);
    vector_deinit(&numbering->names);
}
