// Counts by line, with no binary to say where functions start or what was inlined. A function is
// taken to start at its first counted line, in the file that holds most of its counts.
#include "import/importer.h"

struct function_file {
    struct name function, file;
};

struct extent {
    struct name file;
    uint32_t first_line;
    uint64_t count;
};

DEFINE_BYTES_MAP(extents, struct function_file, struct extent);

// Indexed by the function's name.
static struct extent *find_homes(const struct importer *importer) {
    const struct foreign_profile *foreign = importer->foreign;
    SCOPED(extents_deinit) struct extents extents = {0};
    struct extent *homes = xcalloc(names_limit(&foreign->names), sizeof(*homes));
    VECTOR_FOR_EACH (cost, &foreign->costs) {
        const struct foreign_site *site = &cost->site;
        struct extent *extent =
            extents_slot(&extents, (struct function_file){site->function, site->file});
        extent->file = site->file;
        count_add(&extent->count, importer_weight(importer, cost));
        if (site->line && (!extent->first_line || site->line < extent->first_line))
            extent->first_line = site->line;
        if (extent->count >= homes[site->function.id].count)
            homes[site->function.id] = *extent;
    }
    return homes;
}

// Null for a line that lies in another file, or that has no number though others do.
static struct body_line *line_of(struct samples *samples, const struct extent *home,
                                 const struct foreign_site *site) {
    uint32_t offset = site->line - home->first_line;
    bool is_home = name_equal(site->file, home->file) && offset <= INT16_MAX;
    return is_home ? samples_line(samples, (struct location){offset, 0}) : NULL;
}

static void add_calls(const struct importer *importer, const struct extent *homes,
                      struct profile *profile) {
    VECTOR_FOR_EACH (call, &importer->foreign->calls) {
        struct name callee_name = importer_name(importer, profile, call->to.function);
        struct samples *callee = profile_find_function(profile, callee_name);
        struct samples *caller =
            profile_find_function(profile, importer_name(importer, profile, call->from.function));
        struct body_line *line =
            caller ? line_of(caller, &homes[call->from.function.id], &call->from) : NULL;
        if (callee)
            count_add(&callee->head, call->count);
        if (line && call->count)
            name_counts_add(&line->targets, callee_name, call->count);
    }
}

void import_names(const struct importer *importer, struct profile *profile) {
    const struct foreign_profile *foreign = importer->foreign;
    SCOPED(freep) struct extent *homes = find_homes(importer);
    VECTOR_FOR_EACH (cost, &foreign->costs) {
        const struct foreign_site *site = &cost->site;
        *importer_status(importer, cost) = COST_USED;
        import_cost(importer, cost, foreign_string(foreign, site->function),
                    foreign_string(foreign, site->file), site->line, profile);
        uint64_t count = importer_weight(importer, cost);
        if (!count)
            continue;
        const struct extent *home = &homes[site->function.id];
        struct samples *samples =
            profile_function(profile, importer_name(importer, profile, site->function));
        count_add(&samples->total, count);
        struct body_line *line = line_of(samples, home, site);
        if (line)
            count_add(&line->count, count);
        if (home->file.id && home->first_line)
            TABLE_ADD(&profile->tables, sources, .function = samples->name,
                      .file = importer_name(importer, profile, home->file),
                      .line = home->first_line);
    }
    add_calls(importer, homes, profile);
}
