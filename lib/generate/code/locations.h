// How a profile names places in the source: by function, line offset and discriminator.
#pragma once

#include "binary/functions.h"
#include "profile/profile.h"

// Whether the binary was built with flow-sensitive discriminators, which profiles keep whole.
bool binary_is_flow_sensitive(struct binary *binary);

// A discriminator packs a base, which tells blocks of one line apart, and the number of times that
// unrolling or vectorising repeated the code. How it does depends on the compiler of `scope`.
uint32_t discriminator_base(const struct source_scope *scope, uint32_t discriminator);
uint32_t discriminator_factor(const struct source_scope *scope, uint32_t discriminator);

// The discriminator of a call that has a probe holds the probe's id instead.
uint32_t discriminator_probe(uint32_t discriminator);

// `at`, a position inside `scope`, with its whole discriminator.
static inline struct location location_whole(const struct source_scope *scope,
                                             struct source_position at) {
    return (struct location){(at.line - scope->line) & 0xffff, at.discriminator};
}

// The same as a profile has it.
static inline struct location location_in(const struct source_scope *scope,
                                          struct source_position at, bool flow_sensitive) {
    struct location location = location_whole(scope, at);
    if (!flow_sensitive)
        location.discriminator = discriminator_base(scope, at.discriminator);
    return location;
}
