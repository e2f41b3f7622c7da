#include "binary/machine/x86_decode.h"

#include <elf.h>

bool x86_decode_at(struct binary *binary, uint64_t address, struct x86_decoded *out) {
    struct text bytes = binary_bytes_at(binary, address);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return binary_info(binary)->machine == EM_X86_64 && bytes.size &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data, bytes.size, &out->instruction,
                                               out->operands));
}
