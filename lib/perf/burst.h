// What `hearth record` keeps in a sample's raw field: the data accesses of one burst.
//
// The field is a u32 magic, a u32 version, a u32 count, and for each access, oldest first, its
// u64 instruction, u64 address, u16 size, u8 kind and u8 region. The first sample of a burst
// goes on with its tick: u64 instruction, u64 user time, u64 kernel time. All are little-endian.
#pragma once

#include "perf/sample.h"
#include "support/containers/buffer.h"
#include "support/io/cursor.h"

DEFINE_VECTOR(access_list, struct access);

void burst_encode(struct buffer *out, const struct sample *sample);

enum burst_status { BURST_OK, BURST_FOREIGN, BURST_DAMAGED, BURST_TOO_NEW };

// Replaces the contents of `accesses`. Any other event's raw field is BURST_FOREIGN.
enum burst_status burst_decode(struct cursor raw, struct access_list *accesses, struct tick *tick);
