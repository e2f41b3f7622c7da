#include "record/host/host.h"

#include "record/host/permission.h"
#include "record/pause/visit.h"
#include "record/process/proc.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define PMUS "/sys/bus/event_source/devices/"
#define ANY_BRANCHES "branches:u"

enum { BRANCH_PERIOD = 100003, AMD_TAKEN_BRANCHES = 0xc4 };

const char *const tool_programs[TOOL_COUNT] = {
    [TOOL_PERF] = "perf",  [TOOL_CLANG] = "clang",      [TOOL_CLANG_22] = "clang-22",
    [TOOL_LLD] = "ld.lld", [TOOL_LLD_22] = "ld.lld-22", [TOOL_GNU_LD] = "ld.bfd",
    [TOOL_MOLD] = "mold",
};

static bool exists(const char *pattern) {
    glob_t found;
    bool matches = glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return matches;
}

static enum availability try_attribute(const struct perf_event_attr *event, int pid, int cpu) {
    long fd = syscall(SYS_perf_event_open, event, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno == EACCES || errno == EPERM ? DENIED : ABSENT;
    close((int)fd);
    return PRESENT;
}

// Opens the event on this process, as perf would on another.
static enum availability try_event(uint32_t type, uint64_t config, bool with_branches) {
    struct perf_event_attr event = {
        .type = type,
        .size = sizeof(event),
        .config = config,
        .sample_period = BRANCH_PERIOD,
        .sample_type = PERF_SAMPLE_IP | (with_branches ? PERF_SAMPLE_BRANCH_STACK : 0),
        .branch_sample_type = with_branches ? PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY : 0,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return try_attribute(&event, 0, -1);
}

// Whether perf record -a is allowed. The event is never enabled.
static enum availability try_system_wide(void) {
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof(event),
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .disabled = 1};
    return try_attribute(&event, -1, sched_getcpu());
}

// A kernel that denies every event does so before it looks for the hardware.
static enum availability unless_missing(enum availability tried, const char *pattern) {
    return tried == DENIED && !exists(pattern) ? ABSENT : tried;
}

static void survey_branch_sampling(struct host *host) {
    // Counting branches is best, since it does not favour slow code.
    static const struct {
        const char *name, *needs;
        uint32_t type;
        uint64_t config;
    } events[] = {
        {"cpu/branch-brs/u", PMUS "cpu/events/branch-brs", PERF_TYPE_RAW, AMD_TAKEN_BRANCHES},
        {ANY_BRANCHES, PMUS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        {"cycles:u", PMUS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    };
    for (size_t i = 0; i < ARRAY_COUNT(events) && host->branch_sampling != PRESENT; i++) {
        if (!exists(events[i].needs))
            continue;
        host->branch_event = events[i].name;
        host->branch_sampling = unless_missing(try_event(events[i].type, events[i].config, true),
                                               PMUS "*/caps/branches");
    }
}

static void survey_memory_sampling(struct host *host) {
    static const char *const needs[] = {
        [MEMORY_INTEL_PEBS] = PMUS "cpu*/events/mem-loads",
        [MEMORY_AMD_IBS] = PMUS "ibs_op",
        [MEMORY_AMD_IBS_FILTERED] = PMUS "ibs_op/format/swfilt",
        [MEMORY_ARM_SPE] = PMUS "arm_spe_*",
    };
    for (enum memory_pmu pmu = 0; pmu < ARRAY_COUNT(needs); pmu++)
        if (exists(needs[pmu])) {
            host->memory_pmu = pmu;
            host->memory_sampling = pmu == MEMORY_AMD_IBS ? try_system_wide() : host->counters;
        }
}

static void survey_perf_events(struct host *host) {
    host->has_perf_events =
        proc_setting("/proc/sys/kernel/perf_event_paranoid", &host->perf_event_paranoid);
    host->timer = try_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, false);
    host->counters = unless_missing(try_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false),
                                    PMUS "{cpu,cpu_core,armv*}");
    survey_branch_sampling(host);
    survey_memory_sampling(host);
}

static void survey_processor(struct host *host) {
    SCOPED(buffer_deinit) struct buffer info = {0};
    proc_read(&info, "/proc/cpuinfo");
    struct text model = proc_field(&info, "model name\t:"), flags = proc_field(&info, "flags");
    struct utsname system;
    uname(&system);
    snprintf(host->processor, sizeof(host->processor), "%.16s%s%.*s", system.machine,
             model.size ? ", " : "", TEXT_ARGS(model));
    host->is_virtual = text_take_through(&flags, " hypervisor");
}

// The first word of a tool's answer that looks like a version. Distributions' wrappers for perf
// exist without perf itself, so only a tool that runs counts.
static void find_version(const char *program, char *version, size_t size) {
    SCOPED(freep) char *command = xasprintf("%s --version 2>/dev/null </dev/null", program);
    FILE *answer = popen(command, "re"); // NOLINT(bugprone-command-processor): a fixed command
    if (!answer)
        return;
    char found[32] = "", word[32];
    while (fscanf(answer, "%31s", word) == 1)
        if (!*found && isdigit((unsigned char)*word) && strchr(word, '.'))
            memcpy(found, word, strspn(word, "0123456789."));
    if (pclose(answer) == 0)
        snprintf(version, size, "%s", *found ? found : "present");
}

// Branch stacks hold taken branches, so counting those samples them most evenly. The event has a
// name on each kind of processor, which this machine's perf may or may not know.
static void prefer_taken_branches(struct host *host) {
    static const char *const events[] = {"br_inst_retired.near_taken:uP", "ex_ret_brn_tkn:u",
                                         "br_retired:u"};
    if (host->branch_sampling != PRESENT || strcmp(host->branch_event, ANY_BRANCHES) != 0)
        return;
    for (size_t i = 0; i < ARRAY_COUNT(events); i++) {
        SCOPED(freep) char *command =
            xasprintf("perf record --dry-run -e %s >/dev/null 2>&1", events[i]);
        if (system(command) == 0) { // NOLINT(bugprone-command-processor): a fixed command
            host->branch_event = events[i];
            return;
        }
    }
}

static struct error *check_look_ahead(void) {
    SCOPED(emulator_destroyp) struct emulator *emulator = NULL;
    TRY(emulator_create(&emulator));
    return permission_check_children();
}

void host_survey(struct host *host) {
    *host = (struct host){.ptrace_scope = permission_ptrace_scope(),
                          .cannot_look_ahead = check_look_ahead(),
                          .can_preempt = visit_can_preempt()};
    survey_processor(host);
    survey_perf_events(host);
    prefer_taken_branches(host);
    for (size_t i = 0; i < TOOL_COUNT; i++)
        find_version(tool_programs[i], host->versions[i], sizeof(host->versions[i]));
}

void host_deinit(struct host *host) {
    error_free(host->cannot_look_ahead);
}

static const char *way_to_perf(const struct host *host, enum availability events) {
    if (events == DENIED && host->perf_event_paranoid > 2)
        return "allow perf with `sudo sysctl kernel.perf_event_paranoid=2`";
    if (events == DENIED)
        return "allow perf_event_open, in a container with `--cap-add=PERFMON`";
    return events == PRESENT ? "install perf (Debian's linux-perf, Ubuntu's linux-tools-generic)"
                             : NULL;
}

// perf mem record suits only Intel. It asks IBS for a privilege filter that the hardware lacks, and
// SPE for physical addresses, which need privilege. SPE also gives a trace, and not samples.
static const char *data_command(const struct host *host) {
    static const char *const commands[] = {
        [MEMORY_INTEL_PEBS] = "perf mem record -o mem.data -- COMMAND",
        [MEMORY_AMD_IBS] = "perf record -e ibs_op// -a -d -W -c 100000 -o mem.data -- COMMAND",
        [MEMORY_AMD_IBS_FILTERED] =
            "perf record -e ibs_op/swfilt=1/u -d -W -c 100000 -o mem.data -- COMMAND",
        [MEMORY_ARM_SPE] = "perf record -e arm_spe/load_filter=1,store_filter=1,jitter=1/u -d "
                           "-c 65536 -o spe.data -- COMMAND && "
                           "perf inject --itrace=M --strip -i spe.data -o mem.data",
    };
    return host->memory_sampling == PRESENT ? commands[host->memory_pmu] : NULL;
}

struct advice host_advise(const struct host *host) {
    bool has_perf = *host->versions[TOOL_PERF];
    if (has_perf && host->branch_sampling == PRESENT)
        return (struct advice){
            .command = xasprintf("perf record -e %s -j any,u -c %d -o perf.data -- COMMAND",
                                 host->branch_event, BRANCH_PERIOD),
            .data_command = data_command(host),
            .reason = "the hardware samples branches",
        };
    if (!host->cannot_look_ahead)
        return (struct advice){
            .command = xstrdup("hearth record -o perf.data -- COMMAND"),
            .reason = "it needs no sampling hardware",
            .improvement =
                way_to_perf(host, host->timer == DENIED ? DENIED : host->branch_sampling),
        };
    if (has_perf && host->timer == PRESENT)
        return (struct advice){
            .command = xstrdup("perf record -e cpu-clock:u --user-regs -o perf.data -- COMMAND"),
            .data_command = data_command(host),
            .reason = "only timer samples are possible, which show no branches",
            .improvement = host->cannot_look_ahead->hint,
        };
    return (struct advice){.improvement = way_to_perf(host, host->timer)};
}
