// One unit's line table, DWARF 2 to 5.
//
// libdw decodes a whole table and sorts the rows of all its sequences into one list, which is slow
// and mixes up functions that the linker folded or discarded. This keeps sequences apart, and
// stores only points to resume from: rows are decoded again for the few addresses that are wanted.
#pragma once

#include "binary/binary.h"
#include "support/containers/arena.h"
#include "support/io/cursor.h"

// Holds from `address` up to the next row.
struct line_row {
    uint64_t address;
    uint32_t file, line, discriminator;
};

DEFINE_VECTOR(line_rows, struct line_row);

// A run of rows with rising addresses, all within one sequence.
struct line_run {
    uint64_t start, end;
    uint64_t sequence_end;
    size_t sequence;     // counts through the table
    size_t position;     // in the program, just after `row`
    struct line_row row; // the first
};

struct line_file {
    const char *name;
    uint64_t directory;
    const char *path; // once asked for
};

struct line_table {
    bool keeps_discarded; // set before reading, to keep the sequences at address 0
    struct cursor program;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    const uint8_t *operand_counts;
    VECTOR(const char *) directories; // the first is that of the compilation
    VECTOR(struct line_file) files;
    VECTOR(struct line_run) runs; // by the end of their sequence, then by address
};

// Reads the table at `offset` of .debug_line, as far as it is sound. `directory` may be null.
void line_table_read(struct line_table *table, struct binary *binary, uint64_t offset,
                     const char *directory);
void line_table_deinit(struct line_table *table);

// Appends the rows that cover [start, end), by address. A gap has a row with line 0.
void line_table_rows(const struct line_table *table, uint64_t start, uint64_t end,
                     struct line_rows *rows);

// The path of file number `file`, or "" if there is none.
const char *line_table_path(struct line_table *table, uint64_t file, struct arena *arena);
