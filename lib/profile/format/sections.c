#include "profile/format/sections.h"

#include "support/hash.h"
#include "support/io/file.h"

#include <assert.h>
#include <inttypes.h>
#include <zlib.h>

enum {
    SECTION_HEADER_SIZE = 4 * sizeof(uint64_t),
    ZLIB_MOST_RATIO = 1032,
};

void new_sections_deinit(struct new_sections *sections) {
    VECTOR_FOR_EACH (section, sections)
        buffer_deinit(&section->bytes);
    vector_deinit(sections);
}

static struct error *section_compress(struct new_section *section) {
    struct buffer *bytes = &section->bytes;
    section->flags |= SECTION_COMPRESSED;
    if (!bytes->count)
        return NULL;
    uLongf size = compressBound(bytes->count);
    SCOPED(freep) Bytef *packed = xmalloc(size);
    int status = compress2(packed, &size, (Bytef *)bytes->items, bytes->count, Z_BEST_COMPRESSION);
    if (status != Z_OK)
        return error_new("cannot compress: %s", zError(status));
    size_t plain_size = bytes->count;
    bytes->count = 0;
    buffer_put_uleb(bytes, plain_size);
    buffer_put_uleb(bytes, size);
    buffer_put(bytes, packed, size);
    return NULL;
}

static uint64_t checksum_add(uint64_t sum, uint64_t type, uint64_t flags, const void *bytes,
                             size_t size) {
    if (type > SECTION_FUNC_PROFILES)
        return sum;
    uint64_t parts[] = {sum, type, flags, hash_bytes(bytes, size)};
    return hash_bytes(parts, sizeof(parts));
}

bool sections_match_checksum(const struct stored_sections *sections) {
    uint64_t sum = 0;
    VECTOR_FOR_EACH (section, sections) {
        struct cursor bytes = section->bytes;
        if (section->type == SECTION_HEARTH_CHECKSUM)
            return cursor_u64(&bytes) == sum;
        sum = checksum_add(sum, section->type, section->flags, bytes.data, bytes.size);
    }
    return true;
}

// Appends the bytes of a section, and fills in its entry in the list at `list`.
static void store_section(const struct new_sections *sections, const struct new_section *section,
                          size_t start, size_t table, struct buffer *out) {
    const uint64_t entry[] = {section->type, section->flags, out->count - start,
                              section->bytes.count};
    memcpy(out->items + table + (section - sections->items) * sizeof(entry), entry, sizeof(entry));
    buffer_put(out, section->bytes.items, section->bytes.count);
}

// Like LLVM, lists the functions' offsets before the functions, but stores them after the symbols.
static void store_sections(const struct new_sections *sections, struct buffer *out) {
    size_t start = out->count;
    buffer_put_uleb(out, MAGIC_EXTBINARY);
    buffer_put_uleb(out, LLVM_FORMAT_VERSION);
    buffer_put_u64(out, sections->count);
    size_t table = out->count;
    buffer_put_zeros(out, sections->count * SECTION_HEADER_SIZE);
    const struct new_section *offsets = NULL;
    VECTOR_FOR_EACH (section, sections) {
        if (section->type == SECTION_FUNC_OFFSET_TABLE)
            offsets = section;
        else
            store_section(sections, section, start, table, out);
        if (section->type == SECTION_SYMBOL_LIST && offsets)
            store_section(sections, TAKE(offsets), start, table, out);
    }
    assert(!offsets); // a symbol list came after it, so every header is filled in
}

struct error *sections_encode(struct new_sections *sections, bool compress, struct buffer *out) {
    uint64_t checksum = 0;
    VECTOR_FOR_EACH (section, sections) {
        if (section->type == SECTION_HEARTH_CHECKSUM) {
            assert(section == VECTOR_LAST(sections) && !section->bytes.count);
            buffer_put_u64(&section->bytes, checksum);
        } else if (compress) {
            TRY(section_compress(section));
        }
        checksum = checksum_add(checksum, section->type, section->flags, section->bytes.items,
                                section->bytes.count);
    }
    store_sections(sections, out);
    return NULL;
}

struct error *error_damaged(const char *part) {
    return error_hint(error_new("the profile's %s is damaged", part),
                      "copy the file again, or make it again with hearth convert");
}

struct error *sections_decode(struct cursor *file, struct stored_sections *sections) {
    uint64_t count = cursor_u64(file), needed = 0, stored = 0;
    if (!cursor_expect(file, count, SECTION_HEADER_SIZE))
        return error_damaged("list of sections");
    while (count--) {
        struct stored_section *section = VECTOR_APPEND(sections);
        section->type = cursor_u64(file);
        section->flags = cursor_u64(file);
        uint64_t offset = cursor_u64(file), size = cursor_u64(file);
        struct cursor whole = cursor_over(file->data, file->size);
        cursor_skip(&whole, offset);
        section->bytes = cursor_slice(&whole, size);
        needed = max_u64(needed, saturating_add(offset, size));
        stored = saturating_add(stored, size);
    }
    if (needed > file->size)
        return error_hint(error_new("the profile is cut short: it has %zu of its %" PRIu64 " bytes",
                                    file->size, needed),
                          "copy the file again, or make it again with hearth convert");
    return stored > file->size ? error_damaged("list of sections") : NULL;
}

struct error *section_unpack(struct stored_section *section, struct buffer *storage) {
    if (!(section->flags & SECTION_COMPRESSED) || !section->bytes.size)
        return NULL;
    uLongf size = cursor_uleb(&section->bytes);
    struct cursor packed = cursor_slice(&section->bytes, cursor_uleb(&section->bytes));
    if (packed.overrun || !size || size / ZLIB_MOST_RATIO > packed.size)
        return error_damaged("compressed data");
    if (size > FILE_MOST_BYTES)
        return error_too_large("a compressed section");
    VECTOR_RESERVE(storage, size);
    if (uncompress((Bytef *)storage->items, &size, packed.data, packed.size) != Z_OK)
        return error_damaged("compressed data");
    section->bytes = cursor_over(storage->items, size);
    return NULL;
}
