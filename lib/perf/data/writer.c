#include "perf/data/writer.h"

#include "perf/burst.h"
#include "support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zstd.h>

enum { RECORD_FINISHED_ROUND = 68, RECORD_COMPRESSED = 81 };
enum { MISC_BUILD_ID_HAS_SIZE = 1 << 15, STRING_ALIGNMENT = 64 };

enum feature {
    FEATURE_BUILD_ID = 2,
    FEATURE_ARCH = 6,
    FEATURE_BRANCH_STACK = 15,
    FEATURE_COMPRESSED = 27
};

// perf unpacks each compressed record into a buffer of a size that the file states. This many bytes
// fit one record even if they do not shrink.
enum { PIECE_BYTES = 60 << 10, UNPACKED_BYTES = 128 << 10, COMPRESSION_LEVEL = 1 };

// The recorder leaves the program as much free space as the recording takes, up to this.
enum { MOST_SPARED_BYTES = 256 << 20 };

struct file_section {
    uint64_t offset, size;
};

struct file_header {
    char magic[8];
    uint64_t size, event_size;
    struct file_section events, data, event_types;
    uint64_t features[4];
    struct {
        struct perf_event_attr attribute;
        struct file_section ids;
    } event;
};

struct perf_writer {
    char *path;
    int fd;
    bool remove_on_close;
    struct file_header header;
    ZSTD_CCtx *zstd;
    struct buffer pending, compressed;
    struct buffer features; // as they now stand in the file, after the records
    uint64_t flushed_bytes, most_bytes;
    bool is_full;
    struct buffer build_ids; // the feature's contents
};

static struct file_header make_header(bool with_callers) {
    struct file_header header = {
        .magic = {'P', 'E', 'R', 'F', 'I', 'L', 'E', '2'},
        .size = offsetof(struct file_header, event),
        .event_size = sizeof(header.event),
        .events = {offsetof(struct file_header, event), sizeof(header.event)},
        .data = {.offset = sizeof(header)},
    };
    header.event.attribute = (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                       PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK |
                       (with_callers ? PERF_SAMPLE_CALLCHAIN : 0),
        .branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY |
                              PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
    };
    return header;
}

static struct error *unseekable_error(const char *path) {
    return error_hint(error_new("%s: cannot record to a pipe, a terminal or standard output", path),
                      "name a file with -o");
}

// Like perf's, a new file is private: it shows the addresses of a running program.
struct error *perf_writer_open(const char *path, bool with_callers, uint64_t most_bytes,
                               struct perf_writer **out) {
    if (strcmp(path, "-") == 0)
        return unseekable_error(path);
    SCOPED(perf_writer_closep) struct perf_writer *writer = xcalloc(1, sizeof(*writer));
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    writer->path = xstrdup(path);
    writer->header = make_header(with_callers);
    writer->most_bytes = most_bytes;
    writer->zstd = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    writer->fd = open(path, flags | O_EXCL, S_IRUSR | S_IWUSR);
    writer->remove_on_close = writer->fd >= 0;
    if (writer->fd < 0 && errno == EEXIST)
        writer->fd = open(path, flags, S_IRUSR | S_IWUSR);
    if (writer->fd < 0 && errno != ENXIO)
        return error_hint(error_errno("%s: cannot write", path), "name another file with -o");
    if (writer->fd < 0 || lseek(writer->fd, 0, SEEK_SET) < 0)
        return unseekable_error(path);
    *out = TAKE(writer);
    return NULL;
}

void perf_writer_close(struct perf_writer *writer) {
    if (!writer)
        return;
    if (writer->remove_on_close)
        unlink(writer->path);
    closep(&writer->fd);
    free(writer->path);
    ZSTD_freeCCtx(writer->zstd);
    buffer_deinit(&writer->pending);
    buffer_deinit(&writer->compressed);
    buffer_deinit(&writer->features);
    buffer_deinit(&writer->build_ids);
    free(writer);
}

static uint64_t records_end(const struct perf_writer *writer) {
    return writer->header.data.offset + writer->header.data.size;
}

struct perf_writer_status perf_writer_status(const struct perf_writer *writer) {
    return (struct perf_writer_status){
        .file_bytes = records_end(writer) + writer->features.count,
        .record_bytes = writer->flushed_bytes + writer->pending.count,
        .pending_bytes = writer->pending.count,
        .is_full = writer->is_full,
    };
}

static struct error *write_at(const struct perf_writer *writer, uint64_t offset,
                              struct text bytes) {
    if (lseek(writer->fd, (off_t)offset, SEEK_SET) < 0 || !fd_write(writer->fd, bytes))
        return error_errno("%s: cannot write", writer->path);
    return NULL;
}

static struct error *write_header(const struct perf_writer *writer, bool with_features) {
    struct file_header header = writer->header;
    if (with_features)
        header.features[0] = 1 << FEATURE_BUILD_ID | 1 << FEATURE_ARCH | 1 << FEATURE_BRANCH_STACK |
                             1 << FEATURE_COMPRESSED;
    return write_at(writer, 0, (struct text){(const char *)&header, sizeof(header)});
}

// A device cannot be cut, and need not be.
static struct error *cut(const struct perf_writer *writer, uint64_t size) {
    if (ftruncate(writer->fd, (off_t)size) != 0 && errno != EINVAL)
        return error_errno("%s: cannot write", writer->path);
    return NULL;
}

struct error *perf_writer_begin(struct perf_writer *writer) {
    writer->remove_on_close = false;
    TRY(cut(writer, 0));
    return perf_writer_flush(writer);
}

static size_t record_begin(struct buffer *out, uint32_t type, uint16_t misc) {
    size_t start = out->count;
    buffer_put(out, &(struct perf_event_header){type, misc, 0}, sizeof(struct perf_event_header));
    return start;
}

static void record_end(struct buffer *out, size_t start) {
    uint16_t size = out->count - start;
    memcpy(out->items + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

static void put_padded(struct buffer *out, const char *string, size_t alignment) {
    buffer_put_string(out, string);
    buffer_put_zeros(out, alignment - strlen(string) % alignment);
}

static void put_ids(struct buffer *out, struct stamp stamp) {
    buffer_put_u32(out, stamp.pid);
    buffer_put_u32(out, stamp.tid);
}

static void record_end_stamped(struct buffer *out, size_t start, struct stamp stamp) {
    put_ids(out, stamp);
    buffer_put_u64(out, stamp.time);
    record_end(out, start);
}

void perf_write_name(struct perf_writer *writer, struct stamp stamp, const char *name,
                     bool is_new_image) {
    struct buffer *out = &writer->pending;
    size_t start =
        record_begin(out, PERF_RECORD_COMM, is_new_image ? PERF_RECORD_MISC_COMM_EXEC : 0);
    put_ids(out, stamp);
    put_padded(out, name, sizeof(uint64_t));
    record_end_stamped(out, start, stamp);
}

void perf_write_thread(struct perf_writer *writer, struct stamp stamp) {
    struct buffer *out = &writer->pending;
    size_t start = record_begin(out, PERF_RECORD_FORK, 0);
    const uint32_t ids[] = {stamp.pid, stamp.pid, stamp.tid, stamp.pid}; // each before its parent
    buffer_put(out, ids, sizeof(ids));
    buffer_put_u64(out, stamp.time);
    record_end_stamped(out, start, stamp);
}

static void list_build_id(struct perf_writer *writer, const char *path, struct build_id id) {
    SCOPED(buffer_deinit) struct buffer entry = {0};
    record_begin(&entry, 0, PERF_RECORD_MISC_USER | MISC_BUILD_ID_HAS_SIZE);
    buffer_put_u32(&entry, UINT32_MAX); // the host, not a guest
    buffer_put(&entry, id.bytes, sizeof(id.bytes));
    buffer_put_u32(&entry, id.size);
    put_padded(&entry, path, STRING_ALIGNMENT);
    record_end(&entry, 0);
    struct buffer *list = &writer->build_ids;
    if (!list->count || !memmem(list->items, list->count, entry.items, entry.count))
        buffer_put(list, entry.items, entry.count);
}

void perf_write_mapping(struct perf_writer *writer, struct stamp stamp,
                        const struct code_mapping *mapping) {
    struct build_id build_id = mapping->build_id;
    struct buffer *out = &writer->pending;
    size_t start =
        record_begin(out, PERF_RECORD_MMAP2,
                     PERF_RECORD_MISC_USER | (build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));
    put_ids(out, stamp);
    buffer_put_u64(out, mapping->start);
    buffer_put_u64(out, mapping->end - mapping->start);
    buffer_put_u64(out, mapping->offset);
    buffer_put_u32(out, build_id.size);
    buffer_put(out, build_id.bytes, sizeof(build_id.bytes));
    buffer_put_u32(out, mapping->protection);
    buffer_put_u32(out, MAP_PRIVATE);
    put_padded(out, *mapping->path ? mapping->path : "//anon", sizeof(uint64_t));
    record_end_stamped(out, start, stamp);
    if (build_id.size)
        list_build_id(writer, mapping->path, build_id);
}

static void put_callers(struct buffer *out, const struct sample *sample) {
    buffer_put_u64(out, sample->caller_count + 1);
    buffer_put_u64(out, PERF_CONTEXT_USER);
    buffer_put(out, sample->callers, sample->caller_count * sizeof(*sample->callers));
}

static void put_accesses(struct buffer *out, const struct sample *sample) {
    size_t start = out->count;
    buffer_put_u32(out, 0);
    burst_encode(out, sample);
    buffer_put_zeros(out, -(out->count - start) % sizeof(uint64_t));
    uint32_t size = out->count - start - sizeof(size);
    memcpy(out->items + start, &size, sizeof(size));
}

static void put_branches(struct buffer *out, const struct sample *sample) {
    uint64_t entries[SAMPLE_MOST_BRANCHES][3];
    for (size_t i = 0; i < sample->branch_count; i++) {
        entries[i][0] = sample->branches[i].from;
        entries[i][1] = sample->branches[i].to;
        entries[i][2] = 0; // neither predicted nor mispredicted
    }
    buffer_put_u64(out, sample->branch_count);
    buffer_put(out, entries, sample->branch_count * sizeof(*entries));
}

void perf_write_sample(struct perf_writer *writer, const struct sample *sample) {
    struct buffer *out = &writer->pending;
    size_t start = record_begin(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
    buffer_put_u64(out, sample->ip);
    buffer_put_u32(out, sample->pid);
    buffer_put_u32(out, sample->tid);
    buffer_put_u64(out, sample->time);
    buffer_put_u64(out, sample->period);
    if (writer->header.event.attribute.sample_type & PERF_SAMPLE_CALLCHAIN)
        put_callers(out, sample);
    put_accesses(out, sample);
    put_branches(out, sample);
    record_end(out, start);
}

// All the compressed records of a file are one zstd stream.
static void compress_pending(struct perf_writer *writer) {
    struct buffer *out = &writer->compressed;
    out->count = 0;
    for (struct text rest = buffer_text(&writer->pending); rest.size;
         rest = text_skip(rest, PIECE_BYTES)) {
        size_t start = record_begin(out, RECORD_COMPRESSED, 0);
        VECTOR_RESERVE(out, start + UINT16_MAX);
        ZSTD_inBuffer piece = {rest.data, min_u64(rest.size, PIECE_BYTES), 0};
        ZSTD_outBuffer room = {out->items, start + UINT16_MAX, out->count};
        if (ZSTD_compressStream2(writer->zstd, &room, &piece, ZSTD_e_flush) != 0)
            abort(); // there is always room, so memory has run out
        out->count = room.pos;
        record_end(out, start);
    }
    writer->flushed_bytes += writer->pending.count;
    writer->pending.count = 0;
}

static void put_architecture(struct buffer *out) {
    struct utsname system;
    uname(&system);
    buffer_put_u32(out, align_up(strlen(system.machine) + 1, STRING_ALIGNMENT));
    put_padded(out, system.machine, STRING_ALIGNMENT);
}

static void put_compression(struct buffer *out, uint32_t ratio) {
    enum { VERSION = 0, METHOD_ZSTD = 1 };
    const uint32_t fields[] = {VERSION, METHOD_ZSTD, COMPRESSION_LEVEL, ratio, UNPACKED_BYTES};
    buffer_put(out, fields, sizeof(fields));
}

// The features follow the records, which end at `offset`: a table of their places, in the order of
// their numbers, and then their contents.
static void put_features(struct buffer *out, const struct perf_writer *writer, uint64_t offset) {
    SCOPED(buffer_deinit) struct buffer architecture = {0};
    SCOPED(buffer_deinit) struct buffer compression = {0};
    put_architecture(&architecture);
    put_compression(&compression, writer->flushed_bytes / offset);
    const struct text features[] = {buffer_text(&writer->build_ids),
                                    buffer_text(&architecture),
                                    {0},
                                    buffer_text(&compression)};
    offset += ARRAY_COUNT(features) * sizeof(struct file_section);
    for (size_t i = 0; i < ARRAY_COUNT(features); i++) {
        buffer_put_u64(out, offset);
        buffer_put_u64(out, features[i].size);
        offset += features[i].size;
    }
    for (size_t i = 0; i < ARRAY_COUNT(features); i++)
        buffer_put(out, features[i].data, features[i].size);
}

static struct error *check_free_space(const struct perf_writer *writer, uint64_t size) {
    struct stat file;
    struct statvfs disk;
    if (fstat(writer->fd, &file) != 0 || !S_ISREG(file.st_mode) ||
        fstatvfs(writer->fd, &disk) != 0 || !disk.f_blocks ||
        (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize >=
            size - file.st_size + min_u64(size, MOST_SPARED_BYTES))
        return NULL;
    return error_new("%s: the disk is nearly full, and the rest is left to the program",
                     writer->path);
}

// New records overwrite the old features, so the header lists none meanwhile. If the write fails,
// the old ones go back into space that the file already had.
static struct error *append(struct perf_writer *writer, size_t record_bytes) {
    uint64_t end = records_end(writer);
    struct text bytes = buffer_text(&writer->compressed);
    TRY(write_header(writer, false));
    struct error *err = write_at(writer, end, bytes);
    if (err) {
        error_free(cut(writer, end + writer->features.count));
        error_free(write_at(writer, end, buffer_text(&writer->features)));
        error_free(write_header(writer, writer->features.count));
        return err;
    }
    writer->header.data.size += record_bytes;
    writer->features.count = 0;
    buffer_put(&writer->features, bytes.data + record_bytes, bytes.size - record_bytes);
    return write_header(writer, true);
}

struct error *perf_writer_flush(struct perf_writer *writer) {
    struct buffer *out = &writer->compressed;
    compress_pending(writer);
    record_end(out, record_begin(out, RECORD_FINISHED_ROUND, 0));
    size_t record_bytes = out->count;
    put_features(out, writer, records_end(writer) + record_bytes);
    uint64_t size = records_end(writer) + out->count;
    writer->is_full |= size > writer->most_bytes;
    if (writer->is_full)
        return NULL;
    TRY(check_free_space(writer, size));
    return append(writer, record_bytes);
}

struct error *perf_writer_finish(struct perf_writer *writer) {
    int fd = writer->fd;
    writer->fd = -1;
    return close(fd) == 0 ? NULL : error_errno("%s: cannot write", writer->path);
}
