// A branch stack as text: entries of the form 0xFROM/0xTO/flags..., newest first. With -F dso, each
// address is followed by its file in brackets.
//
// Nearly all of a large text is these entries, so they are read eight characters at a time.
#include "input/script/reader.h"

#define EACH_BYTE(byte) (0x0101010101010101U * (byte))

static uint64_t load_word(const char *at, const char *end) {
    uint64_t word = 0;
    if (end - at >= (ptrdiff_t)sizeof(word))
        memcpy(&word, at, sizeof(word));
    else
        memcpy(&word, at, end - at);
    return word;
}

// Sets the top bit of each byte that is at least `least`, for bytes below 0x80.
static uint64_t bytes_at_least(uint64_t word, uint8_t least) {
    return (word + EACH_BYTE(0x80 - least)) & EACH_BYTE(0x80);
}

// Appends the hex digits at the start of `word` to `value`, and returns how many there were.
static inline unsigned append_digits(uint64_t word, uint64_t *value) {
    uint64_t ascii = word & EACH_BYTE(0x7f), lower = ascii | EACH_BYTE(0x20);
    uint64_t letters = bytes_at_least(lower, 'a') & ~bytes_at_least(lower, 'f' + 1);
    uint64_t digits = bytes_at_least(ascii, '0') & ~bytes_at_least(ascii, '9' + 1);
    uint64_t others = (~(letters | digits) | word) & EACH_BYTE(0x80);
    unsigned count = others ? __builtin_ctzll(others) / 8 : 8;
    uint64_t packed = __builtin_bswap64((word & EACH_BYTE(0x0f)) + (letters >> 7) * 9);
    packed = (packed | packed >> 4) & 0x00ff00ff00ff00ffU;
    packed = (packed | packed >> 8) & 0x0000ffff0000ffffU;
    packed = (packed | packed >> 16) & 0xffffffffU;
    *value = *value << 4 * count | packed >> 4 * (8 - count);
    return count;
}

// Returns what follows the address and its file, or null if there is no address.
static inline const char *read_address(const char *at, const char *end, uint64_t *address) {
    if (end - at < 3 || at[0] != '0' || at[1] != 'x')
        return NULL;
    at += 2;
    *address = 0;
    unsigned count = append_digits(load_word(at, end), address);
    if (count == 8)
        count += append_digits(load_word(at + 8, end), address);
    at += count;
    if (at < end && *at == '(') {
        struct text rest = {at, end - at};
        at = text_take_through(&rest, ")/") ? rest.data - 1 : end;
    }
    return count && (at == end || *at == '/' || char_is_blank(*at)) ? at : NULL;
}

static const char *skip_word(const char *at, const char *end) {
    for (;; at += 8) {
        uint64_t word = load_word(at, end);
        uint64_t blanks =
            ~(bytes_at_least(word & EACH_BYTE(0x7f), ' ' + 1) | word) & EACH_BYTE(0x80);
        if (blanks)
            return at + __builtin_ctzll(blanks) / 8;
    }
}

// AMD lists branches from a wrong speculative path, and Arm's SPE some that were not taken.
static bool flags_say_executed(struct text flags) {
    return !(flags.size > 2 && flags.data[2] == 'N') && !text_ends_with(flags, "WRONG_PATH");
}

// As in llvm-profgen, a malformed entry ends the stack and those before it count.
void script_read_branches(struct sample_reader *reader, struct text entries) {
    const char *at = entries.data, *end = at + entries.size;
    bool keep_all = reader->recording->keep_all_branches;
    while (at < end) {
        struct branch branch;
        at = read_address(at, end, &branch.from);
        at = at && at < end && *at == '/' ? read_address(at + 1, end, &branch.to) : NULL;
        if (!at)
            return;
        const char *flags = at;
        at = skip_word(at, end);
        if (keep_all || flags_say_executed((struct text){flags, at - flags}))
            VECTOR_PUSH(&reader->branches, branch);
        while (at < end && char_is_blank(*at))
            at++;
    }
}
