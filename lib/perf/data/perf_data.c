// Cuts the records of perf.data into chunks, and deals with those that are not samples.
#include "perf/data/perf_data.h"

#include "perf/data/reader.h"
#include "support/io/file.h"

#include <unistd.h>

enum {
    CHUNK_SIZE = 512 << 10,
    COMPRESSED_CHUNK_SIZE = 64 << 10,
    MOST_INFLATED_BYTES = 256 << 20,
    EVENT_UPDATE_NAME = 2,
    MISC_LOST_BY_FILTER = 1 << 15,
    RECORD_CALLCHAIN_DEFERRED = 22,
};

// The records that perf itself writes, as opposed to the kernel.
enum {
    RECORD_HEADER_ATTR = 64,
    RECORD_HEADER_TRACING_DATA = 66,
    RECORD_HEADER_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_HEADER_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
};

static struct stream *current_stream(const struct recording *recording) {
    const struct perf_reader *perf = recording->reader;
    return perf->part ? perf->part : recording->stream;
}

static struct cursor body_of(const struct perf_reader *perf, struct text record) {
    return perf_cursor(perf, record.data + RECORD_HEADER_SIZE, record.size - RECORD_HEADER_SIZE);
}

static void add_sample(struct perf_reader *perf, struct chunk *chunk, struct text record) {
    struct sample_ref ref = {(uint32_t)(record.data - chunk->bytes.items),
                             perf_sample_event(perf, body_of(perf, record)), perf->record_count};
    const struct event_attr *attr =
        ref.event == EVENT_UNKNOWN ? NULL : &perf->attrs.items[ref.event];
    if (perf->is_timed)
        ref.order = attr ? perf_sample_time(attr, body_of(perf, record)) : 0;
    perf->attrs_frozen = true;
    uint64_t cookie;
    if (perf->deferred && attr && perf_sample_cookie(attr, body_of(perf, record), &cookie))
        deferred_add_sample(perf->deferred, cookie, record, ref);
    else
        chunk_add_sample(chunk, ref);
}

static struct error *read_attribute_record(struct recording *recording, struct cursor body) {
    struct cursor start = body;
    cursor_u32(&start); // type
    struct cursor attribute = cursor_slice(&body, max_u64(cursor_u32(&start), PERF_ATTR_SIZE_VER0));
    return attribute.overrun ? NULL : perf_add_event(recording, attribute, body);
}

static struct error *read_sideband_record(struct recording *recording, struct record record) {
    struct perf_reader *perf = recording->reader;
    switch (record.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
        perf_read_change(recording, record);
        break;
    case PERF_RECORD_LOST:
        cursor_u64(&record.body); // id
        perf->lost_records = saturating_add(perf->lost_records, cursor_u64(&record.body));
        break;
    case PERF_RECORD_LOST_SAMPLES:
        if (!(record.misc & MISC_LOST_BY_FILTER))
            perf->lost_samples = saturating_add(perf->lost_samples, cursor_u64(&record.body));
        break;
    case RECORD_CALLCHAIN_DEFERRED:
        if (perf->deferred)
            deferred_add_callchain(perf->deferred, record.body);
        break;
    case RECORD_HEADER_ATTR:
        return read_attribute_record(recording, record.body);
    case RECORD_HEADER_BUILD_ID:
        perf_read_build_id(recording, record);
        break;
    case RECORD_FINISHED_ROUND:
        recording->rounds++;
        break;
    case RECORD_EVENT_UPDATE:
        if (cursor_u64(&record.body) == EVENT_UPDATE_NAME) {
            uint64_t id = cursor_u64(&record.body);
            perf_name_event(recording, id, perf_string(record.body));
        }
        break;
    case RECORD_HEADER_FEATURE: {
        uint64_t feature = cursor_u64(&record.body);
        perf_read_feature(recording, feature, record.body);
        break;
    }
    }
    return NULL;
}

// Two kinds of record are followed by bytes that their size does not cover.
static uint64_t trailer_size(struct recording *recording, struct record record) {
    if (record.type == RECORD_HEADER_TRACING_DATA)
        return align_up(cursor_u32(&record.body), sizeof(uint64_t));
    if (record.type != RECORD_AUXTRACE)
        return 0;
    uint64_t size = cursor_u64(&record.body);
    recording->aux_bytes = saturating_add(recording->aux_bytes, size);
    return size;
}

static struct error *damage_error(const char *what) {
    return error_hint(error_new("damaged: %s", what), "copy the file again, or record again");
}

// All compressed records of a file are one zstd stream, cut without regard to the records inside.
static struct error *inflate_record(struct perf_reader *perf, struct record record) {
    uint64_t size =
        record.type == RECORD_COMPRESSED2 ? cursor_u64(&record.body) : cursor_left(&record.body);
    ZSTD_inBuffer in = {cursor_skip(&record.body, size), size, 0};
    if (!perf->zstd)
        perf->zstd = ZSTD_createDStream();
    if (!in.src || !perf->zstd)
        return damage_error("a compressed record is longer than its header says");
    struct buffer *inflated = &perf->partial_inflated;
    do {
        if (inflated->count > MOST_INFLATED_BYTES)
            return damage_error("a compressed record unpacks to more than 256 MiB");
        VECTOR_RESERVE(inflated, inflated->count + ZSTD_DStreamOutSize());
        ZSTD_outBuffer out = {inflated->items, inflated->capacity, inflated->count};
        if (ZSTD_isError(ZSTD_decompressStream(perf->zstd, &out, &in)))
            return damage_error("a compressed record is not valid zstd");
        inflated->count = out.pos;
    } while (in.pos < in.size || inflated->count == inflated->capacity);
    return NULL;
}

// Moves `*offset` past the record's trailer, if it has one.
static struct error *read_other_record(struct recording *recording, struct text bytes,
                                       uint64_t *offset, bool is_inflated) {
    struct cursor rest = perf_cursor(recording->reader, bytes.data, bytes.size);
    struct record record = record_read(&rest);
    if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
        return is_inflated ? NULL : inflate_record(recording->reader, record);
    TRY(read_sideband_record(recording, record));
    *offset += is_inflated ? 0 : min_u64(trailer_size(recording, record), INT64_MAX / 2);
    return NULL;
}

// Goes through the whole records in the chunk from `*offset` on. With a trailer, `*offset` can end
// up beyond the chunk.
static struct error *frame_records(struct recording *recording, struct chunk *chunk,
                                   uint64_t *offset, bool is_inflated) {
    struct perf_reader *perf = recording->reader;
    while (*offset + RECORD_HEADER_SIZE <= chunk->bytes.count) {
        // A few kilobytes can unpack to many megabytes, so the rest waits for the next chunk.
        if (!is_inflated && (perf->has_backlog = perf->partial_inflated.count >= CHUNK_SIZE))
            break;
        // Samples skip record_read, whose result is slow to copy, since one thread frames them all.
        struct text bytes = {chunk->bytes.items + *offset, RECORD_HEADER_SIZE};
        struct cursor header = perf_cursor(perf, bytes.data, bytes.size);
        uint32_t type = cursor_u32(&header);
        cursor_u16(&header); // misc
        bytes.size = cursor_u16(&header);
        if (bytes.size < RECORD_HEADER_SIZE)
            return damage_error("a record is smaller than its own header");
        if (bytes.size > chunk->bytes.count - *offset)
            break;
        perf->record_count++;
        *offset += bytes.size;
        if (type == PERF_RECORD_SAMPLE)
            add_sample(perf, chunk, bytes);
        else
            TRY(read_other_record(recording, bytes, offset, is_inflated));
    }
    return NULL;
}

// Moves the bytes from `offset` on out of the chunk, to wait for the rest of their record.
static void keep_partial_record(struct chunk *chunk, uint64_t offset, struct buffer *partial) {
    struct text rest = text_skip(buffer_text(&chunk->bytes), offset);
    partial->count = 0;
    buffer_put(partial, rest.data, rest.size);
    chunk->bytes.count -= rest.size;
}

static struct error *frame_inflated_records(struct recording *recording, struct chunk *chunk) {
    struct perf_reader *perf = recording->reader;
    uint64_t offset = chunk->has_samples ? chunk->bytes.count : 0;
    struct buffer spare = chunk->bytes;
    if (chunk->has_samples) {
        buffer_put(&chunk->bytes, perf->partial_inflated.items, perf->partial_inflated.count);
    } else { // the usual case, which needs no copy
        chunk->bytes = perf->partial_inflated;
        perf->partial_inflated = spare;
    }
    TRY(frame_records(recording, chunk, &offset, true));
    keep_partial_record(chunk, offset, &perf->partial_inflated);
    return NULL;
}

static struct error *open_next_part(struct recording *recording) {
    struct perf_reader *perf = recording->reader;
    const char *first = recording->stream->path;
    if (!first)
        return error_hint(error_new("this is one file of a recording made with --threads"),
                          "pass its directory instead");
    stream_close(TAKE(perf->part));
    ZSTD_freeDStream(TAKE(perf->zstd));
    perf->data_end = UINT64_MAX;
    while (!perf->part && !recording->ended) {
        SCOPED(freep) char *path =
            xasprintf("%.*sdata.%u", (int)(path_base(first) - first), first, perf->next_part++);
        SCOPED(closep) int fd = -1;
        recording->ended = access(path, F_OK) != 0;
        if (recording->ended)
            break;
        TRY(file_open(path, &fd));
        if (lseek(fd, 0, SEEK_END) != 0) // a thread with no samples leaves an empty file
            TRY(stream_open(path, &perf->part));
    }
    return NULL;
}

// Since Linux 6.0, perf ends by writing totals that include what the kernel reported as lost.
static uint64_t lost_sample_count(const struct perf_reader *perf) {
    if (perf->attrs.count && perf->attrs.items[0].read_format & FORMAT_LOST)
        return max_u64(perf->lost_records, perf->lost_samples);
    return saturating_add(perf->lost_records, perf->lost_samples);
}

static struct error *finish_stream(struct recording *recording, bool is_cut) {
    struct perf_reader *perf = recording->reader;
    is_cut |= perf->partial_record.count || perf->partial_inflated.count;
    if (perf->data_end != UINT64_MAX && current_stream(recording)->pos < perf->data_end)
        return perf_cut_short_error();
    if (is_cut && !perf->may_end_early)
        return perf->part ? perf_cut_short_error() : damage_error("the last record is incomplete");
    if (is_cut)
        recording_warn(recording, error_new("the recording is truncated in the middle of a record; "
                                            "using what came before"));
    perf->partial_record.count = perf->partial_inflated.count = 0;
    recording->lost = lost_sample_count(perf);
    if (perf->has_parts)
        return open_next_part(recording);
    recording->ended = true;
    return perf->features_pending ? perf_read_features(recording) : NULL;
}

static struct error *cut_chunk(struct recording *recording, struct chunk *chunk) {
    struct perf_reader *perf = recording->reader;
    struct stream *stream = current_stream(recording);
    uint64_t wanted = perf->has_backlog ? 0 : perf->zstd ? COMPRESSED_CHUNK_SIZE : CHUNK_SIZE;
    perf->has_backlog = false;
    uint64_t planned_end = min_u64(stream->pos + wanted, perf->data_end);
    buffer_put(&chunk->bytes, perf->partial_record.items, perf->partial_record.count);
    TRY(stream_read(stream, planned_end - min_u64(stream->pos, planned_end), &chunk->bytes));
    bool is_last = stream->pos < planned_end;

    uint64_t offset = 0;
    struct error *damage = frame_records(recording, chunk, &offset, false);
    if (damage && !(perf->may_end_early && perf->attrs_frozen))
        return damage;
    if (damage) { // a crash can leave zeros after the last record
        recording_warn(recording, error_wrap(damage, "using only the records before a fault"));
        offset = chunk->bytes.count;
        is_last = true;
    }
    uint64_t trailer_end = stream->pos + offset - min_u64(offset, chunk->bytes.count);
    keep_partial_record(chunk, offset, &perf->partial_record);
    if (perf->partial_inflated.count)
        TRY(frame_inflated_records(recording, chunk));
    TRY(stream_seek(stream, trailer_end));
    if (!perf->has_backlog &&
        (is_last || stream->pos < trailer_end || stream->pos >= perf->data_end))
        return finish_stream(recording, stream->pos < trailer_end);
    return NULL;
}

static struct error *perf_read_chunk(struct recording *recording, struct chunk *chunk) {
    struct perf_reader *perf = recording->reader;
    TRY(cut_chunk(recording, chunk));
    if (perf->deferred)
        deferred_deliver(perf->deferred, chunk, recording->ended);
    return NULL;
}

static bool perf_recognizes(struct text head) {
    return text_starts_with(head, "PERFILE2") || text_starts_with(head, "2ELIFREP");
}

static struct error *perf_open(struct recording *recording) {
    recording->reader = xcalloc(1, sizeof(struct perf_reader));
    return perf_read_header(recording);
}

static void perf_close(void *reader) {
    struct perf_reader *perf = reader;
    vector_deinit(&perf->attrs);
    u64_map_deinit(&perf->attr_by_id);
    stream_close(perf->part);
    deferred_free(perf->deferred);
    buffer_deinit(&perf->partial_record);
    buffer_deinit(&perf->partial_inflated);
    ZSTD_freeDStream(perf->zstd);
    free(perf);
}

const struct recording_format perf_data_format = {
    .name = "perf.data",
    .is_complete = true,
    .recognizes = perf_recognizes,
    .open = perf_open,
    .read_chunk = perf_read_chunk,
    .next_sample = perf_next_sample,
    .close = perf_close,
};
