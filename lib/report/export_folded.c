#include "report/call_tree.h"
#include "report/export.h"
#include "support/text/demangle.h"
#include "support/text/quote.h"

#include <inttypes.h>

// The format has no way to quote its separator.
static void put_frame(struct buffer *stack, const char *symbol) {
    SCOPED(freep) char *readable = demangle(symbol);
    SCOPED(freep) char *one_line = quote_for_terminal(readable);
    for (const char *c = one_line; *c; c++)
        buffer_put_u8(stack, *c == ';' ? ':' : *c);
    buffer_put_u8(stack, ';');
}

struct error *folded_write(const struct profile *profile, struct warnings *warnings,
                           struct buffer *out) {
    (void)warnings;
    SCOPED(call_tree_deinit) struct call_tree tree = call_tree_of(profile);
    if (!tree.nodes.count)
        return error_no_code();
    SCOPED(buffer_deinit) struct buffer stack = {0};
    SCOPED(vector_deinit) VECTOR(size_t) ends = {0}; // of each frame in `stack`
    VECTOR_FOR_EACH (node, &tree.nodes) {
        ends.count = node->depth;
        stack.count = ends.count ? *VECTOR_LAST(&ends) : 0;
        put_frame(&stack, names_string(&profile->names, node->function));
        VECTOR_PUSH(&ends, stack.count);
        if (!node->self)
            continue;
        buffer_put(out, stack.items, stack.count - 1);
        buffer_printf(out, " %" PRIu64 "\n", node->self);
    }
    return NULL;
}
