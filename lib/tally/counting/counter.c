// A branch stack lists taken branches, newest first, so execution ran straight from the target of
// entry i + 1 to the source of entry i.
#include "tally/counting/counter.h"

#include <math.h>

// Keeps the sum of any real recording's periods far from overflow.
#define LARGEST_PERIOD ((uint64_t)1 << 32)

enum { MOST_CACHED_STEPS = 1 << 14 };

const struct module *counter_module(struct counter *counter, uint64_t tagged_address) {
    struct catalog *catalog = counter->locator.processes->catalog;
    while (counter->modules.count <= tag_index(tagged_address)) {
        pthread_mutex_lock(&catalog->lock);
        VECTOR_PUSH(&counter->modules, catalog->tagged.items[counter->modules.count]);
        pthread_mutex_unlock(&catalog->lock);
    }
    return counter->modules.items[tag_index(tagged_address)];
}

struct site *counter_site(struct counter *counter, uint64_t tagged_address) {
    uint64_t tag = tag_of(tagged_address);
    struct site *site = site_counts_slot(&counter->current->sites, tagged_address);
    if (!site->is_known && tagged_address != tag)
        site->lacks_lines =
            binary_lacks_line_tables_at(counter_binary(counter, tag), tagged_address - tag);
    site->is_known = true;
    return site;
}

// Tosses a coin for each of the samples that were folded into one. Beyond 64, it scales the luck of
// that many tosses.
static uint64_t heads_among(uint64_t tosses, uint64_t seed) {
    uint64_t bits = hash_u64(~seed);
    if (tosses <= 64)
        return __builtin_popcountll(bits >> (64 - tosses));
    return (uint64_t)((double)tosses / 2 +
                      (__builtin_popcountll(bits) - 32) * sqrt((double)tosses / 64));
}

// Text that has no times still gives each sample a position. It may also fold equal samples into one.
static struct halves halves_of(const struct sample *sample, uint64_t weight) {
    unsigned half = sample->is_in_burst
                        ? half_of_time(sample->time)
                        : hash_u64(sample->time == TIME_UNKNOWN ? sample->order : sample->time) & 1;
    struct halves halves = {0};
    halves.weights[!half] =
        sample->repeats > 1 ? weight / sample->repeats * heads_among(sample->repeats, sample->order)
                            : 0;
    halves.weights[half] = weight - halves.weights[!half];
    return halves;
}

static bool is_first_in_observation(struct counter *counter, uint64_t tag) {
    while (counter->last_observations.count <= tag_index(tag))
        VECTOR_PUSH(&counter->last_observations, 0);
    uint64_t *last = &counter->last_observations.items[tag_index(tag)];
    bool is_first = *last != counter->observation && !counter->began_before;
    *last = counter->observation;
    return is_first;
}

// Attributes the sample to an address in code or to a bare tag, unless that has no line tables.
void counter_attribute(struct counter *counter, uint64_t tagged_address, bool is_where_it_was) {
    if (tagged_address == ADDRESS_EXTERNAL || counter->is_attributed)
        return;
    uint64_t tag = tag_of(tagged_address);
    struct site *site = counter_site(counter, tagged_address);
    if (!counter->tag || !site->lacks_lines)
        counter->tag = tag;
    if (site->lacks_lines)
        return;
    const struct sample *sample = counter->sample;
    counter->is_attributed = true;
    count_add(&site->samples, sample->repeats);
    if (is_where_it_was &&
        !sample->in_kernel) { // the usual case, which count_time would look up again
        count_add(&site->time, counter->weight);
        counter->is_timed = true;
    }
    if (is_first_in_observation(counter, tag))
        count_add(&site->observations, sample->repeats);
    halves_add(&site->halves, halves_of(sample, counter->weight));
    count_add(&site->branches, saturating_multiply(sample->branch_count, sample->repeats));
}

static bool is_instruction(struct counter *counter, uint64_t tagged_address) {
    return tagged_address != ADDRESS_EXTERNAL &&
           binary_instruction_at(counter_binary(counter, tagged_address),
                                 tagged_address - tag_of(tagged_address));
}

// A gap is an entry with no instruction at either end. To bridge it is to pair its neighbours.
static void count_steps(struct counter *counter) {
    struct step_counts *steps = &counter->current->steps;
    const bool bridges_gaps = counter->options->quirks.trust_all_branches;
    const uint64_t weight = counter->weight;
    uint64_t first = ADDRESS_EXTERNAL;
    for (const struct branch *oldest = counter->branches.items,
                             *branch = oldest + counter->branches.count;
         branch != oldest;) {
        branch--;
        if ((branch->from | branch->to) == ADDRESS_EXTERNAL) {
            first = bridges_gaps ? first : ADDRESS_EXTERNAL;
            continue;
        }
        uint64_t *count = step_counts_slot(steps, (struct step){first, branch->from, branch->to});
        if (!*count && bridges_gaps && !is_instruction(counter, branch->to) &&
            !is_instruction(counter, branch->from))
            continue;
        count_add(count, weight);
        first = branch->to;
    }
}

// A large program's steps outgrow the cache, so their look-ups are made to overlap.
static void prefetch_steps(const struct counter *counter) {
    const struct branch *branches = counter->branches.items;
    for (size_t i = counter->branches.count - 1; i-- > 0;)
        step_counts_prefetch(&counter->current->steps,
                             (struct step){branches[i + 1].to, branches[i].from, branches[i].to});
}

static void count_branches(struct counter *counter) {
    const struct sample *sample = counter->sample;
    VECTOR_RESERVE(&counter->branches, sample->branch_count);
    counter->branches.count = sample->branch_count;
    locator_tag_branches(&counter->locator, sample, counter->branches.items);
    if (counter->current->steps.count > MOST_CACHED_STEPS)
        prefetch_steps(counter);
    for (size_t i = 0; i < sample->branch_count && !counter->is_attributed; i++) {
        counter_attribute(counter, counter->branches.items[i].to, i == 0);
        counter_attribute(counter, counter->branches.items[i].from, false);
    }
    if (!counter->tag)
        return;
    if (counter->options->stack_use != STACKS_UNUSED && sample->caller_count)
        count_in_contexts(counter);
    else
        count_steps(counter);
}

static void tag_callers(struct counter *counter) {
    const struct sample *sample = counter->sample;
    counter->callers.count = 0;
    struct place place = {0};
    for (size_t i = 0; i < sample->caller_count; i++) {
        bool names_file = sample->caller_files &&
                          (sample->caller_files[i].size || (i && sample->caller_files[i - 1].size));
        if (names_file || sample->callers[i] - place.start >= place.size)
            place = locator_frame_place(&counter->locator, sample, i);
        VECTOR_PUSH(&counter->callers, place_code(&place, sample->callers[i]));
    }
}

static void drop_sample(struct counter *counter, const struct module *module,
                        enum drop_reason reason) {
    struct series *series = counter->current;
    count_add(module ? module_drop_counts_slot(&series->module_drops,
                                               (struct module_drop_key){module->index, reason})
                     : &series->dropped[reason],
              counter->sample->repeats);
}

static void drop_unattributed_sample(struct counter *counter) {
    const struct sample *sample = counter->sample;
    const struct module *module = locator_sample_place(&counter->locator, sample).module;
    for (size_t i = 0; i < sample->branch_count && !module; i++)
        module = locator_place(&counter->locator, sample->branches[i].from)->module;
    if (counter->tag)
        drop_sample(counter, counter_module(counter, counter->tag), DROP_NO_LINE_TABLES);
    else if (!module && sample_is_in_kernel(sample))
        drop_sample(counter, NULL, DROP_KERNEL);
    else if (!module)
        drop_sample(counter, NULL, sample_address(sample) ? DROP_UNMAPPED : DROP_MALFORMED);
    else if (!module->candidate)
        drop_sample(counter, module, module->reason);
    else // mapped from the binary's file, where this build has no code
        drop_sample(counter, module,
                    module->match == MATCH_SHAPE ? DROP_OTHER_BINARY : DROP_WRONG_BUILD);
}

static bool passes_filters(struct counter *counter) {
    const struct tally_options *options = counter->options;
    uint64_t time = counter->sample->time;
    if (!pid_is_wanted(options, counter->locator.pid))
        return false;
    if (!options->first_time && !options->last_time)
        return true;
    counter->untimed += time == TIME_UNKNOWN;
    return time >= options->first_time && (!options->last_time || time <= options->last_time);
}

static enum sample_kind kind_of(const struct counter *counter, const struct sample *sample) {
    if (sample->branch_count && counter->takes_code)
        return SAMPLE_BRANCHES;
    return sample->access_count && counter->takes_data ? SAMPLE_DATA : SAMPLE_TIMER;
}

static void count_wanted_sample(struct counter *counter, enum sample_kind kind) {
    const struct sample *sample = counter->sample;
    const struct tally_quirks *quirks = &counter->options->quirks;
    uint64_t period =
        quirks->ignore_periods ? 1 : min_u64(max_u64(sample->period, 1), LARGEST_PERIOD);
    counter->weight = saturating_multiply(period, sample->repeats);
    count_add(&counter->current->weighed, sample->repeats);
    count_add(&counter->current->weight, counter->weight);
    counter->tag = counter->code.size = 0;
    counter->is_attributed = false;

    counter->is_timed = quirks->only_branch_stacks;
    tag_callers(counter);
    if (kind == SAMPLE_BRANCHES) {
        count_branches(counter);
    } else if (!sample->in_kernel) {
        struct place place = locator_sample_place(&counter->locator, sample);
        uint64_t ip = place_code(&place, sample_address(sample));
        counter_attribute(counter, ip, true);
        if (kind == SAMPLE_TIMER && sample->register_mask && ip != ADDRESS_EXTERNAL &&
            !quirks->only_branch_stacks)
            count_accesses_from_registers(counter, ip);
    }
    if (counter->takes_data && sample->access_count)
        count_accesses(counter);
    if (sample->tick.user_time)
        count_tick(counter);
    if (!counter->is_timed)
        count_time(counter);
    if (!counter->is_attributed)
        drop_unattributed_sample(counter);
    else if (sample->caller_count && !quirks->only_branch_stacks)
        count_stack(counter);
}

// Recordings of the first release have no ticks, so there a burst is known only by its time.
static void number_observation(struct counter *counter, const struct sample *sample,
                               bool starts_chunk) {
    uint64_t burst =
        sample->is_in_burst ? hash_combine(burst_of_time(sample->time), sample->tid) : 0;
    if (burst && burst == counter->burst && !sample->tick.user_time && !starts_chunk)
        return;
    counter->observation++;
    counter->burst = burst;
    counter->began_before = burst && starts_chunk && !sample->tick.user_time;
}

void counter_count(struct counter *counter, struct sample_reader *reader) {
    locator_refresh(&counter->locator);
    bool starts_chunk = true;
    for (const struct sample *sample; (sample = sample_reader_next(reader)); starts_chunk = false) {
        number_observation(counter, sample, starts_chunk);
        enum sample_kind kind = kind_of(counter, sample);
        counter->sample = sample;
        counter->current =
            series_slot(&counter->series, (size_t)sample->event * SAMPLE_KIND_COUNT + kind);
        count_add(&counter->current->samples, sample->repeats);
        counter->digest +=
            hash_combine(sample->time ^ (uint64_t)sample->tid << 32, sample_address(sample));
        locator_enter(&counter->locator, sample);
        if (sample->malformed)
            drop_sample(counter, NULL, DROP_MALFORMED);
        else if (!passes_filters(counter))
            drop_sample(counter, NULL, DROP_FILTERED);
        else if (sample->repeats)
            count_wanted_sample(counter, kind);
    }
}

void counter_deinit(struct counter *counter) {
    locator_deinit(&counter->locator);
    series_list_deinit(&counter->series);
    vector_deinit(&counter->branches);
    vector_deinit(&counter->callers);
    vector_deinit(&counter->untagged_branches);
    vector_deinit(&counter->untagged_callers);
    vector_deinit(&counter->tags);
    vector_deinit(&counter->last_observations);
    vector_deinit(&counter->modules);
    operand_cache_deinit(&counter->operands);
    recent_traffic_deinit(&counter->recent);
}
