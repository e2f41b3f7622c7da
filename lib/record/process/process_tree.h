// The recorded processes and their threads.
//
// They are found by looking in /proc before each round of sampling, not by staying attached, so a
// fork or a new thread costs the program nothing. One that comes and goes between two rounds is
// missed, just as any other work between two samples is.
#pragma once

#include "record/pause/timer.h"
#include "record/process/activity.h"
#include "record/process/mappings.h"
#include "record/process/proc.h"
#include "support/containers/map.h"

// What a thread has lately been seen to do, which decides whether it may be stopped.
struct behaviour {
    uint64_t user_ticks, kernel_ticks, bytes, transfers; // its totals, when last weighed
    bool is_known;
    unsigned doubt;     // the calm periods that must pass before it is taken not to move bulk data
    uint64_t waited_at; // when it was last in a call that a stop would cut short
};

struct thread {
    pid_t tid;
    char name[16], written_name[16];
    bool is_written;
    struct activity activity;
    uint64_t thread_pointer; // as last seen, or 0
    struct timer *timer;     // or null
    unsigned missed_visits;  // in a row, in which it could not be preempted
    double tick_cost;        // what one tick of a visit has lately cost it, in nanoseconds
    bool has_met_call;       // its last burst ended at a system call
    double burst_length;     // in simple instructions, or 0 before the first
    struct behaviour behaviour;
};

struct process {
    pid_t pid;
    VECTOR(struct thread) threads; // by ID
    struct mappings mappings;
    uint64_t image; // as in task_stat
    bool is_written;
    double burst_length;               // of the thread last sampled
    uint64_t kernel_time;              // that no sample has carried yet
    uint64_t denials, first_denied_at; // in a row
    bool has_warned;
};

// All zero but for `root` is a tree that has not been looked for yet.
struct process_tree {
    pid_t root;
    bool includes_root; // or only its descendants
    pid_t outsider;     // left out, along with its descendants
    VECTOR(struct process) processes;
    struct u64_map is_member; // of every process on the machine
    struct thread_load thread_load;
    uint64_t newest_id, updated_at, update_cost;
    unsigned others_running; // threads on the whole machine, at the last update
};

// Invalidates pointers to processes and threads.
void process_tree_update(struct process_tree *tree);
void process_tree_deinit(struct process_tree *tree);

// Null if there is none.
struct process *process_tree_process(const struct process_tree *tree, pid_t pid);

// Gives back the locked memory that every thread's timer holds.
void process_tree_close_timers(struct process_tree *tree);
