#include "binary/machine/ordering.h"

#include "binary/machine/x86_decode.h"

static ZydisMnemonic mnemonic_at(struct binary *binary, uint64_t address) {
    struct x86_decoded decoded;
    return x86_decode_at(binary, address, &decoded) ? decoded.instruction.mnemonic
                                                    : ZYDIS_MNEMONIC_INVALID;
}

bool binary_has_fence_within(struct binary *binary, uint64_t first, uint64_t last) {
    struct instructions code = binary_instructions_from(binary, first);
    for (size_t i = 0; i < code.count && code.items[i].address <= last; i++)
        if (mnemonic_at(binary, code.items[i].address) == ZYDIS_MNEMONIC_MFENCE)
            return true;
    return false;
}

enum exchange binary_exchange_at(struct binary *binary, uint64_t address) {
    ZydisMnemonic mnemonic = mnemonic_at(binary, address);
    if (mnemonic == ZYDIS_MNEMONIC_CMPXCHG || mnemonic == ZYDIS_MNEMONIC_BTS)
        return EXCHANGE_IF_FREE;
    return mnemonic == ZYDIS_MNEMONIC_XCHG ? EXCHANGE_PLAIN : EXCHANGE_NONE;
}
