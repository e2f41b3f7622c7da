// One of Hearth's tables as the contents of a section. It names itself and its columns, so a reader
// skips what it does not know and leaves at zero what the file lacks. See docs/profile-format.md.
#pragma once

#include "profile/order.h"
#include "support/containers/buffer.h"
#include "support/error.h"
#include "support/io/cursor.h"

// Raised only for a change that older readers would misread. New tables and columns are not one.
enum { TABLE_FORMAT_VERSION = 1 };

void table_encode(const struct table *table, const struct schema *schema, const struct names *names,
                  const struct profile_order *order, struct buffer *out);

// Reads as far as the table's name, so that the caller can choose a schema for the rest.
MUST_USE struct error *table_decode_name(struct cursor *bytes, struct text *name);
MUST_USE struct error *table_decode(struct table *table, const struct schema *schema,
                                    struct names *names, struct cursor *bytes);

// The vtable sites of the model travel as one more table, since older clangs reject LLVM's own
// encoding of them.
struct vtable_row {
    uint64_t record; // counts function and inlinee records, in the order of the file
    struct name function;
    uint32_t line, discriminator;
    struct name vtable;
    uint64_t count;
};

extern const struct schema vtables_schema;
