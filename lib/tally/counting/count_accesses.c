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
    if (access->ip - counter->code.start >= counter->code.size)
        counter->code = *locator_place(&counter->locator, access->ip);
    return place_code(&counter->code, access->ip);
}

// Its `ip` is 0 if the access is nothing to any candidate.
static struct traffic_key traffic_key_of(struct counter *counter, const struct access *access,
                                         const struct module *module) {
    uint64_t ip = tag_instruction(counter, access);
    return (struct traffic_key){.ip = ip == ADDRESS_EXTERNAL ? counter->tag : ip,
                                .process = process_of(&counter->locator),
                                .thread = counter->sample->tid,
                                .size = access->size,
                                .kind = access->kind,
                                .source = access->source,
                                .region = region_of(counter->sample, access, module)};
}

static void count_traffic(struct counter *counter, const struct access *access,
                          const struct module *module) {
    struct traffic_key key = traffic_key_of(counter, access, module);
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

static struct traced_access trace_access(struct counter *counter, const struct access *access) {
    uint64_t ip = untag(tag_instruction(counter, access), counter->tag);
    const struct place *place = locator_place(&counter->locator, access->address);
    bool is_static = place->to_tagged && place->module->tag == counter->tag;
    return (struct traced_access){
        .ip = ip == ADDRESS_EXTERNAL ? access->ip : ip,
        .address = access->address + (is_static ? place->to_tagged - counter->tag : 0),
        .size = access->size,
        .kind = access->kind,
        .region = is_static ? REGION_STATIC : region_of(counter->sample, access, place->module),
        .is_own = ip != ADDRESS_EXTERNAL,
        .is_static = is_static,
    };
}

static void keep_trace(struct counter *counter, const struct access *accesses, size_t count) {
    const struct sample *sample = counter->sample;
    struct traces *traces = &counter->current->data.traces;
    uint64_t time = sample->time == TIME_UNKNOWN ? sample->order : sample->time;
    uint64_t rank = trace_rank(time, sample->tid, sample->is_in_burst);
    if (!count || !counter->tag || !traces_want(traces, rank))
        return;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&traces->accesses, trace_access(counter, &accesses[i]));
    size_t branch_count = counter->takes_code ? sample->branch_count : 0;
    for (size_t i = branch_count; i--;)
        VECTOR_PUSH(&traces->branches,
                    (struct branch){untag(counter->branches.items[i].from, counter->tag),
                                    untag(counter->branches.items[i].to, counter->tag)});
    traces_add(traces,
               (struct trace){rank, counter->tag, process_of(&counter->locator), time, sample->tid,
                              .access_count = count, .branch_count = branch_count,
                              .is_in_burst = sample->is_in_burst});
}

// One instruction that runs twice in a row walks one object, which makes no pair.
void count_accesses(struct counter *counter) {
    const struct sample *sample = counter->sample;
    uint64_t last_address = 0, last_ip = 0;
    const struct space *space = counter->locator.space;
    const uint64_t weight = counter->weight;
    struct recent_traffic *recent = sample->is_in_burst && counter->tag ? &counter->recent : NULL;
    if (recent)
        recent_traffic_enter(
            recent,
            (struct traffic_setting){space, counter->current - counter->series.items, counter->tag,
                                     counter->locator.pid, sample->tid},
            &counter->series);
    for (const struct access *access = sample->accesses, *end = access + sample->access_count;
         access != end; access++) {
        if (recent && access->region && !space_may_have_image_at(space, access->address)) {
            if (!recent_traffic_count(recent, access, weight))
                recent_traffic_add(recent, access, traffic_key_of(counter, access, NULL), weight,
                                   &counter->series);
            continue;
        }
        uint64_t address = count_access(counter, access);
        if (!address)
            continue;
        if (tag_of(address) == tag_of(last_address) && address != last_address &&
            access->ip != last_ip) {
            struct address_pair pair = {min_u64(address, last_address),
                                        max_u64(address, last_address)};
            count_add(pair_counts_slot(&counter->current->data.pairs, pair), counter->weight);
        }
        last_address = address;
        last_ip = access->ip;
    }
    keep_trace(counter, sample->accesses, sample->access_count);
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
    struct access found[ARRAY_COUNT(nearby->items)];
    size_t count = 0;
    for (size_t i = 0; i < nearby->count; i++) {
        const struct memory_operand *operand = &nearby->items[i];
        struct access access = {
            .ip = operand->instruction + bias, .size = operand->size, .kind = operand->kind};
        if (operand_address(operand, sample->registers, sample->register_mask, bias,
                            &access.address))
            found[count++] = access;
    }
    for (size_t i = 0; i < count; i++)
        count_access(counter, &found[i]);
    keep_trace(counter, found, count);
}
