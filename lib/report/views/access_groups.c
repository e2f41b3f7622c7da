#include "report/views/access_groups.h"

static uint64_t access_hash(struct access_row row) {
    uint64_t place = hash_combine(hash_combine(row.object.id, row.offset), row.size);
    uint64_t site = hash_combine(hash_combine(place, row.function.id), row.line);
    return hash_combine(hash_combine(site, row.process), row.thread);
}

static bool access_equal(struct access_row a, struct access_row b) {
    return name_equal(a.object, b.object) && name_equal(a.field, b.field) && a.offset == b.offset &&
           a.size == b.size && name_equal(a.function, b.function) && name_equal(a.file, b.file) &&
           a.line == b.line && a.process == b.process && a.thread == b.thread && a.kind == b.kind;
}

DEFINE_MAP(group_index, struct access_row, struct access_sum, access_hash, access_equal);

static struct access_row group_key(struct access_row row, unsigned columns) {
    if (!(columns & BY_PLACE))
        row.offset = row.size = row.field.id = 0;
    if (!(columns & BY_SITE))
        row.function.id = row.file.id = row.line = 0;
    if (!(columns & BY_THREAD))
        row.process = row.thread = row.kind = 0;
    return row;
}

static int compare_groups(const void *left, const void *right, void *subject) {
    const struct access_group *first = left, *second = right;
    const struct access_row *a = &first->key, *b = &second->key;
    int order = COMPARE(a->object.id, b->object.id);
    order = order ? order : COMPARE(second->sum.accesses, first->sum.accesses);
    order = order ? order : COMPARE(a->offset, b->offset);
    order = order ? order : COMPARE(a->size, b->size);
    order = order ? order : subject_compare(subject, a->field, b->field);
    order = order ? order : subject_compare(subject, a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    order = order ? order : subject_compare(subject, a->function, b->function);
    order = order ? order : COMPARE(a->process, b->process);
    order = order ? order : COMPARE(a->thread, b->thread);
    return order ? order : COMPARE(a->kind, b->kind);
}

struct access_groups access_groups_of(const struct subject *subject, unsigned columns) {
    SCOPED(group_index_deinit) struct group_index sums = {0};
    const struct table *table =
        &subject->profile->tables.by_id[columns & ON_HEAP ? TABLE_heap_accesses : TABLE_accesses];
    const struct access_row *rows = (const struct access_row *)table->rows;
    for (size_t i = 0; i < table->count; i++)
        access_sum_add(group_index_slot(&sums, group_key(rows[i], columns)), rows[i].kind,
                       rows[i].count);
    struct access_groups groups = {0};
    MAP_FOR_EACH (entry, &sums)
        VECTOR_PUSH(&groups, (struct access_group){entry->key, entry->value});
    VECTOR_SORT_WITH(&groups, compare_groups, subject);
    return groups;
}

static void set_group(const struct subject *subject, json_object *row,
                      const struct access_group *group, unsigned columns) {
    const struct access_row *key = &group->key;
    if (columns & BY_PLACE) {
        json_set_count(row, "offset", key->offset);
        json_set_count(row, "size", key->size);
        SCOPED(freep) char *field = subject_field(subject, key);
        if (field)
            json_set_string(row, "field", field);
    }
    if (columns & BY_SITE) {
        set_symbol(row, subject_string(subject, key->function));
        json_set_string(row, "file", subject_string(subject, key->file));
        json_set_count(row, "line", key->line);
    }
    if (columns & BY_THREAD)
        set_thread(subject, row, key->process, key->thread);
    set_access_sum(row, &group->sum);
}

void set_access_groups(const struct subject *subject, json_object *row, const char *key,
                       const struct access_groups *groups, unsigned columns, struct name object) {
    size_t first = VECTOR_BISECT(group, groups, group->key.object.id < object.id);
    size_t end = VECTOR_BISECT(group, groups, group->key.object.id <= object.id);
    size_t shown = subject_rows(subject, end - first);
    json_object *list = json_set_list(row, key);
    for (size_t i = first; i < first + shown; i++)
        set_group(subject, json_append_object(list), &groups->items[i], columns);
    if (shown < end - first) {
        SCOPED(freep) char *more = xasprintf("more_%s", key);
        json_set_count(row, more, end - first - shown);
    }
}
