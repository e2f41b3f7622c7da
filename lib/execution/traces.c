#include "execution/traces.h"

#include "support/hash.h"

enum { MOST_BYTES = 12 << 20, MOST_HALVINGS = 63, SAMPLES_IN_A_RUN = 8 };

uint64_t trace_rank(uint64_t time, uint32_t thread, bool is_in_burst) {
    return hash_combine(is_in_burst ? time / SAMPLES_IN_A_RUN : time, thread);
}

// `into` may be `from`, if it has been emptied without being freed.
static void copy_sample(struct traces *into, const struct traces *from, struct trace sample) {
    VECTOR_RESERVE(&into->accesses, into->accesses.count + sample.access_count);
    VECTOR_RESERVE(&into->branches, into->branches.count + sample.branch_count + 1);
    memmove(into->accesses.items + into->accesses.count, from->accesses.items + sample.first_access,
            sample.access_count * sizeof(struct traced_access));
    if (sample.branch_count)
        memmove(into->branches.items + into->branches.count,
                from->branches.items + sample.first_branch,
                sample.branch_count * sizeof(struct branch));
    sample.first_access = into->accesses.count;
    sample.first_branch = into->branches.count;
    into->accesses.count += sample.access_count;
    into->branches.count += sample.branch_count;
    VECTOR_PUSH(&into->samples, sample);
}

static void drop_unwanted(struct traces *traces) {
    size_t count = traces->samples.count;
    traces->samples.count = traces->accesses.count = traces->branches.count = 0;
    for (size_t i = 0; i < count; i++)
        if (traces_want(traces, traces->samples.items[i].rank))
            copy_sample(traces, traces, traces->samples.items[i]);
}

static size_t traces_size(const struct traces *traces) {
    return traces->samples.count * sizeof(struct trace) +
           traces->accesses.count * sizeof(struct traced_access) +
           traces->branches.count * sizeof(struct branch);
}

static void keep_within_bounds(struct traces *traces) {
    while (traces_size(traces) > MOST_BYTES && traces->halvings < MOST_HALVINGS) {
        traces->halvings++;
        drop_unwanted(traces);
    }
}

void traces_add(struct traces *traces, struct trace sample) {
    sample.first_access = traces->accesses.count - sample.access_count;
    sample.first_branch = traces->branches.count - sample.branch_count;
    VECTOR_PUSH(&traces->samples, sample);
    keep_within_bounds(traces);
}

void traces_absorb(struct traces *into, const struct traces *from, uint64_t owner) {
    if (from->halvings > into->halvings) {
        into->halvings = from->halvings;
        drop_unwanted(into);
    }
    VECTOR_FOR_EACH (sample, &from->samples) {
        if ((owner && sample->owner != owner) || !traces_want(into, sample->rank))
            continue;
        copy_sample(into, from, *sample);
        keep_within_bounds(into);
    }
}

static int trace_compare(const void *left, const void *right, void *context) {
    const struct trace *a = left, *b = right;
    const struct traced_access *accesses = context;
    int order = COMPARE(a->process, b->process);
    order = order ? order : COMPARE(a->thread, b->thread);
    order = order ? order : COMPARE(a->time, b->time);
    order = order ? order : COMPARE(a->rank, b->rank);
    return order ? order
                 : COMPARE(accesses[a->first_access].address, accesses[b->first_access].address);
}

void traces_finish(struct traces *traces) {
    VECTOR_SORT_WITH(&traces->samples, trace_compare, traces->accesses.items);
    struct traces joined = {.halvings = traces->halvings};
    VECTOR_FOR_EACH (sample, &traces->samples) {
        copy_sample(&joined, traces, *sample);
        if (sample == traces->samples.items || !sample->is_in_burst ||
            sample[-1].time + 1 != sample->time || sample[-1].thread != sample->thread)
            continue;
        joined.samples.count--;
        VECTOR_LAST(&joined.samples)->access_count += sample->access_count;
        VECTOR_LAST(&joined.samples)->branch_count += sample->branch_count;
    }
    traces_deinit(traces);
    *traces = joined;
}

void traces_deinit(struct traces *traces) {
    vector_deinit(&traces->samples);
    vector_deinit(&traces->accesses);
    vector_deinit(&traces->branches);
    traces->halvings = 0;
}
