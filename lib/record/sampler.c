#include "record/sampler.h"

#include "record/clock.h"

#include <sys/mman.h>

// In simple instructions. Shorter bursts yield fewer branches for the time paused, since the first
// touch of code and data costs most. Longer ones leave a short run with too few bursts.
enum { BURST_BUDGET = 48000 };

// Two samples of a burst share no range, so longer ones lose less.
enum { SAMPLE_BRANCHES = 64 };

// How far a thread's own variables are taken to reach below its thread pointer, and above.
enum { THREAD_LOCAL_BELOW = 2048, THREAD_LOCAL_ABOVE = 2048 };

struct error *sampler_init(struct sampler *sampler, struct perf_writer *writer, bool with_callers) {
    sampler->writer = writer;
    sampler->with_callers = with_callers;
    sampler->memory = memory_create();
    return emulator_create(&sampler->emulator);
}

void sampler_deinit(struct sampler *sampler) {
    emulator_destroy(sampler->emulator);
    free(sampler->memory);
    vector_deinit(&sampler->path.branches);
    vector_deinit(&sampler->path.accesses);
    vector_deinit(&sampler->ends);
    vector_deinit(&sampler->callers);
    unwind_tables_deinit(&sampler->unwind_tables);
}

static void end_sample(struct sampler *sampler) {
    VECTOR_PUSH(&sampler->ends,
                (struct sample_end){sampler->path.branches.count, sampler->path.accesses.count,
                                    sampler->callers.count});
}

// The call stack is that of the newest branch's target. llvm-profgen distrusts one that lies at a
// function's entry or return, so the sample goes on to a branch within a function.
static enum stop run_sample_with_callers(struct sampler *sampler, const struct mappings *mappings) {
    struct path *path = &sampler->path;
    size_t first = path->branches.count;
    struct frame frame = {0};
    enum stop stop = STOP_NONE;
    while (path->branches.count < first + SAMPLE_MOST_BRANCHES &&
           (path->branches.count < first + SAMPLE_BRANCHES || path->ends_in_call_or_return) &&
           !(stop = emulator_run(sampler->emulator, path, path->branches.count + 1)))
        frame = emulator_frame(sampler->emulator);
    if (path->branches.count > first)
        unwind(&sampler->unwind_tables, mappings, sampler->memory, frame, SAMPLE_MOST_CALLERS,
               &sampler->callers);
    return stop;
}

static enum stop run_burst(struct sampler *sampler, const struct mappings *mappings) {
    struct path *path = &sampler->path;
    path->branches.count = path->accesses.count = sampler->ends.count = sampler->callers.count = 0;
    path->budget = BURST_BUDGET;
    path->lowest_stack_pointer = sampler->start.registers[host_machine.stack_pointer];
    enum stop stop = STOP_NONE;
    while (!stop) {
        size_t first = path->branches.count;
        stop = sampler->with_callers
                   ? run_sample_with_callers(sampler, mappings)
                   : emulator_run(sampler->emulator, path, first + SAMPLE_BRANCHES);
        if (path->branches.count > first)
            end_sample(sampler);
    }
    return stop;
}

static bool holds(const struct mapping *mapping, uint64_t address) {
    return mapping && address - mapping->start < mapping->end - mapping->start;
}

// Whether the mappings as last read describe all the code that the burst ran.
static bool code_is_mapped(const struct sampler *sampler, const struct mappings *mappings,
                           pid_t tid) {
    SCOPED(vector_deinit) VECTOR(const struct mapping *) checked = {0};
    const struct mapping *mapping = NULL;
    VECTOR_FOR_EACH (branch, &sampler->path.branches) {
        if (holds(mapping, branch->from))
            continue;
        mapping = mappings_find(mappings, branch->from);
        if (!mapping || !(mapping->protection & PROT_EXEC))
            return false;
        bool is_checked = false;
        VECTOR_FOR_EACH (other, &checked)
            is_checked |= *other == mapping;
        if (is_checked)
            continue;
        if (!mapping_is_current(mapping, tid))
            return false;
        VECTOR_PUSH(&checked, mapping);
    }
    return true;
}

// After an exec, no code is where it was.
static bool is_new_image(const struct mappings *mappings) {
    VECTOR_FOR_EACH (mapping, &mappings->list)
        if (mapping->protection & PROT_EXEC && mapping->inode && !mapping->is_new)
            return false;
    return true;
}

bool sampler_look_ahead(struct sampler *sampler, struct process *process, pid_t tid) {
    memory_reset(sampler->memory, tid);
    enum origin origin = emulator_load(sampler->emulator, sampler->memory);
    sampler->totals.foreign += origin == ORIGIN_FOREIGN;
    if (origin != ORIGIN_PROGRAM && origin != ORIGIN_KERNEL)
        return false;
    memory_prefetch(sampler->memory, &process->habits);
    sampler->start = emulator_frame(sampler->emulator);
    enum stop stop = run_burst(sampler, &process->mappings);
    sampler->has_new_mappings = !code_is_mapped(sampler, &process->mappings, tid);
    if (sampler->has_new_mappings)
        mappings_read(&process->mappings, tid);
    if (sampler->has_new_mappings && sampler->with_callers) {
        // The call stacks were found with the wrong mappings.
        memory_reset(sampler->memory, tid);
        emulator_load(sampler->emulator, sampler->memory);
        stop = run_burst(sampler, &process->mappings);
    }
    sampler->totals.stops[stop]++;
    sampler->totals.bursts++;
    return sampler->ends.count || sampler->has_new_mappings;
}

static struct build_id read_build_id(pid_t tid, const struct mapping *mapping) {
    SCOPED(elf_file_closep) struct elf_file *file = mapping_open(mapping, tid);
    return file ? file->build_id : (struct build_id){0};
}

static void write_mappings(struct sampler *sampler, const struct mappings *mappings,
                           struct stamp stamp) {
    VECTOR_FOR_EACH (mapping, &mappings->list)
        if (mapping->is_new && mapping->protection & PROT_EXEC)
            perf_write_mapping(sampler->writer, stamp, mapping, read_build_id(stamp.tid, mapping));
}

static void write_changes(struct sampler *sampler, struct process *process, struct thread *thread,
                          uint64_t time) {
    struct stamp leader = {process->pid, process->pid, time};
    struct stamp own = {process->pid, thread->tid, time + 1};
    struct task_stat stat = {0};
    if (sampler->has_new_mappings && is_new_image(&process->mappings)) {
        proc_task_stat(process->pid, process->pid, &stat);
        perf_write_name(sampler->writer, leader, *stat.name ? stat.name : thread->name, true);
    }
    if (!thread->is_written && thread->tid != process->pid)
        perf_write_thread(sampler->writer, own);
    if (strcmp(thread->name, thread->written_name) != 0)
        perf_write_name(sampler->writer, own, thread->name, false);
    thread->is_written = true;
    memcpy(thread->written_name, thread->name, sizeof(thread->name));
    own.time++;
    if (sampler->has_new_mappings)
        write_mappings(sampler, &process->mappings, own);
}

// A stack ends where its mapping does, or at the thread's own variables if they lie above it.
static uint64_t stack_top(const struct frame *frame, const struct mappings *mappings) {
    enum { USUAL_STACK_BYTES = 8 << 20 };
    uint64_t pointer = frame->registers[host_machine.stack_pointer];
    if (frame->thread_pointer - pointer < USUAL_STACK_BYTES)
        return frame->thread_pointer;
    size_t index = VECTOR_BISECT(item, &mappings->list, item->end <= pointer);
    uint64_t end = index < mappings->list.count ? mappings->list.items[index].end : UINT64_MAX;
    return min_u64(end, pointer + USUAL_STACK_BYTES);
}

enum { PAGE_BYTES = 4096, KNOWN_PAGES = 128 };

struct known_page {
    uint64_t start;
    enum region region;
};

static enum region mapped_region(const struct mappings *mappings, struct known_page *pages,
                                 uint64_t address) {
    struct known_page *page = &pages[address / PAGE_BYTES % KNOWN_PAGES];
    uint64_t start = align_down(address, PAGE_BYTES);
    if (page->start != start) {
        const struct mapping *mapping = mappings_find(mappings, address);
        *page =
            (struct known_page){start, mapping ? mappings_region(mappings, mapping) : REGION_HEAP};
    }
    return page->region;
}

static void name_regions(struct sampler *sampler, const struct mappings *mappings) {
    uint64_t top = stack_top(&sampler->start, mappings);
    uint64_t bottom = sampler->path.lowest_stack_pointer - host_machine.red_zone;
    uint64_t thread_local = sampler->start.thread_pointer - THREAD_LOCAL_BELOW;
    struct known_page pages[KNOWN_PAGES] = {0};
    VECTOR_FOR_EACH (access, &sampler->path.accesses) {
        if (access->address - thread_local < THREAD_LOCAL_BELOW + THREAD_LOCAL_ABOVE)
            access->region = REGION_THREAD_LOCAL;
        else if (access->address - bottom < top - bottom)
            access->region = REGION_STACK;
        else
            access->region = mapped_region(mappings, pages, access->address);
    }
}

static void write_sample(struct sampler *sampler, struct sample *sample, struct sample_end first,
                         struct sample_end end) {
    struct branch newest_first[SAMPLE_MOST_BRANCHES];
    sample->branches = newest_first;
    sample->branch_count = end.branches - first.branches;
    for (size_t i = 0; i < sample->branch_count; i++)
        newest_first[i] = sampler->path.branches.items[end.branches - 1 - i];
    sample->ip = sampler->path.branches.items[end.branches - 1].to;
    sample->access_count = min_u64(end.accesses - first.accesses, SAMPLE_MOST_ACCESSES);
    sample->accesses = sample->access_count ? &sampler->path.accesses.items[first.accesses] : NULL;
    sample->caller_count = end.callers - first.callers;
    sample->callers = sample->caller_count ? &sampler->callers.items[first.callers] : NULL;
    perf_write_sample(sampler->writer, sample);
    sample->branches = NULL;
}

struct error *sampler_write(struct sampler *sampler, struct process *process, struct thread *thread,
                            uint64_t period) {
    write_changes(sampler, process, thread, clock_now());
    memory_learn(sampler->memory, &process->habits);
    name_regions(sampler, &process->mappings);
    struct sample sample = {
        .pid = process->pid, .tid = thread->tid, .time = clock_now(), .period = period};
    struct sample_end first = {0};
    uint64_t accesses = 0;
    VECTOR_FOR_EACH (end, &sampler->ends) {
        write_sample(sampler, &sample, first, *end);
        accesses += sample.access_count;
        first = *end;
        sample.time++;
    }
    TRY(perf_writer_flush(sampler->writer));
    sampler->totals.samples += sampler->ends.count;
    sampler->totals.branches += first.branches;
    sampler->totals.accesses += accesses;
    return NULL;
}
