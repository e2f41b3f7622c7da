// Decodes PERF_RECORD_SAMPLE. Fields come in a fixed order, each present if its bit is set. Those
// after the data source, and any that a later kernel adds, are not needed.
#include "perf/data/reader.h"
#include "perf/data_source.h"

// Bits of a branch's flags.
enum { SPECULATION_BIT = 24, SPECULATION_WRONG_PATH = 1, NOT_TAKEN_BIT = 33 };

enum { BRANCH_ENTRY_SIZE = 24 };

static uint64_t optional_u64(struct cursor *body, uint64_t is_present) {
    return is_present ? cursor_u64(body) : 0;
}

static void skip_words(struct cursor *body, uint64_t count) {
    cursor_skip(body, saturating_multiply(count, sizeof(uint64_t)));
}

// Inline, or the cursor of every sample would have to live in memory.
static ALWAYS_INLINE void skip_read_format(struct cursor *body, uint64_t format) {
    uint64_t count = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;
    skip_words(body, __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                    PERF_FORMAT_TOTAL_TIME_RUNNING)));
    uint64_t words_each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_LOST));
    skip_words(body, saturating_multiply(count, words_each));
}

static void read_callchain(struct sample_reader *reader, struct cursor *body) {
    uint64_t count = cursor_u64(body);
    for (uint64_t i = 0; i < count && cursor_expect(body, count - i, sizeof(uint64_t)); i++) {
        uint64_t address = cursor_u64(body);
        if (address < (uint64_t)PERF_CONTEXT_MAX)
            VECTOR_PUSH(&reader->callers, address);
    }
}

// False unless the sample's callchain is deferred.
bool perf_sample_cookie(const struct event_attr *attr, struct cursor body, uint64_t *cookie) {
    uint64_t type = attr->sample_type;
    if (!(type & PERF_SAMPLE_CALLCHAIN))
        return false;
    cursor_skip(&body, fields_size(type, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                             PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
                                             PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                             PERF_SAMPLE_PERIOD));
    if (type & PERF_SAMPLE_READ)
        skip_read_format(&body, attr->read_format);
    skip_words(&body, cursor_u64(&body) - 2); // a shorter callchain overruns
    bool is_deferred = cursor_u64(&body) == CONTEXT_USER_DEFERRED;
    *cookie = cursor_u64(&body);
    return is_deferred && !body.overrun;
}

static inline struct record record_at(const struct sample_reader *reader, struct sample_ref ref) {
    const struct buffer *bytes = &reader->chunk->bytes;
    struct cursor rest = perf_cursor(reader->recording->reader, bytes->items + ref.offset,
                                     bytes->count - ref.offset);
    return record_read(&rest);
}

// Finds the sample's record again, so that other recordings need not keep it at hand.
static __attribute__((noinline)) void add_deferred_callers(struct sample_reader *reader) {
    const struct perf_reader *perf = reader->recording->reader;
    struct sample_ref ref = reader->chunk->samples.items[reader->next - 1];
    struct record record = record_at(reader, ref);
    uint64_t cookie;
    if (!perf_sample_cookie(&perf->attrs.items[ref.event], record.body, &cookie))
        return;
    if (reader->callers.count && *VECTOR_LAST(&reader->callers) == cookie)
        reader->callers.count--;
    struct text frames = deferred_frames(reader->chunk, ref.offset + record.size);
    struct cursor rest = perf_cursor(perf, frames.data, frames.size);
    while (cursor_left(&rest)) {
        uint64_t address = cursor_u64(&rest);
        if (address < (uint64_t)PERF_CONTEXT_MAX)
            VECTOR_PUSH(&reader->callers, address);
    }
    if (!reader->callers.count) // the frames were lost
        VECTOR_PUSH(&reader->callers, reader->sample.ip);
}

// AMD lists branches from a wrong speculative path, and Arm's SPE some that were not taken.
static bool branch_was_executed(const struct perf_reader *perf, uint64_t flags) {
    return perf_bits(perf, flags, SPECULATION_BIT, 2) != SPECULATION_WRONG_PATH &&
           !perf_bits(perf, flags, NOT_TAKEN_BIT, 1);
}

// Most of a recording is branch entries, so the usual case skips the cursor's checks.
static bool copy_plain_branches(struct branch *branches, const uint8_t *entries, size_t count) {
    uint64_t unusual = 0;
    for (size_t i = 0; i < count; i++, entries += BRANCH_ENTRY_SIZE) {
        uint64_t flags;
        memcpy(&branches[i], entries, sizeof(branches[i]));
        memcpy(&flags, entries + sizeof(branches[i]), sizeof(flags));
        unusual |= flags & ~(flags >> 1 & 1 << SPECULATION_BIT);
    }
    return !(unusual & (1 << SPECULATION_BIT | (uint64_t)1 << NOT_TAKEN_BIT));
}

static void read_branch_stack(struct sample_reader *reader, const struct event_attr *attr,
                              struct cursor *body) {
    const struct perf_reader *perf = reader->recording->reader;
    uint64_t count = cursor_u64(body);
    optional_u64(body, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
    struct cursor entries = cursor_slice(body, saturating_multiply(count, BRANCH_ENTRY_SIZE));
    skip_words(body, attr->branch_sample_type & BRANCH_COUNTERS ? count : 0);
    if (body->overrun || (attr->has_partial_branches && !reader->recording->keep_all_branches))
        return;
    VECTOR_RESERVE(&reader->branches, count);
    if (!perf->big_endian && copy_plain_branches(reader->branches.items, entries.data, count)) {
        reader->branches.count = count;
        return;
    }
    while (cursor_left(&entries)) {
        struct branch branch = {.from = cursor_u64(&entries)};
        branch.to = cursor_u64(&entries);
        if (branch_was_executed(perf, cursor_u64(&entries)) || reader->recording->keep_all_branches)
            VECTOR_PUSH(&reader->branches, branch);
    }
}

static void read_registers(struct sample_reader *reader, uint64_t mask, struct cursor *body) {
    uint64_t abi = cursor_u64(body);
    if (abi == PERF_SAMPLE_REGS_ABI_64)
        reader->sample.register_mask = (uint32_t)mask;
    for (; abi != PERF_SAMPLE_REGS_ABI_NONE && mask; mask &= mask - 1) {
        uint64_t value = cursor_u64(body);
        if (__builtin_ctzll(mask) < SAMPLE_REGISTER_COUNT)
            reader->registers[__builtin_ctzll(mask)] = value;
    }
}

static void skip_user_stack(struct cursor *body) {
    uint64_t size = cursor_u64(body);
    cursor_skip(body, size);
    optional_u64(body, size); // the part of it that is valid
}

static void read_access(struct sample_reader *reader, uint64_t type, uint64_t address,
                        struct cursor *body) {
    if (type & PERF_SAMPLE_STACK_USER)
        skip_user_stack(body);
    // In either byte order, the low half of the weight is the latency.
    struct access access = {.ip = reader->sample.ip, .address = address};
    access.latency = (uint32_t)optional_u64(body, type & PERF_SAMPLE_WEIGHT_TYPE);
    if (data_source_describe(optional_u64(body, type & PERF_SAMPLE_DATA_SRC), &access))
        VECTOR_PUSH(&reader->accesses, access);
}

// Returns the data address.
static uint64_t read_fixed_fields(struct sample *sample, uint64_t type, struct cursor *body) {
    optional_u64(body, type & PERF_SAMPLE_IDENTIFIER);
    sample->ip = optional_u64(body, type & PERF_SAMPLE_IP);
    if (type & PERF_SAMPLE_TID) {
        sample->pid = cursor_u32(body);
        sample->tid = cursor_u32(body);
    }
    if (type & PERF_SAMPLE_TIME)
        sample->time = cursor_u64(body);
    uint64_t address = optional_u64(body, type & PERF_SAMPLE_ADDR);
    optional_u64(body, type & PERF_SAMPLE_ID);
    optional_u64(body, type & PERF_SAMPLE_STREAM_ID);
    optional_u64(body, type & PERF_SAMPLE_CPU);
    if (type & PERF_SAMPLE_PERIOD)
        sample->period = cursor_u64(body);
    return address;
}

// False if the sample is damaged.
static bool read_sample(struct sample_reader *reader, const struct event_attr *attr,
                        struct cursor body) {
    uint64_t type = attr->sample_type;
    uint64_t address = read_fixed_fields(&reader->sample, type, &body);
    if (type & PERF_SAMPLE_READ)
        skip_read_format(&body, attr->read_format);
    if (type & PERF_SAMPLE_CALLCHAIN)
        read_callchain(reader, &body);
    if (type & PERF_SAMPLE_RAW) {
        enum burst_status status = burst_decode(cursor_slice(&body, cursor_u32(&body)),
                                                &reader->accesses, &reader->sample.tick);
        reader->sample.is_in_burst = status == BURST_OK;
        if (status == BURST_TOO_NEW)
            reader->recording->is_too_new = true;
        if (status != BURST_OK && status != BURST_FOREIGN)
            return false;
    }
    if (type & PERF_SAMPLE_BRANCH_STACK)
        read_branch_stack(reader, attr, &body);
    if (type & PERF_SAMPLE_REGS_USER)
        read_registers(reader, attr->sample_regs_user, &body);
    if (address && !reader->accesses.count)
        read_access(reader, type, address, &body);
    return !body.overrun;
}

bool perf_next_sample(struct sample_reader *reader) {
    const struct perf_reader *perf = reader->recording->reader;
    const struct chunk *chunk = reader->chunk;
    if (reader->next == chunk->samples.count)
        return false;
    struct sample_ref ref = chunk->samples.items[reader->next++];
    struct record record = record_at(reader, ref);
    struct sample *sample = &reader->sample;
    unsigned mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    sample->in_kernel = mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_CPUMODE_UNKNOWN;
    sample->order = ref.order;
    sample->malformed = ref.event == EVENT_UNKNOWN;
    if (sample->malformed)
        return true;
    sample->event = ref.event;
    sample->malformed = !read_sample(reader, &perf->attrs.items[ref.event], record.body);
    if (perf->deferred)
        add_deferred_callers(reader);
    return true;
}
