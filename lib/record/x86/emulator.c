// Runs decoded blocks against the emulated registers and a private view of memory.
#include "record/x86/blocks.h"

#include <setjmp.h>
#include <signal.h>
#include <xmmintrin.h>

enum { STRING_BYTES_PER_COST = 8, STRING_STEP_BYTES = 256, FAULT_STACK_BYTES = 64 << 10 };

static const int fault_signals[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS};

struct emulator {
    struct blocks blocks;
    struct cpu *cpu;
    struct memory *memory;
    struct path *path;
    bool catches_faults;
    struct sigaction old_actions[ARRAY_COUNT(fault_signals)];
    stack_t old_stack;
    char fault_stack[FAULT_STACK_BYTES]; // a stub may have the thread's stack pointer loaded
    sigjmp_buf on_fault;
};

static struct emulator *the_emulator;

static void release_faults(struct emulator *emulator) {
    for (size_t i = 0; i < ARRAY_COUNT(fault_signals); i++)
        sigaction(fault_signals[i], &emulator->old_actions[i], NULL);
}

// A fault outside the stubs is the recorder's own, and recurs under the earlier handler.
static void handle_fault(__attribute__((unused)) int signal,
                         __attribute__((unused)) siginfo_t *info, void *context) {
    uintptr_t ip = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    const struct native *native = &the_emulator->blocks.native;
    if (ip - (uintptr_t)native->code < native->code_size)
        siglongjmp(the_emulator->on_fault, 1);
    release_faults(the_emulator);
}

static void catch_faults(struct emulator *emulator) {
    the_emulator = emulator;
    emulator->catches_faults = true;
    sigaltstack(&(stack_t){.ss_sp = emulator->fault_stack, .ss_size = FAULT_STACK_BYTES},
                &emulator->old_stack);
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < ARRAY_COUNT(fault_signals); i++)
        sigaction(fault_signals[i], &action, &emulator->old_actions[i]);
}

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
    if (emulator->catches_faults) {
        release_faults(emulator);
        sigaltstack(&emulator->old_stack, NULL);
    }
    blocks_deinit(&emulator->blocks);
    free(emulator);
}

enum origin emulator_load(struct emulator *emulator, struct memory *memory) {
    // Not sooner, or the recorded command would inherit changed dispositions.
    if (!emulator->catches_faults)
        catch_faults(emulator);
    emulator->memory = memory;
    blocks_begin_burst(&emulator->blocks);
    return cpu_load(emulator->cpu, memory->tid);
}

const struct cpu *emulator_cpu(const struct emulator *emulator) {
    return emulator->cpu;
}

struct frame emulator_frame(const struct emulator *emulator) {
    static const uint8_t dwarf_order[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP};
    const struct cpu *cpu = emulator->cpu;
    struct frame frame = {.ip = cpu->ip, .thread_pointer = cpu->gpr[FS_BASE]};
    for (size_t i = 0; i < GPR_COUNT; i++)
        frame.registers[i] = cpu->gpr[i < ARRAY_COUNT(dwarf_order) ? dwarf_order[i] : i];
    return frame;
}

static inline uint64_t address_of(const struct cpu *cpu, const struct operation *operation) {
    uint64_t offset = cpu->gpr[operation->base] + (cpu->gpr[operation->index] << operation->shift) +
                      operation->displacement;
    return cpu->gpr[operation->segment] +
           (operation->has_short_address ? (uint32_t)offset : offset);
}

static inline void note_access(struct emulator *emulator, uint64_t address, size_t size,
                               uint8_t kind) {
    VECTOR_PUSH(
        &emulator->path->accesses,
        (struct access){.ip = emulator->cpu->ip, .address = address, .size = size, .kind = kind});
}

static inline bool load(struct emulator *emulator, const struct operation *operation,
                        uint64_t *value) {
    uint64_t address = address_of(emulator->cpu, operation), loaded = 0;
    if (!memory_read(emulator->memory, address, &loaded, operation->size))
        return false;
    note_access(emulator, address, operation->size, ACCESS_READ);
    *value = loaded;
    return true;
}

static inline bool read_source(struct emulator *emulator, const struct operation *operation,
                               uint64_t *value) {
    if (operation->access & ACCESS_READ)
        return load(emulator, operation, value);
    *value = emulator->cpu->gpr[operation->reg] + operation->constant;
    return true;
}

static inline bool store(struct emulator *emulator, const struct operation *operation) {
    uint64_t address = address_of(emulator->cpu, operation);
    uint64_t value = emulator->cpu->gpr[operation->reg] + operation->constant;
    if (!memory_write(emulator->memory, address, &value, operation->size))
        return false;
    note_access(emulator, address, operation->size, ACCESS_WRITE);
    return true;
}

static inline bool push(struct emulator *emulator, uint64_t value) {
    emulator->cpu->gpr[RSP] -= sizeof(value);
    return memory_write(emulator->memory, emulator->cpu->gpr[RSP], &value, sizeof(value));
}

static inline bool pop(struct emulator *emulator, uint64_t *value) {
    uint64_t top = emulator->cpu->gpr[RSP];
    emulator->cpu->gpr[RSP] += sizeof(*value);
    return memory_read(emulator->memory, top, value, sizeof(*value));
}

// An operand that is only written is read too, since a mask may leave parts of it alone.
static inline bool run_on_memory(struct emulator *emulator, const struct operation *operation) {
    uint8_t *scratch = emulator->blocks.native.workspace->operand;
    uint64_t address = address_of(emulator->cpu, operation);
    if (!memory_read(emulator->memory, address, scratch, operation->size))
        return false;
    operation->stub();
    note_access(emulator, address, operation->size, operation->access);
    return !(operation->access & ACCESS_WRITE) ||
           memory_write(emulator->memory, address, scratch, operation->size);
}

// The elements that can move at once. An overlapping copy must see its own earlier writes.
static uint64_t string_step(const struct cpu *cpu, const struct operation *operation,
                            uint64_t left) {
    bool overlaps =
        operation->kind == DO_COPY_STRING && cpu->gpr[RDI] - cpu->gpr[RSI] < STRING_STEP_BYTES;
    return cpu->direction || overlaps ? 1 : min_u64(left, STRING_STEP_BYTES / operation->size);
}

static bool move_string_part(struct emulator *emulator, const struct operation *operation,
                             size_t size) {
    uint64_t *gpr = emulator->cpu->gpr;
    uint64_t advance = emulator->cpu->direction ? -size : size;
    uint8_t bytes[STRING_STEP_BYTES];
    if (operation->kind == DO_COPY_STRING) {
        if (!memory_read(emulator->memory, gpr[RSI], bytes, size))
            return false;
        note_access(emulator, gpr[RSI], size, ACCESS_READ);
        gpr[RSI] += advance;
    } else {
        for (size_t i = 0; i < size; i += operation->size)
            copy_operand(bytes + i, &gpr[RAX], operation->size);
    }
    if (!memory_write(emulator->memory, gpr[RDI], bytes, size))
        return false;
    note_access(emulator, gpr[RDI], size, ACCESS_WRITE);
    gpr[RDI] += advance;
    return true;
}

static enum stop run_string(struct emulator *emulator, const struct operation *operation) {
    uint64_t once = 1, *left = operation->detail ? &emulator->cpu->gpr[RCX] : &once;
    while (*left) {
        if (emulator->path->budget <= 0)
            return STOP_FULL_LENGTH;
        uint64_t count = string_step(emulator->cpu, operation, *left);
        if (!move_string_part(emulator, operation, count * operation->size))
            return STOP_MEMORY;
        emulator->path->budget -= (int64_t)(1 + count * operation->size / STRING_BYTES_PER_COST);
        *left -= count;
    }
    return STOP_NONE;
}

static void zero_vectors_from(struct cpu *cpu, size_t first_byte) {
    for (size_t i = 0; i < 16; i++)
        for (size_t lane = first_byte; lane < VECTOR_BYTES; lane += 16)
            memset(cpu->vectors[i] + lane, 0, 16);
}

static inline enum stop take_branch(struct emulator *emulator, const struct operation *operation,
                                    uint64_t target) {
    VECTOR_PUSH(&emulator->path->branches, (struct branch){emulator->cpu->ip, target});
    emulator->path->ends_in_call_or_return = operation->kind >= DO_CALL;
    emulator->path->lowest_stack_pointer =
        min_u64(emulator->path->lowest_stack_pointer, emulator->cpu->gpr[RSP]);
    emulator->cpu->ip = target;
    return STOP_NONE;
}

static inline __attribute__((always_inline)) enum stop execute(struct emulator *emulator,
                                                               const struct operation *operation) {
    struct cpu *cpu = emulator->cpu;
    uint64_t value;
    bool done = true;
    switch ((enum operation_kind)operation->kind) {
    case DO_NOTHING:
        break;
    case DO_NATIVE:
        operation->stub();
        break;
    case DO_NATIVE_ON_MEMORY:
        done = run_on_memory(emulator, operation);
        break;
    case DO_ADDRESS:
        cpu->gpr[operation->reg] = address_of(cpu, operation);
        break;
    case DO_LOAD:
        done = load(emulator, operation, &cpu->gpr[operation->reg]);
        break;
    case DO_STORE:
        done = store(emulator, operation);
        break;
    case DO_PUSH:
        done = read_source(emulator, operation, &value) && push(emulator, value);
        break;
    case DO_POP:
        done = pop(emulator, &cpu->gpr[operation->reg]);
        break;
    case DO_LEAVE:
        cpu->gpr[RSP] = cpu->gpr[RBP];
        done = pop(emulator, &cpu->gpr[RBP]);
        break;
    case DO_COPY_STRING:
    case DO_FILL_STRING: {
        enum stop stop = run_string(emulator, operation);
        if (stop)
            return stop;
        break;
    }
    case DO_SET_DIRECTION:
        cpu->direction = operation->detail;
        break;
    case DO_ZERO_UPPER:
        zero_vectors_from(cpu, operation->size);
        break;
    case DO_JUMP_IF:
        if (cpu_meets(cpu, operation->detail))
            return take_branch(emulator, operation, operation->constant);
        break;
    case DO_JUMP_IF_NO_COUNT:
        if (!cpu->gpr[RCX])
            return take_branch(emulator, operation, operation->constant);
        break;
    case DO_JUMP:
        if (!read_source(emulator, operation, &value))
            return STOP_MEMORY;
        return take_branch(emulator, operation, value);
    case DO_CALL:
        if (!read_source(emulator, operation, &value) ||
            !push(emulator, cpu->ip + operation->length))
            return STOP_MEMORY;
        return take_branch(emulator, operation, value);
    case DO_RETURN:
        if (!pop(emulator, &value))
            return STOP_MEMORY;
        cpu->gpr[RSP] += operation->constant;
        return take_branch(emulator, operation, value);
    case DO_STOP:
        return operation->detail;
    }
    if (!done)
        return STOP_MEMORY;
    cpu->ip += operation->length;
    return STOP_NONE;
}

// Out of line, so that its variables need not survive a siglongjmp and can stay in registers.
static __attribute__((noinline)) enum stop run_blocks(struct emulator *emulator,
                                                      size_t branch_count) {
    struct path *path = emulator->path;
    struct block *first = NULL, **link = &first;
    while (path->branches.count < branch_count) {
        if (path->budget <= 0)
            return STOP_FULL_LENGTH;
        struct block *block = *link;
        uint64_t ip = emulator->cpu->ip;
        if (!block || block->address != ip || block->checked_in != emulator->blocks.burst)
            block = *link = blocks_find(&emulator->blocks, emulator->memory, ip, block);
        if (!block)
            return STOP_MEMORY;
        for (size_t i = 0; i < block->count; i++) {
            enum stop stop = execute(emulator, &block->operations[i]);
            if (stop)
                return stop;
        }
        path->budget -= block->cost;
        link = &block->next[emulator->cpu->ip != ip + block->size];
    }
    return STOP_NONE;
}

static enum stop run_catching_faults(struct emulator *emulator, size_t branch_count) {
    if (sigsetjmp(emulator->on_fault, false))
        return STOP_FAULT;
    return run_blocks(emulator, branch_count);
}

enum stop emulator_run(struct emulator *emulator, struct path *path, size_t branch_count) {
    emulator->path = path;
    unsigned own_mxcsr = _mm_getcsr();
    _mm_setcsr(emulator->cpu->mxcsr);
    enum stop stop = run_catching_faults(emulator, branch_count);
    emulator->cpu->mxcsr = _mm_getcsr();
    _mm_setcsr(own_mxcsr);
    return stop;
}
