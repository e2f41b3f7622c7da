// Profiles that are counted call stacks of one process: pprof's, and those of gperftools.
//
// They are small, so each is read whole when it is opened, and then handed out like any recording.
#pragma once

#include "perf/recording.h"

extern const struct recording_format pprof_format, gperftools_format;

struct counted_stack {
    size_t first, depth; // in `addresses`: the instruction, and then return addresses
    uint64_t count;
};

struct stack_list {
    VECTOR_FIELDS(struct counted_stack);
    VECTOR(uint64_t) addresses;
    size_t next;
};

// Makes the recording's reader, and gives all of its input.
MUST_USE struct error *stacks_open(struct recording *recording, struct buffer *input);

// Ends the stack whose addresses were pushed since the last.
void stacks_add(struct stack_list *stacks, uint64_t count);
void stacks_add_mapping(struct recording *recording, struct change mapping, struct text file);

MUST_USE struct error *stacks_read_chunk(struct recording *recording, struct chunk *chunk);
bool stacks_next_sample(struct sample_reader *reader);
void stacks_close(void *reader);
