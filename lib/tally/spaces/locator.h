// Translates the addresses of one sample after another, remembering recent answers, since nearly
// every address lies near the last. A locator belongs to one thread.
#pragma once

#include "tally/spaces/symbol_offsets.h"

enum { RECENT_PLACES = 8, RECENT_THREADS = 64 };

struct recent_thread {
    uint32_t pid, tid;
    struct space_span space_span;
};

struct locator {
    struct processes *processes;
    const struct space *space;
    uint32_t pid;
    struct place places[RECENT_PLACES];
    unsigned next_place;
    struct recent_thread threads[RECENT_THREADS];
    struct symbol_offsets symbol_offsets;

    struct buffer frame_file;
    const struct module *frame_module;
    bool met_bare_offset; // a frame that looks like an offset, with no file to say in what
};

// Forgets the threads. Call it for each chunk, since changes are applied only that far ahead.
void locator_refresh(struct locator *locator);

// Makes the sample's address space the one that is searched.
void locator_enter(struct locator *locator, const struct sample *sample);

// Valid until the next call.
const struct place *locator_place(struct locator *locator, uint64_t address);

// The tagged address, or ADDRESS_EXTERNAL outside the candidates' code.
static inline uint64_t place_code(const struct place *place, uint64_t address) {
    return place->is_code ? address + place->to_tagged : ADDRESS_EXTERNAL;
}

// Fills `tagged` with as many branches as the sample has.
void locator_tag_branches(struct locator *locator, const struct sample *sample,
                          struct branch *tagged);

// Where a frame of the sample's call stack lies. Its address may be an offset in its file.
struct place locator_frame_place(struct locator *locator, const struct sample *sample,
                                 size_t frame);

// Where sample_address lies.
struct place locator_sample_place(struct locator *locator, const struct sample *sample);

void locator_deinit(struct locator *locator);
