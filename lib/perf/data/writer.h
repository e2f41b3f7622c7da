// Writes perf.data, as `perf record -z` would for a cpu-clock event with branch stacks.
//
// The header and the features are brought up to date after each write, so the file is whole
// whenever the recorder dies or the disk fills.
#pragma once

#include "perf/sample.h"
#include "support/build_id.h"
#include "support/error.h"

#include <sys/types.h>

struct perf_writer;

// Who a record is about, and when.
struct stamp {
    pid_t pid, tid;
    uint64_t time;
};

struct code_mapping {
    uint64_t start, end, offset;
    int protection; // PROT_*
    const char *path;
    struct build_id build_id;
};

// Makes sure that `path` can be written, but leaves what it holds until perf_writer_begin.
MUST_USE struct error *perf_writer_open(const char *path, bool with_callers, uint64_t most_bytes,
                                        struct perf_writer **out);
MUST_USE struct error *perf_writer_begin(struct perf_writer *writer);
MUST_USE struct error *perf_writer_finish(struct perf_writer *writer);
void perf_writer_close(struct perf_writer *writer);
DEFINE_GUARD(struct perf_writer, perf_writer_close)

void perf_write_name(struct perf_writer *writer, struct stamp stamp, const char *name,
                     bool is_new_image);
void perf_write_thread(struct perf_writer *writer, struct stamp stamp);
void perf_write_mapping(struct perf_writer *writer, struct stamp stamp,
                        const struct code_mapping *mapping);

// A record has at most 64 KiB, which these keep to.
enum { SAMPLE_MOST_BRANCHES = 256, SAMPLE_MOST_CALLERS = 127, SAMPLE_MOST_ACCESSES = 2048 };

void perf_write_sample(struct perf_writer *writer, const struct sample *sample);

// Records are gathered in memory until this. After a failure the file ends at the last success.
// So it does, with no error, when they would take it past `most_bytes`: it is then full.
MUST_USE struct error *perf_writer_flush(struct perf_writer *writer);

struct perf_writer_status {
    uint64_t file_bytes;
    uint64_t record_bytes, pending_bytes; // before compression; the first includes the second
    bool is_full;
};

struct perf_writer_status perf_writer_status(const struct perf_writer *writer);
