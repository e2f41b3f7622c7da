// libdw ties a split unit to its skeleton only when it opens a .dwo file by name. So the unit's
// sections are written to a .dwo file in memory, and libdw gets a copy of the skeleton that names it.
#include "binary/dwarf/split_dwarf.h"

#include "binary/internal.h"
#include "support/containers/buffer.h"
#include "support/io/cursor.h"
#include "support/io/file.h"

#include <sys/mman.h>

struct named_bytes {
    const char *name;
    struct text bytes;
};

// Numbered as the columns of a package's index. There is none for strings, which units share.
enum { PART_INFO = 1, PART_STRINGS = 2, PART_STRING_OFFSETS = 6, PART_COUNT = 9 };

struct split_parts {
    struct named_bytes parts[PART_COUNT];
};

struct skeleton {
    Dwarf_Die *die;
    uint64_t id;
    Dwarf_Half version;
    uint8_t address_size, offset_size;
};

static struct elf_file *open_expanded(const char *path) {
    struct elf_file *file = NULL;
    error_free(elf_file_open(path, &file));
    if (file)
        elf_file_expand(file, 1);
    return file;
}

struct elf_file *split_package_open(struct binary *binary) {
    if (binary->package)
        return open_expanded(binary->package);
    SCOPED(freep) char *own = xasprintf("%s.dwp", binary->info.path);
    SCOPED(freep) char *of_debug_file = xasprintf("%s.dwp", binary_debug_file(binary)->path);
    struct elf_file *package = open_expanded(own);
    return package ? package : open_expanded(of_debug_file);
}

static const char *string_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    const char *string = dwarf_formstring(dwarf_attr(die, name, &attribute));
    return string ? string : "";
}

const char *split_file_name(Dwarf_Die *skeleton) {
    return string_of(skeleton,
                     dwarf_hasattr(skeleton, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
}

static struct split_parts whole_sections(const struct elf_file *file, unsigned version) {
    struct split_parts all = {{
        [PART_INFO] = {.name = ".debug_info.dwo"},
        [PART_STRINGS] = {.name = ".debug_str.dwo"},
        [3] = {.name = ".debug_abbrev.dwo"},
        [4] = {.name = ".debug_line.dwo"},
        [5] = {.name = version < 5 ? ".debug_loc.dwo" : ".debug_loclists.dwo"},
        [PART_STRING_OFFSETS] = {.name = ".debug_str_offsets.dwo"},
        [8] = {.name = version < 5 ? NULL : ".debug_rnglists.dwo"},
    }};
    for (size_t i = 0; i < PART_COUNT; i++)
        if (all.parts[i].name)
            all.parts[i].bytes = elf_file_contents(file, all.parts[i].name);
    return all;
}

static uint64_t table_cell(struct cursor table, uint64_t index, size_t size) {
    cursor_skip(&table, saturating_multiply(index, size));
    return cursor_number(&table, size);
}

// The index is a hash table from a unit's id to a row, which has its offset and size in each section.
static bool narrow_to_unit(struct split_parts *all, struct text index, uint64_t id) {
    struct cursor c = cursor_over(index.data, index.size);
    cursor_u32(&c); // the version
    uint64_t columns = cursor_u32(&c), rows = cursor_u32(&c), slots = cursor_u32(&c), row = 0;
    struct cursor ids = cursor_slice(&c, 8 * slots), rows_by_slot = cursor_slice(&c, 4 * slots);
    struct cursor kinds = cursor_slice(&c, 4 * columns);
    struct cursor offsets = cursor_slice(&c, saturating_multiply(4 * columns, rows));
    for (uint64_t tries = 0, slot = id; !c.overrun && !row && tries < slots; tries++) {
        if (table_cell(ids, slot % slots, 8) == id)
            row = table_cell(rows_by_slot, slot % slots, 4);
        slot += id >> 32 | 1;
    }
    for (uint64_t column = 0; row && column < columns; column++) {
        uint64_t kind = table_cell(kinds, column, 4), cell = (row - 1) * columns + column;
        if (kind >= PART_COUNT || kind == PART_STRINGS)
            continue;
        struct text *bytes = &all->parts[kind].bytes;
        *bytes = text_skip(*bytes, table_cell(offsets, cell, 4));
        bytes->size = min_u64(bytes->size, table_cell(c, cell, 4));
    }
    return row;
}

// A package's strings can be most of it, so only the unit's own are copied.
static void gather_strings(const struct split_parts *all, const struct skeleton *skeleton,
                           struct buffer *offsets, struct buffer *strings) {
    struct text table = all->parts[PART_STRING_OFFSETS].bytes;
    size_t header = min_u64(skeleton->version < 5 ? 0 : 2 * skeleton->offset_size, table.size);
    buffer_put(offsets, table.data, header);
    struct cursor c = cursor_over(table.data, table.size);
    for (cursor_skip(&c, header); cursor_left(&c);) {
        struct text rest =
            text_skip(all->parts[PART_STRINGS].bytes, cursor_number(&c, skeleton->offset_size));
        uint64_t offset = strings->count;
        buffer_put(offsets, &offset, skeleton->offset_size);
        buffer_put(strings, rest.data, rest.size ? strnlen(rest.data, rest.size) : 0);
        buffer_put_u8(strings, 0);
    }
}

static void add_section(Elf *elf, size_t name, uint32_t type, struct text bytes) {
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        return;
    *data = (Elf_Data){(void *)bytes.data, ELF_T_BYTE, EV_CURRENT, bytes.size, 0, 1};
    gelf_update_shdr(section,
                     &(GElf_Shdr){.sh_name = name, .sh_type = type, .sh_size = bytes.size});
}

// An ELF file that points at the sections' bytes, and at their names, which it appends to `names`.
static Elf *elf_of_sections(int fd, const struct named_bytes *sections, size_t count,
                            struct buffer *names) {
    Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
    Elf64_Ehdr *header = elf64_newehdr(elf);
    if (!header)
        return elf;
    size_t start = names->count;
    buffer_put_u8(names, 0);
    *header = (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
                           .e_type = ET_REL,
                           .e_version = EV_CURRENT,
                           .e_shstrndx = 1};
    for (const struct named_bytes *section = sections; section < sections + count; section++) {
        if (!section->bytes.size)
            continue;
        add_section(elf, names->count - start, SHT_PROGBITS, section->bytes);
        buffer_put(names, section->name, strlen(section->name) + 1);
        header->e_shstrndx++;
    }
    add_section(elf, 0, SHT_STRTAB, text_skip(buffer_text(names), start));
    return elf;
}

static void write_split_file(int fd, struct split_parts all, const struct skeleton *skeleton) {
    SCOPED(buffer_deinit) struct buffer offsets = {0}, strings = {0}, names = {0};
    gather_strings(&all, skeleton, &offsets, &strings);
    all.parts[PART_STRING_OFFSETS].bytes = buffer_text(&offsets);
    all.parts[PART_STRINGS].bytes = buffer_text(&strings);
    Elf *elf = elf_of_sections(fd, all.parts, PART_COUNT, &names);
    elf_update(elf, ELF_C_WRITE);
    elf_end(elf);
}

struct die_writer {
    struct buffer abbreviation, entry;
};

static void put_attribute(struct die_writer *writer, unsigned name, unsigned form,
                          const void *value, size_t size) {
    buffer_put_uleb(&writer->abbreviation, name);
    buffer_put_uleb(&writer->abbreviation, form);
    buffer_put(&writer->entry, value, size);
}

// Writes a unit of one entry, with what a split unit takes from its skeleton.
static void write_skeleton(struct die_writer *writer, const struct skeleton *skeleton,
                           const char *path) {
    static const unsigned offsets[] = {DW_AT_stmt_list, DW_AT_addr_base, DW_AT_GNU_addr_base,
                                       DW_AT_GNU_ranges_base};
    struct buffer *entry = &writer->entry;
    buffer_put_u32(entry, 0);
    buffer_put_u16(entry, skeleton->version);
    if (skeleton->version < 5) {
        buffer_put(entry, (uint8_t[]){0, 0, 0, 0, skeleton->address_size}, 5);
    } else {
        buffer_put(entry, (uint8_t[]){DW_UT_skeleton, skeleton->address_size, 0, 0, 0, 0}, 6);
        buffer_put_u64(entry, skeleton->id);
    }
    buffer_put_u8(entry, 1);
    buffer_put(&writer->abbreviation, (uint8_t[]){1, dwarf_tag(skeleton->die), DW_CHILDREN_no}, 3);

    const char *directory = string_of(skeleton->die, DW_AT_comp_dir);
    Dwarf_Addr base = 0;
    dwarf_lowpc(skeleton->die, &base);
    put_attribute(writer, DW_AT_GNU_dwo_name, DW_FORM_string, path, strlen(path) + 1);
    put_attribute(writer, DW_AT_GNU_dwo_id, DW_FORM_data8, &skeleton->id, 8);
    put_attribute(writer, DW_AT_comp_dir, DW_FORM_string, directory, strlen(directory) + 1);
    put_attribute(writer, DW_AT_low_pc, DW_FORM_addr, &base, min_u64(skeleton->address_size, 8));
    for (size_t i = 0; i < ARRAY_COUNT(offsets); i++) {
        Dwarf_Attribute attribute;
        Dwarf_Word offset;
        if (dwarf_formudata(dwarf_attr(skeleton->die, offsets[i], &attribute), &offset) == 0)
            put_attribute(writer, offsets[i], DW_FORM_sec_offset, &offset, 4);
    }
    buffer_put_zeros(&writer->abbreviation, 3);
    memcpy(entry->items, &(uint32_t){entry->count - 4}, 4);
}

static struct split_unit open_parts(struct binary *binary, struct split_parts all,
                                    const struct skeleton *skeleton) {
    enum { ROOM_FOR_NAMES = 256 };
    SCOPED(closep) int fd = memfd_create("dwo", MFD_CLOEXEC);
    if (fd < 0 || !all.parts[PART_INFO].bytes.size)
        return (struct split_unit){0};
    write_split_file(fd, all, skeleton);

    SCOPED(freep) char *path = xasprintf("/proc/self/fd/%d", fd);
    struct die_writer writer = {0};
    write_skeleton(&writer, skeleton, path);
    struct buffer *bytes = &writer.entry;
    size_t entry_size = bytes->count;
    buffer_put(bytes, writer.abbreviation.items, writer.abbreviation.count);
    buffer_deinit(&writer.abbreviation);
    VECTOR_RESERVE(bytes, bytes->count + ROOM_FOR_NAMES);
    struct named_bytes sections[] = {
        {".debug_info", {bytes->items, entry_size}},
        {".debug_abbrev", text_skip(buffer_text(bytes), entry_size)},
        {".debug_addr", binary_debug_section(binary, ".debug_addr")},
        {".debug_ranges", binary_debug_section(binary, ".debug_ranges")},
        {".debug_line", binary_debug_section(binary, ".debug_line")},
        {".debug_line_str", binary_debug_section(binary, ".debug_line_str")},
    };
    struct split_unit unit = {.elf = elf_of_sections(fd, sections, ARRAY_COUNT(sections), bytes)};
    unit.skeleton = bytes->items;
    unit.dwarf = dwarf_begin_elf(unit.elf, DWARF_C_READ, NULL);
    Dwarf_CU *first;
    if (dwarf_get_units(unit.dwarf, NULL, &first, NULL, NULL, NULL, &unit.root) != 0 ||
        !unit.root.addr)
        split_unit_close(&unit);
    return unit;
}

// Takes `path` over.
static struct split_unit open_file(struct binary *binary, const struct skeleton *skeleton,
                                   char *path) {
    SCOPED(elf_file_closep) struct elf_file *file = open_expanded(path);
    free(path);
    if (!file)
        return (struct split_unit){0};
    struct split_parts all = whole_sections(file, skeleton->version);
    // GCC gives each type unit a section of its own.
    SCOPED(buffer_deinit) struct buffer units = {0};
    VECTOR_FOR_EACH (section, &file->sections)
        if (strcmp(section->name, all.parts[PART_INFO].name) == 0)
            buffer_put(&units, section->contents.data, section->contents.size);
    if (units.count)
        all.parts[PART_INFO].bytes = buffer_text(&units);
    return open_parts(binary, all, skeleton);
}

struct split_unit split_unit_open(struct binary *binary, const struct elf_file *package,
                                  Dwarf_Die *die) {
    struct skeleton skeleton = {.die = die};
    struct split_unit unit = {0};
    if (dwarf_cu_info(die->cu, &skeleton.version, NULL, NULL, NULL, &skeleton.id,
                      &skeleton.address_size, &skeleton.offset_size) != 0)
        return unit;
    if (package) {
        struct split_parts all = whole_sections(package, skeleton.version);
        if (narrow_to_unit(&all, elf_file_contents(package, ".debug_cu_index"), skeleton.id))
            return open_parts(binary, all, &skeleton);
    }
    const char *name = split_file_name(die), *path = binary->info.path;
    SCOPED(freep) char *built =
        *name == '/' ? xstrdup(name) : xasprintf("%s/%s", string_of(die, DW_AT_comp_dir), name);
    struct text beside = {path, path_base(path) - path};
    unit = open_file(binary, &skeleton, xstrdup(built));
    if (!unit.dwarf && *binary->sysroot)
        unit = open_file(binary, &skeleton, xasprintf("%s/%s", binary->sysroot, built));
    if (!unit.dwarf)
        unit = open_file(binary, &skeleton, xasprintf("%.*s%s", TEXT_ARGS(beside), name));
    if (!unit.dwarf)
        unit =
            open_file(binary, &skeleton, xasprintf("%.*s%s", TEXT_ARGS(beside), path_base(name)));
    return unit;
}

void split_unit_close(struct split_unit *unit) {
    dwarf_end(unit->dwarf);
    elf_end(unit->elf);
    free(unit->skeleton);
    *unit = (struct split_unit){0};
}
