// A function's record is a version, some feature bits, and its parts. A part is an address and its
// blocks. A block is an id, its distance from the one before, the distances between the ends of
// its calls, the size of the rest, and some flags.
#include "binary/machine/block_map.h"

#include "support/io/cursor.h"

enum { OLDEST_VERSION = 2, FIRST_WIDE_VERSION = 5, NEWEST_VERSION = 5, LEAST_BLOCK_SIZE = 4 };
enum { HAS_PARTS = 1 << 3, HAS_CALLS = 1 << 5, HAS_HASHES = 1 << 6 };

static void read_part(struct cursor *c, unsigned features, size_t first, struct block_map *map) {
    uint64_t address = cursor_u64(c);
    uint64_t function = map->count > first ? map->items[first].function : address;
    for (uint64_t left = cursor_uleb(c); left && cursor_expect(c, left, LEAST_BLOCK_SIZE); left--) {
        cursor_uleb(c);
        uint64_t start = address += cursor_uleb(c);
        uint64_t calls = features & HAS_CALLS ? cursor_uleb(c) : 0;
        for (; calls && cursor_expect(c, calls, 1); calls--)
            address += cursor_uleb(c);
        address += cursor_uleb(c);
        cursor_uleb(c);
        if (features & HAS_HASHES)
            cursor_u64(c);
        VECTOR_PUSH(map,
                    (struct mapped_block){start, address - start, function, map->count - first});
    }
}

struct error *binary_read_block_map(const struct binary *binary, struct block_map *map) {
    struct text section = binary_section_contents(binary, ".llvm_bb_addr_map");
    struct cursor c = cursor_over(section.data, section.size);
    while (cursor_left(&c)) {
        unsigned version = cursor_u8(&c);
        unsigned features = version < FIRST_WIDE_VERSION ? cursor_u8(&c) : cursor_u16(&c);
        if (version < OLDEST_VERSION || version > NEWEST_VERSION ||
            features & ~(HAS_PARTS | HAS_CALLS | HAS_HASHES))
            return error_new("%s: its map of basic blocks has version %u and features %#x, which "
                             "Hearth cannot read",
                             binary_info(binary)->path, version, features);
        size_t first = map->count;
        uint64_t parts = features & HAS_PARTS ? cursor_uleb(&c) : 1;
        for (; parts && cursor_expect(&c, parts, sizeof(uint64_t)); parts--)
            read_part(&c, features, first, map);
    }
    return c.overrun
               ? error_new("%s: its map of basic blocks is damaged", binary_info(binary)->path)
               : NULL;
}
