// What the parts of the perf.data reader share.
#pragma once

#include "perf/data/deferred.h"
#include "perf/recording.h"

#include <linux/perf_event.h>
#include <zstd.h>

// The parts of a perf_event_attr that decide how its records are laid out.
struct event_attr {
    uint64_t sample_type, read_format, branch_sample_type, sample_regs_user;
    bool sample_id_all;
    bool has_partial_branches;
};

#define EVENT_UNKNOWN UINT32_MAX

struct perf_reader {
    bool big_endian;
    bool may_end_early; // a pipe, or a file that perf did not finish

    // By event. Decoding threads read these, so they are frozen at the first sample.
    VECTOR(struct event_attr) attrs;
    struct u64_map attr_by_id;
    bool attrs_frozen;
    bool is_timed;         // otherwise position orders the records
    bool has_filtered_spe; // an Arm SPE event with a min_latency

    uint64_t features[4];
    uint64_t data_end;
    bool features_pending; // they follow the data, which a pipe must get through first

    struct stream *part; // a file beside the first, or null
    unsigned next_part;
    bool has_parts;

    struct deferred_callchains *deferred; // null unless an event has defer_callchain

    struct buffer partial_record;
    bool has_backlog; // `partial_record` holds whole records too
    ZSTD_DStream *zstd;
    struct buffer partial_inflated;
    uint64_t record_count;
    uint64_t lost_records, lost_samples;
};

struct record {
    uint32_t type;
    uint16_t misc, size;
    struct cursor body;
};

enum { RECORD_HEADER_SIZE = 8 };

// Bits of the attribute that older kernel headers do not name.
enum { FORMAT_LOST = 1 << 4, BRANCH_COUNTERS = 1 << 19 };

static inline struct cursor perf_cursor(const struct perf_reader *perf, const void *data,
                                        size_t size) {
    struct cursor cursor = cursor_over(data, size);
    cursor.big_endian = perf->big_endian;
    return cursor;
}

// Consumes one record, or leaves `records` overrun. The caller checks that the size is possible.
static inline struct record record_read(struct cursor *records) {
    struct record record = {.type = cursor_u32(records)};
    record.misc = cursor_u16(records);
    record.size = cursor_u16(records);
    record.body =
        cursor_slice(records, max_u64(record.size, RECORD_HEADER_SIZE) - RECORD_HEADER_SIZE);
    return record;
}

// A C bit-field, which big-endian compilers allot from the other end of the word.
static inline uint64_t perf_bits(const struct perf_reader *perf, uint64_t word, unsigned first,
                                 unsigned width) {
    return word >> (perf->big_endian ? 64 - first - width : first) & (((uint64_t)1 << width) - 1);
}

// The size of those among `fields` that `sample_type` has. Each is eight bytes.
static inline size_t fields_size(uint64_t sample_type, uint64_t fields) {
    return __builtin_popcountll(sample_type & fields) * sizeof(uint64_t);
}

// A string padded with NULs to the end of `cursor`, or as far as the first.
static inline struct text perf_string(struct cursor cursor) {
    const char *start = (const char *)cursor.data + cursor.pos;
    return (struct text){start, strnlen(start, cursor_left(&cursor))};
}

// These two are inline because one thread runs them for every sample, while the others wait.
//
// perf makes all events keep their ID in the same place, so the first one's attribute finds it.
static inline uint32_t perf_sample_event(const struct perf_reader *perf, struct cursor body) {
    if (perf->attrs.count <= 1)
        return perf->attrs.count ? 0 : EVENT_UNKNOWN;
    uint64_t type = perf->attrs.items[0].sample_type;
    if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) || !perf->attr_by_id.count)
        return 0;
    if (!(type & PERF_SAMPLE_IDENTIFIER))
        cursor_skip(&body, fields_size(type, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                                 PERF_SAMPLE_ADDR));
    uint64_t id = cursor_u64(&body);
    const uint64_t *index = u64_map_find(&perf->attr_by_id, id);
    if (index)
        return (uint32_t)*index;
    return id ? EVENT_UNKNOWN : 0;
}

static inline uint64_t perf_sample_time(const struct event_attr *attr, struct cursor body) {
    cursor_skip(&body, fields_size(attr->sample_type,
                                   PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID));
    return cursor_u64(&body);
}

// header.c
MUST_USE struct error *perf_read_header(struct recording *recording);
MUST_USE struct error *perf_read_features(struct recording *recording);
void perf_read_feature(struct recording *recording, uint64_t feature, struct cursor body);
void perf_read_build_id(struct recording *recording, struct record record);
MUST_USE struct error *perf_cut_short_error(void);

// events.c
MUST_USE struct error *perf_add_event(struct recording *recording, struct cursor attribute,
                                      struct cursor ids);
void perf_set_event_name(struct recording *recording, size_t index, struct text name);
void perf_name_event(struct recording *recording, uint64_t id, struct text name);
uint64_t perf_record_time(const struct perf_reader *perf, struct cursor body);

// changes.c
void perf_read_change(struct recording *recording, struct record record);

// samples.c
bool perf_sample_cookie(const struct event_attr *attr, struct cursor body, uint64_t *cookie);
bool perf_next_sample(struct sample_reader *reader);
