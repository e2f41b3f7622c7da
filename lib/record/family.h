// The recorded processes and their threads.
//
// They are found by looking in /proc before each round of sampling, not by staying attached, so a
// fork or a new thread costs the program nothing. One that comes and goes between two rounds is
// missed, just as any other work between two samples is.
#pragma once

#include "record/mappings.h"
#include "record/memory.h"
#include "record/proc.h"
#include "support/map.h"

struct thread {
    pid_t tid;
    char name[16], written_name[16];
    bool is_written;
    uint64_t ran, waited; // its time on a processor and in a queue for one, when `share` was taken
    double share;
};

struct process {
    pid_t pid;
    VECTOR(struct thread) threads; // by ID
    struct mappings mappings;
    struct habits habits;
};

// All zero but for `root` is a family that has not been looked for yet.
struct family {
    pid_t root;
    bool includes_root; // or only its descendants
    pid_t outsider;     // left out, along with its descendants
    VECTOR(struct process) processes;
    struct u64_map is_member; // of every process on the machine
    struct buffer last_born;
    unsigned rounds_unchanged;
    double usual_wait; // the part of their time that threads have lately spent in a queue
};

// Invalidates pointers to processes and threads.
void family_update(struct family *family);
void family_deinit(struct family *family);

// Null if there is none.
struct process *family_process(const struct family *family, pid_t pid);
struct thread *process_thread(const struct process *process, pid_t tid);

// Of the time that a thread has lately been ready to run, the part for which it did. One that is
// too young to tell is taken to fare like the others.
double family_processor_share(struct family *family, pid_t pid, struct thread *thread);
