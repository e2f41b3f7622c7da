// Works out what a thread is about to do, by running its code against a copy of its registers and a
// private view of its memory.
//
// Code is decoded once into blocks of operations (blocks.h), and the loop here goes from block to
// block. Only the operations that a recording cares about are interpreted: branches, and whatever
// forms an address. Arithmetic is handed to the real processor (native.h). So a block such as
//
//     mov (%rdi), %rax;  add $1, %rax;  jne L
//
// is a load from the view, which notes an access; a call to a stub that runs the same `add` on the
// emulated %rax; and a test of the emulated flags, which notes a branch if it is taken.
#include "record/x86/blocks.h"
#include "record/x86/faults.h"

#include <x86intrin.h>

enum { STRING_BYTES_PER_COST = 8, STRING_STEP_BYTES = 256 };

struct emulator {
    struct blocks blocks;
    struct cpu *cpu;
    struct memory *memory;
    uint64_t sampled_gpr[GPR_COUNT], sampled_ip;
};

struct error *emulator_create(struct emulator **out) {
    SCOPED(emulator_destroyp) struct emulator *emulator = xcalloc(1, sizeof(*emulator));
    TRY(blocks_init(&emulator->blocks));
    emulator->cpu = &emulator->blocks.native.workspace->cpu;
    *out = TAKE(emulator);
    return NULL;
}

void emulator_destroy(struct emulator *emulator) {
    if (!emulator)
        return;
    blocks_deinit(&emulator->blocks);
    free(emulator);
}

enum origin emulator_load(struct emulator *emulator, struct memory *memory) {
    emulator->memory = memory;
    blocks_begin_burst(&emulator->blocks);
    return cpu_load(emulator->cpu, memory->tid);
}

void emulator_load_sampled(struct emulator *emulator, struct memory *memory,
                           const uint64_t *registers, uint64_t thread_pointer) {
    emulator->memory = memory;
    blocks_begin_burst(&emulator->blocks);
    cpu_load_sampled(emulator->cpu, registers, thread_pointer);
    memcpy(emulator->sampled_gpr, emulator->cpu->gpr, sizeof(emulator->sampled_gpr));
    emulator->sampled_ip = emulator->cpu->ip;
}

bool emulator_complete(struct emulator *emulator) {
    struct cpu stopped = {0};
    if (cpu_load(&stopped, emulator->memory->tid) > ORIGIN_KERNEL ||
        stopped.ip != emulator->sampled_ip ||
        memcmp(stopped.gpr, emulator->sampled_gpr, sizeof(emulator->sampled_gpr)) != 0)
        return false;
    cpu_complete(emulator->cpu, &stopped);
    return true;
}

void emulator_catch_faults(struct emulator *emulator) {
    faults_catch(&emulator->blocks.native);
}

void emulator_release_faults(void) {
    faults_release();
}

const struct cpu *emulator_cpu(const struct emulator *emulator) {
    return emulator->cpu;
}

// `syscall` leaves its return address in %rcx.
bool emulator_follows_system_call(const struct emulator *emulator) {
    enum { SYSCALL = 0x050f, SYSCALL_BYTES = 2 };
    const struct cpu *cpu = emulator->cpu;
    uint64_t code = 0;
    return cpu->gpr[RCX] == cpu->ip &&
           memory_load(emulator->memory, cpu->ip - SYSCALL_BYTES, &code, SYSCALL_BYTES) &&
           code == SYSCALL;
}

struct frame emulator_frame(const struct emulator *emulator) {
    static const uint8_t dwarf_order[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP};
    const struct cpu *cpu = emulator->cpu;
    struct frame frame = {.ip = cpu->ip, .thread_pointer = cpu->gpr[FS_BASE]};
    for (size_t i = 0; i < GPR_COUNT; i++)
        frame.registers[i] = cpu->gpr[i < ARRAY_COUNT(dwarf_order) ? dwarf_order[i] : i];
    return frame;
}

// What the inner loop keeps in registers. Its address must not escape, so its users are inlined.
struct run {
    struct cpu *cpu;
    struct memory *memory;
    struct path *path;
    uint8_t *scratch;
    uint64_t ip;
};

#define INLINE static ALWAYS_INLINE

INLINE uint64_t address_of(const struct cpu *cpu, const struct operation *operation) {
    uint64_t offset = cpu->gpr[operation->base] + (cpu->gpr[operation->index] << operation->shift) +
                      operation->displacement;
    return cpu->gpr[operation->segment] +
           (operation->has_short_address ? (uint32_t)offset : offset);
}

INLINE void note_access(struct run *run, uint64_t address, size_t size, uint8_t kind) {
    VECTOR_PUSH(&run->path->accesses,
                (struct access){.ip = run->ip, .address = address, .size = size, .kind = kind});
}

INLINE bool load(struct run *run, const struct operation *operation, uint64_t *value) {
    uint64_t address = address_of(run->cpu, operation);
    if (!memory_load(run->memory, address, value, operation->size))
        return false;
    note_access(run, address, operation->size, ACCESS_READ);
    return true;
}

INLINE bool read_source(struct run *run, const struct operation *operation, uint64_t *value) {
    if (operation->access & ACCESS_READ)
        return load(run, operation, value);
    *value = run->cpu->gpr[operation->reg] + operation->constant;
    return true;
}

INLINE bool store(struct run *run, const struct operation *operation) {
    uint64_t address = address_of(run->cpu, operation);
    uint64_t value = run->cpu->gpr[operation->reg] + operation->constant;
    if (!memory_store(run->memory, address, value, operation->size))
        return false;
    note_access(run, address, operation->size, ACCESS_WRITE);
    return true;
}

INLINE bool push(struct run *run, uint64_t value) {
    run->cpu->gpr[RSP] -= sizeof(value);
    return memory_store(run->memory, run->cpu->gpr[RSP], value, sizeof(value));
}

INLINE bool pop(struct run *run, uint64_t *value) {
    uint64_t top = run->cpu->gpr[RSP];
    run->cpu->gpr[RSP] += sizeof(*value);
    return memory_load(run->memory, top, value, sizeof(*value));
}

// An operand that is only written is read too, since a mask may leave parts of it alone.
INLINE bool run_on_memory(struct run *run, const struct operation *operation) {
    uint64_t address = address_of(run->cpu, operation);
    if (!memory_read(run->memory, address, run->scratch, operation->size))
        return false;
    operation->stub();
    note_access(run, address, operation->size, operation->access);
    return !(operation->access & ACCESS_WRITE) ||
           memory_write(run->memory, address, run->scratch, operation->size);
}

// The elements that can move at once. An overlapping copy must see its own earlier writes.
static uint64_t string_step(const struct cpu *cpu, const struct operation *operation,
                            uint64_t left) {
    bool overlaps =
        operation->kind == DO_COPY_STRING && cpu->gpr[RDI] - cpu->gpr[RSI] < STRING_STEP_BYTES;
    return cpu->direction || overlaps ? 1 : min_u64(left, STRING_STEP_BYTES / operation->size);
}

INLINE bool move_string_part(struct run *run, const struct operation *operation, size_t size) {
    uint64_t *gpr = run->cpu->gpr;
    uint64_t advance = run->cpu->direction ? -size : size;
    uint8_t bytes[STRING_STEP_BYTES];
    if (operation->kind == DO_COPY_STRING) {
        if (!memory_read(run->memory, gpr[RSI], bytes, size))
            return false;
        note_access(run, gpr[RSI], size, ACCESS_READ);
        gpr[RSI] += advance;
    } else {
        for (size_t i = 0; i < size; i += operation->size)
            copy_operand(bytes + i, &gpr[RAX], operation->size);
    }
    if (!memory_write(run->memory, gpr[RDI], bytes, size))
        return false;
    note_access(run, gpr[RDI], size, ACCESS_WRITE);
    gpr[RDI] += advance;
    return true;
}

INLINE enum stop run_string(struct run *run, const struct operation *operation) {
    uint64_t once = 1, *left = operation->detail ? &run->cpu->gpr[RCX] : &once;
    while (*left) {
        if (run->path->budget <= 0)
            return STOP_FULL_LENGTH;
        uint64_t count = string_step(run->cpu, operation, *left);
        if (!move_string_part(run, operation, count * operation->size))
            return STOP_MEMORY;
        run->path->budget -= (int64_t)(1 + count * operation->size / STRING_BYTES_PER_COST);
        *left -= count;
    }
    return STOP_NONE;
}

static bool is_lane_on(const struct cpu *cpu, const struct operation *operation, size_t lane) {
    if (operation->lanes.mask_is_vector)
        return cpu->vectors[operation->lanes.mask][(lane + 1) * operation->size - 1] >> 7;
    return cpu->masks[operation->lanes.mask] >> lane & 1;
}

static uint64_t lane_address(const struct cpu *cpu, const struct operation *operation,
                             size_t lane) {
    size_t size = operation->lanes.index_size;
    uint64_t index = 0;
    copy_operand(&index, cpu->vectors[operation->lanes.indices] + lane * size, size);
    if (size == sizeof(int32_t))
        index = (int32_t)index;
    return address_of(cpu, operation) + (index << operation->shift);
}

INLINE bool run_lanes(struct run *run, const struct operation *operation) {
    struct lanes lanes = operation->lanes;
    uint8_t *data = run->cpu->vectors[lanes.data];
    size_t size = operation->size;
    bool is_gather = operation->access & ACCESS_READ;
    for (size_t lane = 0; lane < lanes.count; lane++) {
        if (!is_lane_on(run->cpu, operation, lane))
            continue;
        uint64_t address = lane_address(run->cpu, operation, lane);
        if (is_gather ? !memory_read(run->memory, address, data + lane * size, size)
                      : !memory_write(run->memory, address, data + lane * size, size))
            return false;
        note_access(run, address, size, operation->access);
    }
    if (is_gather)
        memset(data + lanes.count * size, 0, VECTOR_BYTES - lanes.count * size);
    if (lanes.mask_is_vector)
        memset(run->cpu->vectors[lanes.mask], 0, VECTOR_BYTES);
    else
        run->cpu->masks[lanes.mask] = 0;
    return true;
}

static void zero_vectors_from(struct cpu *cpu, size_t first_byte) {
    for (size_t i = 0; i < 16; i++)
        for (size_t lane = first_byte; lane < VECTOR_BYTES; lane += 16)
            memset(cpu->vectors[i] + lane, 0, 16);
}

static void read_clock(struct cpu *cpu, bool with_processor) {
    unsigned processor;
    uint64_t time = with_processor ? __rdtscp(&processor) : __rdtsc();
    cpu->gpr[RAX] = (uint32_t)time;
    cpu->gpr[RDX] = time >> 32;
    if (with_processor)
        cpu->gpr[RCX] = processor;
}

INLINE enum stop take_branch(struct run *run, const struct operation *operation, uint64_t target) {
    VECTOR_PUSH(&run->path->branches, (struct branch){run->ip, target});
    run->path->ends_in_call_or_return = operation->kind >= DO_CALL;
    run->path->lowest_stack_pointer = min_u64(run->path->lowest_stack_pointer, run->cpu->gpr[RSP]);
    run->ip = target;
    return STOP_NONE;
}

INLINE enum stop execute(struct run *run, enum operation_kind kind,
                         const struct operation *operation) {
    struct cpu *cpu = run->cpu;
    uint64_t value;
    bool done = true;
    switch (kind) {
    case DO_NOTHING:
    case DO_END_BLOCK:
        break;
    case DO_NATIVE:
        operation->stub();
        break;
    case DO_NATIVE_ON_MEMORY:
        done = run_on_memory(run, operation);
        break;
    case DO_ADDRESS:
        cpu->gpr[operation->reg] = address_of(cpu, operation);
        break;
    case DO_MOVE:
        cpu->gpr[operation->reg] = cpu->gpr[operation->base] & operation->constant;
        break;
    case DO_LOAD:
        done = load(run, operation, &cpu->gpr[operation->reg]);
        break;
    case DO_STORE:
        done = store(run, operation);
        break;
    case DO_PUSH:
        done = read_source(run, operation, &value) && push(run, value);
        break;
    case DO_POP:
        done = pop(run, &cpu->gpr[operation->reg]);
        break;
    case DO_LEAVE:
        cpu->gpr[RSP] = cpu->gpr[RBP];
        done = pop(run, &cpu->gpr[RBP]);
        break;
    case DO_COPY_STRING:
    case DO_FILL_STRING: {
        enum stop stop = run_string(run, operation);
        if (stop)
            return stop;
        break;
    }
    case DO_GATHER_OR_SCATTER:
        done = run_lanes(run, operation);
        break;
    case DO_READ_SHADOW_STACK: // as every C++ exception does; without one, it has no effect
        if (cpu_has_shadow_stack(run->memory->tid))
            return STOP_UNSUPPORTED;
        break;
    case DO_READ_CLOCK:
        read_clock(cpu, operation->detail);
        run->path->has_read_clock = true;
        break;
    case DO_SET_DIRECTION:
        cpu->direction = operation->detail;
        break;
    case DO_ZERO_UPPER:
        zero_vectors_from(cpu, operation->size);
        break;
    case DO_JUMP_IF:
        if (cpu_meets(cpu, operation->detail))
            return take_branch(run, operation, operation->constant);
        break;
    case DO_JUMP_IF_NO_COUNT:
        if (!cpu->gpr[RCX])
            return take_branch(run, operation, operation->constant);
        break;
    case DO_JUMP:
        if (!read_source(run, operation, &value))
            return STOP_MEMORY;
        return take_branch(run, operation, value);
    case DO_CALL:
        if (!read_source(run, operation, &value) || !push(run, run->ip + operation->length))
            return STOP_MEMORY;
        return take_branch(run, operation, value);
    case DO_RETURN:
        if (!pop(run, &value))
            return STOP_MEMORY;
        cpu->gpr[RSP] += operation->constant;
        return take_branch(run, operation, value);
    case DO_STOP:
        return operation->detail;
    }
    if (!done)
        return STOP_MEMORY;
    run->ip += operation->length;
    return STOP_NONE;
}

INLINE enum stop run_block(struct run *run, const struct block *block) {
    for (const struct operation *operation = block->operations;; operation++) {
        enum operation_kind kind = operation->kind;
        enum stop stop = execute(run, kind, operation);
        if (stop || operation_ends_block(kind))
            return stop;
    }
}

// Out of line, so that its variables need not survive a siglongjmp and can stay in registers.
static __attribute__((noinline)) enum stop run_blocks(struct emulator *emulator, struct path *path,
                                                      size_t branch_count) {
    struct blocks *blocks = &emulator->blocks;
    struct run run = {emulator->cpu, emulator->memory, path, blocks->native.workspace->operand,
                      emulator->cpu->ip};
    struct block *first = NULL, **link = &first;
    // A range counts only once a taken branch ends it, so the budget is tested only there.
    for (bool has_branched = true; path->branches.count < branch_count;) {
        if (path->budget <= 0 && has_branched)
            return STOP_FULL_LENGTH;
        struct block *block = *link;
        if (!block || block->address != run.ip || block->checked_in != blocks->burst)
            block = *link = blocks_find(blocks, run.memory, run.ip, block);
        if (!block)
            return STOP_MEMORY;
        if (block->use.needs & run.cpu->unknown)
            return STOP_UNKNOWN_REGISTER;
        run.cpu->unknown &= ~block->use.defines;
        enum stop stop = run_block(&run, block);
        run.cpu->ip = run.ip;
        if (stop)
            return stop;
        path->budget -= block->cost;
        has_branched = run.ip != block->address + block->size;
        link = &block->next[has_branched];
    }
    return STOP_NONE;
}

static enum stop run_catching_faults(struct emulator *emulator, struct path *path,
                                     size_t branch_count) {
    if (sigsetjmp(faults_landing, false))
        return STOP_FAULT;
    return run_blocks(emulator, path, branch_count);
}

enum stop emulator_run(struct emulator *emulator, struct path *path, size_t branch_count) {
    unsigned own_mxcsr = _mm_getcsr();
    _mm_setcsr(emulator->cpu->mxcsr);
    enum stop stop = run_catching_faults(emulator, path, branch_count);
    emulator->cpu->mxcsr = _mm_getcsr();
    _mm_setcsr(own_mxcsr);
    return stop;
}
