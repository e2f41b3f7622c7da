#include "record/sampler.h"

#include "record/clock.h"
#include "record/process/mapped_file.h"

#include <math.h>
#include <sys/mman.h>

// In simple instructions. Shorter bursts yield fewer branches for the time paused, since the first
// touch of code and data costs most. Longer ones leave a short run with too few bursts.
enum { LONGEST_BURST = 48000, SHORTEST_BURST = 100 };

// These balance when about one burst in eight meets a system call.
static const double shrinkage = 0.7, growth = 1.06;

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
    memory_destroy(sampler->memory);
    VECTOR_FOR_EACH (burst, &sampler->bursts) {
        vector_deinit(&burst->path.branches);
        vector_deinit(&burst->path.accesses);
        vector_deinit(&burst->ends);
        vector_deinit(&burst->callers);
    }
    vector_deinit(&sampler->bursts);
    unwind_tables_deinit(&sampler->unwind_tables);
    coverage_deinit(&sampler->coverage);
}

void sampler_begin(struct sampler *sampler, struct process *process, struct thread *thread,
                   const struct task_stat *stat) {
    sampler->process = process;
    sampler->thread = thread;
    sampler->kept = 0;
    memcpy(thread->name, stat->name, sizeof(thread->name));
    if (process->image != stat->image) {
        process->image = stat->image;
        process->is_written = false;
        mappings_deinit(&process->mappings);
        mappings_read(&process->mappings, thread->tid);
    }
    mappings_refresh(&process->mappings, thread->tid);
    if (!thread->burst_length)
        thread->burst_length = process->burst_length ? process->burst_length : LONGEST_BURST;
}

// The call stack is that of the newest branch's target. llvm-profgen distrusts one that lies at a
// function's entry or return, so the sample goes on to a branch within a function.
static enum stop run_sample_with_callers(struct sampler *sampler, struct burst *burst) {
    struct path *path = &burst->path;
    size_t first = path->branches.count;
    struct frame frame = {0};
    enum stop stop = STOP_NONE;
    while (path->branches.count < first + SAMPLE_MOST_BRANCHES &&
           (path->branches.count < first + SAMPLE_BRANCHES || path->ends_in_call_or_return) &&
           !(stop = emulator_run(sampler->emulator, path, path->branches.count + 1)))
        frame = emulator_frame(sampler->emulator);
    if (path->branches.count > first)
        unwind(&sampler->unwind_tables, sampler->memory, frame, SAMPLE_MOST_CALLERS,
               &burst->callers);
    return stop;
}

static void begin_burst(struct sampler *sampler) {
    if (sampler->kept == sampler->bursts.count)
        VECTOR_APPEND(&sampler->bursts);
    struct burst *burst = &sampler->bursts.items[sampler->kept];
    struct path *path = &burst->path;
    path->branches.count = path->accesses.count = burst->ends.count = burst->callers.count = 0;
    burst->time = clock_now();
    burst->start = emulator_frame(sampler->emulator);
    burst->length = path->budget = (int64_t)sampler->thread->burst_length;
    path->lowest_stack_pointer = burst->start.registers[host_machine.stack_pointer];
}

enum stop sampler_look_ahead(struct sampler *sampler) {
    begin_burst(sampler);
    return sampler_look_further(sampler);
}

static struct sample_end burst_end(const struct burst *burst) {
    return (struct sample_end){burst->path.branches.count, burst->path.accesses.count,
                               burst->callers.count};
}

// What was read after the thread had run on may not fit its registers, so that sample is dropped.
enum stop sampler_look_further(struct sampler *sampler) {
    struct burst *burst = &sampler->bursts.items[sampler->kept];
    struct path *path = &burst->path;
    enum stop stop = STOP_NONE;
    emulator_catch_faults(sampler->emulator);
    while (!stop) {
        size_t first = burst->ends.count ? VECTOR_LAST(&burst->ends)->branches : 0;
        int64_t budget = path->budget;
        stop = sampler->with_callers
                   ? run_sample_with_callers(sampler, burst)
                   : emulator_run(sampler->emulator, path, first + SAMPLE_BRANCHES);
        if (sampler->watch && timer_has_news(sampler->watch)) {
            burst->length = max_u64(burst->length - budget, SHORTEST_BURST);
            stop = STOP_THREAD_RAN;
        } else if (path->branches.count > first) {
            VECTOR_PUSH(&burst->ends, burst_end(burst));
        }
    }
    emulator_release_faults();
    burst->start.thread_pointer = emulator_frame(sampler->emulator).thread_pointer;
    return stop;
}

// Two calls in a row show that the length is far too great.
static void adapt_length(struct thread *thread, const struct burst *burst, enum stop stop) {
    double length = thread->burst_length, spent = (double)(burst->length - burst->path.budget);
    if (stop == STOP_SYSTEM_CALL)
        length = fmin(length * shrinkage, thread->has_met_call ? spent : length);
    else if (stop == STOP_FULL_LENGTH)
        length *= growth;
    thread->burst_length = fmin(fmax(length, SHORTEST_BURST), LONGEST_BURST);
    thread->has_met_call = stop == STOP_SYSTEM_CALL;
}

void sampler_keep(struct sampler *sampler, enum stop stop) {
    const struct burst *burst = &sampler->bursts.items[sampler->kept++];
    adapt_length(sampler->thread, burst, stop);
    sampler->process->burst_length = sampler->thread->burst_length;
    sampler->thread->thread_pointer = burst->start.thread_pointer;
    sampler->totals.stops[stop]++;
    sampler->totals.bursts++;
}

static void write_mappings(struct sampler *sampler, struct stamp stamp) {
    struct mappings *mappings = &sampler->process->mappings;
    VECTOR_FOR_EACH (mapping, &mappings->list) {
        if (mapping->is_written || !(mapping->protection & PROT_EXEC))
            continue;
        mapping->is_written = true;
        struct mapping code = *mapping;
        SCOPED(elf_file_closep) struct elf_file *file = mapping_open(&code, stamp.tid);
        if (!file) {
            code = mapping_find_original(sampler->memory, code);
            file = mapping_open(&code, stamp.tid);
        }
        perf_write_mapping(
            sampler->writer, stamp,
            &(struct code_mapping){code.start, code.end, code.offset, code.protection, code.path,
                                   file ? file->build_id : (struct build_id){.size = 0}});
        mapping->file = coverage_file(&sampler->coverage, code.path, file);
        mapping->to_file_offset = code.offset - code.start;
    }
    mappings->has_unwritten_code = false;
}

// These must precede the first burst, which was taken at `time`.
static void write_changes(struct sampler *sampler, uint64_t time) {
    struct process *process = sampler->process;
    struct thread *thread = sampler->thread;
    struct stamp leader = {process->pid, process->pid, time - 3};
    struct stamp own = {process->pid, thread->tid, time - 2};
    struct task_stat stat = {0};
    if (!process->is_written) {
        proc_task_stat(process->pid, process->pid, &stat);
        perf_write_name(sampler->writer, leader, *stat.name ? stat.name : thread->name, true);
    }
    if (!thread->is_written && thread->tid != process->pid)
        perf_write_thread(sampler->writer, own);
    if (strcmp(thread->name, thread->written_name) != 0)
        perf_write_name(sampler->writer, own, thread->name, false);
    process->is_written = thread->is_written = true;
    memcpy(thread->written_name, thread->name, sizeof(thread->name));
    own.time++;
    if (process->mappings.has_unwritten_code)
        write_mappings(sampler, own);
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

static void name_regions(struct burst *burst, const struct mappings *mappings) {
    uint64_t top = stack_top(&burst->start, mappings);
    uint64_t bottom = burst->path.lowest_stack_pointer - host_machine.red_zone;
    uint64_t thread_local = burst->start.thread_pointer - THREAD_LOCAL_BELOW;
    struct known_page pages[KNOWN_PAGES] = {0};
    VECTOR_FOR_EACH (access, &burst->path.accesses) {
        if (access->address - thread_local < THREAD_LOCAL_BELOW + THREAD_LOCAL_ABOVE)
            access->region = REGION_THREAD_LOCAL;
        else if (access->address - bottom < top - bottom)
            access->region = REGION_STACK;
        else
            access->region = mapped_region(mappings, pages, access->address);
    }
}

static void write_sample(struct sampler *sampler, const struct burst *burst, struct sample sample,
                         struct sample_end first, struct sample_end end) {
    const struct path *path = &burst->path;
    struct branch newest_first[SAMPLE_MOST_BRANCHES];
    sample.branches = newest_first;
    sample.branch_count = end.branches - first.branches;
    for (size_t i = 0; i < sample.branch_count; i++)
        newest_first[i] = path->branches.items[end.branches - 1 - i];
    sample.ip = path->branches.items[end.branches - 1].to;
    sample.access_count = min_u64(end.accesses - first.accesses, SAMPLE_MOST_ACCESSES);
    sample.accesses = sample.access_count ? &path->accesses.items[first.accesses] : NULL;
    sample.caller_count = end.callers - first.callers;
    sample.callers = sample.caller_count ? &burst->callers.items[first.callers] : NULL;
    perf_write_sample(sampler->writer, &sample);
    coverage_add(&sampler->coverage, &sampler->process->mappings, &sample);
    sampler->totals.samples++;
    sampler->totals.branches += sample.branch_count;
    sampler->totals.accesses += sample.access_count;
}

static void write_burst(struct sampler *sampler, struct burst *burst, uint64_t time) {
    struct process *process = sampler->process;
    name_regions(burst, &process->mappings);
    struct sample sample = {
        .pid = process->pid,
        .tid = sampler->thread->tid,
        .time = burst->time,
        .period = time * LONGEST_BURST / burst->length,
        .tick = {burst->start.ip, max_u64(time, 1), process->kernel_time},
    };
    struct sample_end first = {0};
    VECTOR_FOR_EACH (end, &burst->ends) {
        write_sample(sampler, burst, sample, first, *end);
        first = *end;
        sample.time++;
        sample.tick = (struct tick){0};
        process->kernel_time = 0;
    }
}

void sampler_write(struct sampler *sampler, uint64_t time) {
    if (sampler->kept)
        write_changes(sampler, sampler->bursts.items[0].time);
    for (size_t i = 0; i < sampler->kept; i++)
        write_burst(sampler, &sampler->bursts.items[i], time);
}
