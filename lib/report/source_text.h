// Finds the text of a source file that a profile names.
#pragma once

#include "report/facts.h"

// Leaves `contents` empty if there is none to be had. A file that only `#line` directives name, as in
// generated or amalgamated code, is pieced together from the files that were compiled.
void source_text_read(const struct profile *profile, const struct fact_options *options,
                      const char *path, struct buffer *contents);
