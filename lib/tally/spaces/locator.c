#include "tally/spaces/locator.h"

#include "tally/spaces/image.h"

void locator_refresh(struct locator *locator) {
    memset(locator->threads, 0, sizeof(locator->threads));
    locator->space = NULL;
}

static const struct space *choose_space(struct locator *locator, const struct sample *sample,
                                        const struct space *recorded) {
    if (recorded->mappings || !sample->symbol_offset.file.size || sample_is_in_kernel(sample) ||
        locator->processes->catalog->options->quirks.trust_link_addresses ||
        space_place(recorded, sample->ip).is_code)
        return recorded;
    const struct space *space =
        symbol_offsets_space(&locator->symbol_offsets, locator->processes, sample);
    // Its branches can still lead into a binary that is taken to lie where it was linked.
    return !space || (!space->images && recorded->images && sample->branch_count) ? recorded
                                                                                  : space;
}

void locator_enter(struct locator *locator, const struct sample *sample) {
    struct recent_thread *thread = &locator->threads[sample->tid % RECENT_THREADS];
    const struct space_span *space_span = &thread->space_span;
    if (!space_span->space || thread->pid != sample->pid || thread->tid != sample->tid ||
        sample->order < space_span->first_order || sample->order > space_span->last_order)
        *thread = (struct recent_thread){sample->pid, sample->tid,
                                         processes_find(locator->processes, sample)};
    const struct space *space = choose_space(locator, sample, space_span->space);
    if (locator->space != space)
        memset(locator->places, 0, sizeof(locator->places));
    locator->space = space;
    locator->pid = space_span->pid;
}

static bool place_holds(const struct place *place, uint64_t address) {
    return address - place->start < place->size;
}

const struct place *locator_place(struct locator *locator, uint64_t address) {
    for (size_t i = 0; i < RECENT_PLACES; i++)
        if (place_holds(&locator->places[i], address))
            return &locator->places[i];
    struct place *place = &locator->places[locator->next_place++ % RECENT_PLACES];
    *place = space_place(locator->space, address);
    return place;
}

// Most samples lie in one place. Below 2^63, an offset is inside if it is not negative and would be
// with the size taken off. That needs no comparison, so the loop runs on any vector unit.
static bool tag_if_within(const struct place *place, const struct branch *branches, size_t count,
                          struct branch *tagged) {
    typedef uint64_t pair __attribute__((vector_size(sizeof(struct branch))));
    const uint64_t start = place->start, size = place->size, to_tagged = place->to_tagged;
    pair inside = {UINT64_MAX, UINT64_MAX};
    for (size_t i = 0; i < count; i++) {
        pair ends;
        memcpy(&ends, &branches[i], sizeof(ends));
        inside &= ~(ends - start) & (ends - start - size);
        ends += to_tagged;
        memcpy(&tagged[i], &ends, sizeof(ends));
    }
    return (inside[0] & inside[1]) >> 63;
}

void locator_tag_branches(struct locator *locator, const struct sample *sample,
                          struct branch *tagged) {
    struct place place = *locator_place(locator, sample->branches[0].to);
    if (place.is_code && tag_if_within(&place, sample->branches, sample->branch_count, tagged))
        return;
    for (size_t i = 0, count = sample->branch_count; i < count; i++) {
        struct branch branch = sample->branches[i];
        if (!place_holds(&place, branch.to))
            place = *locator_place(locator, branch.to);
        tagged[i].to = place_code(&place, branch.to);
        if (!place_holds(&place, branch.from))
            place = *locator_place(locator, branch.from);
        tagged[i].from = place_code(&place, branch.from);
    }
}

static const struct module *module_of_file(struct locator *locator, struct text file) {
    if (!locator->frame_module || !text_equal(file, buffer_text(&locator->frame_file))) {
        locator->frame_file.count = 0;
        buffer_put(&locator->frame_file, file.data, file.size);
        locator->frame_module =
            catalog_module(locator->processes->catalog, locator->processes->recording,
                           &(struct change){.name = buffer_string(&locator->frame_file)});
    }
    return locator->frame_module;
}

struct place locator_frame_place(struct locator *locator, const struct sample *sample,
                                 size_t frame) {
    uint64_t address = sample->callers[frame];
    struct place place = *locator_place(locator, address);
    if (!sample->caller_files)
        return place;
    if (!sample->caller_files[frame].size) {
        locator->met_bare_offset |=
            !frame && !place.module && locator->space->mappings && address <= UINT32_MAX;
        return place;
    }
    const struct module *module = module_of_file(locator, sample->caller_files[frame]);
    if (place.module && (place.module->path == module->path ||
                         (place.is_code && place.module->candidate == module->candidate)))
        return place;
    uint64_t linked = 0;
    if (module->candidate)
        linked = binary_code_at_offset(binary_info(module->candidate->target.binary), address);
    return (struct place){address, 1, module, module->tag + linked - address, linked != 0};
}

struct place locator_sample_place(struct locator *locator, const struct sample *sample) {
    if (sample->caller_files && !sample->branch_count)
        return locator_frame_place(locator, sample, 0);
    return *locator_place(locator, sample_address(sample));
}

void locator_deinit(struct locator *locator) {
    symbol_offsets_deinit(&locator->symbol_offsets);
    buffer_deinit(&locator->frame_file);
}
