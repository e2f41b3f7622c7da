// Moves what one recording counted, by tagged address and in periods, to the candidates, by
// link-time address and in samples. Accounts for every sample on the way.
#include "binary/machine/operands.h"
#include "tally/account/reading.h"

struct transfer {
    struct reading *reading;
    struct series *series;
    uint64_t unit; // the mean period
};

// Null outside the candidates, and in a module that was refused.
static struct candidate *candidate_at(const struct reading *reading, uint64_t tagged) {
    if (!tag_of(tagged) || reading->module_uses[tag_index(tagged)].is_refused)
        return NULL;
    return reading_module(reading, tagged)->candidate;
}

static void drop_samples(struct reading *reading, struct module *module, enum drop_reason reason,
                         uint64_t count) {
    count_add(&reading->account.dropped[reason], count);
    if (module)
        count_add(&module->dropped[reason], count);
}

static void account_site(struct reading *reading, enum series_use use, uint64_t tagged,
                         const struct site *site) {
    struct module *module = reading_module(reading, tagged);
    struct module_use *module_use = &reading->module_uses[tag_index(tagged)];
    if (module_use->is_refused) {
        drop_samples(reading, module, module->refusal ? DROP_WRONG_BUILD : DROP_OTHER_BINARY,
                     site->samples);
    } else if (use == SERIES_NO_BRANCHES) {
        drop_samples(reading, NULL, DROP_NO_BRANCHES, site->samples);
    } else {
        count_add(&module_use->used, site->samples);
        count_add(&module_use->branches, site->branches);
        count_add(&reading->account.used, site->samples);
        module->candidate->has_code_samples |= use == SERIES_CODE && tagged != module->tag;
    }
}

static void account_series(struct reading *reading, const struct series *series,
                           enum series_use use) {
    count_add(&reading->account.samples, series->samples);
    if (use == SERIES_OTHER_EVENT) {
        drop_samples(reading, NULL, DROP_OTHER_EVENT, series->samples);
        return;
    }
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        drop_samples(reading, NULL, reason, series->dropped[reason]);
    MAP_FOR_EACH (module_drop, &series->module_drops)
        drop_samples(reading, reading->catalog->modules.items[module_drop->key.module],
                     module_drop->key.reason, module_drop->value);
    MAP_FOR_EACH (site, &series->sites)
        account_site(reading, use, site->key, &site->value);
}

static void transfer_steps(const struct transfer *transfer) {
    MAP_FOR_EACH (entry, &transfer->series->steps) {
        struct step step = entry->key;
        uint64_t count = counts_scale(entry->value, transfer->unit);
        uint64_t from_tag = tag_of(step.from), to_tag = tag_of(step.to);
        struct candidate *source = candidate_at(transfer->reading, step.from);
        struct candidate *destination = candidate_at(transfer->reading, step.to);
        if (count && source && tag_of(step.first) == from_tag)
            count_add(
                range_counts_slot(&source->target.counts.ranges,
                                  (struct range){step.first - from_tag, step.from - from_tag}),
                count);
        if (count && destination)
            count_add(
                branch_counts_slot(&destination->target.counts.branches,
                                   (struct branch){untag(step.from, to_tag), step.to - to_tag}),
                count);
    }
}

static void transfer_instructions(const struct transfer *transfer, enum series_use use) {
    MAP_FOR_EACH (site, &transfer->series->sites) {
        struct candidate *candidate = candidate_at(transfer->reading, site->key);
        uint64_t address = site->key - tag_of(site->key);
        const uint64_t *halves = site->value.halves.weights;
        uint64_t weight = saturating_add(halves[0], halves[1]);
        if (candidate && address && weight)
            count_add(u64_map_slot(use == SERIES_CODE ? &candidate->target.counts.ips
                                                      : &candidate->data_ips,
                                   address),
                      counts_scale(weight, transfer->unit));
    }
}

// Hardware gives no size, and some events no kind, so they are read off the instruction.
static void complete_access(const struct reading *reading, uint64_t tagged_ip, uint16_t *size,
                            uint8_t *kind) {
    const struct candidate *candidate = *size ? NULL : candidate_at(reading, tagged_ip);
    struct memory_operand operand;
    if (candidate &&
        binary_memory_operand(candidate->target.binary, tagged_ip - tag_of(tagged_ip), &operand) &&
        (!*kind || *kind & operand.kind)) {
        *size = operand.size;
        *kind |= *kind ? operand.kind & ACCESS_ATOMIC : operand.kind;
    }
    if (!(*kind & (ACCESS_READ | ACCESS_WRITE)))
        *kind |= ACCESS_READ;
}

static struct access_total scale_total(const struct transfer *transfer, struct access_total total) {
    return (struct access_total){.count = counts_scale(total.count, transfer->unit),
                                 .latency = counts_scale(total.latency, transfer->unit),
                                 .observations = total.observations};
}

static void transfer_accesses(const struct transfer *transfer) {
    MAP_FOR_EACH (entry, &transfer->series->data.accesses) {
        struct access_key key = entry->key;
        struct candidate *candidate = candidate_at(transfer->reading, key.address);
        if (!candidate)
            continue;
        complete_access(transfer->reading, key.ip, &key.size, &key.kind);
        key.ip = untag(key.ip, tag_of(key.address));
        key.address -= tag_of(key.address);
        key.process = hash_combine(transfer->reading->id, key.process);
        access_total_add(access_counts_slot(&candidate->target.counts.data.accesses, key),
                         scale_total(transfer, entry->value));
    }
}

static void transfer_traffic(const struct transfer *transfer) {
    MAP_FOR_EACH (entry, &transfer->series->data.traffic) {
        struct traffic_key key = entry->key;
        struct candidate *candidate = candidate_at(transfer->reading, key.ip);
        if (!candidate)
            continue;
        complete_access(transfer->reading, key.ip == tag_of(key.ip) ? 0 : key.ip, &key.size,
                        &key.kind);
        key.ip -= tag_of(key.ip);
        key.process = hash_combine(transfer->reading->id, key.process);
        access_total_add(traffic_counts_slot(&candidate->target.counts.data.traffic, key),
                         scale_total(transfer, entry->value));
    }
}

static void transfer_pairs(const struct transfer *transfer) {
    MAP_FOR_EACH (pair, &transfer->series->data.pairs) {
        struct candidate *candidate = candidate_at(transfer->reading, pair->key.low);
        uint64_t tag = tag_of(pair->key.low);
        if (candidate)
            count_add(
                pair_counts_slot(&candidate->target.counts.data.pairs,
                                 (struct address_pair){pair->key.low - tag, pair->key.high - tag}),
                counts_scale(pair->value, transfer->unit));
    }
}

static void transfer_traces(const struct transfer *transfer) {
    struct traces *traces = &transfer->series->data.traces;
    SCOPED(u64_map_deinit) struct u64_map owners = {0};
    VECTOR_FOR_EACH (trace, &traces->samples) {
        u64_map_slot(&owners, trace->owner);
        trace->process = hash_combine(transfer->reading->id, trace->process);
        struct traced_access *first = &traces->accesses.items[trace->first_access];
        if (!first->size) // only hardware leaves it out, and gives one access to a sample
            complete_access(transfer->reading, first->is_own ? trace->owner + first->ip : 0,
                            &first->size, &first->kind);
    }
    MAP_FOR_EACH (owner, &owners) {
        struct candidate *candidate = candidate_at(transfer->reading, owner->key);
        if (candidate)
            traces_absorb(&candidate->target.counts.data.traces, traces, owner->key);
    }
}

// All frames of a stack lie in one module.
static void transfer_stacks(const struct transfer *transfer) {
    const struct stack_counts *tagged = &transfer->series->stacks;
    SCOPED(freep) uint64_t *numbers = xcalloc(tagged->tree.nodes.count + 1, sizeof(*numbers));
    for (uint64_t stack = 1; stack <= tagged->tree.nodes.count; stack++) {
        struct stack_node node = stack_tree_node(&tagged->tree, stack);
        struct candidate *candidate = candidate_at(transfer->reading, node.frame);
        if (!candidate)
            continue;
        struct stack_counts *stacks = &candidate->target.counts.stacks;
        numbers[stack] =
            stack_tree_push(&stacks->tree, numbers[node.parent], node.frame - tag_of(node.frame));
        stack_counts_add(stacks, numbers[stack],
                         counts_scale(stack_counts_at(tagged, stack), transfer->unit));
    }
}

static void transfer_contexts(const struct transfer *transfer) {
    for (size_t i = 0; i < transfer->series->unwinders.count; i++) {
        struct unwinder *unwinder = transfer->series->unwinders.items[i];
        struct candidate *candidate = candidate_at(transfer->reading, (i + 1) << TAG_SHIFT);
        if (unwinder && candidate)
            unwinder_finish(unwinder, transfer->unit, &candidate->target.counts);
    }
}

// Series that describe the code share one unit. A data event's period counts other things.
static uint64_t mean_period(const struct reading *reading, size_t index) {
    uint64_t weight = 0, samples = 0;
    for (size_t i = 0; i < reading->series.count; i++)
        if (reading->uses.items[i] == reading->uses.items[index]) {
            count_add(&weight, reading->series.items[i].weight);
            count_add(&samples, reading->series.items[i].weighed);
        }
    return samples ? max_u64(weight / samples, 1) : 1;
}

void reading_transfer(struct reading *reading) {
    for (size_t i = 0; i < reading->series.count; i++) {
        struct series *series = &reading->series.items[i];
        enum series_use use = reading->uses.items[i];
        account_series(reading, series, use);
        if (!reading_uses(reading, i) || !series->weighed)
            continue;
        struct transfer transfer = {reading, series, mean_period(reading, i)};
        if (series_kind(i) != SAMPLE_BRANCHES)
            transfer_instructions(&transfer, use);
        if (use == SERIES_CODE)
            transfer_stacks(&transfer);
        transfer_steps(&transfer);
        transfer_contexts(&transfer);
        transfer_accesses(&transfer);
        transfer_traffic(&transfer);
        transfer_pairs(&transfer);
        transfer_traces(&transfer);
    }
}
