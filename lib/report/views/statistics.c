// Statistics of every access, static or not.
#include "report/views/views.h"

enum facet { BY_KIND, BY_SIZE, BY_REGION, BY_ATOMICITY, BY_SOURCE, BY_THREAD, FACET_COUNT };

static const char *const facet_keys[FACET_COUNT] = {
    "by_kind", "by_size", "by_region", "by_atomicity", "by_source", "by_thread",
};

struct class {
    uint64_t process; // zero unless by thread
    uint64_t value;
};

struct class_sum {
    struct access_sum sum;
    uint64_t latency;
};

DEFINE_BYTES_MAP(class_sums, struct class, struct class_sum);

static struct class classify(const struct traffic_row *traffic, enum facet facet) {
    const uint32_t values[FACET_COUNT] = {
        [BY_KIND] = traffic->kind & (ACCESS_READ | ACCESS_WRITE),
        [BY_SIZE] = traffic->size,
        [BY_REGION] = traffic->region < REGION_COUNT ? traffic->region : REGION_UNKNOWN,
        [BY_ATOMICITY] = traffic->kind & ACCESS_ATOMIC,
        [BY_SOURCE] = traffic->source < SOURCE_COUNT ? traffic->source : SOURCE_UNKNOWN,
        [BY_THREAD] = traffic->thread,
    };
    return (struct class){facet == BY_THREAD ? traffic->process : 0, values[facet]};
}

static void set_class(const struct subject *subject, json_object *row, enum facet facet,
                      struct class class) {
    static const char *const kinds[] = {"unknown", "read", "write", "read and write"};
    static const char *const sources[SOURCE_COUNT] = {"unknown", "L1",           "L2",
                                                      "L3",      "another core", "memory"};
    if (facet == BY_KIND)
        json_set_string(row, "kind", kinds[class.value]);
    else if (facet == BY_SIZE)
        json_set_count(row, "size", class.value);
    else if (facet == BY_REGION)
        json_set_string(row, "region", region_name(class.value));
    else if (facet == BY_ATOMICITY)
        json_set_string(row, "atomicity", class.value ? "atomic" : "plain");
    else if (facet == BY_SOURCE)
        json_set_string(row, "source", sources[class.value]);
    else
        set_thread(subject, row, class.process, class.value);
}

static int compare_classes(const void *left, const void *right) {
    const struct class_sums_entry *a = left, *b = right;
    int order = COMPARE(b->value.sum.accesses, a->value.sum.accesses);
    order = order ? order : COMPARE(a->key.process, b->key.process);
    return order ? order : COMPARE(a->key.value, b->key.value);
}

static void list_classes(const struct subject *subject, json_object *list, enum facet facet) {
    SCOPED(class_sums_deinit) struct class_sums sums = {0};
    TABLE_FOR_EACH (traffic, &subject->profile->tables, traffic) {
        struct class_sum *class = class_sums_slot(&sums, classify(traffic, facet));
        access_sum_add(&class->sum, traffic->kind, traffic->count);
        count_add(&class->latency, traffic->latency);
    }
    SCOPED(vector_deinit) VECTOR(struct class_sums_entry) classes = {0};
    MAP_FOR_EACH (class, &sums)
        VECTOR_PUSH(&classes, *class);
    VECTOR_SORT(&classes, compare_classes);
    if (facet == BY_SOURCE && classes.count == 1 && classes.items[0].key.value == SOURCE_UNKNOWN)
        return;
    if (facet == BY_THREAD) {
        json_set_count(subject->totals, "threads", classes.count);
        classes.count = subject_rows(subject, classes.count);
    }
    VECTOR_FOR_EACH (class, &classes) {
        json_object *row = json_append_object(list);
        set_class(subject, row, facet, class->key);
        set_access_sum(row, &class->value.sum);
        if (class->value.latency)
            json_set_count(row, "cycles", class->value.latency);
    }
}

void view_statistics(struct subject *subject) {
    struct access_sum all = {0};
    TABLE_FOR_EACH (traffic, &subject->profile->tables, traffic)
        access_sum_add(&all, traffic->kind, traffic->count);
    json_object *view = json_set_object(subject->facts, "statistics");
    set_access_sum(view, &all);
    for (enum facet facet = 0; facet < FACET_COUNT; facet++)
        list_classes(subject, json_set_list(view, facet_keys[facet]), facet);
}
