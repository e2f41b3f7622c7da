#include "record/family.h"

#include "record/clock.h"

#include <unistd.h>

// Some containers fake the file that tells of new processes, so it is not trusted for long.
enum { MOST_ROUNDS_UNCHANGED = 16 };

// The kernel counts a thread's time at scheduler ticks, so a shorter span says little.
enum { SHARE_SPAN = 40 * MILLISECOND, USUAL_WAIT_SPANS = 4 };

static void process_deinit(struct process *process) {
    vector_deinit(&process->threads);
    mappings_deinit(&process->mappings);
    vector_deinit(&process->habits);
}

void family_deinit(struct family *family) {
    VECTOR_FOR_EACH (process, &family->processes)
        process_deinit(process);
    vector_deinit(&family->processes);
    u64_map_deinit(&family->is_member);
    buffer_deinit(&family->last_born);
}

struct process *family_process(const struct family *family, pid_t pid) {
    size_t index = VECTOR_BISECT(item, &family->processes, item->pid < pid);
    bool found = index < family->processes.count && family->processes.items[index].pid == pid;
    return found ? &family->processes.items[index] : NULL;
}

struct thread *process_thread(const struct process *process, pid_t tid) {
    size_t index = VECTOR_BISECT(item, &process->threads, item->tid < tid);
    bool found = index < process->threads.count && process->threads.items[index].tid == tid;
    return found ? &process->threads.items[index] : NULL;
}

// The last field of /proc/loadavg is the newest thread's ID.
static bool may_have_changed(struct family *family) {
    SCOPED(buffer_deinit) struct buffer load = {0};
    proc_read(&load, "/proc/loadavg");
    const char *newest = strrchr(buffer_string(&load), ' ');
    if (newest && text_is(buffer_text(&family->last_born), newest) &&
        ++family->rounds_unchanged < MOST_ROUNDS_UNCHANGED)
        return false;
    family->rounds_unchanged = 0;
    family->last_born.count = 0;
    buffer_put_string(&family->last_born, newest ? newest : "");
    return true;
}

// The first answer stands, so a process stays in the family when its parent dies.
static bool descends_from_root(struct family *family, pid_t pid) {
    if (pid == family->root || pid == family->outsider || pid <= 0)
        return pid == family->root;
    const uint64_t *known = u64_map_find(&family->is_member, pid);
    if (known)
        return *known;
    struct task_stat stat;
    if (!proc_task_stat(pid, pid, &stat))
        return false;
    bool descends = descends_from_root(family, stat.parent);
    *u64_map_slot(&family->is_member, pid) = descends;
    return descends;
}

static int compare_pids(const void *a, const void *b) {
    return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

static void update_threads(struct process *process) {
    SCOPED(vector_deinit) struct pid_list tids = {0};
    proc_list(&tids, "/proc/%d/task", process->pid);
    VECTOR_SORT(&tids, compare_pids);
    __typeof__(process->threads) threads = {0};
    VECTOR_FOR_EACH (tid, &tids) {
        const struct thread *known = process_thread(process, *tid);
        VECTOR_PUSH(&threads, known ? *known : (struct thread){.tid = *tid});
    }
    vector_deinit(&process->threads);
    process->threads = threads;
}

// Moves what is known of `pid` out of the family.
static struct process take_process(struct family *family, pid_t pid) {
    struct process *known = family_process(family, pid), taken = {.pid = pid};
    if (known) {
        taken = *known;
        *known = (struct process){.pid = pid};
    }
    return taken;
}

void family_update(struct family *family) {
    if (!may_have_changed(family))
        return;
    SCOPED(vector_deinit) struct pid_list pids = {0};
    proc_list(&pids, "/proc"); // in order
    struct u64_map is_member = {0};
    __typeof__(family->processes) processes = {0};
    VECTOR_FOR_EACH (pid, &pids) {
        bool descends = descends_from_root(family, *pid);
        *u64_map_slot(&is_member, *pid) = descends;
        if (descends && (*pid != family->root || family->includes_root)) {
            VECTOR_PUSH(&processes, take_process(family, *pid));
            update_threads(VECTOR_LAST(&processes));
        }
    }
    VECTOR_FOR_EACH (process, &family->processes)
        process_deinit(process);
    vector_deinit(&family->processes);
    u64_map_deinit(&family->is_member);
    family->processes = processes;
    family->is_member = is_member;
}

struct schedule {
    uint64_t ran, waited, turns;
};

// All zero if the kernel does not count.
static struct schedule read_schedule(pid_t pid, pid_t tid) {
    SCOPED(buffer_deinit) struct buffer line = {0};
    proc_read(&line, "/proc/%d/task/%d/schedstat", pid, tid);
    struct text rest = buffer_text(&line);
    struct schedule schedule;
    bool is_whole = text_take_decimal(&rest, &schedule.ran) && text_take_prefix(&rest, " ") &&
                    text_take_decimal(&rest, &schedule.waited) && text_take_prefix(&rest, " ") &&
                    text_take_decimal(&rest, &schedule.turns);
    return is_whole ? schedule : (struct schedule){0};
}

double family_processor_share(struct family *family, pid_t pid, struct thread *thread) {
    struct schedule now = read_schedule(pid, thread->tid);
    bool awaits_first_turn = !now.turns && read_schedule(getpid(), gettid()).turns;
    if (awaits_first_turn)
        return 0;
    uint64_t span = now.ran - thread->ran + now.waited - thread->waited;
    if (span >= SHARE_SPAN && now.ran > thread->ran) {
        thread->share = (double)(now.ran - thread->ran) / (double)span;
        thread->ran = now.ran;
        thread->waited = now.waited;
        family->usual_wait += (1 - thread->share - family->usual_wait) / USUAL_WAIT_SPANS;
    }
    return thread->ran ? thread->share : 1 - family->usual_wait;
}
