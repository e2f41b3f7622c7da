#include "binary/probes.h"

#include "binary/internal.h"

static bool file_has_probes(const struct elf_file *file) {
    return elf_file_section(file, ".pseudo_probe") && elf_file_section(file, ".pseudo_probe_desc");
}

static const struct elf_file *probe_file(struct binary *binary) {
    if (binary->ignore_probes)
        return NULL;
    if (file_has_probes(binary->file))
        return binary->file;
    const struct elf_file *debug = binary_debug_file(binary);
    return file_has_probes(debug) ? debug : NULL;
}

bool binary_has_probes(struct binary *binary) {
    return probe_file(binary);
}
