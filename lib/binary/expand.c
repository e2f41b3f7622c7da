// Decompresses debug sections. For a distribution's debug file that is most of a conversion, so it
// is not left to libelf, which takes one section at a time, uses zlib, and had no zstd until 0.189.
#include "binary/elf_file.h"
#include "support/workers.h"

#include <libdeflate.h>
#include <zstd.h>

// Older copies of elf.h lack ELFCOMPRESS_ZSTD.
enum { COMPRESSED_WITH_ZSTD = 2 };

// Debug sections shrink about fivefold, so a header that claims more than this is damaged.
enum { MOST_EXPANSION = 4096 };

struct expansion {
    struct section *section;
    Elf_Scn *scn;
    uint32_t method;
    struct text packed;
    size_t size;
};

static int largest_first(const void *left, const void *right) {
    const struct expansion *a = left, *b = right;
    return COMPARE(b->size, a->size);
}

static bool unpack(const struct expansion *expansion, char *out) {
    struct text packed = expansion->packed;
    if (expansion->method == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(out, expansion->size, packed.data, packed.size) == expansion->size;
    struct libdeflate_decompressor *inflater = require_memory(libdeflate_alloc_decompressor());
    enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, packed.data, packed.size, out, expansion->size, NULL);
    libdeflate_free_decompressor(inflater);
    return expansion->method == ELFCOMPRESS_ZLIB && result == LIBDEFLATE_SUCCESS;
}

static void expand_on_worker(void *expansions, unsigned worker, size_t index) {
    (void)worker;
    const struct expansion *expansion = (struct expansion *)expansions + index;
    struct section *section = expansion->section;
    section->expanded = xcalloc_huge(expansion->size + 1, 1);
    if (unpack(expansion, section->expanded))
        section->contents = (struct text){section->expanded, expansion->size};
}

// Leaves the section as elf_compress would.
static void tell_libelf(const struct expansion *expansion) {
    Elf_Data *data = elf_getdata(expansion->scn, NULL);
    GElf_Shdr header;
    if (!expansion->section->contents.size || !data || !gelf_getshdr(expansion->scn, &header))
        return;
    data->d_buf = expansion->section->expanded;
    data->d_size = expansion->size;
    header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    gelf_update_shdr(expansion->scn, &header);
}

static struct text expand_gnu_style(Elf_Scn *scn) {
    Elf_Data *data = elf_compress_gnu(scn, 0, 0) > 0 ? elf_getdata(scn, NULL) : NULL;
    return data ? (struct text){data->d_buf, data->d_size} : text_from("");
}

void elf_file_expand(struct elf_file *file, unsigned threads) {
    SCOPED(vector_deinit) VECTOR(struct expansion) expansions = {0};
    size_t header_size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    VECTOR_FOR_EACH (section, &file->sections) {
        Elf_Scn *scn = elf_getscn(file->elf, section - file->sections.items);
        if (section_has_compressed_name(section))
            section->contents = expand_gnu_style(scn);
        if (!(section->flags & SHF_COMPRESSED) ||
            !text_starts_with(text_from(section->name), ".debug_"))
            continue;
        GElf_Chdr header;
        struct text packed = text_skip(section->contents, header_size);
        if (gelf_getchdr(scn, &header) && header.ch_size / MOST_EXPANSION <= packed.size)
            VECTOR_PUSH(&expansions,
                        (struct expansion){section, scn, header.ch_type, packed, header.ch_size});
        section->contents = text_from("");
    }
    if (!expansions.count)
        return;
    VECTOR_SORT(&expansions, largest_first);
    workers_for_each(workers_count(threads), expansions.count, expand_on_worker, expansions.items);
    VECTOR_FOR_EACH (expansion, &expansions)
        tell_libelf(expansion);
}
