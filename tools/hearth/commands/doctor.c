#include "hearth/command.h"
#include "record/host/host.h"

#include <stdio.h>

enum { PLUGIN_CLANG = 22 };

static PRINTF_LIKE(2) void print_row(const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *value = xvasprintf(format, arguments);
    va_end(arguments);
    printf("  %-18s %s\n", label, value);
}

static const char *describe(enum availability availability) {
    return (const char *[]){
        [ABSENT] = "no", [DENIED] = "yes, but denied", [PRESENT] = "yes"}[availability];
}

static void print_hardware(const struct host *host) {
    puts("hardware");
    print_row("processor", "%s%s", host->processor, host->is_virtual ? ", virtual" : "");
    print_row("counters (PMU)", "%s", describe(host->counters));
    print_row("branch sampling", "%s", describe(host->branch_sampling));
    print_row("memory sampling", "%s", describe(host->memory_sampling));
}

static void print_permissions(const struct host *host) {
    puts("permissions");
    const struct error *denial = host->cannot_look_ahead;
    if (denial)
        print_row("ptrace", "no: %s", denial->message);
    else if (host->ptrace_scope)
        print_row("ptrace", "yes, but -p needs root (kernel.yama.ptrace_scope is %ld)",
                  host->ptrace_scope);
    else
        print_row("ptrace", "yes");
    if (denial && denial->hint)
        print_row("", "%s", denial->hint);
    if (host->has_perf_events)
        print_row("perf events", "%s (kernel.perf_event_paranoid is %ld)",
                  host->timer == PRESENT ? "yes" : "no", host->perf_event_paranoid);
    else
        print_row("perf events", "no (the kernel has none)");
}

static void print_promise(const struct host *host) {
    if (host->cannot_look_ahead)
        return;
    puts("hearth record");
    if (host->can_preempt) {
        print_row("method", "preempts threads in their own code, on a perf timer");
        print_row("promise", "no system call is interrupted, and the recorder may be killed;");
        print_row("", "--never-stop also rules out brief stops for vector registers");
        return;
    }
    print_row("method", "stops threads with ptrace, as perf events are not allowed");
    print_row("promise", "sandboxed threads, and those seen to move bulk data, are left alone;");
    print_row("", "any other thread's first large transfer may return early, as after a signal");
}

static long major_version(const struct host *host, enum tool tool) {
    return strtol(host->versions[tool], NULL, 10);
}

static const char *remark(const struct host *host, enum tool tool) {
    bool is_llvm = tool == TOOL_CLANG || tool == TOOL_LLD;
    if (!is_llvm || !*host->versions[tool] || major_version(host, tool) == PLUGIN_CLANG)
        return "";
    return " (cannot load the plugin, which is for LLVM 22)";
}

static void print_tools(const struct host *host) {
    puts("tools");
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++)
        print_row(tool_programs[tool], "%s%s",
                  *host->versions[tool] ? host->versions[tool] : "not found", remark(host, tool));
    if (major_version(host, TOOL_CLANG) != PLUGIN_CLANG && !*host->versions[TOOL_CLANG_22])
        puts("to rebuild with the plugin, install clang-22 and lld-22");
}

static int print_advice(const struct host *host) {
    struct advice advice = host_advise(host);
    SCOPED(freep) char *command = advice.command;
    if (!command) {
        fflush(stdout);
        return diagnose(error_hint(error_new("neither hearth record nor perf can record here"),
                                   "allow ptrace%s%s", advice.improvement ? ", or " : "",
                                   advice.improvement ? advice.improvement : ""));
    }
    if (advice.improvement)
        printf("\nfor a better profile: %s\n", advice.improvement);
    printf("\nthe best way to record here, as %s:\n  %s\n", advice.reason, command);
    if (advice.data_command)
        printf("and for data accesses, to convert along with it:\n  %s\n", advice.data_command);
    return 0;
}

static int run(struct arguments *arguments) {
    arguments_next(arguments);
    if (arguments->operand_count)
        usage_error(arguments, "unexpected argument '%s'", arguments->operands[0]);
    SCOPED(host_deinit) struct host host;
    host_survey(&host);
    print_hardware(&host);
    print_permissions(&host);
    print_promise(&host);
    print_tools(&host);
    return print_advice(&host);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "say what this machine has and lacks, and how best to record on it",
    .usage = "",
    .description = "Reports this machine's sampling hardware, the permissions for ptrace and perf, "
                   "and its compilers and linkers, and then prints the best command to record "
                   "with. Fails only if there is no way to record.",
    .options = (const struct command_option[]){{0}},
    .run = run,
};
