// A branch stack as text: entries of the form 0xFROM/0xTO/flags..., newest first. With -F dso, each
// address is followed by its file in brackets.
//
// Nearly all of a large text is these entries, or bare frames, so they are read with vectors.
#include "perf/script/reader.h"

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

typedef uint8_t bytes8 __attribute__((vector_size(8)));
typedef uint8_t bytes16 __attribute__((vector_size(16)));
typedef uint16_t pairs8 __attribute__((vector_size(16)));
typedef uint64_t words2 __attribute__((vector_size(16)));

// Reads up to 16 hex digits at once, and returns how many there were.
static inline unsigned read_digits(const char *at, const char *end, uint64_t *value) {
    bytes16 text;
    if (end - at >= (ptrdiff_t)sizeof(text))
        memcpy(&text, at, sizeof(text));
    else
        text = (bytes16)(words2){load_word(at, end), end - at > 8 ? load_word(at + 8, end) : 0};
    bytes16 letters = (bytes16)((text | 0x20) - 'a' < 6), digits = (bytes16)(text - '0' < 10);
    words2 others = (words2) ~(letters | digits);
    unsigned count = others[0]   ? __builtin_ctzll(others[0]) / 8
                     : others[1] ? __builtin_ctzll(others[1]) / 8 + 8
                                 : 16;
    pairs8 pairs = (pairs8)((text + (letters & 9)) & 0x0f);
    uint64_t packed = (uint64_t)__builtin_convertvector(pairs << 4 | pairs >> 8, bytes8);
    *value = count ? __builtin_bswap64(packed) >> 4 * (16 - count) : 0;
    return count;
}

// Returns what follows the address and its file, or null if there is no address.
static inline const char *read_address(const char *at, const char *end, uint64_t *address) {
    if (end - at < 3 || at[0] != '0' || at[1] != 'x')
        return NULL;
    at += 2;
    unsigned count = read_digits(at, end, address);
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

bool script_take_bare_frame(struct text *rest, uint64_t *address) {
    const char *at = rest->data, *end = at + rest->size;
    if (!rest->size || (*at != '\t' && *at != ' '))
        return false;
    for (uint64_t others = 0; !others; at += others ? __builtin_ctzll(others) / 8 : 8)
        others = load_word(at + 1, end) ^ EACH_BYTE(' ');
    unsigned count = read_digits(++at, end, address);
    if (!count || at + count == end || at[count] != '\n')
        return false;
    *rest = text_skip(*rest, at + count + 1 - rest->data);
    return true;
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
