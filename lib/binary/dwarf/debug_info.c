#include "binary/dwarf/debug_info.h"

#include "binary/dwarf/split_dwarf.h"
#include "binary/internal.h"
#include "support/containers/map.h"
#include "support/io/path.h"

enum { MOST_READERS = 16 };

DEFINE_MAP(split_units, uint64_t, struct split_unit, hash_u64, u64_equal);

struct dwarf_reader {
    pthread_mutex_t lock;
    bool is_open;
    struct binary *binary;
    Dwarf *dwarf, *shared;
    struct split_units splits; // by the offset of their skeleton
};

struct debug_info {
    struct once expanded;
    struct elf_file *shared_file;
    pthread_mutex_t elf_lock; // readers share the libelf handles, which only opening touches
    struct once package_found;
    struct elf_file *package;
    struct dwarf_reader readers[MOST_READERS];
};

struct debug_info *debug_info_new(void) {
    return xcalloc(1, sizeof(struct debug_info));
}

void debug_info_free(struct debug_info *info) {
    for (size_t i = 0; i < MOST_READERS; i++) {
        MAP_FOR_EACH (split, &info->readers[i].splits)
            split_unit_close(&split->value);
        split_units_deinit(&info->readers[i].splits);
        dwarf_end(info->readers[i].dwarf);
        dwarf_end(info->readers[i].shared);
    }
    elf_file_close(info->package);
    elf_file_close(info->shared_file);
    free(info);
}

static struct elf_file *expanded_debug_file(struct binary *binary) {
    struct debug_info *info = binary->debug_info;
    struct elf_file *file = binary_debug_file(binary);
    if (once_begin(&info->expanded)) {
        elf_file_expand(file, binary->threads);
        info->shared_file = binary_open_shared_debug_file(binary);
        if (info->shared_file)
            elf_file_expand(info->shared_file, binary->threads);
        once_end(&info->expanded);
    }
    return file;
}

struct text binary_debug_section(struct binary *binary, const char *name) {
    return elf_file_contents(expanded_debug_file(binary), name);
}

static void reader_open(struct dwarf_reader *reader, struct binary *binary) {
    struct debug_info *info = binary->debug_info;
    struct elf_file *file = expanded_debug_file(binary);
    pthread_mutex_lock(&info->elf_lock);
    reader->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (info->shared_file)
        reader->shared = dwarf_begin_elf(info->shared_file->elf, DWARF_C_READ, NULL);
    pthread_mutex_unlock(&info->elf_lock);
    if (reader->dwarf && reader->shared)
        dwarf_setalt(reader->dwarf, reader->shared);
    reader->binary = binary;
    reader->is_open = true;
}

struct dwarf_reader *binary_dwarf_reader(struct binary *binary) {
    struct dwarf_reader *reader = binary->debug_info->readers, *last = reader + MOST_READERS - 1;
    while (reader < last && pthread_mutex_trylock(&reader->lock) != 0)
        reader++;
    if (reader == last)
        dwarf_reader_resume(reader);
    if (!reader->is_open)
        reader_open(reader, binary);
    return reader;
}

struct dwarf_reader *dwarf_reader_resume(struct dwarf_reader *reader) {
    pthread_mutex_lock(&reader->lock);
    return reader;
}

void dwarf_reader_release(struct dwarf_reader *reader) {
    pthread_mutex_unlock(&reader->lock);
}

bool dwarf_reader_next_unit(struct dwarf_reader *reader, struct dwarf_unit *unit) {
    for (;;) {
        Dwarf_Off start = unit->next;
        size_t header_size;
        if (dwarf_nextcu(reader->dwarf, start, &unit->next, &header_size, NULL, NULL, NULL) != 0 ||
            unit->next <= start || !dwarf_offdie(reader->dwarf, start + header_size, &unit->die))
            return false;
        int tag = dwarf_tag(&unit->die);
        if (tag == DW_TAG_compile_unit || tag == DW_TAG_skeleton_unit)
            return true;
    }
}

bool dwarf_reader_unit_at(struct dwarf_reader *reader, Dwarf_Off offset, struct dwarf_unit *unit) {
    return dwarf_offdie(reader->dwarf, offset, &unit->die);
}

static Dwarf_Die open_split_unit(struct dwarf_reader *reader, Dwarf_Die *skeleton) {
    struct debug_info *info = reader->binary->debug_info;
    if (once_begin(&info->package_found)) {
        info->package = split_package_open(reader->binary);
        once_end(&info->package_found);
    }
    Dwarf_Off offset = dwarf_dieoffset(skeleton);
    if (!split_units_find(&reader->splits, offset))
        *split_units_slot(&reader->splits, offset) =
            split_unit_open(reader->binary, info->package, skeleton);
    return split_units_slot(&reader->splits, offset)->root;
}

Dwarf_Die dwarf_reader_unit_root(struct dwarf_reader *reader, struct dwarf_unit *unit) {
    Dwarf_Die split;
    if (!*split_file_name(&unit->die))
        return unit->die;
    if (dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) != 0 || !split.addr)
        split = open_split_unit(reader, &unit->die);
    return split.addr ? split : unit->die;
}

const char *die_linkage_name(Dwarf_Die *die) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        if (dwarf_attr_integrate(die, names[i], &attribute))
            return dwarf_formstring(&attribute);
    return NULL;
}

char *unit_source_path(Dwarf_Die *skeleton, Dwarf_Die *root) {
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    const char *name = dwarf_diename(root);
    return path_resolve(directory ? directory : "", name ? name : "");
}

// libdw's own dwarf_decl_file aborts on a split unit.
const char *die_declared_file(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    Dwarf_Die root;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file) != 0 ||
        !dwarf_cu_die(attribute.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&root, &files, NULL) != 0)
        return "";
    const char *path = dwarf_filesrc(files, file, NULL, NULL);
    return path ? path : "";
}
