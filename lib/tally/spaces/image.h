// An image is a binary as one process loaded it: all its segments, moved by one bias. A single
// mapping reveals the bias, and with it where .bss and every other unrecorded part lies.
//
// A file offset alone does not name a segment, since lld starts several on one page of the file.
#pragma once

#include "binary/binary.h"
#include "perf/recording.h"
#include "support/machine.h"

// False if the binary has no segment that `mapping` could be.
bool image_find_bias(const struct binary_info *binary, const struct change *mapping,
                     uint64_t *bias);

// Whether an image with `bias` would have `mapping` among its own.
bool image_explains(const struct binary_info *binary, uint64_t bias, const struct change *mapping);

// Whether `mapping` has just the offset and size that loading the binary's code gives.
bool image_has_shape(const struct binary_info *binary, const struct change *mapping);

// A kernel's first segment, of each processor's own data, may be linked at 0.
static inline uint64_t image_start(const struct binary_info *binary) {
    return binary->code_base >> 63 ? binary->code_base
                                   : align_down(binary->segments.items[0].address, SMALL_PAGE);
}

static inline uint64_t image_end(const struct binary_info *binary) {
    const struct segment *last = VECTOR_LAST(&binary->segments);
    return last->address + last->memory_size;
}
