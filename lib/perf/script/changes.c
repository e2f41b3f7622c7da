// The lines of perf's text that change an address space, or tell of lost samples:
//
//     PERF_RECORD_MMAP2 PID/TID: [0xSTART(0xSIZE) @ OFFSET DEVICE-OR-<BUILD-ID>]: r-xp PATH
//     PERF_RECORD_FORK(PID:TID):(PARENT:TID)
//     PERF_RECORD_COMM exec: NAME:PID/TID
#include "perf/script/reader.h"

static bool take_after_blanks(struct text *rest, const char *prefix) {
    *rest = text_trim(*rest);
    return text_take_prefix(rest, prefix);
}

static bool take_hex(struct text *rest, uint64_t *value) {
    *rest = text_trim(*rest);
    return text_take_hex(rest, value);
}

static bool read_mapping(struct recording *recording, struct text rest, struct change *change) {
    text_take_prefix(&rest, "2");
    rest = text_trim(rest);
    if (!script_take_ids(&rest, &change->pid, &change->tid) || !text_take_through(&rest, "[") ||
        !take_hex(&rest, &change->start) || !take_after_blanks(&rest, "(") ||
        !take_hex(&rest, &change->size) || !text_take_through(&rest, "@") ||
        !take_hex(&rest, &change->offset))
        return false;
    struct text id = rest, protection;
    if (!text_take_through(&rest, "]:"))
        return false;
    if (take_after_blanks(&id, "<")) {
        const char *close = memchr(id.data, '>', id.size);
        change->build_id = build_id_parse((struct text){id.data, close ? close - id.data : 0});
    }
    if (!text_take_word(&rest, &protection))
        return false;
    change->kind = CHANGE_MAP;
    change->executable = memchr(protection.data, 'x', protection.size);
    change->writable = memchr(protection.data, 'w', protection.size);
    change->name = recording_intern(recording, text_trim(rest));
    return true;
}

static bool read_fork(struct text rest, struct change *change) {
    uint64_t pid, tid, parent;
    if (!text_take_decimal(&rest, &pid) || !text_take_prefix(&rest, ":") ||
        !text_take_decimal(&rest, &tid) || !text_take_through(&rest, "(") ||
        !text_take_decimal(&rest, &parent))
        return false;
    change->kind = CHANGE_FORK;
    change->pid = (uint32_t)pid;
    change->tid = (uint32_t)tid;
    change->parent = (uint32_t)parent;
    return true;
}

static bool read_command(struct recording *recording, struct text rest, struct change *change) {
    change->kind = take_after_blanks(&rest, "exec") ? CHANGE_EXEC : CHANGE_RENAME;
    if (!text_take_prefix(&rest, ":"))
        return false;
    const char *colon = memrchr(rest.data, ':', rest.size);
    if (!colon)
        return false;
    struct text name = {rest.data, colon - rest.data}, ids = text_skip(rest, name.size + 1);
    change->name = recording_intern(recording, text_trim(name));
    return script_take_ids(&ids, &change->pid, &change->tid);
}

static void read_lost(struct recording *recording, struct text rest) {
    uint64_t count;
    if (!text_take_through(&rest, "lost"))
        return;
    take_after_blanks(&rest, "samples");
    take_after_blanks(&rest, ":");
    if (text_to_decimal(text_trim(rest), &count))
        recording->lost = saturating_add(recording->lost, count);
}

// perf script merges deferred callchains unless told not to, and perf report -D never does.
static void warn_of_deferred_callchains(struct recording *recording) {
    recording_warn(recording,
                   error_hint(error_new("its deferred call stacks are not joined to their samples"),
                              "convert the perf.data itself, or print it with perf script and "
                              "without --no-merge-callchains"));
}

static void read_record(struct recording *recording, struct text record, uint64_t position) {
    struct change change = {.order = position};
    bool is_change = false;
    if (text_take_prefix(&record, "MMAP")) {
        is_change = read_mapping(recording, record, &change);
        if (!is_change)
            recording_warn(recording,
                           error_hint(error_new("skipped a PERF_RECORD_MMAP line that is damaged"),
                                      "print the text again, without wrapping its lines"));
    } else if (text_take_prefix(&record, "FORK(")) {
        is_change = read_fork(record, &change);
    } else if (text_take_prefix(&record, "COMM")) {
        is_change = read_command(recording, record, &change);
    } else if (text_take_prefix(&record, "LOST")) {
        read_lost(recording, record);
    } else if (text_starts_with(record, "CALLCHAIN_DEFERRED")) {
        warn_of_deferred_callchains(recording);
    }
    if (is_change)
        recording_add_change(recording, change);
}

// This runs on one thread, so it looks for a letter that branch entries and samples rarely have.
void script_read_changes(struct recording *recording, const struct chunk *chunk) {
    static const char lead[] = "PERF_RECOR";
    const char *start = chunk->bytes.items, *end = start + chunk->bytes.count;
    for (const char *at = start; at < end && (at = memchr(at, 'D', end - at)); at++) {
        struct text before = {start, at - start}, rest = {at, end - at}, record;
        if (text_starts_with(rest, "DEFERRED CALLCHAIN"))
            warn_of_deferred_callchains(recording);
        if (!text_ends_with(before, lead) || !text_take_prefix(&rest, "D_") ||
            !text_take_line(&rest, &record))
            continue;
        const char *newline = memrchr(start, '\n', at - start);
        const char *line = newline ? newline + 1 : start;
        if (!text_starts_with(text_trim((struct text){line, at - line}), "#"))
            read_record(recording, record, chunk->position + (at - start));
        at = record.data + record.size - 1;
    }
}
