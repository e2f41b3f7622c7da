#include "profile/profile.h"

static struct samples *samples_new(struct profile *profile, struct name name) {
    struct samples *samples = ARENA_NEW(&profile->arena, struct samples);
    samples->name = name;
    return samples;
}

struct samples *profile_context(struct profile *profile, struct context context) {
    struct samples **known = root_index_find(&profile->index, context);
    if (known)
        return *known;
    context.frames =
        arena_copy(&profile->arena, context.frames, context.depth * sizeof(*context.frames));
    struct samples *samples = samples_new(profile, context.frames[context.depth - 1].function);
    VECTOR_PUSH(&profile->roots, (struct profile_root){context, samples});
    *root_index_slot(&profile->index, context) = samples;
    return samples;
}

struct samples *profile_function(struct profile *profile, struct name name) {
    return profile_context(profile, (struct context){&(struct context_frame){.function = name}, 1});
}

struct samples *profile_find_function(const struct profile *profile, struct name name) {
    struct context_frame frame = {.function = name};
    struct samples **known = root_index_find(&profile->index, (struct context){&frame, 1});
    return known ? *known : NULL;
}

static int inlinee_compare(const struct inlinee *inlinee, struct location at, struct name callee) {
    int order = location_compare(inlinee->at, at);
    return order ? order : COMPARE(inlinee->samples->name.id, callee.id);
}

static size_t inlinee_position(const struct samples *caller, struct location at,
                               struct name callee) {
    return VECTOR_BISECT(inlinee, &caller->inlinees, inlinee_compare(inlinee, at, callee) < 0);
}

struct samples *samples_find_inlinee(const struct samples *caller, struct location at,
                                     struct name callee) {
    size_t i = inlinee_position(caller, at, callee);
    if (i == caller->inlinees.count || inlinee_compare(&caller->inlinees.items[i], at, callee))
        return NULL;
    return caller->inlinees.items[i].samples;
}

struct samples *samples_inlinee(struct profile *profile, struct samples *caller, struct location at,
                                struct name callee) {
    struct samples *samples = samples_find_inlinee(caller, at, callee);
    if (samples)
        return samples;
    samples = samples_new(profile, callee);
    size_t i = inlinee_position(caller, at, callee);
    *VECTOR_INSERT(&caller->inlinees, i) = (struct inlinee){at, samples};
    return samples;
}

static size_t line_position(const struct samples *samples, struct location at) {
    if (!samples->lines.count || location_compare(VECTOR_LAST(&samples->lines)->at, at) < 0)
        return samples->lines.count;
    // Probes count from 1 with few gaps.
    size_t guess = (size_t)at.line - 1;
    if (guess < samples->lines.count && !location_compare(samples->lines.items[guess].at, at))
        return guess;
    return VECTOR_BISECT(line, &samples->lines, location_compare(line->at, at) < 0);
}

struct body_line *samples_find_line(const struct samples *samples, struct location at) {
    size_t i = line_position(samples, at);
    if (i == samples->lines.count || location_compare(samples->lines.items[i].at, at))
        return NULL;
    return &samples->lines.items[i];
}

struct body_line *samples_line(struct samples *samples, struct location at) {
    size_t i = line_position(samples, at);
    if (i == samples->lines.count || location_compare(samples->lines.items[i].at, at))
        VECTOR_INSERT(&samples->lines, i)->at = at;
    return &samples->lines.items[i];
}

struct name_counts *samples_vtables(struct samples *samples, struct location at) {
    size_t i = VECTOR_BISECT(site, &samples->vtable_sites, location_compare(site->at, at) < 0);
    if (i == samples->vtable_sites.count || location_compare(samples->vtable_sites.items[i].at, at))
        VECTOR_INSERT(&samples->vtable_sites, i)->at = at;
    return &samples->vtable_sites.items[i].vtables;
}

void name_counts_add(struct name_counts *counts, struct name name, uint64_t count) {
    size_t i = VECTOR_BISECT(entry, counts, entry->name.id < name.id);
    if (i == counts->count || !name_equal(counts->items[i].name, name))
        VECTOR_INSERT(counts, i)->name = name;
    counts->items[i].count = saturating_add(counts->items[i].count, count);
}

void samples_clear(struct samples *samples) {
    VECTOR_FOR_EACH (line, &samples->lines)
        vector_deinit(&line->targets);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        samples_clear(inlinee->samples);
    VECTOR_FOR_EACH (site, &samples->vtable_sites)
        vector_deinit(&site->vtables);
    vector_deinit(&samples->lines);
    vector_deinit(&samples->inlinees);
    vector_deinit(&samples->vtable_sites);
    samples->total = samples->head = 0;
}

void profile_remove_roots(struct profile *profile,
                          bool (*is_unwanted)(const struct profile_root *root, void *context),
                          void *context) {
    struct root_index index = {0};
    size_t kept = 0;
    VECTOR_FOR_EACH (root, &profile->roots) {
        if (is_unwanted(root, context)) {
            samples_clear(root->samples);
            continue;
        }
        *root_index_slot(&index, root->context) = root->samples;
        profile->roots.items[kept++] = *root;
    }
    profile->roots.count = kept;
    root_index_deinit(&profile->index);
    profile->index = index;
}

void profile_deinit(struct profile *profile) {
    VECTOR_FOR_EACH (root, &profile->roots)
        samples_clear(root->samples);
    vector_deinit(&profile->roots);
    vector_deinit(&profile->symbols);
    root_index_deinit(&profile->index);
    tables_deinit(&profile->tables);
    arena_deinit(&profile->arena);
    names_deinit(&profile->names);
    *profile = (struct profile){0};
}

uint64_t profile_guid(const struct profile *profile, struct name name) {
    struct text text = text_from(names_string(&profile->names, name));
    uint64_t guid;
    return profile->traits.md5_names && text_to_decimal(text, &guid) ? guid : guid_of(text);
}
