// Reading /proc, where any file may vanish at any moment.
#pragma once

#include "support/containers/buffer.h"
#include "support/error.h"

#include <sys/types.h>

DEFINE_VECTOR(pid_list, pid_t);

// Replaces `contents` with the file at the formatted path. False if it is missing or empty.
PRINTF_LIKE(2) bool proc_read(struct buffer *contents, const char *format, ...);

// Replaces `list` with the numbers in the folder at the formatted path.
PRINTF_LIKE(2) void proc_list(struct pid_list *list, const char *format, ...);

// The value on the line that starts with `label`, such as "Tgid:". Empty if there is none.
struct text proc_field(const struct buffer *contents, const char *label);

// The same as a decimal number, or 0.
uint64_t proc_number(const struct buffer *contents, const char *label);

// A decimal field of /proc/PID/status, or 0.
uint64_t proc_status_number(pid_t pid, const char *label);

// The number that a file under /proc/sys holds. False if the kernel has no such setting.
bool proc_setting(const char *path, long *value);

// Fails unless /proc numbers processes as the recorder's own system calls do.
MUST_USE struct error *proc_check_namespace(void);

struct task_stat {
    char name[16];
    char state; // 'R' when it runs or waits for a processor
    pid_t parent;
    int processor;                     // the last that it ran on
    uint64_t user_ticks, kernel_ticks; // its time on a processor
    uint64_t image;                    // a hash of where exec put the program and its stack
};

bool proc_task_stat(pid_t pid, pid_t tid, struct task_stat *stat);
