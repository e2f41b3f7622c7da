// Tells the lines of perf's text apart, and works out how they group into samples.
#include "perf/script/reader.h"

enum {
    ADDRESS_WIDTH = 16,    // perf pads an address to this
    LINES_FOR_SHAPE = 256, // enough to see several samples
};

// Where the first word of the form 0xFROM/0xTO or 0xFROM(file)/0xTO starts, or the line's end.
static size_t find_branches(struct text line) {
    for (struct text rest = line; text_take_through(&rest, "0x");) {
        size_t start = rest.data - line.data - 2;
        uint64_t from;
        if ((start && !char_is_blank(line.data[start - 1])) || !text_take_hex(&rest, &from))
            continue;
        struct text after = rest;
        if (text_starts_with(after, "/0x") ||
            (text_starts_with(after, "(") && text_take_through(&after, ")/0x")))
            return start;
        if (text_starts_with(rest, "("))
            break; // no later word can match either
    }
    return line.size;
}

bool script_word_is_time(struct text word, uint64_t *nanoseconds) {
    uint64_t seconds, fraction;
    if (!text_take_decimal(&word, &seconds) || !text_take_prefix(&word, "."))
        return false;
    size_t digits = word.size - 1;
    if (!text_take_decimal(&word, &fraction) || !text_is(word, ":") || digits > 9)
        return false;
    for (; digits < 9; digits++)
        fraction *= 10;
    *nanoseconds = seconds * 1000000000 + fraction;
    return true;
}

bool script_line_has_address(const struct line *line) {
    uint64_t address;
    for (struct text word, rest = line->fields; text_take_word(&rest, &word);)
        if (text_to_hex(word, &address) && address >= LEAST_BARE_IP)
            return true;
    return false;
}

// A time or an event name ends in a colon. So do the labels of fields that come after the address.
static bool has_header(struct text fields) {
    for (struct text word; text_take_word(&fields, &word);) {
        if (text_is(word, "insn:") || text_is(word, "ilen:"))
            break;
        if (word.data[word.size - 1] == ':')
            return true;
    }
    return false;
}

static enum line_kind classify(struct line *line) {
    struct text rest = line->fields, first;
    if (!text_take_word(&rest, &first))
        return LINE_BLANK;
    if (first.data[0] == '#' || text_is(first, ";") || text_is(first, "//"))
        return LINE_COMMENT;
    size_t split = find_branches(line->fields);
    struct text fields = {line->fields.data, split};
    if (text_take_through(&fields, "PERF_RECORD_")) {
        line->fields = text_skip(line->fields, fields.data - line->fields.data);
        return LINE_RECORD;
    }
    if (split < line->fields.size) {
        line->branches = text_skip(line->fields, split);
        line->fields = fields;
        return LINE_BRANCHES;
    }
    if (text_is(first, ".") || text_starts_with(first, "..."))
        return LINE_DETAIL;
    if (has_header(fields))
        return LINE_HEADER;
    uint64_t address;
    return text_to_hex(first, &address) ? LINE_ADDRESS : LINE_OTHER;
}

bool script_take_line(struct text *rest, struct line *line) {
    *line = (struct line){0};
    if (!text_take_line(rest, &line->fields))
        return false;
    line->kind = classify(line);
    return true;
}

// llvm-profgen's extension: a decimal number above a branch sample says how often it occurred.
bool script_repeat_count(const struct script_shape *shape, const struct line *line,
                         uint64_t *count) {
    if (line->kind != LINE_ADDRESS || !shape->has_branches)
        return false;
    struct text number = text_trim(line->fields);
    size_t indent = number.data - line->fields.data;
    bool looks_like_address = shape->has_stacks ? indent || !shape->indents_frames
                                                : indent + number.size >= ADDRESS_WIDTH;
    return !looks_like_address && text_to_decimal(number, count);
}

static bool starts_with_tab(const struct line *line) {
    return line->fields.size && line->fields.data[0] == '\t';
}

// What has been seen so far, while looking for the shape.
struct shape_evidence {
    struct line previous; // not blank
    size_t address_run;   // address lines in a row, up to the previous line
    bool tabbed_run;      // two tabbed addresses stood together
    bool run_was_parted;  // and a blank line came before a later one
    bool after_blank;
    size_t tabbed_starts; // tabbed addresses that followed other fields
};

static bool is_timed_header(struct text fields) {
    uint64_t time;
    for (struct text word; text_take_word(&fields, &word);)
        if (script_word_is_time(word, &time))
            return true;
    return false;
}

static bool follows_frames(const struct shape_evidence *seen, const struct line *line) {
    uint64_t count;
    const struct line *above = &seen->previous;
    if (!seen->address_run ||
        (seen->address_run == 1 &&
         script_repeat_count(&(struct script_shape){.has_branches = true}, above, &count) &&
         !char_is_blank(above->fields.data[0])))
        return false;
    return !text_trim(line->fields).size || (starts_with_tab(above) && !starts_with_tab(line));
}

static void weigh_line(struct script_shape *shape, struct shape_evidence *seen,
                       const struct line *line) {
    const struct line *above = &seen->previous;
    if (line->kind == LINE_RECORD && text_starts_with(line->fields, "SAMPLE("))
        shape->is_known = shape->is_dump = true;
    if (line->kind == LINE_BRANCHES) {
        shape->has_stacks |= follows_frames(seen, line);
        shape->is_known = shape->has_branches = true;
    }
    if (line->kind == LINE_HEADER && is_timed_header(line->fields))
        shape->is_known = shape->has_headers = true;
    if (line->kind == LINE_OTHER || line->kind == LINE_HEADER)
        shape->is_known |= script_line_has_address(line);
    if (line->kind == LINE_ADDRESS) {
        shape->is_known = true;
        shape->indents_frames |= char_is_blank(line->fields.data[0]);
        bool is_tabbed = starts_with_tab(line);
        if (above->kind == LINE_HEADER &&
            (is_timed_header(above->fields) || (is_tabbed && seen->tabbed_run)))
            shape->has_stacks = shape->has_headers = true;
        seen->tabbed_starts += is_tabbed && !starts_with_tab(above) && !seen->after_blank &&
                               (above->kind == LINE_OTHER || above->kind == LINE_ADDRESS);
        seen->run_was_parted |= seen->tabbed_run && seen->after_blank;
        seen->tabbed_run |=
            is_tabbed && starts_with_tab(above) && seen->address_run && !seen->after_blank;
    }
    seen->address_run = line->kind == LINE_ADDRESS ? seen->address_run + 1 : 0;
    seen->previous = *line;
}

struct script_shape script_find_shape(struct text text) {
    struct script_shape shape = {0};
    struct shape_evidence seen = {0};
    size_t weighed = 0;
    for (struct line line; weighed < LINES_FOR_SHAPE && script_take_line(&text, &line);) {
        if (line.kind != LINE_BLANK && line.kind != LINE_COMMENT) {
            weigh_line(&shape, &seen, &line);
            weighed += shape.is_known && line.kind != LINE_RECORD;
        }
        seen.after_blank = line.kind == LINE_BLANK;
    }
    shape.tabs_frames = seen.tabbed_starts > 1;
    shape.has_stacks |= shape.tabs_frames || (seen.run_was_parted && !shape.has_branches);
    return shape;
}

static bool ends_sample(const struct script_shape *shape, const struct line *line) {
    uint64_t count;
    if (!shape->has_stacks)
        return line->kind != LINE_BLANK && !script_repeat_count(shape, line, &count);
    return line->kind == LINE_BRANCHES ||
           (line->kind == LINE_BLANK && !shape->has_branches && !shape->has_headers);
}

// The size of the longest start of `text` that cuts no sample in two.
size_t script_whole_samples_size(const struct script_shape *shape, struct text text) {
    const char *newline = text.size ? memrchr(text.data, '\n', text.size) : NULL;
    while (newline) {
        const char *end = newline + 1;
        newline = memrchr(text.data, '\n', newline - text.data);
        const char *start = newline ? newline + 1 : text.data;
        struct line line;
        script_take_line(&(struct text){start, end - start}, &line);
        if (!shape->is_dump && ends_sample(shape, &line))
            return end - text.data;
        if (line.kind == LINE_RECORD || (line.kind == LINE_HEADER && !shape->is_dump))
            return start - text.data;
    }
    return 0;
}
