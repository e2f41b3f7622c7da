// What the generators of typed data share. Private to this folder.
#pragma once

#include "binary/types/pointers.h"
#include "execution/execution.h"
#include "generate/data/data_keys.h"
#include "support/containers/buffer.h"

DEFINE_MAP(place_cache, uint64_t, struct typed_place, hash_u64, u64_equal);

struct typer {
    const struct execution *execution;
    struct profile *profile;
    struct data_keys *keys;
    struct pointers pointers;
    struct place_cache places; // by instruction
};

void typer_init(struct typer *typer, const struct execution *execution, struct data_keys *keys);
void typer_deinit(struct typer *typer);

struct typed_place typer_place(struct typer *typer, const struct traced_access *access);

// The path from the start of the place's type, such as "next" or "slots[].key".
struct name typer_field(struct typer *typer, struct typed_place place, uint64_t size);

// The user's own line, rather than one inside std::atomic.
struct source_frame accessing_frame(struct binary *binary, uint64_t ip, bool skips_library);

// Each of these fills the tables of its name.
void generate_fields(struct typer *typer); // and types, visits and typing
void generate_heap_accesses(struct typer *typer);
void generate_orders(struct typer *typer);
void generate_heaps(const struct execution *execution, struct profile *profile);

// Consecutive traces of one process.
struct process_traces {
    const struct trace *items;
    size_t count;
};

// Steps to the next process, or from all zero to the first.
bool next_process(const struct traces *traces, struct process_traces *process);

static inline bool has_several_threads(struct process_traces process) {
    return process.items[0].thread != process.items[process.count - 1].thread;
}
