#include "generate/unsymbolized.h"

#include "generate/contexts/frames.h"
#include "profile/format/text.h"

#include <inttypes.h>

struct titled_group {
    char *title;
    const struct raw_group *group;
};

static char *title_of(const struct raw_group *group, const struct names *names, uint64_t base) {
    SCOPED(buffer_deinit) struct buffer title = {0};
    for (size_t i = 0; i < group->stack.depth; i++)
        buffer_printf(&title, "%s0x%" PRIx64, i ? " @ " : "", group->stack.calls[i] - base);
    for (size_t i = 0; i < group->context.depth; i++) {
        struct context_frame frame = group->context.frames[i];
        buffer_put_string(&title, names_string(names, frame.function));
        if (i + 1 < group->context.depth)
            buffer_printf(&title, frame.call.discriminator ? ":%u.%u @ " : ":%u @ ",
                          frame.call.line, frame.call.discriminator);
    }
    return xstrdup(buffer_string(&title));
}

static int title_compare(const void *left, const void *right) {
    const struct titled_group *a = left, *b = right;
    return strcmp(a->title, b->title);
}

static void put_spans(const struct spans *spans, const char *indent, const char *joint,
                      uint64_t base, struct buffer *out) {
    buffer_printf(out, "%s%zu\n", indent, spans->count);
    VECTOR_FOR_EACH (span, spans)
        buffer_printf(out, "%s%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", indent, span->from - base,
                      joint, span->to - base, span->count);
}

void unsymbolized_encode(const struct execution *execution, const struct code_options *options,
                         uint64_t base, struct buffer *out) {
    SCOPED(profile_deinit) struct profile profile = {0};
    SCOPED(generator_deinit) struct generator generator =
        generator_for(execution, options, &profile);
    SCOPED(raw_profile_deinit) struct raw_profile raw = {0};
    group_counts(&generator, &raw);
    SCOPED(vector_deinit) VECTOR(struct titled_group) groups = {0};
    VECTOR_FOR_EACH (group, &raw.groups)
        VECTOR_PUSH(&groups, (struct titled_group){title_of(group, &profile.names, base), group});
    VECTOR_SORT(&groups, title_compare);
    const char *indent = raw.kind == RAW_FLAT ? "" : "  ";
    VECTOR_FOR_EACH (titled, &groups) {
        if (raw.kind != RAW_FLAT)
            buffer_printf(out, "[%s]\n", titled->title);
        put_spans(&titled->group->ranges, indent, "-", base, out);
        put_spans(&titled->group->branches, indent, "->", base, out);
        free(titled->title);
    }
}

struct raw_reader {
    struct text rest, line; // `line` is empty at the end
    size_t line_number;
    uint64_t base;
    struct names *names;
    struct raw_profile *raw;
};

static void next_line(struct raw_reader *reader) {
    for (struct text line; text_take_line(&reader->rest, &line);) {
        reader->line_number++;
        reader->line = text_trim(line);
        if (reader->line.size && !text_starts_with(reader->line, "#"))
            return;
    }
    reader->line = (struct text){0};
}

static struct error *expected(const struct raw_reader *reader, const char *what) {
    return error_hint(reader->line.size
                          ? error_new("line %zu: expected %s", reader->line_number, what)
                          : error_new("ends where %s should be", what),
                      "pass what --skip-symbolization wrote for this binary, unchanged");
}

static bool take_mark(struct text *rest, const char *mark) {
    *rest = text_trim(*rest);
    bool found = text_take_prefix(rest, mark);
    *rest = text_trim(*rest);
    return found;
}

static struct error *read_spans(struct raw_reader *reader, bool are_ranges, struct spans *spans) {
    uint64_t count;
    if (!text_to_decimal(reader->line, &count))
        return expected(reader, are_ranges ? "the number of ranges" : "the number of branches");
    for (next_line(reader); count--; next_line(reader)) {
        struct text rest = reader->line;
        struct span span;
        if (!text_take_hex(&rest, &span.from) || !take_mark(&rest, are_ranges ? "-" : "->") ||
            !text_take_hex(&rest, &span.to) || !take_mark(&rest, ":") ||
            !text_to_decimal(rest, &span.count))
            return expected(reader, are_ranges ? "FIRST-LAST:COUNT" : "SOURCE->TARGET:COUNT");
        span.from += reader->base;
        span.to += reader->base;
        if (are_ranges && span.from > span.to)
            return expected(reader, "a range that runs forwards");
        VECTOR_PUSH(spans, span);
    }
    return NULL;
}

static struct raw_group *read_stack(struct raw_reader *reader, struct text title) {
    SCOPED(vector_deinit) struct addresses calls = {0};
    for (uint64_t call; title.size;) {
        if ((calls.count && !take_mark(&title, "@")) || !text_starts_with(title, "0x") ||
            !text_take_hex(&title, &call) || calls.count == PROFILE_MOST_DEPTH)
            return NULL;
        VECTOR_PUSH(&calls, call + reader->base);
    }
    return raw_group_of_stack(reader->raw, (struct call_stack){calls.items, calls.count});
}

static struct raw_group *read_context(struct raw_reader *reader, struct text title) {
    SCOPED(vector_deinit) struct frames frames = {0};
    if (title.size && (text_starts_with(title, "0x") ||
                       !text_profile_parse_context(title, reader->names, &frames)))
        return NULL;
    return raw_group_of_context(reader->raw, (struct context){frames.items, frames.count});
}

static size_t count_frames(struct text title) {
    size_t count = 1;
    while (text_take_through(&title, " @ "))
        count++;
    return count;
}

static struct error *read_group(struct raw_reader *reader) {
    struct raw_profile *raw = reader->raw;
    struct text title = reader->line;
    struct raw_group *group = NULL;
    if (raw->kind == RAW_FLAT) {
        group = raw_group_of_context(raw, (struct context){0});
    } else if (text_take_prefix(&title, "[") && text_ends_with(title, "]")) {
        title = text_trim((struct text){title.data, title.size - 1});
        group = raw->kind == RAW_BY_STACK ? read_stack(reader, title) : read_context(reader, title);
        if (group)
            next_line(reader);
    }
    if (!group && count_frames(title) > PROFILE_MOST_DEPTH)
        return error_hint(error_new("line %zu: a context may have at most %d frames",
                                    reader->line_number, PROFILE_MOST_DEPTH),
                          "pass what --skip-symbolization wrote for this binary, unchanged");
    if (!group)
        return expected(reader, raw->kind == RAW_BY_STACK
                                    ? "[0xCALL @ 0xCALL], since the binary has probes"
                                    : "[CALLER:LINE @ CALLEE], since the binary has no probes");
    TRY(read_spans(reader, true, &group->ranges));
    return read_spans(reader, false, &group->branches);
}

struct error *generate_from_unsymbolized(const struct execution *execution, struct text text,
                                         uint64_t base, const struct code_options *options,
                                         struct profile *profile) {
    SCOPED(raw_profile_deinit) struct raw_profile raw = {0};
    struct raw_reader reader = {
        .rest = text_skip_bom(text), .base = base, .names = &profile->names, .raw = &raw};
    next_line(&reader);
    if (text_starts_with(reader.line, "["))
        raw.kind = binary_has_probes(execution->binary) ? RAW_BY_STACK : RAW_BY_CONTEXT;
    do
        TRY(read_group(&reader));
    while (reader.line.size);
    raw_profile_sort(&raw);
    SCOPED(generator_deinit) struct generator generator =
        generator_for(execution, options, profile);
    return generate_from_raw(&generator, &raw);
}
