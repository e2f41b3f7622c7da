#include "tally/spaces/catalog.h"

#include "support/io/file.h"
#include "tally/spaces/image.h"
#include "tally/spaces/search.h"

enum { MOST_TAGGED = (1 << (64 - TAG_SHIFT)) - 1 };

struct error *wrong_build_error(const struct binary *binary, const struct build_id *recorded) {
    const struct binary_info *info = binary_info(binary);
    struct build_id_hex own = build_id_format(&info->build_id);
    return error_hint(error_new("%s: build ID is %s, but the samples are from %s", info->path,
                                info->build_id.size ? own.string : "missing",
                                build_id_format(recorded).string),
                      "pass the binary that was recorded, or record this one again");
}

static bool candidate_is(const struct candidate *candidate, const struct binary *binary) {
    const struct binary_info *own = binary_info(candidate->target.binary),
                             *other = binary_info(binary);
    if (own->build_id.size)
        return build_id_equal(&own->build_id, &other->build_id);
    SCOPED(freep) char *real_path = realpath(other->path, NULL);
    return real_path && strcmp(real_path, candidate->real_path) == 0;
}

static struct candidate *find_candidate(const struct catalog *catalog,
                                        const struct binary *binary) {
    VECTOR_FOR_EACH (candidate, &catalog->candidates)
        if (candidate_is(*candidate, binary))
            return *candidate;
    return NULL;
}

static struct candidate *find_by_build_id(const struct catalog *catalog,
                                          const struct build_id *id) {
    VECTOR_FOR_EACH (candidate, &catalog->candidates)
        if (id->size && build_id_equal(&binary_info((*candidate)->target.binary)->build_id, id))
            return *candidate;
    return NULL;
}

static struct candidate *add_candidate(struct catalog *catalog, struct binary *binary,
                                       const char *path) {
    struct candidate *candidate = xcalloc(1, sizeof(*candidate));
    candidate->target.binary = binary;
    candidate->target.name =
        names_string(&catalog->paths, names_intern(&catalog->paths, path_base(path)));
    candidate->real_path = realpath(binary_info(binary)->path, NULL);
    if (!candidate->real_path)
        candidate->real_path = xstrdup(binary_info(binary)->path);
    VECTOR_PUSH(&catalog->candidates, candidate);
    return candidate;
}

static struct module *add_module(struct catalog *catalog, const char *path) {
    struct module *module = xcalloc(1, sizeof(*module));
    *module = (struct module){.index = catalog->modules.count,
                              .path = path,
                              .is_file = true,
                              .region = REGION_OTHER_BINARY,
                              .reason = DROP_OTHER_BINARY};
    VECTOR_PUSH(&catalog->modules, module);
    return module;
}

static void bind_module(struct catalog *catalog, struct module *module, struct candidate *candidate,
                        enum match match) {
    if (!candidate || catalog->tagged.count == MOST_TAGGED)
        return;
    VECTOR_PUSH(&catalog->tagged, module);
    module->tag = (uint64_t)catalog->tagged.count << TAG_SHIFT;
    module->candidate = candidate;
    module->match = match;
}

// A full path that agrees beats a base name that does, for two named binaries can share that.
static struct candidate *find_by_name(const struct catalog *catalog, const char *path) {
    struct candidate *found = NULL;
    for (size_t i = catalog->named_count; i-- > 0;) {
        struct candidate *candidate = catalog->candidates.items[i];
        if (strcmp(candidate->real_path, path) == 0)
            return candidate;
        if (strcmp(candidate->target.name, path_base(path)) == 0 ||
            strcmp(path_base(candidate->real_path), path_base(path)) == 0)
            found = candidate;
    }
    return found;
}

static void match_named(struct catalog *catalog, struct module *module) {
    struct candidate *namesake = find_by_name(catalog, module->path);
    if (module->build_id.size && namesake) {
        module->reason = DROP_WRONG_BUILD;
        module->problem = wrong_build_error(namesake->target.binary, &module->build_id);
    } else if (namesake) {
        bind_module(catalog, module, namesake, MATCH_NAME);
    } else if (!module->build_id.size) {
        SCOPED(binary_closep) struct binary *binary =
            search_recorded_path(module->path, catalog->options);
        if (binary)
            bind_module(catalog, module, find_candidate(catalog, binary), MATCH_NAME);
    }
}

static bool is_named_like_library(const char *path) {
    return text_ends_with(text_from(path), ".so") || strstr(path_base(path), ".so.");
}

static void match_by_search(struct catalog *catalog, struct module *module, const char *recording) {
    const struct tally_options *options = catalog->options;
    if (!options->libraries_too && is_named_like_library(module->path))
        return;
    SCOPED(binary_closep) struct binary *binary = NULL;
    struct wanted_binary wanted = {module->path, module->build_id, recording};
    module->problem = search_binary(&wanted, options, &binary, &module->reason);
    if (module->problem || !(options->libraries_too || binary_info(binary)->is_program))
        return;
    struct candidate *candidate = find_candidate(catalog, binary);
    if (!candidate)
        module->problem = binary_check_convertible(binary);
    if (module->problem)
        module->reason = DROP_NO_LINE_TABLES;
    else if (!candidate)
        candidate = add_candidate(catalog, TAKE(binary), module->path);
    bind_module(catalog, module, candidate, module->build_id.size ? MATCH_BUILD_ID : MATCH_NAME);
}

// Programs that move their code onto huge pages leave a mapping of one of these kinds.
static bool is_anonymous(struct text name) {
    static const char *const prefixes[] = {"//anon",  "/anon_hugepage", "/dev/zero",       "/SYSV",
                                           "/memfd:", "/tmp/perf-",     "/dev/hugepages/", "[anon",
                                           "[heap",   "[stack"};
    for (size_t i = 0; i < ARRAY_COUNT(prefixes); i++)
        if (text_starts_with(name, prefixes[i]))
            return strcmp(prefixes[i], "/tmp/perf-") != 0 || text_ends_with(name, ".map");
    return !name.size || text_take_through(&name, "/libhugetlbfs.tmp.");
}

static void classify_module(struct catalog *catalog, struct module *module, const char *recording) {
    struct text name = text_from(module->path);
    struct candidate *same_build = find_by_build_id(catalog, &module->build_id);
    if (same_build) {
        bind_module(catalog, module, same_build, MATCH_BUILD_ID);
    } else if (is_anonymous(name)) {
        module->is_file = false;
        module->reason = DROP_JIT;
        module->region = text_starts_with(name, "[stack") ? REGION_STACK : REGION_HEAP;
    } else if (text_starts_with(name, "[") || catalog->opens_nothing) {
        return; // the first are the vDSO and its kin
    } else if (catalog->named_count) {
        match_named(catalog, module);
    } else {
        match_by_search(catalog, module, recording);
    }
}

// With no build ID and no name to go by, this is all that tells of a renamed binary.
static struct module *match_by_shape(struct catalog *catalog, struct module *module,
                                     struct module_key key, const struct change *mapping) {
    if (module->candidate || module->build_id.size || !module->is_file || !mapping->executable)
        return module;
    for (size_t i = 0; i < catalog->named_count; i++) {
        struct candidate *candidate = catalog->candidates.items[i];
        if (!image_has_shape(binary_info(candidate->target.binary), mapping))
            continue;
        key.has_shape = true;
        struct module **slot = module_index_slot(&catalog->index, key);
        if (!*slot) {
            *slot = add_module(catalog, module->path);
            bind_module(catalog, *slot, candidate, MATCH_SHAPE);
        }
        return *slot;
    }
    return module;
}

const struct module *catalog_module(struct catalog *catalog, struct recording *recording,
                                    const struct change *mapping) {
    struct text path = text_from(mapping->name);
    if (text_ends_with(path, " (deleted)"))
        path.size -= strlen(" (deleted)");
    struct build_id id =
        mapping->build_id.size ? mapping->build_id : recording_build_id(recording, mapping->name);

    pthread_mutex_lock(&catalog->lock);
    struct name name = names_intern_text(&catalog->paths, path);
    struct module_key key = {.path = name, .id = id};
    struct module **slot = module_index_slot(&catalog->index, key);
    if (!*slot) {
        *slot = add_module(catalog, names_string(&catalog->paths, name));
        (*slot)->build_id = id;
        classify_module(catalog, *slot, recording->stream->path);
    }
    struct module *module = match_by_shape(catalog, *slot, key, mapping);
    pthread_mutex_unlock(&catalog->lock);
    return module;
}

static struct error *add_named_binary(struct catalog *catalog, const char *path) {
    SCOPED(binary_closep) struct binary *binary = NULL;
    TRY(binary_open(path, &catalog->options->binary_options, &binary));
    if (find_candidate(catalog, binary))
        return NULL;
    // Data accesses need no line tables, so their lack is judged later. Nothing works unnamed.
    SCOPED(error_freep) struct error *flaw = binary_check_convertible(binary);
    if (flaw && !binary_instructions_from(binary, 0).count)
        return TAKE(flaw);
    bool is_fixed = !binary_info(binary)->is_relocatable;
    struct candidate *candidate = add_candidate(catalog, TAKE(binary), path);
    candidate->flaw = TAKE(flaw);
    catalog->named_count++;
    if (is_fixed || catalog->options->quirks.trust_link_addresses) {
        VECTOR_PUSH(&catalog->assumed, add_module(catalog, candidate->real_path));
        bind_module(catalog, *VECTOR_LAST(&catalog->assumed), candidate, MATCH_ASSUMED);
    }
    return NULL;
}

struct error *catalog_init(struct catalog *catalog, const struct tally_options *options) {
    *catalog = (struct catalog){.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < options->binary_count; i++)
        TRY(add_named_binary(catalog, options->binaries[i]));
    return NULL;
}

static void candidate_free(struct candidate *candidate) {
    counts_deinit(&candidate->target.counts);
    split_half_deinit(&candidate->target.halves);
    vector_deinit(&candidate->target.runs);
    binary_close(candidate->target.binary);
    u64_map_deinit(&candidate->data_ips);
    error_free(candidate->flaw);
    free(candidate->real_path);
    free(candidate);
}

void catalog_deinit(struct catalog *catalog) {
    VECTOR_FOR_EACH (module, &catalog->modules) {
        error_free((*module)->problem);
        error_free((*module)->refusal);
        free(*module);
    }
    VECTOR_FOR_EACH (candidate, &catalog->candidates)
        candidate_free(*candidate);
    vector_deinit(&catalog->modules);
    vector_deinit(&catalog->tagged);
    vector_deinit(&catalog->candidates);
    vector_deinit(&catalog->assumed);
    module_index_deinit(&catalog->index);
    names_deinit(&catalog->paths);
    pthread_mutex_destroy(&catalog->lock);
}
