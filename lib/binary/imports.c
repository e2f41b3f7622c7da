#include "binary/imports.h"

#include "binary/internal.h"
#include "support/io/cursor.h"

static const struct section *linked_section(const struct elf_file *file,
                                            const struct section *section) {
    return section && section->link < file->sections.count ? &file->sections.items[section->link]
                                                           : NULL;
}

static struct cursor cursor_at(const struct section *section, uint64_t offset) {
    struct cursor c = cursor_over(section->contents.data, section->contents.size);
    cursor_skip(&c, offset);
    return c;
}

struct imports binary_imports(const struct binary *binary) {
    const struct elf_file *file = binary->file;
    struct imports imports = {0};
    VECTOR_FOR_EACH (section, &file->sections) {
        const struct section *symbols = linked_section(file, section);
        const struct section *strings = linked_section(file, symbols);
        if (section->type != SHT_RELA || !strings || symbols->type != SHT_DYNSYM ||
            !section->contents.size || !symbols->contents.size || !strings->contents.size ||
            file->header.e_ident[EI_CLASS] != ELFCLASS64)
            continue;
        for (struct cursor c = cursor_at(section, 0); cursor_left(&c); cursor_u64(&c)) {
            uint64_t slot = cursor_u64(&c), number = ELF64_R_SYM(cursor_u64(&c));
            struct cursor symbol = cursor_at(symbols, number * sizeof(Elf64_Sym));
            struct cursor name = cursor_at(strings, cursor_u32(&symbol));
            if (number)
                *imports_slot(&imports, slot) = cursor_string(&name).data;
        }
    }
    return imports;
}
