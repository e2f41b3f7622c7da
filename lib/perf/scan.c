#include "perf/scan.h"

#include "support/workers.h"

enum {
    HELD_ROUNDS = 2,
    LEAST_HELD_BYTES = 2 << 20, // for writers that are careless about rounds
    MOST_HELD_BYTES = 32 << 20, // for those that mark none
};

struct scan {
    struct recording *recording;
    const struct scan_visitor *visitor;
    pthread_mutex_t lock; // for all that follows, and for cutting chunks
    struct error *err;

    VECTOR(struct chunk *) held; // oldest first
    VECTOR(struct chunk *) spare;
    size_t held_bytes;

    size_t reported_changes;
    uint64_t settled; // samples before this order may have been counted
    uint64_t late_changes;
    bool changes_known; // this is the second reading
};

static int change_compare(const void *a, const void *b) {
    const struct change *x = a, *y = b;
    return x->order != y->order ? COMPARE(x->order, y->order) : COMPARE(x->serial, y->serial);
}

static void sort_unreported_changes(struct scan *scan) {
    size_t count = scan->recording->changes.count - scan->reported_changes;
    if (count > 1)
        qsort(scan->recording->changes.items + scan->reported_changes, count, sizeof(struct change),
              change_compare);
}

static void report_changes(struct scan *scan, uint64_t last_order) {
    for (; scan->reported_changes < scan->recording->changes.count; scan->reported_changes++) {
        const struct change *change = &scan->recording->changes.items[scan->reported_changes];
        if (change->order > last_order)
            break;
        scan->visitor->change(scan->visitor->context, change);
    }
}

static bool will_read_again(const struct scan *scan) {
    return scan->late_changes && scan->recording->stream->seekable;
}

static void note_new_changes(struct scan *scan, size_t first) {
    struct recording *recording = scan->recording;
    if (scan->changes_known)
        recording->changes.count = first;
    for (size_t i = first; i < recording->changes.count; i++) {
        struct change *change = &recording->changes.items[i];
        if (change->order >= scan->settled)
            continue;
        scan->late_changes += change->kind != CHANGE_RENAME;
        if (!recording->stream->seekable || change->kind == CHANGE_RENAME)
            change->order = scan->settled;
    }
    if (first < recording->changes.count && !will_read_again(scan))
        sort_unreported_changes(scan);
}

static void read_chunk(struct scan *scan) {
    struct recording *recording = scan->recording;
    struct chunk *chunk =
        scan->spare.count ? scan->spare.items[--scan->spare.count] : xcalloc(1, sizeof(*chunk));
    chunk->bytes.count = chunk->samples.count = chunk->last_order = 0;
    chunk->has_samples = false;
    size_t first_change = recording->changes.count;
    scan->err = recording->format->read_chunk(recording, chunk);
    chunk->rounds = recording->rounds;
    note_new_changes(scan, first_change);
    if (!chunk->has_samples || will_read_again(scan)) {
        VECTOR_PUSH(&scan->spare, chunk);
        return;
    }
    VECTOR_PUSH(&scan->held, chunk);
    scan->held_bytes += chunk->bytes.count;
}

static bool oldest_is_due(const struct scan *scan) {
    if (!scan->held.count || will_read_again(scan))
        return false;
    if (scan->recording->ended || scan->changes_known || scan->held_bytes > MOST_HELD_BYTES)
        return true;
    return scan->held_bytes > LEAST_HELD_BYTES &&
           scan->recording->rounds >= scan->held.items[0]->rounds + HELD_ROUNDS;
}

// Null when there is no more to count.
static struct chunk *release_chunk(struct scan *scan) {
    while (!scan->err && !scan->recording->ended && !oldest_is_due(scan))
        read_chunk(scan);
    if (scan->err || !oldest_is_due(scan))
        return NULL;
    struct chunk *chunk = scan->held.items[0];
    memmove((void *)scan->held.items, (void *)(scan->held.items + 1),
            --scan->held.count * sizeof(chunk));
    scan->held_bytes -= chunk->bytes.count;
    report_changes(scan, chunk->last_order);
    scan->settled = max_u64(scan->settled, saturating_add(chunk->last_order, 1));
    return chunk;
}

static void scan_work(void *context, unsigned worker) {
    struct scan *scan = context;
    SCOPED(sample_reader_deinit) struct sample_reader reader = {.recording = scan->recording};
    for (struct chunk *chunk = NULL;;) {
        pthread_mutex_lock(&scan->lock);
        if (chunk)
            VECTOR_PUSH(&scan->spare, chunk);
        chunk = release_chunk(scan);
        pthread_mutex_unlock(&scan->lock);
        if (!chunk)
            return;
        reader.chunk = chunk;
        reader.next = 0;
        scan->visitor->samples(scan->visitor->context, worker, &reader);
    }
}

static void scan_drop_held(struct scan *scan) {
    VECTOR_FOR_EACH (chunk, &scan->held)
        VECTOR_PUSH(&scan->spare, *chunk);
    scan->held.count = scan->held_bytes = 0;
}

static void scan_deinit(struct scan *scan) {
    scan_drop_held(scan);
    VECTOR_FOR_EACH (chunk, &scan->spare) {
        chunk_deinit(*chunk);
        free(*chunk);
    }
    vector_deinit(&scan->held);
    vector_deinit(&scan->spare);
    pthread_mutex_destroy(&scan->lock);
}

static struct error *scan_again(struct scan *scan, unsigned worker_count) {
    scan_drop_held(scan);
    scan->reported_changes = scan->late_changes = 0;
    scan->changes_known = true;
    scan->visitor->restart(scan->visitor->context);
    sort_unreported_changes(scan);
    TRY(recording_rewind(scan->recording));
    workers_run(worker_count, scan_work, scan);
    return TAKE(scan->err);
}

struct error *recording_scan(struct recording *recording, unsigned worker_count,
                             const struct scan_visitor *visitor) {
    SCOPED(scan_deinit) struct scan scan = {
        .recording = recording, .visitor = visitor, .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    workers_run(worker_count, scan_work, &scan);
    TRY(TAKE(scan.err));
    if (recording->is_too_new)
        return error_hint(error_new("a newer Hearth made this recording"),
                          "upgrade Hearth, or record again with this one (" HEARTH_VERSION ")");
    if (will_read_again(&scan))
        TRY(scan_again(&scan, worker_count));
    report_changes(&scan, UINT64_MAX);
    if (scan.late_changes)
        recording_warn(
            recording,
            error_hint(error_new("mappings came too long after their samples for a pipe, "
                                 "so some samples may be dropped or misplaced"),
                       "save the recording to a file, and pass that"));
    return NULL;
}
