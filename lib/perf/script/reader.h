// What the parts of the text reader share.
#pragma once

#include "perf/recording.h"

// Linux maps nothing lower, so a smaller number is something else.
enum { LEAST_BARE_IP = 0x10000 };

enum line_kind {
    LINE_BLANK,
    LINE_COMMENT,
    LINE_RECORD,   // PERF_RECORD_...: a change, or a sample of perf report -D
    LINE_DETAIL,   // what perf report -D prints under a sample
    LINE_BRANCHES, // fields, if any, and then a branch stack
    LINE_HEADER,   // fields that include a time or an event
    LINE_ADDRESS,  // starts with an address: a frame, a bare sample, or a repeat count
    LINE_OTHER,
};

struct line {
    enum line_kind kind;
    struct text fields;   // all but the branch stack; for a record, what follows "PERF_RECORD_"
    struct text branches; // the branch stack
};

// How the lines of one text make up samples. Settled by the first chunk that has any.
struct script_shape {
    bool is_known;
    bool is_dump; // perf report -D
    bool has_headers, has_branches;
    bool has_stacks; // each sample has its frames on lines of their own
    bool indents_frames;
    bool tabs_frames; // so a number above them, ended by a space, is a thread
};

struct script_reader {
    struct script_shape shape;
    struct buffer partial_sample;
};

// lines.c
bool script_take_line(struct text *rest, struct line *line);
bool script_line_has_address(const struct line *line);
bool script_word_is_time(struct text word, uint64_t *nanoseconds);
bool script_repeat_count(const struct script_shape *shape, const struct line *line,
                         uint64_t *count);
struct script_shape script_find_shape(struct text text);
size_t script_whole_samples_size(const struct script_shape *shape, struct text text);

// fields.c. Returns whether the fields look like a sample's.
bool script_read_fields(struct sample_reader *reader, struct text fields, bool has_ip);
void script_read_symbol_offset(struct sample *sample, struct text rest);

// branches.c
void script_read_branches(struct sample_reader *reader, struct text entries);
bool script_take_bare_frame(struct text *rest, uint64_t *address); // a line of one indented address

// dump.c. False unless `record` is a sample; its details are taken from `rest`.
bool script_read_dumped_sample(struct sample_reader *reader, struct text record, struct text *rest);

// changes.c
void script_read_changes(struct recording *recording, const struct chunk *chunk);

// samples.c
bool script_next_sample(struct sample_reader *reader);
void script_set_event(struct sample_reader *reader, struct text name);
bool script_take_ids(struct text *rest, uint32_t *pid, uint32_t *tid);
