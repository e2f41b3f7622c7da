// The counter's note of where the time went, whether or not the sample is of use.
#include "tally/counting/counter.h"

static struct time_key time_key_at(struct counter *counter, struct place place, uint64_t address) {
    if (!place.module || !place.module->is_file)
        return (struct time_key){.kind = address >> 63 ? CODE_IN_KERNEL : CODE_PLAIN};
    struct time_key key = {.module = place.module->index + 1, .kind = CODE_PLAIN};
    if (place.is_code && counter_site(counter, place_code(&place, address))->lacks_lines)
        key.kind = CODE_WITHOUT_LINES;
    return key;
}

// A burst's samples follow the program for a fixed number of instructions and stop at the kernel,
// so only its tick is a fair sample of time.
void count_tick(struct counter *counter) {
    const struct tick *tick = &counter->sample->tick;
    struct time_counts *times = &counter->current->tick_times;
    struct time_key key =
        time_key_at(counter, *locator_place(&counter->locator, tick->ip), tick->ip);
    count_add(time_counts_slot(times, key), tick->user_time);
    count_add(time_counts_slot(times, (struct time_key){.kind = CODE_IN_KERNEL}),
              tick->kernel_time);
}

void count_time(struct counter *counter) {
    const struct sample *sample = counter->sample;
    struct time_key key = {.kind = CODE_IN_KERNEL};
    struct place place = *locator_place(&counter->locator, sample->ip);
    if (!sample->in_kernel && sample->branch_count && place.module)
        key = time_key_at(counter, place, sample->ip);
    else if (!sample->in_kernel) // text may lack the instruction, or give it as an offset
        key = time_key_at(counter, locator_sample_place(&counter->locator, sample),
                          sample_address(sample));
    count_add(time_counts_slot(&counter->current->times, key), counter->weight);
}
