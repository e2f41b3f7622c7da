// The counter's handling of data accesses.
#include "tally/counting/counter.h"

// What a thread's stack may span around its stack pointer, where no mapping tells.
enum { STACK_BELOW = 4 << 10, STACK_ABOVE = 8 << 20 };

static uint64_t process_of(const struct locator *locator) {
    uint64_t number = locator->space->number;
    return number ? number : ~(uint64_t)locator->pid;
}

static struct access_total weigh_access(const struct counter *counter,
                                        const struct access *access) {
    return (struct access_total){.count = counter->weight,
                                 .latency = saturating_multiply(access->latency, counter->weight)};
}

static enum region region_of(const struct sample *sample, const struct access *access,
                             const struct module *module) {
    if (access->region == REGION_STATIC || access->region == REGION_READ_ONLY)
        return REGION_OTHER_BINARY;
    if (access->region)
        return access->region;
    if (sample->register_mask >> REGISTER_STACK_POINTER & 1 &&
        access->address + STACK_BELOW - sample->registers[REGISTER_STACK_POINTER] < STACK_ABOVE)
        return REGION_STACK;
    return module ? module->region : REGION_UNKNOWN;
}

static uint64_t tag_instruction(struct counter *counter, const struct access *access) {
    return place_code(locator_place(&counter->locator, access->ip), access->ip);
}

static void count_traffic(struct counter *counter, const struct access *access,
                          const struct module *module) {
    struct traffic_key key = {.ip = counter->tag,
                              .process = process_of(&counter->locator),
                              .thread = counter->sample->tid,
                              .size = access->size,
                              .kind = access->kind,
                              .source = access->source,
                              .region = region_of(counter->sample, access, module)};
    uint64_t ip = access->size ? ADDRESS_EXTERNAL : tag_instruction(counter, access);
    if (ip != ADDRESS_EXTERNAL)
        key.ip = ip;
    if (key.ip)
        access_total_add(traffic_counts_slot(&counter->current->data.traffic, key),
                         weigh_access(counter, access));
}

// Returns the tagged address of the data, or 0 if it is not a candidate's.
static uint64_t count_access(struct counter *counter, const struct access *access) {
    const struct place *place = locator_place(&counter->locator, access->address);
    if (!place->to_tagged) {
        count_traffic(counter, access, place->module);
        return 0;
    }
    struct access_key key = {.address = access->address + place->to_tagged,
                             .process = process_of(&counter->locator),
                             .thread = counter->sample->tid,
                             .size = access->size,
                             .kind = access->kind,
                             .source = access->source};
    key.ip = tag_instruction(counter, access);
    struct access_total *total = access_counts_slot(&counter->current->data.accesses, key);
    access_total_add(total, weigh_access(counter, access));
    if (total->last_observation != counter->observation)
        count_add(&total->observations, counter->sample->repeats);
    total->last_observation = counter->observation;
    counter_attribute(counter, tag_of(key.address), false);
    return key.address;
}

// One instruction that runs twice in a row walks one object, which makes no pair.
void count_accesses(struct counter *counter) {
    const struct sample *sample = counter->sample;
    uint64_t last_address = 0, last_ip = 0;
    for (size_t i = 0; i < sample->access_count; i++) {
        uint64_t address = count_access(counter, &sample->accesses[i]);
        if (!address)
            continue;
        if (tag_of(address) == tag_of(last_address) && address != last_address &&
            sample->accesses[i].ip != last_ip) {
            struct address_pair pair = {min_u64(address, last_address),
                                        max_u64(address, last_address)};
            count_add(pair_counts_slot(&counter->current->data.pairs, pair), counter->weight);
        }
        last_address = address;
        last_ip = sample->accesses[i].ip;
    }
}

void count_accesses_from_registers(struct counter *counter, uint64_t tagged_ip) {
    const struct sample *sample = counter->sample;
    uint64_t linked_ip = tagged_ip - tag_of(tagged_ip), bias = sample->ip - linked_ip;
    const struct nearby_operands *nearby = operand_cache_find(&counter->operands, tagged_ip);
    if (!nearby) {
        struct nearby_operands *slot = operand_cache_slot(&counter->operands, tagged_ip);
        *slot = binary_nearby_operands(counter_binary(counter, tagged_ip), linked_ip);
        nearby = slot;
    }
    for (size_t i = 0; i < nearby->count; i++) {
        const struct memory_operand *operand = &nearby->items[i];
        struct access access = {
            .ip = operand->instruction + bias, .size = operand->size, .kind = operand->kind};
        if (operand_address(operand, sample->registers, sample->register_mask, bias,
                            &access.address))
            count_access(counter, &access);
    }
}
