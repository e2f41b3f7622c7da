// Proposes an order of a struct's fields that puts those used together on one cache line.
//
// The proposal is judged by replaying the recorded visits, each from where its object really started
// within a line. It is advice for people: other code may depend on the order.
#pragma once

#include "analysis/types/hot_types.h"

struct moved_field {
    const struct field_row *field;
    uint64_t offset;
};

struct field_order {
    VECTOR_FIELDS(struct moved_field); // empty if no order is clearly better
    uint64_t size;
    uint64_t visits, lines_before, lines_after;
};

struct field_order field_order_of(const struct profile *profile, const struct hot_type *type);
