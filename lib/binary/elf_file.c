#include "binary/elf_file.h"

#include "support/io/cursor.h"
#include "support/io/file.h"

#include <elfutils/libdwelf.h>
#include <sys/stat.h>

struct text elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size) {
    struct text rest = text_skip(file->bytes, offset);
    return (struct text){rest.data, min_u64(rest.size, size)};
}

static void read_sections(struct elf_file *file) {
    size_t count, names;
    if (elf_getshdrnum(file->elf, &count) != 0 || elf_getshdrstrndx(file->elf, &names) != 0)
        return;
    GElf_Shdr header;
    for (size_t i = 0; i < count && gelf_getshdr(elf_getscn(file->elf, i), &header); i++) {
        const char *name = elf_strptr(file->elf, names, header.sh_name);
        uint64_t stored = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
        *VECTOR_APPEND(&file->sections) = (struct section){
            .name = name ? name : "",
            .address = header.sh_addr,
            .size = header.sh_size,
            .flags = header.sh_flags,
            .type = header.sh_type,
            .link = header.sh_link,
            .contents = elf_file_bytes(file, header.sh_offset, stored),
        };
    }
}

static struct error *map_file(struct elf_file *file) {
    struct stat status;
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_hint(error_new("%s: not a regular file", file->path),
                          "name the program or shared library itself");
    TRY(file_open(file->path, &file->fd));
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (!gelf_getehdr(file->elf, &file->header))
        return error_hint(error_new("%s: not an ELF file", file->path),
                          "name the program or shared library itself, not a script or an archive");
    file->bytes.data = elf_rawfile(file->elf, &file->bytes.size);
    uint64_t headers_size = (uint64_t)file->header.e_shnum * file->header.e_shentsize;
    if (elf_file_bytes(file, file->header.e_shoff, headers_size).size < headers_size)
        return error_hint(error_new("%s: the file is shorter than its header says", file->path),
                          "copy or build it again");
    return NULL;
}

struct error *elf_file_open(const char *path, struct elf_file **out) {
    SCOPED(elf_file_closep) struct elf_file *file = xcalloc(1, sizeof(*file));
    file->path = xstrdup(path);
    file->fd = -1;
    TRY(map_file(file));
    read_sections(file);
    const void *id;
    ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (id_size > 0)
        file->build_id = build_id_from(id, id_size);
    file->debuglink = dwelf_elf_gnu_debuglink(file->elf, &file->debuglink_crc);
    *out = TAKE(file);
    return NULL;
}

void elf_file_close(struct elf_file *file) {
    if (!file)
        return;
    elf_end(file->elf);
    closep(&file->fd);
    VECTOR_FOR_EACH (section, &file->sections)
        free(section->expanded);
    vector_deinit(&file->sections);
    free(file->path);
    free(file);
}

bool section_has_compressed_name(const struct section *section) {
    return text_starts_with(text_from(section->name), ".zdebug_");
}

const struct section *elf_file_section(const struct elf_file *file, const char *name) {
    VECTOR_FOR_EACH (section, &file->sections)
        if (strcmp(section->name, name) == 0 ||
            (section_has_compressed_name(section) &&
             strcmp(section->name + strlen(".z"), name + 1) == 0))
            return section;
    return NULL;
}

struct text elf_file_contents(const struct elf_file *file, const char *name) {
    const struct section *section = elf_file_section(file, name);
    return section ? section->contents : text_from("");
}

// A library may have an interpreter, as libc does, and a static PIE has none.
bool elf_file_is_program(const struct elf_file *file) {
    bool has_interpreter = false;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
        has_interpreter |= header.p_type == PT_INTERP;
    struct text dynamic = elf_file_contents(file, ".dynamic");
    struct cursor c = cursor_over(dynamic.data, dynamic.size);
    size_t word = gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT);
    bool has_library_name = false;
    while (cursor_left(&c)) {
        uint64_t tag = cursor_number(&c, word), value = cursor_number(&c, word);
        if (tag == DT_FLAGS_1 && value & DF_1_PIE)
            return true;
        has_library_name |= tag == DT_SONAME;
    }
    return file->header.e_type == ET_EXEC || (has_interpreter && !has_library_name);
}
