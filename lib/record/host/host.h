// What this machine offers for recording and for rebuilding, and the best way to record on it.
#pragma once

#include "support/error.h"

enum availability { ABSENT, DENIED, PRESENT };

enum tool {
    TOOL_PERF,
    TOOL_CLANG,
    TOOL_CLANG_22,
    TOOL_LLD,
    TOOL_LLD_22,
    TOOL_GNU_LD,
    TOOL_MOLD,
    TOOL_COUNT
};

extern const char *const tool_programs[TOOL_COUNT];

// What samples data accesses. Each needs another command.
enum memory_pmu {
    MEMORY_INTEL_PEBS,
    MEMORY_AMD_IBS,          // cannot leave the kernel out, and so needs privilege
    MEMORY_AMD_IBS_FILTERED, // by software, from Linux 6.14 on
    MEMORY_ARM_SPE,
};

struct host {
    char processor[96];
    bool is_virtual;
    enum availability timer, counters, branch_sampling, memory_sampling; // through perf
    const char *branch_event; // as perf spells one that gives branch stacks
    enum memory_pmu memory_pmu;
    bool has_perf_events;
    long perf_event_paranoid, ptrace_scope;
    struct error *cannot_look_ahead; // or null
    bool can_preempt;                // `hearth record` need not stop threads
    char versions[TOOL_COUNT][32];   // empty where the tool does not run
};

void host_survey(struct host *host);
void host_deinit(struct host *host);

// What is null does not apply.
struct advice {
    char *command;
    const char *data_command; // a second recording, for data accesses
    const char *reason;
    const char *improvement; // what would allow a better way
};

// The caller frees `command`.
struct advice host_advise(const struct host *host);
