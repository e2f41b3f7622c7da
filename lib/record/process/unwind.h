// Finds the call stack of the emulated thread.
//
// It follows each binary's .eh_frame, so the program needs no frame pointers. Code without that
// table is assumed to keep them.
#pragma once

#include "record/machine.h"

DEFINE_VECTOR(caller_list, uint64_t);

// All zero is ready for use.
struct unwind_tables {
    VECTOR(struct unwind_table) files;
};

// Appends `frame.ip` and then the return addresses, `most` in all or as many as are certain.
void unwind(struct unwind_tables *tables, struct memory *memory, struct frame frame, size_t most,
            struct caller_list *callers);

void unwind_tables_deinit(struct unwind_tables *tables);
