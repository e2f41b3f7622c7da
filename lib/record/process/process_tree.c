#include "record/process/process_tree.h"

#include "record/clock.h"

// Some containers fake the file that tells of new processes, so it is not trusted for long. After
// a search, the recorder waits a multiple of its cost before the next.
enum { LONGEST_UNCHANGED = 100 * MILLISECOND, WAIT_IF_CHANGED = 8, WAIT_IF_UNCHANGED = 200 };

static void close_timers(struct process *process) {
    VECTOR_FOR_EACH (thread, &process->threads)
        timer_close(TAKE(thread->timer));
}

void process_tree_close_timers(struct process_tree *tree) {
    VECTOR_FOR_EACH (process, &tree->processes)
        close_timers(process);
}

static void process_deinit(struct process *process) {
    close_timers(process);
    vector_deinit(&process->threads);
    mappings_deinit(&process->mappings);
}

void process_tree_deinit(struct process_tree *tree) {
    VECTOR_FOR_EACH (process, &tree->processes)
        process_deinit(process);
    vector_deinit(&tree->processes);
    u64_map_deinit(&tree->is_member);
}

struct process *process_tree_process(const struct process_tree *tree, pid_t pid) {
    size_t index = VECTOR_BISECT(item, &tree->processes, item->pid < pid);
    bool found = index < tree->processes.count && tree->processes.items[index].pid == pid;
    return found ? &tree->processes.items[index] : NULL;
}

static struct thread *process_thread(const struct process *process, pid_t tid) {
    size_t index = VECTOR_BISECT(item, &process->threads, item->tid < tid);
    bool found = index < process->threads.count && process->threads.items[index].tid == tid;
    return found ? &process->threads.items[index] : NULL;
}

// /proc/loadavg ends with "RUNNING/THREADS NEWEST_ID".
static bool is_update_due(struct process_tree *tree) {
    SCOPED(buffer_deinit) struct buffer load = {0};
    proc_read(&load, "/proc/loadavg");
    struct text rest = buffer_text(&load), words[5] = {0};
    for (size_t i = 0; i < ARRAY_COUNT(words); i++)
        text_take_word(&rest, &words[i]);
    uint64_t running = 0, newest = 0, age = clock_now() - tree->updated_at;
    text_take_decimal(&words[3], &running);
    text_take_decimal(&words[4], &newest);
    tree->others_running = running - (running > 0);
    if (age < (newest != tree->newest_id
                   ? WAIT_IF_CHANGED * tree->update_cost
                   : max_u64(WAIT_IF_UNCHANGED * tree->update_cost, LONGEST_UNCHANGED)))
        return false;
    tree->newest_id = newest;
    return true;
}

// The first answer stands, so a process stays in the tree when its parent dies.
static bool descends_from_root(struct process_tree *tree, pid_t pid) {
    if (pid == tree->root || pid == tree->outsider || pid <= 0)
        return pid == tree->root;
    const uint64_t *known = u64_map_find(&tree->is_member, pid);
    if (known)
        return *known;
    struct task_stat stat;
    if (!proc_task_stat(pid, pid, &stat))
        return false;
    bool descends = descends_from_root(tree, stat.parent);
    *u64_map_slot(&tree->is_member, pid) = descends;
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
        struct thread *known = process_thread(process, *tid);
        VECTOR_PUSH(&threads, known ? *known : (struct thread){.tid = *tid});
        if (known)
            known->timer = NULL;
    }
    close_timers(process);
    vector_deinit(&process->threads);
    process->threads = threads;
}

// Moves what is known of `pid` out of the tree.
static struct process take_process(struct process_tree *tree, pid_t pid) {
    struct process *known = process_tree_process(tree, pid), taken = {.pid = pid};
    if (known) {
        taken = *known;
        *known = (struct process){.pid = pid};
    }
    return taken;
}

void process_tree_update(struct process_tree *tree) {
    if (!is_update_due(tree))
        return;
    uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    tree->thread_load.thread_count = 0;
    SCOPED(vector_deinit) struct pid_list pids = {0};
    proc_list(&pids, "/proc"); // in order
    struct u64_map is_member = {0};
    __typeof__(tree->processes) processes = {0};
    VECTOR_FOR_EACH (pid, &pids) {
        bool descends = descends_from_root(tree, *pid);
        *u64_map_slot(&is_member, *pid) = descends;
        if (descends && (*pid != tree->root || tree->includes_root)) {
            VECTOR_PUSH(&processes, take_process(tree, *pid));
            update_threads(VECTOR_LAST(&processes));
            tree->thread_load.thread_count += VECTOR_LAST(&processes)->threads.count;
        }
    }
    VECTOR_FOR_EACH (process, &tree->processes)
        process_deinit(process);
    vector_deinit(&tree->processes);
    u64_map_deinit(&tree->is_member);
    tree->processes = processes;
    tree->is_member = is_member;
    tree->updated_at = clock_now();
    tree->update_cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
}
