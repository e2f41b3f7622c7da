// The recorded command, and the recorder's part as a go-between for it and the shell.
//
// The command shares the recorder's process group, so the terminal's signals reach it directly.
// A signal sent to the recorder alone is passed on. To tell the two apart, a witness process idles
// in the same group: what it got too was sent to the whole group.
#pragma once

#include "support/error.h"

#include <signal.h>

// What a process inherits of its parent's signals, and the recorder changes.
struct signal_state {
    sigset_t blocked;
    struct sigaction on_child;
};

// Blocks the signals in `awaited`, for the recorder to take with sigtimedwait.
void signals_take_over(struct signal_state *before, sigset_t *awaited);

struct job {
    pid_t pid;
    int witness;    // a socket
    int stopped_by; // the signal that stopped the command, or 0
    bool has_ended;
    int status; // as from waitpid, once it has ended
};

// On failure `status` is the one that a shell would give.
MUST_USE struct error *job_start(struct job *job, char *const *command,
                                 const struct signal_state *signals);
void job_deinit(struct job *job);

// Takes in what waitid reported of the command, apart from ptrace stops.
void job_note_change(struct job *job, const siginfo_t *change);

// Takes in a signal that the recorder got.
void job_relay(struct job *job, const siginfo_t *info);

// Stops the recorder as the command was stopped, for its parent to see. Returns when either goes on.
void job_stop(struct job *job);

// Ends the recorder in the way that the command ended.
_Noreturn void job_exit_like(int status);
