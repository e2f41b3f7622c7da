// Gathers the lines of perf's text into samples.
#include "perf/load_latency.h"
#include "perf/script/reader.h"

enum { MOST_EVENTS = 1 << 12 };

static bool take_id(struct text *rest, uint32_t *id) {
    uint64_t value = PID_UNKNOWN;
    if (!text_take_prefix(rest, "-1") && !text_take_decimal(rest, &value))
        return false;
    *id = (uint32_t)value;
    return true;
}

// PID/TID. Sets neither unless both are there.
bool script_take_ids(struct text *rest, uint32_t *pid, uint32_t *tid) {
    uint32_t first;
    if (!take_id(rest, &first) || !text_take_prefix(rest, "/") || !take_id(rest, tid))
        return false;
    *pid = first;
    return true;
}

void script_set_event(struct sample_reader *reader, struct text name) {
    struct recording *recording = reader->recording;
    if (!reader->last_event.name || !text_is(name, reader->last_event.name)) {
        reader->last_event.name = recording_intern(recording, name);
        pthread_mutex_lock(&recording->names_lock);
        uint32_t index = 0;
        while (index < recording->events.count &&
               strcmp(recording->events.items[index].name, reader->last_event.name) != 0)
            index++;
        if (index == recording->events.count && index < MOST_EVENTS)
            VECTOR_PUSH(&recording->events,
                        (struct event){.name = reader->last_event.name,
                                       .is_latency_filtered = event_name_filters_latency(name)});
        pthread_mutex_unlock(&recording->names_lock);
        reader->last_event_index = index % MOST_EVENTS;
    }
    reader->sample.event = reader->last_event_index;
}

// ADDRESS [SYMBOL] [(FILE)]. Frames that perf made up from inlining repeat an address, and the
// cookie of a deferred callchain is none.
static void read_frame(struct sample_reader *reader, struct text line) {
    uint64_t address = 0;
    line = text_trim(line);
    if (text_ends_with(line, "(inlined)") || !text_take_hex(&line, &address) ||
        text_starts_with(line, " (cookie)"))
        return;
    if (!reader->callers.count && address > UINT32_MAX) // less can be an offset in the file
        script_read_symbol_offset(&reader->sample, line);
    struct text file = line;
    if (text_ends_with(line, ")") && text_take_through(&file, "(/"))
        file = (struct text){file.data - 1, file.size};
    else
        file.size = 0;
    VECTOR_PUSH(&reader->callers, address);
    VECTOR_PUSH(&reader->caller_files, file);
}

// A short cut past the sorting of lines, for what deep stacks mostly are.
static void read_bare_frames(struct sample_reader *reader, struct text *rest) {
    for (uint64_t address; script_take_bare_frame(rest, &address);) {
        VECTOR_PUSH(&reader->callers, address);
        VECTOR_PUSH(&reader->caller_files, (struct text){0});
    }
}

// Reads the frames and the branch stack that follow, and stops before the next sample.
static void read_stacks(struct sample_reader *reader, const struct script_shape *shape,
                        struct text *rest) {
    bool blank_ends_sample = !shape->has_headers && !shape->has_branches;
    size_t blanks = 0; // in a row; perf leaves two after frames whose branch stack is empty
    uint64_t count;
    struct line line;
    read_bare_frames(reader, rest);
    for (struct text ahead = *rest; script_take_line(&ahead, &line); *rest = ahead) {
        if (script_repeat_count(shape, &line, &count))
            break;
        if (line.kind == LINE_ADDRESS && blanks > 1 && reader->callers.count && !shape->has_headers)
            break;
        blanks = line.kind == LINE_BLANK ? blanks + 1 : 0;
        if (line.kind == LINE_RECORD || line.kind == LINE_HEADER ||
            (line.kind == LINE_BLANK && blank_ends_sample && reader->callers.count))
            break;
        if (line.kind == LINE_ADDRESS)
            read_frame(reader, line.fields);
        if (line.kind == LINE_BRANCHES) {
            script_read_branches(reader, line.branches);
            *rest = ahead;
            break;
        }
    }
    if (reader->callers.count)
        reader->sample.ip = reader->callers.items[0];
    VECTOR_FOR_EACH (access, &reader->accesses)
        access->ip = reader->sample.ip;
}

static bool read_stacked_sample(struct sample_reader *reader, const struct script_shape *shape,
                                const struct line *first, struct text *rest) {
    bool is_sample = false;
    bool is_thread = shape->tabs_frames && !text_starts_with(first->fields, "\t") &&
                     text_ends_with(first->fields, " ");
    if (first->kind == LINE_ADDRESS && !is_thread)
        read_frame(reader, first->fields);
    else
        is_sample = script_read_fields(reader, first->fields, false);
    read_stacks(reader, shape, rest);
    return is_sample || reader->callers.count || reader->branches.count;
}

// Titles, source lines and perf's own warnings can have numbers too, so a line with no branch stack
// has to look like the other samples.
static bool read_one_line_sample(struct sample_reader *reader, const struct script_shape *shape,
                                 const struct line *line) {
    bool is_sample = script_read_fields(reader, line->fields, true);
    if (reader->sample.time != TIME_UNKNOWN)
        return true;
    return is_sample && !shape->has_headers &&
           (line->kind == LINE_ADDRESS || reader->sample.ip >= LEAST_BARE_IP);
}

static bool read_sample(struct sample_reader *reader, const struct line *line, struct text *rest) {
    const struct script_shape *shape =
        &((const struct script_reader *)reader->recording->reader)->shape;
    switch (line->kind) {
    case LINE_RECORD:
        return script_read_dumped_sample(reader, line->fields, rest);
    case LINE_BRANCHES:
        script_read_fields(reader, line->fields, true);
        script_read_branches(reader, line->branches);
        return true;
    case LINE_HEADER:
    case LINE_ADDRESS:
    case LINE_OTHER:
        if (shape->is_dump)
            return false;
        return shape->has_stacks ? read_stacked_sample(reader, shape, line, rest)
                                 : read_one_line_sample(reader, shape, line);
    default:
        return false;
    }
}

bool script_next_sample(struct sample_reader *reader) {
    const struct script_reader *script = reader->recording->reader;
    const struct chunk *chunk = reader->chunk;
    struct sample empty = reader->sample;
    struct text rest = text_skip(buffer_text(&chunk->bytes), reader->next);
    for (struct line line; script_take_line(&rest, &line);) {
        if (script_repeat_count(&script->shape, &line, &empty.repeats))
            continue;
        reader->sample = empty;
        reader->accesses.count = 0;
        if (!read_sample(reader, &line, &rest))
            continue;
        reader->sample.order = chunk->position + (line.fields.data - chunk->bytes.items);
        reader->sample.malformed |= !reader->sample.ip && !reader->branches.count;
        reader->next = chunk->bytes.count - rest.size;
        return true;
    }
    return false;
}
