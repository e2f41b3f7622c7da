// A sample as `perf report -D` prints it:
//
//     TIME 0x3568 [0x48]: PERF_RECORD_SAMPLE(IP, 0x4002): PID/TID: 0xIP period: N addr: 0xADDRESS
//     ... branch stack: nr:32
//     .....  0: FROM -> TO 8 cycles
//     ... weight: 168,0x0,0x0
//      . data_src: 0x10268100142
#include "perf/data_source.h"
#include "perf/script/reader.h"

#include <linux/perf_event.h>

struct details {
    bool in_callers;
    uint64_t latency, data_source;
};

static bool take_hex_after(struct text *rest, const char *label, uint64_t *value) {
    if (!text_take_through(rest, label))
        return false;
    *rest = text_trim(*rest);
    return text_take_hex(rest, value);
}

static bool take_decimal_after(struct text *rest, const char *label, uint64_t *value) {
    if (!text_take_through(rest, label))
        return false;
    *rest = text_trim(*rest);
    return text_take_decimal(rest, value);
}

static void read_detail(struct sample_reader *reader, struct text line, struct details *details) {
    struct branch branch;
    struct text rest = text_trim(line);
    if (!text_starts_with(rest, ".....")) {
        details->in_callers = text_take_through(&rest, "FP chain:");
        take_decimal_after(&rest, "weight:", &details->latency);
        take_hex_after(&rest, "data_src:", &details->data_source);
        return;
    }
    if (text_starts_with(rest, "......") || !take_hex_after(&rest, ":", &branch.from))
        return;
    if (take_hex_after(&rest, "->", &branch.to)) {
        if (reader->recording->keep_all_branches || !text_take_through(&rest, "WRONG_PATH"))
            VECTOR_PUSH(&reader->branches, branch);
    } else if (branch.from == CONTEXT_USER_DEFERRED) {
        details->in_callers = false; // only a cookie follows
    } else if (details->in_callers && branch.from < (uint64_t)PERF_CONTEXT_MAX) {
        VECTOR_PUSH(&reader->callers, branch.from);
    }
}

static struct details read_details(struct sample_reader *reader, struct text *rest) {
    struct details details = {0};
    struct line line;
    for (struct text ahead = *rest; script_take_line(&ahead, &line); *rest = ahead) {
        if (line.kind != LINE_DETAIL && line.kind != LINE_BLANK)
            break;
        read_detail(reader, line.fields, &details);
    }
    return details;
}

bool script_read_dumped_sample(struct sample_reader *reader, struct text record,
                               struct text *rest) {
    struct sample *sample = &reader->sample;
    if (!text_take_prefix(&record, "SAMPLE("))
        return false;
    uint64_t misc = 0;
    struct access access = {0};
    sample->malformed = !take_hex_after(&record, ",", &misc) || !text_take_through(&record, ":");
    record = text_trim(record);
    sample->malformed |= !script_take_ids(&record, &sample->pid, &sample->tid) ||
                         !take_hex_after(&record, ":", &sample->ip);
    sample->in_kernel = (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    take_decimal_after(&record, "period:", &sample->period);
    take_hex_after(&record, "addr:", &access.address);

    struct details details = read_details(reader, rest);
    access.ip = sample->ip;
    access.latency = (uint32_t)details.latency;
    if (access.address && data_source_describe(details.data_source, &access))
        VECTOR_PUSH(&reader->accesses, access);
    // The dump names no events, but those with addresses must not be taken for a clock.
    script_set_event(reader, text_from(access.address && !reader->branches.count ? "memory" : ""));
    return true;
}
