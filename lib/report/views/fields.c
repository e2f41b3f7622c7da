// The hot types, field by field.
#include "analysis/types/field_order.h"
#include "report/views/views.h"

static void set_extent(const struct subject *subject, json_object *row,
                       const struct field_row *field, uint64_t offset) {
    json_set_string(row, "name", subject_string(subject, field->name));
    json_set_count(row, "offset", offset);
    json_set_count(row, "size", field->size);
}

static void set_fields(const struct subject *subject, json_object *row,
                       const struct hot_type *type) {
    json_object *list = json_set_list(row, "fields");
    uint64_t end = 0;
    VECTOR_FOR_EACH (entry, &type->fields) {
        const struct field_row *field = *entry;
        json_object *item = json_append_object(list);
        set_extent(subject, item, field, field->offset);
        json_set_string(item, "type", subject_string(subject, field->declared));
        json_set_count(item, "reads", field->reads);
        json_set_count(item, "writes", field->writes);
        if (field->bits) {
            json_set_count(item, "bit", field->bit);
            json_set_count(item, "bits", field->bits);
        }
        if (field->offset > end)
            json_set_count(item, "hole_before", field->offset - end);
        end = max_u64(end, saturating_add(field->offset, field->size));
    }
    if (type->fields.count && type->row->type_size > end)
        json_set_count(row, "padding", type->row->type_size - end);
}

static void set_proposal(const struct subject *subject, json_object *row,
                         const struct hot_type *type) {
    SCOPED(vector_deinit) struct field_order order = field_order_of(subject->profile, type);
    if (!order.count)
        return;
    json_object *proposal = json_set_object(row, "proposal");
    json_set_count(proposal, "size", order.size);
    json_set_count(proposal, "visits", order.visits);
    json_set_count(proposal, "cache_lines_before", order.lines_before);
    json_set_count(proposal, "cache_lines_after", order.lines_after);
    json_object *list = json_set_list(proposal, "fields");
    VECTOR_FOR_EACH (moved, &order)
        set_extent(subject, json_append_object(list), moved->field, moved->offset);
    json_set_format(proposal, "text",
                    "In this order, a use of one object would touch %.2f cache lines instead of "
                    "%.2f. Check first that no file format, ABI or cast depends on the order.",
                    (double)order.lines_after / (double)order.visits,
                    (double)order.lines_before / (double)order.visits);
}

static void set_coverage(json_object *totals, const struct hot_types *types) {
    json_object *coverage = json_set_object(totals, "typed");
    json_set_count(coverage, "accesses", types->typed);
    json_set_share(coverage, "share", types->typed, types->accesses);
    json_set_count(coverage, "unknown", types->accesses - min_u64(types->typed, types->accesses));
    json_set_count(coverage, "own_heap_accesses", types->own_heap.accesses);
    json_set_share(coverage, "own_heap_share", types->own_heap.typed, types->own_heap.accesses);
    json_set_share(coverage, "own_heap_share_in_fields", types->own_heap.in_fields,
                   types->own_heap.accesses);
    SCOPED(buffer_deinit) struct buffer words = {0};
    buffer_printf(&words, "Types cover %.1f%% of all accesses",
                  percent(types->typed, types->accesses));
    if (types->own_heap.accesses)
        buffer_printf(&words, ", and %.1f%% of those that the program's own code made to the heap",
                      percent(types->own_heap.typed, types->own_heap.accesses));
    json_set_format(coverage, "text", "%s.%s", buffer_string(&words),
                    types->typed < types->accesses
                        ? " Spills, what libraries do and the rest are of unknown type, so a field "
                          "may be used more than it shows."
                        : "");
}

void view_fields(struct subject *subject) {
    static const char *const forms[] = {"scalar", "struct", "union"};
    SCOPED(hot_types_deinit) struct hot_types types = hot_types_of(subject->profile);
    json_set_count(subject->totals, "types", types.count);
    set_coverage(subject->totals, &types);
    json_object *list = json_set_list(subject->facts, "types");
    for (size_t i = 0; i < subject_rows(subject, types.count); i++) {
        const struct hot_type *type = &types.items[i];
        json_object *row = json_append_object(list);
        json_set_string(row, "name", subject_string(subject, type->row->type));
        json_set_string(row, "kind", forms[type->row->form % ARRAY_COUNT(forms)]);
        json_set_count(row, "size", type->row->type_size);
        json_set_count(row, "accesses", type->row->accesses);
        json_set_share(row, "share", type->row->accesses, types.accesses);
        json_set_count(row, "reads", type->row->reads);
        json_set_count(row, "writes", type->row->writes);
        json_set_count(row, "on_heap", type->row->on_heap);
        set_fields(subject, row, type);
        set_proposal(subject, row, type);
    }
}
