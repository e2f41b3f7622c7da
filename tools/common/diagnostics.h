// How the tools print errors, warnings and progress. All of it goes to standard error.
#pragma once

#include "support/io/stream.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

// Prints and frees `err`, and returns the exit status for it: 0 when it is null.
int diagnose(struct error *err);

// Prints and frees one warning, if there is one.
void diagnose_warning(struct error *warning);

// Prints the warnings and empties the list.
void diagnose_warnings(struct warnings *warnings);

// A bar for reading `label`. It shows only on a terminal, and only once the work has taken a while.
struct progress progress_begin(const char *label);
void progress_end(void);
