// Pseudo-probes: the marks that -fpseudo-probe-for-profiling leaves on blocks and calls, which name
// them by number however the code was optimised.
#pragma once

#include "binary/functions.h"
#include "support/containers/arena.h"

bool binary_has_probes(struct binary *binary);

enum { PROBE_ENTRY = 1 }; // the id of a function's first block

enum probe_kind { PROBE_BLOCK, PROBE_INDIRECT_CALL, PROBE_CALL };

// A function's own body, or one inlined copy of it.
struct probe_scope {
    const char *function;
    uint64_t checksum; // of its control-flow graph
    const struct probe_scope *caller;
    uint32_t call; // the probe in `caller`; 0 if the compiler lost it
    const struct probe *probes;
    size_t probe_count;
};

struct probe {
    uint64_t address;
    const struct probe_scope *scope;
    uint32_t id, discriminator;
    enum probe_kind kind;
};

DEFINE_VECTOR(probe_list, const struct probe *);

// All zero is empty.
struct probes {
    VECTOR(const struct probe_scope *) scopes; // callers before their inlinees
    struct probe_list by_address;              // those that sit on an instruction
    struct addresses addresses;                // of those, so that a search need not touch them
    struct arena arena;
};

// Reads the probes of `functions` alone or, if there are none, as LLVM does, of all.
MUST_USE struct error *probes_read(struct probes *probes, struct binary *binary,
                                   const struct function_list *functions);
void probes_deinit(struct probes *probes);

// A view of the probes from `first` to `last`, both included.
struct probe_list probes_within(const struct probes *probes, uint64_t first, uint64_t last);

// The probe of the call at `address`, or null.
const struct probe *probes_call_at(const struct probes *probes, uint64_t address);
