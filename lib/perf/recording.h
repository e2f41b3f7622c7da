// A recording in any of perf's forms, as one stream of samples and address-space changes.
//
// Reading has two halves. One thread at a time cuts the input into chunks of whole samples, and
// takes note of everything else on the way. Any thread can then decode a chunk's samples. scan.h
// drives both.
#pragma once

#include "perf/burst.h"
#include "support/build_id.h"
#include "support/containers/names.h"
#include "support/io/stream.h"

#include <pthread.h>
#include <stdatomic.h>

enum change_kind {
    CHANGE_MAP,
    CHANGE_FORK, // a new thread when `pid` is `parent`
    CHANGE_EXEC,
    CHANGE_RENAME,
};

struct change {
    enum change_kind kind;
    uint64_t order;  // comparable with a sample's
    uint64_t serial; // position among the changes, for those of equal order
    uint32_t pid, tid, parent;
    const char *name; // the mapped file, or the command; lives as long as the recording
    uint64_t start, size, offset;
    bool executable, writable;
    bool starts_at_link_zero; // and so says nothing of offsets in the file
    struct build_id build_id;
};

struct event {
    const char *name;          // can be empty until the recording has ended
    bool has_partial_branches; // its branch stacks leave kinds of branch out, and are not yielded
    bool is_latency_filtered;  // it leaves fast loads out, and so most cache hits
};

struct sample_ref {
    uint32_t offset, event;
    uint64_t order;
};

struct chunk {
    struct buffer bytes;
    bool has_samples;
    VECTOR(struct sample_ref) samples; // in a binary recording
    uint64_t position;                 // of the first byte, in a text
    uint64_t last_order;               // no sample in the chunk is later
    uint64_t rounds;                   // finished by the end of the chunk
};

static inline void chunk_add_sample(struct chunk *chunk, struct sample_ref ref) {
    chunk->has_samples = true;
    chunk->last_order = max_u64(chunk->last_order, ref.order);
    VECTOR_PUSH(&chunk->samples, ref);
}

DEFINE_MAP(build_id_index, struct name, struct build_id, name_hash, name_equal);

struct recording {
    struct stream *stream;
    struct warnings *warnings;
    const struct recording_format *format;
    void *reader; // the format's own state

    bool keep_all_branches; // even those that the hardware marks as not executed
    bool ended;
    atomic_bool is_too_new; // a sample is in a later version of Hearth's own format
    uint64_t rounds;        // what perf calls finished rounds: no record is more than two late

    pthread_mutex_t names_lock; // for `names` and `events`, to which decoding a text can add
    struct names names;
    VECTOR(struct event) events;
    VECTOR(struct change) changes;
    struct build_id_index build_ids; // by path. A pipe may give them only at its end
    const char *architecture;        // or null
    uint64_t lost;                   // samples that the kernel could not deliver
    uint64_t aux_bytes;              // of hardware trace, which is skipped
};

// Decodes the samples of one chunk after another. All zero is ready for use.
struct sample_reader {
    struct recording *recording;
    const struct chunk *chunk;
    size_t next;
    struct sample sample;
    struct event last_event; // saves a text's reader from looking each name up
    uint32_t last_event_index;

    VECTOR(struct branch) branches;
    VECTOR(uint64_t) callers;
    VECTOR(struct text) caller_files;
    struct access_list accesses;
    uint64_t registers[SAMPLE_REGISTER_COUNT];
};

struct recording_format {
    const char *name;
    bool is_complete; // every process's origin and mappings are there, and every sample has a pid
    bool (*recognizes)(struct text head);
    struct error *(*open)(struct recording *recording);
    struct error *(*read_chunk)(struct recording *recording, struct chunk *chunk);
    bool (*next_sample)(struct sample_reader *reader);
    void (*close)(void *reader);
};

// Borrows `stream`. Errors from here on do not name it; warnings do.
MUST_USE struct error *recording_open(struct stream *stream, struct warnings *warnings,
                                      struct recording **out);
void recording_close(struct recording *recording);
DEFINE_GUARD(struct recording, recording_close)

// Starts a seekable recording again. What is known of its changes and names stays.
MUST_USE struct error *recording_rewind(struct recording *recording);

// The build ID recorded for a mapped file; its size is 0 if there is none.
struct build_id recording_build_id(struct recording *recording, const char *path);

void chunk_deinit(struct chunk *chunk);

// The next sample of the chunk, or null.
const struct sample *sample_reader_next(struct sample_reader *reader);
void sample_reader_deinit(struct sample_reader *reader);

// PERF_CONTEXT_USER_DEFERRED, which headers before Linux 6.19 lack. A cookie follows it.
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

// For the formats.
const char *recording_intern(struct recording *recording, struct text text);
void recording_add_change(struct recording *recording, struct change change);
void recording_add_build_id(struct recording *recording, struct text path, struct build_id id);
void recording_warn(struct recording *recording, struct error *warning);
