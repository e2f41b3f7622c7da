#include "binary/symbols.h"

#include "binary/internal.h"
#include "support/io/cursor.h"

struct symbol_table {
    struct once read;
    struct symbols symbols;
};

struct symbol_table *symbol_table_new(void) {
    return xcalloc(1, sizeof(struct symbol_table));
}

void symbol_table_free(struct symbol_table *table) {
    vector_deinit(&table->symbols);
    free(table);
}

static Elf64_Sym read_entry(struct cursor *c, bool is_wide) {
    Elf64_Sym entry = {.st_name = cursor_u32(c)};
    if (!is_wide) {
        entry.st_value = cursor_u32(c);
        entry.st_size = cursor_u32(c);
    }
    entry.st_info = cursor_u8(c);
    entry.st_other = cursor_u8(c);
    entry.st_shndx = cursor_u16(c);
    if (is_wide) {
        entry.st_value = cursor_u64(c);
        entry.st_size = cursor_u64(c);
    }
    return entry;
}

// AArch64 marks runs of code and data with symbols such as $x and $d.
static bool names_a_place(const struct elf_file *file, const Elf64_Sym *entry, const char *name) {
    int type = ELF64_ST_TYPE(entry->st_info);
    return entry->st_shndx != SHN_UNDEF && entry->st_shndx < file->sections.count &&
           type != STT_SECTION && type != STT_TLS &&
           !(file->header.e_machine == EM_AARCH64 && type == STT_NOTYPE && *name == '$');
}

// Older GNU ld keeps a symbol for each section. It makes LLVM see code in .plt.sec and its kin.
static void add_section_symbol(const struct elf_file *file, const Elf64_Sym *entry,
                               struct symbols *symbols) {
    const struct section *section =
        entry->st_shndx < file->sections.count ? &file->sections.items[entry->st_shndx] : NULL;
    if (section && section->flags & SHF_EXECINSTR)
        VECTOR_PUSH(symbols, (struct symbol){.address = entry->st_value,
                                             .name = section->name,
                                             .type = STT_SECTION,
                                             .in_code = true});
}

static void read_symbols(const struct elf_file *file, const struct section *table,
                         bool sections_too, struct symbols *symbols) {
    if (!table || table->link >= file->sections.count)
        return;
    struct text strings = file->sections.items[table->link].contents;
    if (!strings.size || strings.data[strings.size - 1])
        return;
    struct cursor c = cursor_over(table->contents.data, table->contents.size);
    const char *source = NULL;
    while (cursor_left(&c)) {
        Elf64_Sym entry = read_entry(&c, file->header.e_ident[EI_CLASS] == ELFCLASS64);
        const char *name = entry.st_name < strings.size ? strings.data + entry.st_name : "";
        if (ELF64_ST_TYPE(entry.st_info) == STT_FILE)
            source = *name ? name : NULL;
        else if (ELF64_ST_TYPE(entry.st_info) == STT_SECTION && sections_too)
            add_section_symbol(file, &entry, symbols);
        else if (!c.overrun && names_a_place(file, &entry, name))
            *VECTOR_APPEND(symbols) = (struct symbol){
                .address = entry.st_value,
                .size = entry.st_size,
                .name = name,
                .rank = (uint32_t)(c.pos / sizeof(Elf32_Sym)),
                .file = ELF64_ST_BIND(entry.st_info) == STB_LOCAL ? source : NULL,
                .type = ELF64_ST_TYPE(entry.st_info),
                .binding = ELF64_ST_BIND(entry.st_info),
                .in_code = file->sections.items[entry.st_shndx].flags & SHF_EXECINSTR,
                .is_hidden = ELF64_ST_VISIBILITY(entry.st_other) != STV_DEFAULT,
            };
    }
}

static int symbol_compare(const void *left, const void *right) {
    const struct symbol *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : strcmp(a->name, b->name);
}

static const struct elf_file *file_with_symbol_table(struct binary *binary) {
    if (elf_file_section(binary->file, ".symtab"))
        return binary->file;
    const struct elf_file *debug = binary_debug_file(binary);
    return elf_file_section(debug, ".symtab") ? debug : NULL;
}

bool binary_has_symbol_table(struct binary *binary) {
    return file_with_symbol_table(binary);
}

const struct symbols *binary_symbols(struct binary *binary) {
    struct symbol_table *table = binary->symbols;
    if (once_begin(&table->read)) {
        const struct elf_file *file = file_with_symbol_table(binary);
        if (file)
            read_symbols(file, elf_file_section(file, ".symtab"),
                         binary->quirks.keep_section_symbols, &table->symbols);
        else
            read_symbols(binary->file, elf_file_section(binary->file, ".dynsym"), false,
                         &table->symbols);
        VECTOR_SORT(&table->symbols, symbol_compare);
        once_end(&table->read);
    }
    return &table->symbols;
}

struct symbols binary_symbols_within(struct binary *binary, uint64_t start, uint64_t end) {
    const struct symbols *all = binary_symbols(binary);
    size_t first = VECTOR_BISECT(symbol, all, symbol->address < start);
    size_t last = VECTOR_BISECT(symbol, all, symbol->address < end);
    return first < last ? (struct symbols){.items = all->items + first, .count = last - first}
                        : (struct symbols){0};
}

const struct symbol *binary_data_symbol_at(struct binary *binary, uint64_t address) {
    const struct symbols *all = binary_symbols(binary);
    const struct symbol *found = NULL;
    for (size_t i = VECTOR_BISECT(symbol, all, symbol->address <= address); i-- > 0;) {
        const struct symbol *symbol = &all->items[i];
        if (symbol->type != STT_OBJECT || !symbol->size)
            continue;
        if (address - symbol->address >= symbol->size)
            break;
        found = symbol;
    }
    return found;
}
