#include "profile/format/text.h"

struct open_record {
    struct samples *samples;
    size_t indent; // of the line that opened it
};

struct text_reader {
    struct profile *profile;
    VECTOR(struct open_record) open; // the function, then each inlinee around the current line
};

static bool is_remark(struct text trimmed) {
    return !trimmed.size || trimmed.data[0] == '#';
}

// Splits `text` at its last colon. Names may hold colons themselves.
static bool take_last_field(struct text *text, struct text *field) {
    const char *colon = memrchr(text->data, ':', text->size);
    if (!colon)
        return false;
    *field = text_trim(text_skip(*text, colon + 1 - text->data));
    text->size = colon - text->data;
    return true;
}

static bool take_last_count(struct text *text, uint64_t *count) {
    struct text field;
    return take_last_field(text, &field) && text_to_decimal(field, count) && text->size;
}

static bool take_location(struct text *rest, struct location *at) {
    uint64_t line, discriminator = 0;
    if (!text_take_decimal(rest, &line) ||
        (text_take_prefix(rest, ".") && !text_take_decimal(rest, &discriminator)))
        return false;
    *at = (struct location){line, discriminator};
    return line <= UINT32_MAX && discriminator <= UINT32_MAX;
}

// A name that was never mangled may hold blanks, so it runs to the first word that ends in a count.
static bool read_name_counts(struct profile *profile, struct text rest,
                             struct name_counts *counts) {
    const char *start = NULL;
    for (struct text word; text_take_word(&rest, &word);) {
        start = start ? start : word.data;
        uint64_t count;
        if (!take_last_count(&word, &count))
            continue;
        struct text name = {start, word.data + word.size - start};
        name_counts_add(counts, names_intern_text(&profile->names, name), count);
        start = NULL;
    }
    return !start;
}

bool text_profile_parse_context(struct text rest, struct names *names, struct frames *frames) {
    const char *separator = " @ ";
    for (struct text caller = rest; text_take_through(&rest, separator); caller = rest) {
        if (frames->count + 1 == PROFILE_MOST_DEPTH)
            return false;
        caller.size -= rest.size + strlen(separator);
        struct context_frame *frame = VECTOR_APPEND(frames);
        struct text call;
        if (!take_last_field(&caller, &call) || !take_location(&call, &frame->call) || call.size)
            return false;
        frame->function = names_intern_text(names, text_trim(caller));
    }
    VECTOR_APPEND(frames)->function = names_intern_text(names, text_trim(rest));
    return true;
}

static struct samples *read_context(struct profile *profile, struct text text) {
    SCOPED(vector_deinit) struct frames frames = {0};
    return text_profile_parse_context(text, &profile->names, &frames)
               ? profile_context(profile, (struct context){frames.items, frames.count})
               : NULL;
}

static struct error *read_head(struct text_reader *reader, struct text line) {
    struct profile *profile = reader->profile;
    uint64_t total, head;
    if (!take_last_count(&line, &head) || !take_last_count(&line, &total))
        return error_new("expected NAME:TOTAL:HEAD");
    bool has_context = text_starts_with(line, "[") && text_ends_with(line, "]");
    if (profile->roots.count && has_context != profile->traits.full_contexts)
        return error_new("some functions have a calling context and some do not");
    profile->traits.full_contexts = has_context;
    struct samples *samples =
        has_context ? read_context(profile, (struct text){line.data + 1, line.size - 2})
                    : profile_function(profile, names_intern_text(&profile->names, line));
    if (!samples)
        return error_new("expected a context like [CALLER:LINE @ CALLEE], of at most %d frames",
                         PROFILE_MOST_DEPTH);
    samples->total = saturating_add(samples->total, total);
    samples->head = saturating_add(samples->head, head);
    reader->open.count = 0;
    VECTOR_PUSH(&reader->open, (struct open_record){samples, 0});
    return NULL;
}

static struct error *read_metadata(struct profile *profile, struct samples *samples,
                                   struct text line) {
    uint64_t value;
    bool has_value = take_last_count(&line, &value);
    if (has_value && text_is(line, "!CFGChecksum")) {
        samples->checksum = value;
        profile->traits.probes = true;
    } else if (has_value && text_is(line, "!Attributes")) {
        samples->attributes = value;
        profile->traits.preinlined |= (value & SAMPLES_SHOULD_BE_INLINED) != 0;
    } else if (!text_is(line, "!Flat")) {
        return error_new("expected !CFGChecksum: NUMBER or !Attributes: NUMBER");
    }
    return NULL;
}

static struct error *read_vtables(struct profile *profile, struct samples *samples,
                                  struct location at, struct text rest) {
    struct name_counts *vtables = samples_vtables(samples, at);
    // Where a location has both a line and inlinees, LLVM writes its vtables after each.
    size_t i = VECTOR_BISECT(inlinee, &samples->inlinees, location_compare(inlinee->at, at) < 0);
    bool is_repeat = vtables->count && i < samples->inlinees.count &&
                     !location_compare(samples->inlinees.items[i].at, at);
    if (is_repeat || read_name_counts(profile, rest, vtables))
        return NULL;
    return error_new("expected VTABLE:COUNT");
}

static struct error *read_inlinee(struct text_reader *reader, struct location at, struct text rest,
                                  size_t indent) {
    uint64_t total;
    if (!take_last_count(&rest, &total))
        return error_new("expected a count, or INLINEE:TOTAL");
    if (reader->open.count > PROFILE_MOST_DEPTH)
        return error_new("inlining is more than %d deep", PROFILE_MOST_DEPTH);
    struct name callee = names_intern_text(&reader->profile->names, rest);
    struct samples *samples =
        samples_inlinee(reader->profile, VECTOR_LAST(&reader->open)->samples, at, callee);
    samples->total = saturating_add(samples->total, total);
    VECTOR_PUSH(&reader->open, (struct open_record){samples, indent});
    return NULL;
}

static struct error *read_body(struct text_reader *reader, struct text line, size_t indent) {
    while (VECTOR_LAST(&reader->open)->indent >= indent)
        reader->open.count--;
    struct samples *samples = VECTOR_LAST(&reader->open)->samples;
    if (line.data[0] == '!')
        return read_metadata(reader->profile, samples, line);

    struct location at;
    if (!take_location(&line, &at) || !text_take_prefix(&line, ":"))
        return error_new("expected LINE: or LINE.DISCRIMINATOR:");
    struct text rest = line, first = {0};
    uint64_t count;
    text_take_word(&rest, &first);
    if (text_is(first, "vtables"))
        return read_vtables(reader->profile, samples, at, rest);
    if (!text_to_decimal(first, &count))
        return read_inlinee(reader, at, text_trim(line), indent);
    struct body_line *body = samples_line(samples, at);
    body->count = saturating_add(body->count, count);
    if (!read_name_counts(reader->profile, rest, &body->targets))
        return error_new("expected TARGET:COUNT");
    return NULL;
}

bool text_profile_recognise(struct text text) {
    text = text_skip_bom(text);
    for (struct text line; text_take_line(&text, &line);) {
        uint64_t total, head;
        line = text_trim(line);
        if (!is_remark(line))
            return take_last_count(&line, &head) && take_last_count(&line, &total);
    }
    return false;
}

static struct error *read_line(struct text_reader *reader, struct text line) {
    struct text trimmed = text_trim(line);
    if (is_remark(trimmed))
        return NULL;
    if (memchr(line.data, 0, line.size))
        return error_new("the text holds a NUL byte");
    size_t indent = trimmed.data - line.data;
    return indent && reader->open.count ? read_body(reader, trimmed, indent)
                                        : read_head(reader, trimmed);
}

struct error *text_profile_decode(struct profile *profile, struct text text) {
    struct text_reader reader = {.profile = profile};
    struct error *err = NULL;
    size_t number = 0;
    text = text_skip_bom(text);
    for (struct text line; !err && text_take_line(&text, &line); number++)
        err = read_line(&reader, line);
    vector_deinit(&reader.open);
    return error_hint(error_wrap(err, "line %zu", number),
                      "correct that line, or make the profile again");
}
