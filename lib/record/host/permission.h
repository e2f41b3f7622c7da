// Whether the recorder may pause a thread, and if not, what stands in the way.
#pragma once

#include "support/error.h"

#include <sys/types.h>

// Tries the recorder's system calls on a child of its own.
MUST_USE struct error *permission_check_children(void);

// Checks a running process without disturbing it.
MUST_USE struct error *permission_check_process(pid_t pid);

// Explains why attaching to `tid` failed with `code`, an errno.
MUST_USE struct error *permission_explain(pid_t tid, int code);

// Yama's kernel.yama.ptrace_scope, or 0 on a kernel without it.
long permission_ptrace_scope(void);
