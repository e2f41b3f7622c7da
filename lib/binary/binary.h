// One ELF file and its debug information. Addresses are link-time addresses.
//
// Opening reads only the headers; symbols, instructions and DWARF are read when first asked for.
// Everything returned lives as long as the binary. Any thread may call these functions.
#pragma once

#include "support/build_id.h"
#include "support/error.h"

struct binary;

// Ways to read a binary that are less true to it, but that another tool's output depends on.
struct binary_quirks {
    bool keep_discarded_code; // believe the DWARF that the linker left behind at address 0
    bool
        keep_folded_functions; // believe that of each function which the linker folded into another
    bool keep_skeleton_copies; // of split DWARF's functions
    bool keep_coroutines_apart; // do not name the parts of a coroutine after the whole
    bool keep_section_symbols;
    bool join_all_namesakes;         // though it takes reading every unit
    bool miss_calls_to_clones;       // of a function that has several pieces
    bool assume_llvm_discriminators; // even in a unit that GCC built
};

struct binary_options {
    const char *debug_binary;  // where the DWARF is; null to search the usual places
    const char *sysroot;       // searched before the host's root, or null
    const char *package;       // of split DWARF; null to look for BINARY.dwp
    unsigned threads;          // for work on all of its DWARF; 0 to suit the machine
    bool ignore_probes;        // behave as if it had no pseudo-probes
    bool addresses_only;       // no source will be asked for, so line tables need not exist
    bool dwarf_functions_only; // even with probes, take no function from the symbol table

    struct binary_quirks quirks;
};

struct segment {
    uint64_t address, memory_size;
    uint64_t offset, file_size;
    bool executable, writable;
};

struct binary_info {
    const char *path;
    struct build_id build_id;
    uint16_t machine;                // EM_*
    bool is_relocatable;             // a PIE or a shared library
    bool is_program;                 // not a shared library
    uint64_t code_base;              // the start of the 4 KB page where the code begins
    VECTOR(struct segment) segments; // PT_LOAD, by address; at least one is executable
};

MUST_USE struct error *binary_open(const char *path, const struct binary_options *options,
                                   struct binary **out);
void binary_close(struct binary *binary);
DEFINE_GUARD(struct binary, binary_close)

const struct binary_info *binary_info(const struct binary *binary);

// The link-time address of the code at a file offset, or 0.
uint64_t binary_code_at_offset(const struct binary_info *binary, uint64_t offset);

// Fails, with the fix, if the binary is stripped or has no line tables. Reads no DWARF.
MUST_USE struct error *binary_check_convertible(struct binary *binary);

// Warns of split DWARF that was needed so far and could not be found.
void binary_warn_of_gaps(struct binary *binary, struct warnings *warnings);

enum instruction_flow {
    FLOW_NEXT,
    FLOW_CONDITIONAL_JUMP,
    FLOW_JUMP,
    FLOW_INDIRECT_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,
};

struct instruction {
    uint64_t address;
    uint64_t target; // of a direct jump or call
    uint8_t size;
    uint8_t flow;          // enum instruction_flow
    bool starts_with_lock; // a prefix that LLVM counts as an instruction of its own
};

static inline bool instruction_is_call(const struct instruction *instruction) {
    return instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL;
}

// The instruction that starts exactly at `address`, or null. The PLT has none.
const struct instruction *binary_instruction_at(struct binary *binary, uint64_t address);

struct instructions {
    const struct instruction *items;
    size_t count;
};

// All instructions from the symbol that holds `address` to the next symbol. Empty outside code.
struct instructions binary_instructions_around(struct binary *binary, uint64_t address);

// The first instruction at or after `address`, and those after it up to the next symbol.
struct instructions binary_instructions_from(struct binary *binary, uint64_t address);

// The last instruction that starts below `address`, or null.
const struct instruction *binary_instruction_before(struct binary *binary, uint64_t address);

// Whether execution can run from one instruction to the other without a call, a return or a direct
// jump. An indirect jump is no barrier, as in llvm-profgen.
bool binary_runs_straight(struct binary *binary, uint64_t first, uint64_t last);

// The call that returns to `address`, or null.
const struct instruction *binary_call_before(struct binary *binary, uint64_t address);

// The file's bytes from `address` to the end of its segment. Empty where the file has none.
struct text binary_bytes_at(const struct binary *binary, uint64_t address);

// Empty if there is no such section.
struct text binary_section_contents(const struct binary *binary, const char *name);

// Whether `address` lies in a function that has a symbol but neither debug information nor probes.
bool binary_lacks_line_tables_at(struct binary *binary, uint64_t address);

// The symbol of the function that holds `address`, or null.
const char *binary_function_name_at(struct binary *binary, uint64_t address);

struct source_frame {
    const char *function; // the linkage name, else the plain name
    const char *file;     // of `line`
    uint32_t line, discriminator;
    const char *function_file; // of `function_line`
    uint32_t function_line;
};

// Outermost function first. Each frame but the last is at its call to the next.
struct inline_stack {
    const struct source_frame *frames;
    size_t depth; // 0 when the address has no debug information
};

struct inline_stack binary_inline_stack(struct binary *binary, uint64_t address);
