// The pages and cache lines that the static accesses fall on, in one binary or in two.
#include "report/views/access_groups.h"

enum { MOST_ACCESS_SIZE = 512, MOST_OBJECTS_NAMED = 8 };

struct layout {
    const char *role, *binary;
    struct object_index *index; // null for the recorded build, which the profile describes
};

DEFINE_VECTOR(layouts, struct layout);

// The part of one access that lies on one cache line.
struct piece {
    uint64_t line, bytes; // an address, and a bit for each byte from there
    const struct access_group *group;
};

DEFINE_VECTOR(pieces, struct piece);

static bool locate(const struct subject *subject, const struct layout *layout, struct name object,
                   uint64_t *address) {
    if (layout->index)
        return object_index_address(layout->index, object, address);
    const struct placement_row *placement = TABLE_FIND(
        &subject->profile->tables, placements, .build_id = subject->main_build, .object = object);
    if (placement)
        *address = placement->address;
    return placement;
}

static void add_pieces(struct pieces *pieces, const struct access_group *group, uint64_t address) {
    for (uint64_t left = min_u64(max_u64(group->key.size, 1), MOST_ACCESS_SIZE); left;) {
        uint64_t start = address % CACHE_LINE, size = min_u64(left, CACHE_LINE - start);
        uint64_t bytes = UINT64_MAX >> (CACHE_LINE - size) << start;
        VECTOR_PUSH(pieces, (struct piece){address - start, bytes, group});
        address += size;
        left -= size;
    }
}

static int compare_pieces(const void *left, const void *right, void *subject) {
    const struct piece *a = left, *b = right;
    int order = COMPARE(a->line, b->line);
    order = order ? order : COMPARE(__builtin_ctzll(a->bytes), __builtin_ctzll(b->bytes));
    return order ? order : subject_compare(subject, a->group->key.object, b->group->key.object);
}

// One cache line, which `pieces` from `first` to `end` fall on.
struct line {
    const struct piece *first, *end;
    uint64_t bytes, accesses, writes;
};

static struct line line_from(const struct piece *first, const struct piece *limit) {
    struct line line = {.first = first, .end = first};
    for (; line.end != limit && line.end->line == first->line; line.end++) {
        line.bytes |= line.end->bytes;
        count_add(&line.accesses, line.end->group->sum.accesses);
        count_add(&line.writes, line.end->group->sum.writes);
    }
    return line;
}

static void set_line(const struct subject *subject, json_object *row, const struct line *line) {
    json_set_count(row, "address", line->first->line);
    json_set_count(row, "accesses", line->accesses);
    json_set_count(row, "writes", line->writes);
    json_set_count(row, "bytes", __builtin_popcountll(line->bytes));
    json_object *objects = json_set_list(row, "objects");
    for (const struct piece *piece = line->first; piece != line->end; piece++) {
        struct name object = piece->group->key.object;
        bool is_new = piece == line->first || !name_equal(object, piece[-1].group->key.object);
        if (is_new && json_length(objects) < MOST_OBJECTS_NAMED)
            set_object(subject, json_append_object(objects), object);
    }
}

static json_object *append_page(json_object *map, uint64_t address) {
    json_object *page = json_append_object(map);
    json_set_count(page, "address", address);
    return json_set_list(page, "lines");
}

static void set_map(const struct subject *subject, json_object *view, const struct pieces *pieces) {
    json_object *map = json_set_list(view, "map"), *page_lines = NULL;
    uint64_t pages = 0, lines = 0, bytes = 0;
    for (size_t next = 0; next < pieces->count; lines++) {
        struct line line = line_from(pieces->items + next, pieces->items + pieces->count);
        uint64_t page = align_down(line.first->line, SMALL_PAGE);
        if (!next || line.first[-1].line < page) {
            pages++;
            page_lines = subject_rows(subject, lines + 1) > lines ? append_page(map, page) : NULL;
        }
        if (page_lines)
            set_line(subject, json_append_object(page_lines), &line);
        bytes += __builtin_popcountll(line.bytes);
        next = line.end - pieces->items;
    }
    json_set_count(view, "pages", pages);
    json_set_count(view, "cache_lines", lines);
    json_set_count(view, "bytes", bytes);
}

// Footprints compare only if they are of the same objects, so each must be in every layout.
static void set_layout(const struct subject *subject, json_object *view,
                       const struct layout *layout, const struct layouts *all,
                       const struct access_groups *groups) {
    SCOPED(vector_deinit) struct pieces pieces = {0};
    uint64_t left_out = 0, address = 0;
    VECTOR_FOR_EACH (group, groups) {
        bool is_everywhere = true;
        VECTOR_FOR_EACH (other, all)
            is_everywhere &= locate(subject, other, group->key.object, &address);
        if (is_everywhere && locate(subject, layout, group->key.object, &address))
            add_pieces(&pieces, group, address + group->key.offset);
        else
            count_add(&left_out, group->sum.accesses);
    }
    VECTOR_SORT_WITH(&pieces, compare_pieces, subject);
    json_set_string(view, "role", layout->role);
    json_set_string(view, "binary", layout->binary);
    json_set_count(view, "left_out", left_out);
    set_map(subject, view, &pieces);
}

static struct layout layout_of(const struct subject *subject, const char *role,
                               struct binary *binary) {
    return (struct layout){role, binary_info(binary)->path,
                           object_index_new(binary, subject->profile)};
}

void view_layout(struct subject *subject) {
    const struct fact_options *options = subject->options;
    json_object *list = json_set_list(subject->facts, "layouts");
    SCOPED(vector_deinit) struct access_groups groups = access_groups_of(subject, BY_PLACE);
    if (!groups.count)
        return;
    SCOPED(vector_deinit) struct layouts layouts = {0};
    VECTOR_PUSH(&layouts, options->before ? layout_of(subject, "before", options->before)
                                          : (struct layout){"recorded", "", NULL});
    if (options->after)
        VECTOR_PUSH(&layouts, layout_of(subject, "after", options->after));
    VECTOR_FOR_EACH (layout, &layouts)
        set_layout(subject, json_append_object(list), layout, &layouts, &groups);
    VECTOR_FOR_EACH (layout, &layouts)
        object_index_free(layout->index);
}
