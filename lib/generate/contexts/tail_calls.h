// Restores the frames that tail calls took off a stack. Where the call in one frame does not lead to
// the function of the next, and the sampled tail calls offer exactly one way there, that is the way.
#pragma once

#include "generate/contexts/frames.h"

struct tail_calls *tail_calls_new(struct generator *generator, const struct raw_profile *raw);
void tail_calls_free(struct tail_calls *graph);

// Appends the tail calls that lead from the call at `call` to `callee`, if they are certain.
void tail_calls_between(struct tail_calls *graph, uint64_t call, const struct function *callee,
                        struct addresses *path);
