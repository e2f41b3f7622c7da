// Times of whole functions. Each goes to the function's entry, which tells the compiler how hot
// the function is and claims nothing about the paths within it.
#include "import/importer.h"

static void add_time(struct profile *profile, const char *function, struct location entry,
                     uint64_t time) {
    struct samples *samples = profile_function(profile, names_intern(&profile->names, function));
    count_add(&samples->total, time);
    count_add(&samples->head, time);
    count_add(&samples_line(samples, entry)->count, time);
}

static void add_found(struct profile *profile, struct binary *binary,
                      const struct function_range *range, uint64_t time) {
    struct inline_stack stack = binary_inline_stack(binary, range->start);
    struct source_frame entry = stack.depth ? stack.frames[0] : (struct source_frame){0};
    add_time(profile, range->name,
             (struct location){(uint16_t)(entry.line - entry.function_line), 0}, time);
    if (entry.function_file)
        TABLE_ADD(&profile->tables, sources, .function = names_intern(&profile->names, range->name),
                  .file = names_intern(&profile->names, entry.function_file),
                  .line = entry.function_line);
}

// Returns the name for the function's frame. Overloads that cannot be told apart share the time.
static const char *add_cost(const struct importer *importer, const struct function_finder *finder,
                            const struct foreign_cost *cost, struct profile *profile) {
    const char *function = foreign_string(importer->foreign, cost->site.function);
    struct function_ranges found =
        finder ? finder_find(finder, &cost->site) : (struct function_ranges){0};
    uint64_t time = importer_weight(importer, cost);
    if (time && !finder)
        add_time(profile, function, (struct location){0}, time);
    for (size_t i = 0; time && i < found.count; i++)
        add_found(profile, finder->binary, found.items[i], max_u64(time / found.count, 1));
    if (!finder || found.count)
        *importer_status(importer, cost) = COST_USED;
    else if (finder->object.id && finder_may_hold(finder, &cost->site))
        *importer_status(importer, cost) = DROP_NO_LINE_TABLES;
    return found.count == 1 ? found.items[0]->name : function;
}

void import_tree(const struct importer *importer, const struct function_finder *finder,
                 struct profile *profile) {
    SCOPED(vector_deinit) VECTOR(uint64_t) ids = {0};
    VECTOR_FOR_EACH (cost, &importer->foreign->costs) {
        uint64_t parent = cost->caller && ids.count ? ids.items[cost->caller - 1] : 0;
        if (!cost->site.function.id) {
            VECTOR_PUSH(&ids, parent);
            continue;
        }
        bool was_used = *importer_status(importer, cost) == COST_USED;
        const char *function = add_cost(importer, finder, cost, profile);
        bool is_used = !was_used && *importer_status(importer, cost) == COST_USED;
        VECTOR_PUSH(&ids, frame_id(parent, function));
        TABLE_ADD(&profile->tables, frames, .id = *VECTOR_LAST(&ids), .parent = parent,
                  .function = names_intern(&profile->names, function),
                  .self = is_used ? importer_weight(importer, cost) : 0);
    }
}
