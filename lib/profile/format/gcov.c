#include "profile/format/gcov.h"

#include "profile/format/binary.h"
#include "profile/order.h"
#include "profile/summary.h"
#include "support/io/cursor.h"
#include "support/io/file.h"

#define MAGIC "adcg"
#define END_MARK "Hearth\0\1"
#define TAG_SUMMARY 0xa8000000
#define TAG_NAMES 0xaa000000
#define TAG_FUNCTIONS 0xac000000
#define TAG_MODULES 0xae000000
#define TAG_WORKING_SET 0xaf000000

enum {
    CALL_TARGET_HISTOGRAM = 7,
    WORKING_SET_WORDS = 3 * 128,
    END_MARK_SIZE = sizeof(END_MARK) - 1
};

struct writer {
    const struct profile *profile;
    uint32_t version;
    struct profile_order order;
    struct name_numbering numbering;
    struct buffer *out;
};

static void writer_deinit(struct writer *writer) {
    numbering_deinit(&writer->numbering);
    profile_order_deinit(&writer->order);
}

static void number_names(struct name_numbering *numbering, const struct samples *samples) {
    numbering_add(numbering, samples->name);
    VECTOR_FOR_EACH (line, &samples->lines)
        VECTOR_FOR_EACH (target, &line->targets)
            numbering_add(numbering, target->name);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        number_names(numbering, inlinee->samples);
}

// GCC keeps 0 for the empty name.
static uint32_t index_of(const struct writer *writer, struct name name) {
    return writer->numbering.numbers[name.id] + 1;
}

static void put_string(struct buffer *out, const char *string) {
    buffer_put_u32(out, strlen(string) + 1);
    buffer_put(out, string, strlen(string) + 1);
}

// A section's length is in words, and GCC skips it.
static void put_section(struct buffer *out, uint32_t tag, uint32_t length) {
    buffer_put_u32(out, tag);
    buffer_put_u32(out, length);
}

static void put_summary(const struct writer *writer) {
    struct summary summary = summary_of(writer->profile);
    const uint64_t counts[] = {summary.total, summary.most_count, summary.most_head,
                               summary.lines, summary.functions,  SUMMARY_ENTRY_COUNT};
    buffer_put_u32(writer->out, TAG_SUMMARY);
    buffer_put(writer->out, counts, sizeof(counts));
    for (size_t i = 0; i < SUMMARY_ENTRY_COUNT; i++) {
        buffer_put_u32(writer->out, summary.entries[i].cutoff);
        buffer_put_u64(writer->out, summary.entries[i].least_count);
        buffer_put_u64(writer->out, summary.entries[i].lines);
    }
}

// Version 3 may give each name a file. A profile sums namesakes, so here none has one.
static void put_names(const struct writer *writer) {
    const struct name_list *names = &writer->numbering.names;
    put_section(writer->out, TAG_NAMES, 0);
    if (writer->version >= 3)
        buffer_put_u32(writer->out, 0);
    buffer_put_u32(writer->out, names->count + 1);
    for (size_t i = 0; i <= names->count; i++) {
        put_string(writer->out,
                   i ? names_string(&writer->profile->names, names->items[i - 1]) : "");
        if (writer->version >= 3)
            buffer_put_u32(writer->out, UINT32_MAX);
    }
}

static void put_location(struct buffer *out, struct location at) {
    buffer_put_u16(out, at.discriminator);
    buffer_put_u16(out, at.line);
}

// GCC 12 ignores discriminators, and keeps the last count of a line. That should be the largest.
static int line_compare(const void *left, const void *right) {
    const struct body_line *a = left, *b = right;
    if (a->at.line != b->at.line || a->count == b->count)
        return location_compare(a->at, b->at);
    return COMPARE(a->count, b->count);
}

static void put_line(const struct writer *writer, const struct body_line *line) {
    put_location(writer->out, line->at);
    buffer_put_u32(writer->out, line->targets.count);
    buffer_put_u64(writer->out, line->count);
    SCOPED(vector_deinit) struct name_counts targets =
        order_by_count(&writer->order, &line->targets);
    VECTOR_FOR_EACH (target, &targets) {
        buffer_put_u32(writer->out, CALL_TARGET_HISTOGRAM);
        buffer_put_u64(writer->out, index_of(writer, target->name));
        buffer_put_u64(writer->out, target->count);
    }
}

static void put_function(const struct writer *writer, const struct samples *samples) {
    buffer_put_u32(writer->out, index_of(writer, samples->name));
    buffer_put_u32(writer->out, samples->lines.count);
    buffer_put_u32(writer->out, samples->inlinees.count);
    SCOPED(vector_deinit) VECTOR(struct body_line) lines = {0};
    VECTOR_FOR_EACH (line, &samples->lines)
        VECTOR_PUSH(&lines, *line);
    VECTOR_SORT(&lines, line_compare);
    VECTOR_FOR_EACH (line, &lines)
        put_line(writer, line);
    SCOPED(vector_deinit) struct inlinee_list inlinees = order_inlinees(&writer->order, samples);
    VECTOR_FOR_EACH (inlinee, &inlinees) {
        put_location(writer->out, inlinee->at);
        put_function(writer, inlinee->samples);
    }
}

static void put_functions(const struct writer *writer) {
    put_section(writer->out, TAG_FUNCTIONS, 0);
    buffer_put_u32(writer->out, writer->order.roots.count);
    VECTOR_FOR_EACH (root, &writer->order.roots) {
        buffer_put_u64(writer->out, root->samples->head);
        if (writer->version >= 3)
            buffer_put_u64(writer->out, 0); // when it first ran is not known
        put_function(writer, root->samples);
    }
}

struct error *gcov_profile_encode(const struct profile *profile,
                                  const struct write_options *options, struct buffer *out) {
    struct profile_traits traits = profile->traits;
    if (traits.full_contexts || traits.probes || traits.md5_names || traits.flow_sensitive)
        return error_hint(error_new("GCC takes only a plain profile of names and lines"),
                          "record a build made with hearth flags --compiler gcc --record, and "
                          "convert it without --contexts");
    SCOPED(writer_deinit) struct writer writer = {profile, options->format == PROFILE_GCOV3 ? 3 : 2,
                                                  profile_order_of(profile), .out = out};
    writer.numbering = numbering_begin(&writer.order);
    VECTOR_FOR_EACH (root, &profile->roots)
        number_names(&writer.numbering, root->samples);
    numbering_seal(&writer.numbering, &writer.order);

    buffer_put_string(out, MAGIC);
    buffer_put_u32(out, writer.version);
    buffer_put_u32(out, 0);
    if (writer.version >= 3)
        put_summary(&writer);
    put_names(&writer);
    put_functions(&writer);
    put_section(out, TAG_MODULES, 0);
    buffer_put_u32(out, 0);
    put_section(out, TAG_WORKING_SET, WORKING_SET_WORDS); // which only AutoFDO's tools still read
    buffer_put_zeros(out, WORKING_SET_WORDS * sizeof(uint32_t));

    SCOPED(buffer_deinit) struct buffer whole = {0};
    TRY(binary_profile_encode(profile, &(struct write_options){.compress = options->compress},
                              &whole));
    buffer_put(out, whole.items, whole.count);
    buffer_put_u64(out, whole.count);
    buffer_put(out, END_MARK, END_MARK_SIZE);
    return NULL;
}

uint32_t gcov_profile_version(struct text bytes) {
    if (!text_take_prefix(&bytes, MAGIC))
        return 0;
    struct cursor rest = cursor_over(bytes.data, bytes.size);
    return cursor_u32(&rest);
}

struct error *gcov_profile_unwrap(struct text *bytes) {
    size_t end = bytes->size - min_u64(bytes->size, sizeof(uint64_t) + END_MARK_SIZE);
    struct cursor footer = cursor_over(bytes->data + end, bytes->size - end);
    uint64_t size = cursor_u64(&footer);
    const uint8_t *mark = cursor_skip(&footer, END_MARK_SIZE);
    if (!mark || memcmp(mark, END_MARK, END_MARK_SIZE) != 0 || size > end)
        return error_hint(error_new("this profile for GCC is cut short, or was not made by Hearth"),
                          "make one with hearth convert RECORDING --format gcov -o PROFILE");
    *bytes = (struct text){bytes->data + end - size, size};
    return NULL;
}
