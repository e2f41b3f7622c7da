// The header of perf.data, and the features that follow its records.
#include "perf/data/reader.h"

#include <inttypes.h>

enum {
    PIPE_HEADER_SIZE = 16,
    FILE_HEADER_SIZE = 104,
    SECTION_SIZE = 16,
    MOST_SECTION_BYTES = 256 << 20,
    MISC_BUILD_ID_HAS_SIZE = 1 << 15,
};

enum feature {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_ARCH = 6,
    FEATURE_EVENT_DESC = 12,
    FEATURE_DIR_FORMAT = 24,
    FEATURE_LIMIT = 256,
};

struct section {
    uint64_t offset, size;
};

static struct section section_parse(struct cursor *cursor) {
    uint64_t offset = cursor_u64(cursor);
    return (struct section){offset, cursor_u64(cursor)};
}

struct error *perf_cut_short_error(void) {
    return error_hint(error_new("truncated: the file is shorter than its header says"),
                      "it was cut while being copied; copy it again, or record again");
}

static struct error *section_read(struct recording *recording, struct section section,
                                  struct buffer *bytes, struct cursor *cursor) {
    bytes->count = 0;
    if (section.size > MOST_SECTION_BYTES)
        return error_hint(error_new("damaged header: a section of %" PRIu64 " bytes", section.size),
                          "record again");
    if (section.size) {
        TRY(stream_seek(recording->stream, section.offset));
        TRY(stream_read(recording->stream, section.size, bytes));
    }
    *cursor = perf_cursor(recording->reader, bytes->items, bytes->count);
    return bytes->count < section.size ? perf_cut_short_error() : NULL;
}

static bool has_feature(const struct perf_reader *perf, unsigned feature) {
    return perf->features[feature / 64] >> feature % 64 & 1;
}

void perf_read_build_id(struct recording *recording, struct record record) {
    cursor_u32(&record.body); // pid
    const uint8_t *id = cursor_skip(&record.body, BUILD_ID_MOST_BYTES + 4);
    if (!id)
        return;
    size_t size = record.misc & MISC_BUILD_ID_HAS_SIZE ? id[BUILD_ID_MOST_BYTES] : SIZE_MAX;
    recording_add_build_id(recording, perf_string(record.body), build_id_from(id, size));
}

static struct text read_counted_string(struct cursor *cursor) {
    return perf_string(cursor_slice(cursor, cursor_u32(cursor)));
}

static void read_event_names(struct recording *recording, struct cursor body) {
    uint32_t count = cursor_u32(&body), attribute_size = cursor_u32(&body);
    for (uint32_t i = 0; i < count && i < recording->events.count; i++) {
        cursor_skip(&body, attribute_size);
        uint64_t id_count = cursor_u32(&body);
        struct text name = read_counted_string(&body);
        cursor_skip(&body, id_count * sizeof(uint64_t));
        if (!body.overrun && name.size)
            perf_set_event_name(recording, i, name);
    }
}

void perf_read_feature(struct recording *recording, uint64_t feature, struct cursor body) {
    if (feature == FEATURE_ARCH)
        recording->architecture = recording_intern(recording, read_counted_string(&body));
    if (feature == FEATURE_EVENT_DESC)
        read_event_names(recording, body);
    while (feature == FEATURE_BUILD_ID && cursor_left(&body))
        perf_read_build_id(recording, record_read(&body));
}

struct error *perf_read_features(struct recording *recording) {
    struct perf_reader *perf = recording->reader;
    size_t count = 0;
    for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++)
        count += has_feature(perf, feature);
    SCOPED(buffer_deinit) struct buffer table_bytes = {0};
    SCOPED(buffer_deinit) struct buffer body_bytes = {0};
    struct cursor table, body;
    TRY(section_read(recording, (struct section){perf->data_end, count * SECTION_SIZE},
                     &table_bytes, &table));
    uint64_t end = perf->data_end;
    for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
        struct section section =
            has_feature(perf, feature) ? section_parse(&table) : (struct section){0};
        if (!section.size)
            continue;
        end = max_u64(end, saturating_add(section.offset, section.size));
        if (feature != FEATURE_BUILD_ID && feature != FEATURE_ARCH && feature != FEATURE_EVENT_DESC)
            continue;
        TRY(section_read(recording, section, &body_bytes, &body));
        perf_read_feature(recording, feature, body);
    }
    TRY(stream_seek(recording->stream, max_u64(end, recording->stream->pos)));
    return recording->stream->pos < end ? perf_cut_short_error() : NULL;
}

static struct error *read_events(struct recording *recording, struct section section,
                                 uint64_t entry_size) {
    if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || section.size < entry_size)
        return error_hint(error_new("damaged header: it describes no event"), "record again");
    SCOPED(buffer_deinit) struct buffer entry_bytes = {0};
    SCOPED(buffer_deinit) struct buffer id_bytes = {0};
    struct cursor entries, ids;
    TRY(section_read(recording, section, &entry_bytes, &entries));
    while (cursor_left(&entries) >= entry_size) {
        struct cursor attribute = cursor_slice(&entries, entry_size - SECTION_SIZE);
        TRY(section_read(recording, section_parse(&entries), &id_bytes, &ids));
        TRY(perf_add_event(recording, attribute, ids));
    }
    return NULL;
}

// The features are a bitmap of the host's longs. perf always has a host name, which shows their size.
static void read_feature_bits(struct perf_reader *perf, struct cursor header) {
    for (size_t i = 0; i < ARRAY_COUNT(perf->features); i++)
        perf->features[i] = cursor_u64(&header);
    if (perf->big_endian && !has_feature(perf, FEATURE_HOSTNAME) &&
        has_feature(perf, 32 + FEATURE_HOSTNAME))
        for (size_t i = 0; i < ARRAY_COUNT(perf->features); i++)
            perf->features[i] = perf->features[i] << 32 | perf->features[i] >> 32;
    perf->has_parts = has_feature(perf, FEATURE_DIR_FORMAT);
}

static struct error *read_file_header(struct recording *recording, struct cursor header) {
    struct perf_reader *perf = recording->reader;
    struct stream *stream = recording->stream;
    uint64_t entry_size = cursor_u64(&header);
    struct section attributes = section_parse(&header), data = section_parse(&header);
    section_parse(&header); // event types, which perf no longer writes
    if (header.overrun)
        return perf_cut_short_error();
    read_feature_bits(perf, header);
    TRY(read_events(recording, attributes, entry_size));

    if (!data.size) {
        perf->may_end_early = true;
        recording_warn(recording,
                       error_hint(error_new("the recorder did not finish this file; recovering the "
                                            "records that it wrote"),
                                  "end a recording with Ctrl-C or SIGTERM, not SIGKILL"));
    } else {
        perf->data_end = saturating_add(data.offset, data.size);
        perf->features_pending = !stream->seekable;
        if (stream->seekable && perf->data_end > stream->size)
            return perf_cut_short_error();
        if (stream->seekable)
            TRY(perf_read_features(recording));
    }
    return stream_seek(stream, data.offset);
}

struct error *perf_read_header(struct recording *recording) {
    struct perf_reader *perf = recording->reader;
    struct text head = stream_head(recording->stream);
    perf->big_endian = head.data[0] != 'P';
    perf->data_end = UINT64_MAX;
    struct cursor header = perf_cursor(perf, head.data, head.size);
    cursor_u64(&header); // magic
    uint64_t size = cursor_u64(&header);
    if (size == PIPE_HEADER_SIZE) {
        perf->may_end_early = true;
        return stream_seek(recording->stream, size);
    }
    size = min_u64(max_u64(size, PIPE_HEADER_SIZE), FILE_HEADER_SIZE);
    return read_file_header(recording, cursor_slice(&header, size - PIPE_HEADER_SIZE));
}
