// The objects that threads share: who touches what, and what to do about it.
#include "report/views/access_groups.h"
#include "support/io/file.h"
#include "support/text/demangle.h"

#include <inttypes.h>

static bool has_conflict(const struct shared_object *object, enum conflict_kind kind) {
    return object->conflicts[kind].weight;
}

// Threads that keep to their own lines of an object share it too, though at no cost.
static bool is_listed(const struct shared_object *object) {
    return shared_object_weight(object) ||
           (object->sharing == SHARING_CONTENDED && object->is_written);
}

static int compare_shared(const void *left, const void *right, void *subject) {
    const struct shared_object *a = left, *b = right;
    if (is_listed(a) != is_listed(b))
        return COMPARE(is_listed(b), is_listed(a));
    int by_weight = COMPARE(shared_object_weight(b), shared_object_weight(a));
    by_weight = by_weight ? by_weight : COMPARE(a->is_on_heap, b->is_on_heap);
    return by_weight ? by_weight : subject_compare(subject, a->object, b->object);
}

static const char *type_name(const struct subject *subject, struct name type) {
    return type.id ? subject_string(subject, type) : "data of unknown type";
}

static char *describe_place(const struct subject *subject, const struct access_row *access) {
    if (access->address)
        return xasprintf("%s%s%s", type_name(subject, access->object), access->field.id ? "." : "",
                         subject_string(subject, access->field));
    char *field = subject_field(subject, access);
    if (field)
        return field;
    const struct object_row *object = subject->objects[access->object.id];
    SCOPED(freep) char *name =
        demangle(subject_string(subject, object ? object->name : access->object));
    bool is_whole = !access->offset && object && object->size <= access->size;
    return is_whole ? TAKE(name) : xasprintf("%s+%" PRIu64, name, access->offset);
}

static char *describe_access(const struct subject *subject, const struct access_row *access) {
    static const char *const verbs[] = {"touches", "reads", "writes", "updates"};
    SCOPED(freep) char *place = describe_place(subject, access);
    SCOPED(buffer_deinit) struct buffer words = {0};
    buffer_printf(&words, "%s%s %s", access->kind & ACCESS_ATOMIC ? "atomically " : "",
                  verbs[access->kind & (ACCESS_READ | ACCESS_WRITE)], place);
    if (access->file.id && access->line)
        buffer_printf(&words, " at %s:%u", path_base(subject_string(subject, access->file)),
                      access->line);
    return xstrdup(buffer_string(&words));
}

// Whether the two paths part inside brackets, as `slots[0].hits` and `slots[1].hits` do.
static bool are_elements(const char *first, const char *second) {
    bool is_in_index = false;
    for (; *first && *first == *second; first++, second++)
        is_in_index = *first == '[' || (is_in_index && *first != ']');
    return is_in_index;
}

static void advise_on_parts(const struct subject *subject, json_object *row,
                            const struct conflict *conflict) {
    bool own_is_later = conflict->own->offset > conflict->rival->offset;
    SCOPED(freep) char *own = subject_field(subject, conflict->own);
    SCOPED(freep) char *rival = subject_field(subject, conflict->rival);
    if (!own || !rival)
        json_set_string(row, "advice",
                        "The plugin cannot split an object. In the source, give each thread's part "
                        "a cache line of its own with alignas(64). --binary names the parts.");
    else if (are_elements(own, rival))
        json_set_string(row, "advice",
                        "The plugin cannot split an array. In the source, make each thread's "
                        "element a struct with alignas(64), or work in a local and store once.");
    else
        json_set_format(row, "advice",
                        "The plugin cannot split a struct. In the source, declare %s with "
                        "alignas(64), or move it to a variable of its own.",
                        own_is_later ? own : rival);
}

static void advise_on_heap(const struct subject *subject, json_object *row, enum conflict_kind kind,
                           const struct conflict *conflict) {
    static const char allocate[] = "on the heap get it from aligned_alloc, or C++'s new";
    const struct access_row *own = conflict->own, *rival = conflict->rival;
    SCOPED(freep) char *later = describe_place(subject, own->offset > rival->offset ? own : rival);
    if (kind == CONFLICT_WITHIN && !name_equal(own->field, rival->field))
        json_set_format(row, "advice", "Declare %s with alignas(64), and %s.", later, allocate);
    else if (kind == CONFLICT_BETWEEN && own->field.id && !strchr(later, '['))
        json_set_format(row, "advice",
                        "These are neighbouring objects. Declare %s with alignas(64) and %s; or "
                        "have each thread allocate its own.",
                        type_name(subject, own->object), allocate);
    else
        json_set_format(row, "advice",
                        "Make each thread's part a struct with alignas(64) and %s; or work in a "
                        "local and store once.",
                        allocate);
}

static void advise(const struct subject *subject, json_object *row, enum conflict_kind kind,
                   const struct conflict *conflict) {
    if (!conflict->is_established)
        json_set_string(row, "advice", "Too few samples show this to act on: record for longer.");
    else if (kind != CONFLICT_TRUE && conflict->own->address)
        advise_on_heap(subject, row, kind, conflict);
    else if (kind == CONFLICT_WITHIN)
        advise_on_parts(subject, row, conflict);
    else if (kind == CONFLICT_BETWEEN)
        json_set_string(row, "advice",
                        "Rebuild with $(hearth flags PROFILE), and the plugin parts them; or "
                        "declare both with alignas(64).");
    else if ((conflict->own->kind | conflict->rival->kind) & ACCESS_ATOMIC)
        json_set_string(
            row, "advice",
            "No layout helps. If it is a lock, take it less often, or give parts of the data a "
            "lock each. If it is a counter, keep one for each thread and add them up later.");
    else
        json_set_string(
            row, "advice",
            "No layout helps. Write it less often, or work on a copy where the program allows. "
            "These are plain instructions, which a lock or an atomic load or store may "
            "well explain: samples are no proof of a race.");
}

static void set_shared(const struct subject *subject, json_object *row, struct name object,
                       bool is_on_heap) {
    if (!is_on_heap) {
        set_object(subject, row, object);
        return;
    }
    json_set_string(row, "name", type_name(subject, object));
    json_set_format(row, "key", "<heap>%s", subject_string(subject, object));
    json_set_string(row, "region", region_name(REGION_HEAP));
}

static void set_conflict(const struct subject *subject, json_object *row, enum conflict_kind kind,
                         const struct conflict *conflict) {
    static const char *const kinds[] = {"true", "false_within", "false_between"};
    SCOPED(freep) char *own = describe_access(subject, conflict->own);
    SCOPED(freep) char *rival = describe_access(subject, conflict->rival);
    json_set_string(row, "kind", kinds[kind]);
    json_set_count(row, "accesses", conflict->weight);
    json_set_flag(row, "enough", conflict->is_established);
    json_set_flag(row, "pressing", conflict->is_pressing);
    if (kind == CONFLICT_BETWEEN)
        set_shared(subject, json_set_object(row, "neighbour"), conflict->rival->object,
                   conflict->rival->address);
    json_set_format(row, "text", "%s sharing: one thread %s, and another %s%s.",
                    kind == CONFLICT_TRUE ? "True" : "False", own, rival,
                    kind == CONFLICT_TRUE ? "" : ", on the same cache line");
    advise(subject, row, kind, conflict);
}

static const char *sharing_name(const struct shared_object *object) {
    bool is_false = has_conflict(object, CONFLICT_WITHIN) || has_conflict(object, CONFLICT_BETWEEN);
    if (has_conflict(object, CONFLICT_TRUE))
        return is_false ? "both" : "true";
    return is_false ? "false" : "none";
}

static void set_unexamined(json_object *totals, const struct sharing_analysis *sharing) {
    SCOPED(buffer_deinit) struct buffer words = {0};
    buffer_put_string(&words,
                      sharing->traced_accesses
                          ? "Static objects were examined in every sample, and the heap and "
                            "stacks in a random choice of them. The rest is unexamined"
                          : "Only static objects were examined. The heap, stacks and other "
                            "binaries' data are unexamined");
    if (sharing->accesses)
        buffer_printf(&words, ", and took %.0f%% of the accesses",
                      percent(sharing->unexamined_accesses, sharing->accesses));
    buffer_put_string(&words, ".");
    if (sharing->accesses && !sharing->sees_stores)
        buffer_put_string(&words, " No store was sampled, so writers may be missing.");
    json_set_count(totals, "unexamined_accesses", sharing->unexamined_accesses);
    json_set_string(totals, "unexamined", buffer_string(&words));
}

void view_sharing(struct subject *subject) {
    enum { COLUMNS = BY_PLACE | BY_SITE | BY_THREAD };
    struct sharing_analysis *sharing = &subject->sharing;
    VECTOR_FOR_EACH (object, &sharing->heap_objects)
        VECTOR_PUSH(&sharing->objects, *object);
    VECTOR_SORT_WITH(&sharing->objects, compare_shared, subject);
    size_t count = VECTOR_BISECT(object, &sharing->objects, is_listed(object));
    json_set_count(subject->totals, "shared_objects", count);
    set_unexamined(subject->totals, sharing);
    json_object *list = json_set_list(subject->facts, "sharing");
    if (!count)
        return;
    SCOPED(vector_deinit) struct access_groups sites = access_groups_of(subject, COLUMNS);
    SCOPED(vector_deinit) struct access_groups heap_sites =
        access_groups_of(subject, COLUMNS | ON_HEAP);
    for (size_t i = 0; i < subject_rows(subject, count); i++) {
        const struct shared_object *object = &sharing->objects.items[i];
        json_object *row = json_append_object(list);
        set_shared(subject, row, object->object, object->is_on_heap);
        json_set_string(row, "sharing", sharing_name(object));
        json_set_count(row, "contended", shared_object_weight(object));
        json_object *conflicts = json_set_list(row, "conflicts");
        for (enum conflict_kind kind = CONFLICT_KIND_COUNT; kind--;)
            if (has_conflict(object, kind))
                set_conflict(subject, json_append_object(conflicts), kind,
                             &object->conflicts[kind]);
        set_access_groups(subject, row, "sites", object->is_on_heap ? &heap_sites : &sites, COLUMNS,
                          object->object);
    }
}
