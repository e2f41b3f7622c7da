#include "generate/code/locations.h"

#include "binary/symbols.h"

// The low fields of GCC's hierarchical discriminators. Above them is the number of the copy.
enum { GCC_BASE_BITS = 8, GCC_MULTIPLICITY_BITS = 7 };

bool binary_is_flow_sensitive(struct binary *binary) {
    const struct symbols *symbols = binary_symbols(binary);
    VECTOR_FOR_EACH (symbol, symbols)
        if (!symbol->in_code && strcmp(symbol->name, "__llvm_fs_discriminator__") == 0)
            return true;
    return false;
}

static bool holds_probe(uint32_t discriminator) {
    return (discriminator & 7) == 7 && discriminator > 7;
}

static bool probe_keeps_base(uint32_t discriminator) {
    return discriminator >> 28 & 1;
}

uint32_t discriminator_probe(uint32_t discriminator) {
    return discriminator >> 3 & (probe_keeps_base(discriminator) ? 0x1fff : 0xffff);
}

// A field is one set bit for 0, else five bits, or twelve when a flag between them says so.
static uint32_t take_field(uint32_t *bits) {
    uint32_t field = *bits;
    bool is_zero = field & 1, is_long = field & 0x40;
    *bits >>= is_zero ? 1 : is_long ? 14 : 7;
    return is_zero ? 0 : (field >> 1 & 0x1f) | (is_long ? field >> 2 & 0xfe0 : 0);
}

uint32_t discriminator_base(const struct source_scope *scope, uint32_t discriminator) {
    if (scope->encoding == DISCRIMINATORS_PLAIN)
        return discriminator;
    if (scope->encoding == DISCRIMINATORS_HIERARCHICAL)
        return discriminator % (1 << GCC_BASE_BITS);
    if (!holds_probe(discriminator))
        return take_field(&discriminator);
    return probe_keeps_base(discriminator) ? discriminator >> 16 & 7
                                           : discriminator_probe(discriminator);
}

uint32_t discriminator_factor(const struct source_scope *scope, uint32_t discriminator) {
    uint32_t factor = 0;
    if (scope->encoding == DISCRIMINATORS_HIERARCHICAL) {
        factor = (discriminator >> GCC_BASE_BITS) % (1 << GCC_MULTIPLICITY_BITS);
    } else if (scope->encoding == DISCRIMINATORS_LLVM) {
        take_field(&discriminator);
        factor = take_field(&discriminator);
    }
    return factor ? factor : 1;
}
