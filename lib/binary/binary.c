#include "binary/internal.h"
#include "binary/probes.h"
#include "binary/symbols.h"
#include "support/io/cursor.h"
#include "support/machine.h"

static int segment_compare(const void *left, const void *right) {
    const struct segment *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(a->offset, b->offset);
}

static struct error *read_segments(struct binary *binary) {
    struct binary_info *info = &binary->info;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++) {
        if (header.p_type == PT_LOAD)
            *VECTOR_APPEND(&info->segments) = (struct segment){
                .address = header.p_vaddr,
                .memory_size = header.p_memsz,
                .offset = header.p_offset,
                .file_size = header.p_filesz,
                .executable = header.p_flags & PF_X,
                .writable = header.p_flags & PF_W,
            };
    }
    VECTOR_SORT(&info->segments, segment_compare);
    info->is_program = elf_file_is_program(binary->file);
    VECTOR_FOR_EACH (segment, &info->segments) {
        if (segment->executable) {
            info->code_base = align_down(segment->address, SMALL_PAGE);
            return NULL;
        }
    }
    return error_hint(error_new("%s: no executable segment", info->path),
                      "name the linked program or shared library, not an object file");
}

struct error *binary_open(const char *path, const struct binary_options *options,
                          struct binary **out) {
    SCOPED(binary_closep) struct binary *binary = xcalloc(1, sizeof(*binary));
    binary->sysroot = xstrdup(options && options->sysroot ? options->sysroot : "");
    binary->symbols = symbol_table_new();
    binary->code = code_map_new();
    binary->debug_info = debug_info_new();
    binary->units = unit_table_new();
    binary->functions = function_table_new();
    binary->threads = options ? options->threads : 0;
    binary->ignore_probes = options && options->ignore_probes;
    binary->addresses_only = options && options->addresses_only;
    binary->dwarf_functions_only = options && options->dwarf_functions_only;
    binary->quirks = options ? options->quirks : (struct binary_quirks){0};
    TRY(elf_file_open(path, &binary->file));
    binary->info = (struct binary_info){
        .path = binary->file->path,
        .build_id = binary->file->build_id,
        .machine = binary->file->header.e_machine,
        .is_relocatable = binary->file->header.e_type == ET_DYN,
    };
    TRY(read_segments(binary));
    if (options && options->debug_binary)
        TRY(binary_use_debug_file(binary, options->debug_binary));
    if (options && options->package) {
        SCOPED(elf_file_closep) struct elf_file *package = NULL;
        TRY(elf_file_open(options->package, &package));
        binary->package = xstrdup(options->package);
    }
    *out = TAKE(binary);
    return NULL;
}

void binary_close(struct binary *binary) {
    if (!binary)
        return;
    function_table_free(binary->functions);
    unit_table_free(binary->units);
    debug_info_free(binary->debug_info);
    code_map_free(binary->code);
    symbol_table_free(binary->symbols);
    elf_file_close(binary->separate_debug_file);
    elf_file_close(binary->file);
    vector_deinit(&binary->info.segments);
    free(binary->sysroot);
    free(binary->package);
    free(binary);
}

const struct binary_info *binary_info(const struct binary *binary) {
    return &binary->info;
}

struct text binary_bytes_at(const struct binary *binary, uint64_t address) {
    VECTOR_FOR_EACH (segment, &binary->info.segments)
        if (address - segment->address < segment->file_size)
            return text_skip(elf_file_bytes(binary->file, segment->offset, segment->file_size),
                             address - segment->address);
    return text_from("");
}

static struct error *check_machine(const struct binary *binary) {
    uint16_t machine = binary->info.machine;
    if ((machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64) &&
        binary->file->header.e_ident[EI_DATA] == ELFDATA2LSB)
        return NULL;
    return error_hint(error_new("%s: cannot decode the instructions of ELF machine %u",
                                binary->info.path, machine),
                      "profile an x86 or little-endian AArch64 build");
}

struct error *binary_check_convertible(struct binary *binary) {
    const char *path = binary->info.path;
    TRY(check_machine(binary));
    const struct section *text = elf_file_section(binary->file, ".text");
    if (text && text->type == SHT_NOBITS)
        return error_hint(error_new("%s: holds debug information but no code", path),
                          "pass the program as --binary, and this file as --debug-binary");
    if (!binary_has_symbol_table(binary))
        return error_hint(error_new("%s: stripped: no symbol table", path),
                          "pass the unstripped build with --binary, or its debug file with "
                          "--debug-binary");
    const struct elf_file *debug = binary_debug_file(binary);
    bool has_lines =
        elf_file_section(debug, ".debug_line") && elf_file_section(debug, ".debug_info");
    if (!has_lines && !binary->addresses_only && !binary_has_probes(binary))
        return error_hint(error_new("%s: no line tables", debug->path),
                          "build with -g, as `hearth flags --record` does, and record again; or "
                          "name the debug file with --debug-binary");
    return binary_check_shared_debug_file(binary);
}

struct text binary_section_contents(const struct binary *binary, const char *name) {
    return elf_file_contents(binary->file, name);
}

uint64_t binary_code_at_offset(const struct binary_info *binary, uint64_t offset) {
    VECTOR_FOR_EACH (segment, &binary->segments)
        if (segment->executable && offset - segment->offset < segment->file_size)
            return offset - segment->offset + segment->address;
    return 0;
}
