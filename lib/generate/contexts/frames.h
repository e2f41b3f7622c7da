// Builds calling contexts, outermost frame first, and keeps them short.
#pragma once

#include "generate/code/generator.h"

// These append the calls that were inlined down to `scope`, and then its own frame, at `at`.
void frames_add_source(struct frames *frames, struct generator *generator,
                       const struct source_scope *scope, struct location at);
void frames_add_probe(struct frames *frames, struct generator *generator,
                      const struct probe_scope *scope, uint32_t at);

// Folds recursion among the callers of the last frame, and keeps as many as the options allow.
struct context frames_finish(struct frames *frames, const struct context_options *options);

// The same for the addresses of calls, all of which are callers.
struct call_stack addresses_finish(struct addresses *calls, const struct context_options *options);
