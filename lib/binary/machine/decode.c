#include "binary/machine/decode.h"

#include "support/io/cursor.h"

#include <Zydis/Zydis.h>
#include <elf.h>

enum { X86_LOCK = 0xf0 };

static enum instruction_flow x86_flow(const ZydisDecodedInstruction *decoded) {
    bool is_direct = decoded->raw.imm[0].is_relative;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
        return FLOW_RETURN;
    default:
        return is_direct ? FLOW_CONDITIONAL_JUMP : FLOW_NEXT;
    }
}

static void decode_x86(bool is_wide, struct text bytes, uint64_t address, uint64_t end,
                       struct instruction_list *out) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    while (address < end && bytes.size) {
        ZydisDecodedInstruction decoded;
        struct instruction instruction = {.address = address, .size = 1};
        if (ZYAN_SUCCESS(
                ZydisDecoderDecodeInstruction(&decoder, NULL, bytes.data, bytes.size, &decoded))) {
            instruction.size = decoded.length;
            instruction.starts_with_lock = (uint8_t)*bytes.data == X86_LOCK;
            instruction.flow = x86_flow(&decoded);
            if (decoded.raw.imm[0].is_relative)
                instruction.target = address + decoded.length + decoded.raw.imm[0].value.u;
            VECTOR_PUSH(out, instruction);
        }
        address += instruction.size;
        bytes = text_skip(bytes, instruction.size);
    }
}

// A word belongs to the first class whose `mask` leaves `bits`.
static const struct branch_class {
    uint32_t mask, bits;
    enum instruction_flow flow;
    uint8_t offset_shift, offset_width; // of a signed distance in words
} aarch64_branches[] = {
    {0xfc000000, 0x14000000, FLOW_JUMP, 0, 26},             // b
    {0xfc000000, 0x94000000, FLOW_CALL, 0, 26},             // bl
    {0xff000000, 0x54000000, FLOW_CONDITIONAL_JUMP, 5, 19}, // b.cond, bc.cond
    {0x7e000000, 0x34000000, FLOW_CONDITIONAL_JUMP, 5, 19}, // cbz, cbnz
    {0x7e000000, 0x36000000, FLOW_CONDITIONAL_JUMP, 5, 14}, // tbz, tbnz
    {0xfeff0000, 0xd61f0000, FLOW_INDIRECT_JUMP, 0, 0},     // br, and with authentication
    {0xfeff0000, 0xd63f0000, FLOW_INDIRECT_CALL, 0, 0},     // blr, likewise
    {0xffff0000, 0xd65f0000, FLOW_RETURN, 0, 0},            // ret, likewise
};

static struct instruction aarch64_instruction(uint32_t word, uint64_t address) {
    struct instruction instruction = {.address = address, .size = sizeof(word)};
    for (size_t i = 0; i < ARRAY_COUNT(aarch64_branches); i++) {
        const struct branch_class *class = &aarch64_branches[i];
        if ((word & class->mask) != class->bits)
            continue;
        instruction.flow = class->flow;
        if (class->offset_width) {
            uint64_t sign = (uint64_t)1 << (class->offset_width - 1);
            uint64_t offset = word >> class->offset_shift & (2 * sign - 1);
            instruction.target = address + ((offset ^ sign) - sign) * sizeof(word);
        }
        break;
    }
    return instruction;
}

static void decode_aarch64(struct text bytes, uint64_t address, uint64_t end,
                           struct instruction_list *out) {
    struct cursor c = cursor_over(bytes.data, bytes.size);
    for (; address < end && cursor_left(&c) >= sizeof(uint32_t); address += sizeof(uint32_t))
        VECTOR_PUSH(out, aarch64_instruction(cursor_u32(&c), address));
}

void decode_instructions(uint16_t machine, struct text bytes, uint64_t address, uint64_t end,
                         struct instruction_list *out) {
    if (machine == EM_AARCH64)
        decode_aarch64(bytes, address, end, out);
    else if (machine == EM_X86_64 || machine == EM_386)
        decode_x86(machine == EM_X86_64, bytes, address, end, out);
}
