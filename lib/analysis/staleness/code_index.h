// What a binary says about the functions that a profile names: which of their lines have code, and
// what those lines call. All copies of a function count, inlined or not, so that builds which
// inlined differently still compare.
#pragma once

#include "binary/binary.h"
#include "profile/profile.h"

#define ANY_LINE UINT32_MAX
#define NO_CALLEE ((struct name){0})

struct code_index;

// Also adds to the profile's sources table the functions that it lacks.
struct code_index *code_index_new(struct binary *binary, struct profile *profile);

// The same from the plugin's marks, which name no calls. Null if the binary has none.
struct code_index *code_index_of_marks(struct binary *binary, const struct profile *profile);
void code_index_free(struct code_index *index);

DEFINE_GUARD(struct code_index, code_index_free)

// Whether `function` has pseudo-probes, on a control-flow graph with this checksum.
bool code_index_has_graph(const struct code_index *index, struct name function, uint64_t checksum);

// Whether `function` has code, or a call to `callee`, at this offset from its first line.
bool code_index_has(const struct code_index *index, struct name function, uint32_t line,
                    struct name callee);

// The highest such offset. 0 if it is not known, as with marks.
uint32_t code_index_last_line(const struct code_index *index, struct name function);
