// The compilation units that have code, and the functions in each. Private to this folder.
#pragma once

#include "binary/dwarf/entry_walk.h"
#include "binary/dwarf/lines.h"
#include "binary/functions.h"
#include "binary/once.h"
#include "support/containers/map.h"

struct unit_function {
    struct function_range range;
    Dwarf_Die die;
    size_t order; // in the unit
    struct once placed;
    VECTOR(struct source_place) places; // by address, the last one marking the end
};

DEFINE_MAP(origin_cache, uint64_t, struct source_scope, hash_u64, u64_equal);
DEFINE_MAP(stack_cache, uint64_t, struct inline_stack, hash_u64, u64_equal);

struct unit {
    Dwarf_Off offset;
    struct once indexed;
    VECTOR(struct unit_function) functions; // by address
    const char *missing_file;               // of split DWARF, or null

    // The entries came from this reader, whose lock also guards the rest.
    struct dwarf_reader *reader;
    Dwarf_Die die;
    bool has_lines, joins_coroutines;
    enum discriminator_encoding encoding;
    struct abbreviations abbreviations;
    struct line_table lines;
    struct origin_cache origins; // by the address of a function's entry
    struct stack_cache stacks;   // by the address of a place
    struct arena arena;
};

// The unit whose code includes `address`, with its functions, or null.
struct unit *binary_unit_at(struct binary *binary, uint64_t address);

// The first of the functions that start nearest below `address`, if it reaches that far.
struct unit_function *unit_function_at(const struct unit *unit, uint64_t address);

// `unit` may be null.
void unit_append_ranges(const struct unit *unit, struct function_ranges *ranges);

// Whether any code is claimed by more than one unit, a skeleton being one.
bool binary_units_overlap(struct binary *binary);

// The unit that claims DISCARDED_ADDRESS, not yet read, or null.
struct unit *binary_discarded_unit(struct binary *binary);

// What binary_place_at gives for DISCARDED_ADDRESS.
const struct source_place *binary_discarded_place(struct binary *binary);

// The name under which a profile lists the function of `die`, or null. Needs the unit's reader.
const char *unit_function_name(struct unit *unit, Dwarf_Die *die);

// These two need the unit's reader. A scope with no name adds no frame, and gives `caller` back.
void unit_read_lines(struct binary *binary, struct unit *unit);
const struct source_scope *unit_add_scope(struct unit *unit, Dwarf_Die *die,
                                          const struct source_scope *caller);
