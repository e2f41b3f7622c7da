#include "binary/symbols.h"
#include "import/importer.h"
#include "support/io/file.h"
#include "support/text/demangle.h"

#include <elf.h>

static void add_candidate(struct function_finder *finder, struct text name,
                          const struct function_range *range) {
    struct name known = names_find(&finder->foreign->names, name);
    struct function_ranges *candidates = &finder->candidates[known.id];
    if (known.id && (!candidates->count || *VECTOR_LAST(candidates) != range))
        VECTOR_PUSH(candidates, range);
}

// Valgrind prints parameters, and VTune either none or, for an empty list, "(void)".
static void add_spellings(struct function_finder *finder, const char *symbol,
                          const struct function_range *range) {
    SCOPED(freep) char *full = demangle(symbol);
    SCOPED(freep) char *brief = demangle_briefly(symbol);
    SCOPED(freep) char *with_void = xasprintf("%s(void)", brief);
    add_candidate(finder, text_from(symbol), range);
    add_candidate(finder, text_from(full), range);
    add_candidate(finder, text_from(brief), range);
    if (text_ends_with(text_from(full), "()"))
        add_candidate(finder, text_from(with_void), range);
}

static struct name find_object(const struct foreign_profile *foreign, const char *path) {
    VECTOR_FOR_EACH (cost, &foreign->costs)
        if (cost->site.object.id &&
            strcmp(path_base(foreign_string(foreign, cost->site.object)), path_base(path)) == 0)
            return cost->site.object;
    return (struct name){0};
}

void finder_init(struct function_finder *finder, const struct foreign_profile *foreign,
                 struct binary *binary) {
    *finder = (struct function_finder){
        .foreign = foreign,
        .binary = binary,
        .object = find_object(foreign, binary_info(binary)->path),
        .candidates = xcalloc(names_limit(&foreign->names), sizeof(*finder->candidates)),
    };
    if (!finder->object.id && binary_info(binary)->is_program)
        finder->object = find_object(foreign, foreign_string(foreign, foreign->program));
    VECTOR_FOR_EACH (symbol, binary_symbols(binary)) {
        const struct function_range *range =
            symbol->type == STT_FUNC ? binary_function_range_at(binary, symbol->address) : NULL;
        if (range)
            add_spellings(finder, symbol->name, range);
    }
}

void finder_deinit(struct function_finder *finder) {
    for (size_t id = 0; id < names_limit(&finder->foreign->names); id++)
        vector_deinit(&finder->candidates[id]);
    free(finder->candidates);
}

bool finder_may_hold(const struct function_finder *finder, const struct foreign_site *site) {
    return !finder->object.id || name_equal(finder->object, site->object);
}

struct function_ranges finder_find(const struct function_finder *finder,
                                   const struct foreign_site *site) {
    if (!finder_may_hold(finder, site))
        return (struct function_ranges){0};
    struct function_ranges found = finder->candidates[site->signature.id];
    if (!found.count)
        found = finder->candidates[site->function.id];
    VECTOR_FOR_EACH (range, &found)
        if (site->address >= (*range)->start && site->address < (*range)->end)
            return (struct function_ranges){range, 1, 0};
    return found;
}
