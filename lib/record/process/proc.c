#include "record/process/proc.h"

#include "support/hash.h"
#include "support/io/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { READ_BYTES = 4096 };

bool proc_read(struct buffer *contents, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *path = xvasprintf(format, arguments);
    va_end(arguments);
    contents->count = 0;
    SCOPED(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    while (fd >= 0) {
        VECTOR_RESERVE(contents, contents->count + READ_BYTES);
        ssize_t size = read(fd, contents->items + contents->count, READ_BYTES);
        if (size <= 0)
            break;
        contents->count += size;
    }
    return contents->count;
}

void proc_list(struct pid_list *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *path = xvasprintf(format, arguments);
    va_end(arguments);
    list->count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return;
    uint64_t number;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (text_to_decimal(text_from(entry->d_name), &number))
            VECTOR_PUSH(list, (pid_t)number);
    closedir(folder);
}

struct text proc_field(const struct buffer *contents, const char *label) {
    for (struct text rest = buffer_text(contents), line; text_take_line(&rest, &line);)
        if (text_take_prefix(&line, label))
            return text_trim(line);
    return text_from("");
}

uint64_t proc_number(const struct buffer *contents, const char *label) {
    struct text field = proc_field(contents, label);
    uint64_t number;
    return text_take_decimal(&field, &number) ? number : 0;
}

uint64_t proc_status_number(pid_t pid, const char *label) {
    SCOPED(buffer_deinit) struct buffer status = {0};
    proc_read(&status, "/proc/%d/status", pid);
    return proc_number(&status, label);
}

bool proc_setting(const char *path, long *value) {
    SCOPED(buffer_deinit) struct buffer contents = {0};
    if (!proc_read(&contents, "%s", path))
        return false;
    *value = strtol(buffer_string(&contents), NULL, 10);
    return true;
}

// NSpid lists a process's IDs, from the namespace that /proc belongs to inwards.
struct error *proc_check_namespace(void) {
    SCOPED(buffer_deinit) struct buffer status = {0};
    proc_read(&status, "/proc/self/status");
    struct text ids = proc_field(&status, "NSpid:");
    if (proc_number(&status, "Pid:") == (uint64_t)getpid() && !text_take_through(&ids, "\t"))
        return NULL;
    return error_hint(error_new("/proc is missing or belongs to another PID namespace"),
                      "mount it for this one, as `unshare --mount-proc` does");
}

// The fields of a stat file, as proc(5) numbers them.
enum {
    STAT_PARENT = 4,
    STAT_USER_TICKS = 14,
    STAT_KERNEL_TICKS = 15,
    STAT_CODE_START = 26,
    STAT_CODE_END = 27,
    STAT_STACK_START = 28,
    STAT_PROCESSOR = 39,
};

// The line is "TID (NAME) STATE PARENT ...", and the name may hold anything.
bool proc_task_stat(pid_t pid, pid_t tid, struct task_stat *stat) {
    char path[64], line[1024] = "";
    snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", pid, tid);
    SCOPED(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, line, sizeof(line) - 1) <= 0)
        return false;
    char *name = strchr(line, '('), *name_end = strrchr(line, ')');
    if (!name || name_end < name || strlen(name_end) < strlen(") R 0"))
        return false;
    uint64_t fields[STAT_PROCESSOR + 1];
    char *rest = name_end + strlen(") R");
    for (size_t i = STAT_PARENT; i <= STAT_PROCESSOR; i++)
        fields[i] = strtoull(rest, &rest, 10);
    *stat = (struct task_stat){
        .state = name_end[2],
        .parent = (pid_t)fields[STAT_PARENT],
        .processor = (int)fields[STAT_PROCESSOR],
        .user_ticks = fields[STAT_USER_TICKS],
        .kernel_ticks = fields[STAT_KERNEL_TICKS],
        .image = hash_combine(hash_combine(fields[STAT_CODE_START], fields[STAT_CODE_END]),
                              fields[STAT_STACK_START]),
    };
    memcpy(stat->name, name + 1, min_u64(name_end - name - 1, sizeof(stat->name) - 1));
    return true;
}
