// The records that change an address space: mappings, forks and execs.
#include "perf/data/reader.h"

#include <sys/mman.h>

static void read_mapping(struct recording *recording, struct record *record,
                         struct change *change) {
    struct cursor *body = &record->body;
    change->kind = CHANGE_MAP;
    change->tid = cursor_u32(body);
    change->start = cursor_u64(body);
    change->size = cursor_u64(body);
    change->offset = cursor_u64(body);
    change->executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
    if (record->type == PERF_RECORD_MMAP2) {
        // Either a device and an inode, or a size, padding and a build ID.
        const uint8_t *identity = cursor_skip(body, 4 + BUILD_ID_MOST_BYTES);
        if (identity && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
            change->build_id = build_id_from(identity + 4, identity[0]);
        uint32_t protection = cursor_u32(body);
        cursor_u32(body); // flags
        change->writable = protection & PROT_WRITE;
        if (protection)
            change->executable = protection & PROT_EXEC;
    }
    change->name = recording_intern(recording, perf_string(*body));
}

void perf_read_change(struct recording *recording, struct record record) {
    const struct perf_reader *perf = recording->reader;
    struct change change = {
        .order = perf->is_timed ? perf_record_time(perf, record.body) : perf->record_count,
        .pid = cursor_u32(&record.body),
    };
    if (record.type == PERF_RECORD_FORK) {
        change.kind = CHANGE_FORK;
        change.parent = cursor_u32(&record.body);
        change.tid = cursor_u32(&record.body);
        // perf makes these up for processes that were already running, and lists their mappings.
        if (record.misc & PERF_RECORD_MISC_FORK_EXEC)
            change.parent = change.pid;
    } else if (record.type == PERF_RECORD_COMM) {
        change.kind = record.misc & PERF_RECORD_MISC_COMM_EXEC ? CHANGE_EXEC : CHANGE_RENAME;
        change.tid = cursor_u32(&record.body);
        change.name = recording_intern(recording, perf_string(record.body));
    } else {
        read_mapping(recording, &record, &change);
    }
    // perf uses this time, like 0, for what it did not see happen.
    if (change.order == UINT64_MAX)
        change.order = 0;
    if (!record.body.overrun)
        recording_add_change(recording, change);
}
