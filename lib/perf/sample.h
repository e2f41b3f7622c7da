// One sample, whatever format it came from. Addresses are those of the running process.
#pragma once

#include "support/access.h"
#include "support/branch.h"
#include "support/text/text.h"

struct access {
    uint64_t ip, address;
    uint16_t size;  // 0 when not known
    uint8_t kind;   // enum access_kind
    uint8_t region; // enum region, where the recorder knew it
    uint8_t source; // enum memory_source
    uint32_t latency;
};

// What perf's text says of a sample's `ip`: SYMBOL+OFFSET (FILE). All empty if it does not.
struct symbol_offset {
    struct text symbol, file;
    uint64_t offset;
};

// The timer tick that began one of `hearth record`'s bursts. Only a burst's first sample has it.
struct tick {
    uint64_t ip;
    uint64_t user_time;   // that the tick stands for, in nanoseconds; 0 if there is no tick
    uint64_t kernel_time; // that the process has spent since its last tick
};

// What a format leaves out.
#define PID_UNKNOWN UINT32_MAX
#define TIME_UNKNOWN UINT64_MAX

// Registers are numbered as perf numbers them for the recorded architecture.
enum { SAMPLE_REGISTER_COUNT = 32 };

// The arrays are borrowed from the reader, until it yields the next sample.
struct sample {
    uint64_t order; // places the sample among the changes to its address space
    uint64_t time;  // in nanoseconds
    uint32_t pid, tid;
    uint32_t event;
    uint64_t period;
    uint64_t repeats; // how many identical samples this one stands for
    uint64_t ip;
    struct symbol_offset symbol_offset;
    bool in_kernel;
    bool malformed;

    const struct branch *branches; // newest first
    size_t branch_count;
    const uint64_t *callers; // the call stack: `ip`, then return addresses
    size_t caller_count;
    // The file of each caller, or null. Some versions of perf script print offsets in these files.
    const struct text *caller_files;
    const struct access *accesses; // oldest first
    size_t access_count;
    const uint64_t *registers;
    uint32_t register_mask;
    struct tick tick;
    bool is_in_burst; // so it is not independent of its neighbours
};

// Where the thread was. Text need not give the instruction beside a branch stack.
static inline uint64_t sample_address(const struct sample *sample) {
    return sample->branch_count ? sample->branches[0].to : sample->ip;
}

static inline bool sample_is_in_kernel(const struct sample *sample) {
    return sample->in_kernel || sample_address(sample) >> 63;
}
