// The members that rows of several views have in common.
#include "report/views/views.h"
#include "support/text/demangle.h"

int compare_name_counts(const void *left, const void *right, void *subject) {
    const struct name_count *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : subject_compare(subject, a->name, b->name);
}

void set_symbol(json_object *row, const char *symbol) {
    SCOPED(freep) char *readable = demangle(symbol);
    json_set_string(row, "name", symbol);
    if (strcmp(readable, symbol) != 0)
        json_set_string(row, "demangled", readable);
}

const char *row_title(json_object *row) {
    return json_string(row, json_member(row, "demangled") ? "demangled" : "name");
}

void set_object(const struct subject *subject, json_object *row, struct name object) {
    const struct object_row *known = subject->objects[object.id];
    set_symbol(row, subject_string(subject, known ? known->name : object));
    json_set_string(row, "key", subject_string(subject, object));
    if (known && known->unit.id)
        json_set_string(row, "unit", subject_string(subject, known->unit));
}

char *subject_field(const struct subject *subject, const struct access_row *access) {
    if (access->address)
        return access->field.id ? xstrdup(subject_string(subject, access->field)) : NULL;
    return subject->binary_objects ? object_index_field(subject->binary_objects, access) : NULL;
}

void set_thread(const struct subject *subject, json_object *row, uint64_t process,
                uint32_t thread) {
    const uint64_t *number = u64_map_find(&subject->processes, process);
    json_set_count(row, "process", number ? *number : 0);
    json_set_count(row, "thread", thread);
}

const char *region_name(uint32_t region) {
    static const char *const names[REGION_COUNT] = {
        [REGION_UNKNOWN] = "unknown",
        [REGION_READ_ONLY] = "read-only",
        [REGION_STATIC] = "static",
        [REGION_HEAP] = "heap",
        [REGION_STACK] = "stack",
        [REGION_THREAD_LOCAL] = "thread-local",
        [REGION_OTHER_BINARY] = "other binary",
    };
    return names[region < REGION_COUNT ? region : REGION_UNKNOWN];
}

void access_sum_add(struct access_sum *sum, uint32_t kind, uint64_t count) {
    count_add(&sum->accesses, count);
    count_add(&sum->reads, kind & ACCESS_READ ? count : 0);
    count_add(&sum->writes, kind & ACCESS_WRITE ? count : 0);
    count_add(&sum->atomic, kind & ACCESS_ATOMIC ? count : 0);
}

void set_access_sum(json_object *row, const struct access_sum *sum) {
    json_set_count(row, "accesses", sum->accesses);
    json_set_count(row, "reads", sum->reads);
    json_set_count(row, "writes", sum->writes);
    json_set_count(row, "atomic", sum->atomic);
}
