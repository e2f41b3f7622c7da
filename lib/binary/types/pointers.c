#include "binary/types/pointers.h"

#include "binary/dwarf/units.h"
#include "binary/machine/blocks.h"
#include "binary/types/effects.h"

enum { MOST_SPILLS = 48, MOST_ROUNDS = 12, ALIGNED_FRAME = -(1 << 28) };

// The registers, and then the stack slots that have held something worth knowing.
struct state {
    bool is_reached;
    struct value values[REGISTER_COUNT + MOST_SPILLS];
};

struct block {
    size_t first, end; // instructions
    bool has_predecessor, is_stale;
    struct state entry;
};

// A variable's place is applied where it starts to hold, and again at each block that it covers.
struct declaration {
    size_t instruction;
    const struct local *local;
};

struct flow {
    struct pointers *pointers;
    struct types *types;
    struct instructions code;
    struct effect *effects;
    struct locals locals;
    VECTOR(struct declaration) declarations; // by instruction
    VECTOR(const struct local *) stack;      // the variables that lie there, but for pointers
    VECTOR(struct block) blocks;
    VECTOR(int32_t) spills; // the offset of each slot in the frame
    struct state dispatch;  // at the indirect jumps, which are taken to lead to every lone block
};

static void flow_deinit(struct flow *flow) {
    free(flow->effects);
    vector_deinit(&flow->locals);
    vector_deinit(&flow->declarations);
    vector_deinit(&flow->stack);
    vector_deinit(&flow->blocks);
    vector_deinit(&flow->spills);
}

static struct value in_frame(int32_t offset) {
    return (struct value){.offset = offset, .kind = VALUE_FRAME};
}

static bool function_entry_at(struct binary *binary, uint64_t address, Dwarf_Die *die) {
    struct unit *unit = binary_unit_at(binary, address);
    const struct unit_function *function = unit ? unit_function_at(unit, address) : NULL;
    if (function)
        *die = function->die;
    return function;
}

struct value pointers_to_static(struct pointers *pointers, uint64_t address) {
    size_t index;
    if (!data_objects_find_named(pointers->objects, address, &index))
        return value_unknown;
    const struct data_object *object = &pointers->objects->named.items[index];
    const struct variable *variable =
        variables_find(&pointers->objects->variables, object->address, object->symbol);
    return value_pointer_to(type_of_variable(&pointers->types, variable, object->size),
                            (int64_t)(address - object->address));
}

// Null if the slot is not followed.
static struct value *spill_at(struct flow *flow, struct state *state, struct value address,
                              bool may_add) {
    if (address.kind != VALUE_FRAME || address.stride)
        return NULL;
    size_t i = 0;
    while (i < flow->spills.count && flow->spills.items[i] != address.offset)
        i++;
    if (i == flow->spills.count && may_add && i < MOST_SPILLS)
        VECTOR_PUSH(&flow->spills, address.offset);
    return i < flow->spills.count ? &state->values[REGISTER_COUNT + i] : NULL;
}

static struct value location_of(const struct state *state, const struct local *local) {
    return value_add(local->base == FRAME_ADDRESS ? in_frame(0) : state->values[local->base],
                     value_constant(local->offset));
}

// Turns an address in the frame into a pointer to the variable that lies there.
static struct value name_variable(const struct flow *flow, const struct state *state,
                                  struct value address, uint64_t ip) {
    for (size_t i = 0; address.kind == VALUE_FRAME && i < flow->stack.count; i++) {
        const struct local *local = flow->stack.items[i];
        if (ip < local->start || ip >= local->end)
            continue;
        struct value start = location_of(state, local);
        int64_t offset = (int64_t)address.offset - start.offset;
        if (start.kind == VALUE_FRAME && !start.stride && (uint64_t)offset < local->type->size)
            return value_add(value_pointer_to(local->type, offset),
                             (struct value){.stride = address.stride});
    }
    return address;
}

static struct value operand_address(const struct flow *flow, const struct state *state,
                                    const struct effect *effect) {
    struct value sum = value_constant(effect->displacement);
    if (effect->base == NO_REGISTER || !binary_info(flow->types->binary)->is_relocatable) {
        struct value object = pointers_to_static(flow->pointers, effect->displacement);
        bool is_absolute = effect->base == NO_REGISTER && effect->index == NO_REGISTER;
        sum = object.type || is_absolute ? object : sum;
    }
    if (effect->base != NO_REGISTER && effect->base == effect->index)
        return value_add(sum, value_multiply(state->values[effect->base], effect->scale + 1));
    if (effect->base != NO_REGISTER)
        sum = value_add(state->values[effect->base], sum);
    if (effect->index != NO_REGISTER)
        sum = value_add(sum, value_multiply(state->values[effect->index], effect->scale));
    return sum;
}

static struct value source_value(struct flow *flow, struct state *state,
                                 const struct effect *effect, struct value address, uint64_t ip) {
    if (effect->source != NO_REGISTER)
        return state->values[effect->source];
    if (!effect->has_memory)
        return value_constant(effect->number);
    const struct value *spill = spill_at(flow, state, address, false);
    if (effect->size != sizeof(uint64_t))
        return value_unknown;
    struct value field = value_loaded_from(
        flow->types,
        value_place(flow->types, name_variable(flow, state, address, ip), effect->size));
    return spill && !field.type ? *spill : field;
}

// A mask makes a multiple of its lowest bit. On the stack pointer, it starts a frame of its own.
static struct value masked(struct value value, int64_t mask) {
    if (value.kind == VALUE_FRAME)
        return in_frame(ALIGNED_FRAME);
    return mask ? value_multiply(value_unknown, (int64_t)((uint64_t)mask & -(uint64_t)mask))
                : value_constant(0);
}

static struct value result_of(struct flow *flow, struct state *state, const struct effect *effect,
                              struct value address, uint64_t ip) {
    struct value old = state->values[effect->destination];
    if (effect->kind == EFFECT_ADDRESS)
        return effect->destination == RSP ? address : name_variable(flow, state, address, ip);
    struct value source = source_value(flow, state, effect, address, ip);
    switch (effect->kind) {
    case EFFECT_MOVE:
        return effect->destination == RSP || effect->destination == RBP
                   ? source
                   : name_variable(flow, state, source, ip);
    case EFFECT_MAYBE_MOVE:
        return value_join(old, source);
    case EFFECT_ADD:
        return effect->source == effect->destination ? value_multiply(old, 2)
                                                     : value_add(old, source);
    case EFFECT_SUBTRACT:
        return source.kind == VALUE_NUMBER ? value_add(old, value_multiply(source, -1))
                                           : value_unknown;
    case EFFECT_MULTIPLY:
        return value_multiply(effect->has_memory || effect->source != NO_REGISTER ? source : old,
                              effect->number);
    default:
        return masked(old, effect->number);
    }
}

static struct value returned_value(const struct flow *flow, const struct instruction *call) {
    Dwarf_Die callee;
    if (call->flow != FLOW_CALL || !function_entry_at(flow->types->binary, call->target, &callee))
        return value_unknown;
    struct type *type = type_of(flow->types, &callee);
    return type && type->size == sizeof(uint64_t)
               ? value_loaded_from(flow->types,
                                   (struct typed_place){type_complete(flow->types, type), 0, true})
               : value_unknown;
}

static void step(struct flow *flow, struct state *state, size_t index) {
    const struct effect *effect = &flow->effects[index];
    const struct instruction *instruction = &flow->code.items[index];
    struct value address =
        effect->has_memory ? operand_address(flow, state, effect) : value_unknown;
    if (effect->has_memory && effect->kind != EFFECT_ADDRESS)
        *typed_accesses_slot(&flow->pointers->accesses, instruction->address) =
            (struct typed_access){name_variable(flow, state, address, instruction->address),
                                  effect->size};
    if (effect->writes_memory) {
        struct value stored = effect->kind == EFFECT_STORE && effect->source != NO_REGISTER
                                  ? state->values[effect->source]
                                  : value_unknown;
        struct value *spill = spill_at(flow, state, address, stored.type || stored.stride > 1);
        if (spill)
            *spill = stored;
    }
    if (effect->kind >= EFFECT_MOVE && effect->kind <= EFFECT_ADDRESS) {
        struct value result = result_of(flow, state, effect, address, instruction->address);
        state->values[effect->destination] =
            effect->is_narrow && result.kind != VALUE_NUMBER ? value_unknown : result;
        return;
    }
    for (unsigned bits = effect->writes; bits; bits &= bits - 1)
        state->values[__builtin_ctz(bits)] = value_unknown;
    state->values[RSP] = value_add(state->values[RSP], value_constant(-effect->pushed));
    if (effect->kind == EFFECT_CALL)
        state->values[RAX] = returned_value(flow, instruction);
}

static void declare_spill(struct flow *flow, struct state *state, const struct local *local) {
    struct value declared = value_pointer_to(type_complete(flow->types, local->type)->target, 0);
    struct value *spill =
        declared.type ? spill_at(flow, state, location_of(state, local), true) : NULL;
    if (spill)
        *spill = value_declare(flow->types, *spill, declared);
}

// A variable at some distance from a register says less of it than a pointer in it does.
static void declare(struct flow *flow, struct state *state, const struct local *local) {
    bool is_in_frame = location_of(state, local).kind == VALUE_FRAME;
    if (local->is_in_memory && is_in_frame && local->type->kind == TYPE_POINTER)
        declare_spill(flow, state, local);
    if (local->base == RSP || local->base == FRAME_ADDRESS || (local->base == RBP && is_in_frame))
        return;
    struct value *value = &state->values[local->base];
    struct value declared = value_pointer_to(local->type, -local->offset);
    if (declared.type && (!local->offset || !value->type))
        *value = value_declare(flow->types, *value, declared);
}

// Returns whether `into` changed.
static bool join(const struct flow *flow, struct state *into, const struct state *from) {
    if (!into->is_reached) {
        *into = *from;
        return true;
    }
    bool has_changed = false;
    for (size_t i = 0; i < REGISTER_COUNT + flow->spills.count; i++) {
        // Only a call that never returns brings another depth of the stack.
        if (value_equal(into->values[i], from->values[i]) || i == RSP)
            continue;
        struct value joined = value_join(into->values[i], from->values[i]);
        has_changed |= !value_equal(joined, into->values[i]);
        into->values[i] = joined;
    }
    return has_changed;
}

static struct block *block_at(const struct flow *flow, uint64_t address) {
    size_t i =
        VECTOR_BISECT(block, &flow->blocks, flow->code.items[block->first].address < address);
    return i < flow->blocks.count &&
                   flow->code.items[flow->blocks.items[i].first].address == address
               ? &flow->blocks.items[i]
               : NULL;
}

static bool is_padding(const struct flow *flow, const struct block *block) {
    for (size_t i = block->first; i < block->end; i++)
        if (flow->effects[i].kind != EFFECT_PADDING)
            return false;
    return true;
}

static void find_successors(const struct flow *flow, struct block *block,
                            struct block *successors[2]) {
    const struct instruction *last = &flow->code.items[block->end - 1];
    bool falls = !instruction_ends_block(last) || last->flow == FLOW_CONDITIONAL_JUMP;
    successors[0] = falls && block != VECTOR_LAST(&flow->blocks) ? block + 1 : NULL;
    successors[1] = last->flow == FLOW_JUMP || last->flow == FLOW_CONDITIONAL_JUMP
                        ? block_at(flow, last->target)
                        : NULL;
}

static void run_block(struct flow *flow, struct block *block) {
    struct state state = block->entry;
    size_t next = VECTOR_BISECT(other, &flow->declarations, other->instruction < block->first);
    for (size_t i = block->first; i < block->end; i++) {
        for (; next < flow->declarations.count && flow->declarations.items[next].instruction == i;
             next++)
            declare(flow, &state, flow->declarations.items[next].local);
        step(flow, &state, i);
    }
    struct block *successors[2];
    find_successors(flow, block, successors);
    for (size_t i = 0; i < ARRAY_COUNT(successors); i++)
        if (successors[i])
            successors[i]->is_stale |= join(flow, &successors[i]->entry, &state);
    bool has_left_frame = block->end > 1 && flow->effects[block->end - 2].pushed;
    if (flow->code.items[block->end - 1].flow == FLOW_INDIRECT_JUMP && !has_left_frame)
        join(flow, &flow->dispatch, &state);
}

static struct state unknown_state(void) {
    struct state state = {.is_reached = true};
    for (size_t i = 0; i < ARRAY_COUNT(state.values); i++)
        state.values[i] = value_unknown;
    return state;
}

// With no indirect jump, a lone block is where an exception lands.
static void settle(struct flow *flow) {
    const struct state unknown = unknown_state();
    flow->blocks.items->entry = unknown;
    flow->blocks.items->entry.values[RSP] = in_frame(-(int)sizeof(uint64_t));
    flow->blocks.items->is_stale = true;
    bool has_changed = true;
    for (int round = 0; has_changed && round < MOST_ROUNDS; round++) {
        has_changed = !round;
        VECTOR_FOR_EACH (block, &flow->blocks) {
            if (!block->has_predecessor && (flow->dispatch.is_reached || round))
                block->is_stale |= join(flow, &block->entry,
                                        flow->dispatch.is_reached ? &flow->dispatch : &unknown);
            if (!block->is_stale)
                continue;
            block->is_stale = false;
            has_changed = true;
            run_block(flow, block);
        }
    }
}

static void cut_into_blocks(struct flow *flow) {
    SCOPED(freep) bool *starts = find_block_starts(flow->code);
    for (size_t i = 0; i < flow->code.count; i++) {
        if (starts[i])
            VECTOR_APPEND(&flow->blocks)->first = i;
        VECTOR_LAST(&flow->blocks)->end = i + 1;
    }
    flow->blocks.items->has_predecessor = true;
    VECTOR_FOR_EACH (block, &flow->blocks) {
        struct block *successors[2] = {0};
        bool is_lone_padding = !block->has_predecessor && is_padding(flow, block);
        block->has_predecessor |= is_lone_padding; // so that nothing flows into it
        if (!is_lone_padding)
            find_successors(flow, block, successors);
        for (size_t i = 0; i < ARRAY_COUNT(successors); i++)
            if (successors[i])
                successors[i]->has_predecessor = true;
    }
}

static int declaration_compare(const void *left, const void *right) {
    const struct declaration *a = left, *b = right;
    return a->instruction != b->instruction ? COMPARE(a->instruction, b->instruction)
                                            : COMPARE(a->local, b->local);
}

static void place_declarations(struct flow *flow) {
    VECTOR_FOR_EACH (local, &flow->locals) {
        bool is_on_stack = local->is_in_memory && (local->base == RSP || local->base == RBP ||
                                                   local->base == FRAME_ADDRESS);
        if (is_on_stack && local->type->kind != TYPE_POINTER)
            VECTOR_PUSH(&flow->stack, local);
        size_t first = VECTOR_BISECT(other, &flow->code, other->address < local->start);
        size_t end = VECTOR_BISECT(other, &flow->code, other->address < local->end);
        if (first >= end || (is_on_stack && local->type->kind != TYPE_POINTER))
            continue;
        VECTOR_PUSH(&flow->declarations, (struct declaration){first, local});
        for (size_t i = VECTOR_BISECT(block, &flow->blocks, block->first <= first);
             i < flow->blocks.count && flow->blocks.items[i].first < end; i++)
            VECTOR_PUSH(&flow->declarations,
                        (struct declaration){flow->blocks.items[i].first, local});
    }
    VECTOR_SORT(&flow->declarations, declaration_compare);
}

void pointers_follow(struct pointers *pointers, uint64_t ip) {
    struct binary *binary = pointers->types.binary;
    SCOPED(flow_deinit) struct flow flow = {.pointers = pointers,
                                            .types = &pointers->types,
                                            .code = binary_instructions_around(binary, ip)};
    Dwarf_Die function;
    if (!flow.code.count || (*u64_map_slot(&pointers->followed, flow.code.items->address))++ ||
        !function_entry_at(binary, ip, &function))
        return;
    flow.effects = xcalloc(flow.code.count, sizeof(*flow.effects));
    for (size_t i = 0; i < flow.code.count; i++)
        flow.effects[i] = effect_at(binary, flow.code.items[i].address);
    locals_read(flow.types, &function, &flow.locals);
    cut_into_blocks(&flow);
    place_declarations(&flow);
    settle(&flow);
}

struct typed_place pointers_place_of(struct pointers *pointers, uint64_t ip) {
    const struct typed_access *access = typed_accesses_find(&pointers->accesses, ip);
    return access ? value_place(&pointers->types, access->address, access->size)
                  : (struct typed_place){0};
}

void pointers_deinit(struct pointers *pointers) {
    types_deinit(&pointers->types);
    u64_map_deinit(&pointers->followed);
    typed_accesses_deinit(&pointers->accesses);
}
