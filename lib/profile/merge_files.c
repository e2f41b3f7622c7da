// Each worker adds inputs to a sum of its own, and the sums are added at the end.
#include "profile/merge_files.h"

#include "profile/io.h"
#include "profile/merge.h"
#include "support/workers.h"

#include <stdatomic.h>

// A worker costs a whole sum, and pays for it only over many inputs.
enum { LEAST_INPUTS_PER_WORKER = 8 };

struct partial_sum {
    struct profile profile;
    uint64_t conflicts;
    struct error *err;
    size_t failed_input;
};

struct job {
    const struct merge_input *inputs;
    const struct profile *first; // settles the kind of profile, so that blame falls on one input
    struct partial_sum *sums;
    atomic_size_t failed_input;
};

static struct error *add_file(struct profile *sum, const struct profile *first,
                              const struct merge_input *input, uint64_t *conflicts) {
    SCOPED(profile_deinit) struct profile profile = {0};
    TRY(profile_read(&profile, input->path));
    TRY(error_wrap(profile_check_addable(first, &profile), "%s", input->path));
    return profile_merge(sum, &profile, input->weight, conflicts);
}

static void add_input(void *context, unsigned worker, size_t index) {
    struct job *job = context;
    struct partial_sum *sum = &job->sums[worker];
    if (sum->err || index > atomic_load(&job->failed_input))
        return;
    sum->err = add_file(&sum->profile, job->first, &job->inputs[index], &sum->conflicts);
    sum->failed_input = index;
    if (sum->err)
        atomic_store(&job->failed_input, index);
}

static struct error *add_in_parallel(struct profile *sum, const struct merge_input *inputs,
                                     size_t count, unsigned threads, uint64_t *conflicts) {
    unsigned workers = min_u64(workers_count(threads), count / LEAST_INPUTS_PER_WORKER + 1);
    SCOPED(freep) struct partial_sum *sums = xcalloc(workers, sizeof(*sums));
    workers_for_each(workers, count, add_input, &(struct job){inputs, sum, sums, SIZE_MAX});

    struct partial_sum *earliest = sums;
    for (struct partial_sum *part = sums; part != sums + workers; part++)
        if (part->err && (!earliest->err || part->failed_input < earliest->failed_input))
            earliest = part;
    struct error *err = TAKE(earliest->err);
    for (struct partial_sum *part = sums; part != sums + workers; part++) {
        *conflicts += part->conflicts;
        if (!err)
            err = profile_merge(sum, &part->profile, 1, conflicts);
        error_free(part->err);
        profile_deinit(&part->profile);
    }
    return err;
}

struct error *profile_merge_files(struct profile *sum, const struct merge_inputs *inputs,
                                  unsigned threads, struct warnings *warnings) {
    uint64_t conflicts = 0;
    size_t done = 0;
    while (done < inputs->count && !sum->roots.count)
        TRY(add_file(sum, sum, &inputs->items[done++], &conflicts));
    TRY(add_in_parallel(sum, inputs->items + done, inputs->count - done, threads, &conflicts));
    if (conflicts)
        warnings_add(warnings,
                     error_hint(error_new("some functions changed their control flow between the "
                                          "profiled builds; each keeps the counts of one build"),
                                "merge only the profiles of the newest builds"));
    return NULL;
}
