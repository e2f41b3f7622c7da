// Finds DWARF that was moved out of a binary. The places are GDB's: the build-ID directory, then the
// name in .gnu_debuglink. Each is tried under the sysroot first.
#include "binary/internal.h"
#include "support/io/cursor.h"
#include "support/io/file.h"

#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

// How to know the right file: by build ID if there is one, else by the CRC of its bytes.
struct identity {
    struct build_id build_id;
    uint32_t checksum;
};

static bool has_dwarf(const struct elf_file *file) {
    return elf_file_section(file, ".debug_info");
}

static bool has_identity(const struct elf_file *file, const struct identity *wanted) {
    if (wanted->build_id.size)
        return build_id_equal(&file->build_id, &wanted->build_id);
    return crc32_z(0, (const Bytef *)file->bytes.data, file->bytes.size) == wanted->checksum;
}

// Takes `path` over.
static struct elf_file *try_path(const struct identity *wanted, char *path) {
    SCOPED(elf_file_closep) struct elf_file *file = NULL;
    error_free(elf_file_open(path, &file));
    free(path);
    return file && has_identity(file, wanted) ? TAKE(file) : NULL;
}

// Takes `path`, which is absolute, over.
static struct elf_file *try_roots(const struct binary *binary, const struct identity *wanted,
                                  char *path) {
    struct elf_file *file = NULL;
    if (*binary->sysroot)
        file = try_path(wanted, xasprintf("%s%s", binary->sysroot, path));
    if (!file)
        return try_path(wanted, path);
    free(path);
    return file;
}

static struct elf_file *find_by_build_id(const struct binary *binary, struct build_id id) {
    if (!id.size)
        return NULL;
    struct build_id_hex hex = build_id_format(&id);
    return try_roots(binary, &(struct identity){.build_id = id},
                     xasprintf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex.string, hex.string + 2));
}

// Absolute, free of links and ending in a slash. The caller frees it.
static char *directory_of(const char *path) {
    SCOPED(freep) char *real = realpath(path, NULL);
    return real ? xstrndup(real, path_base(real) - real) : xstrdup("/");
}

// Where a directory under the sysroot was on the machine that the sysroot came from.
static const char *without_sysroot(const struct binary *binary, const char *directory) {
    SCOPED(freep) char *root = realpath(binary->sysroot, NULL);
    struct text rest = text_from(directory);
    return root && text_take_prefix(&rest, root) && *rest.data == '/' ? rest.data : directory;
}

static struct elf_file *find_by_link(const struct binary *binary) {
    const char *name = binary->file->debuglink;
    if (!name)
        return NULL;
    struct identity wanted = {binary->info.build_id, binary->file->debuglink_crc};
    SCOPED(freep) char *directory = directory_of(binary->info.path);
    struct elf_file *file = NULL;
    if (strcmp(name, path_base(binary->info.path)) != 0)
        file = try_path(&wanted, xasprintf("%s%s", directory, name));
    if (!file)
        file = try_path(&wanted, xasprintf("%s.debug/%s", directory, name));
    if (!file)
        file = try_roots(binary, &wanted,
                         xasprintf(DEBUG_ROOT "%s%s", without_sysroot(binary, directory), name));
    return file;
}

struct elf_file *binary_debug_file(struct binary *binary) {
    if (once_begin(&binary->debug_file_found)) {
        if (!binary->separate_debug_file && !has_dwarf(binary->file)) {
            struct elf_file *file = find_by_build_id(binary, binary->info.build_id);
            binary->separate_debug_file = file ? file : find_by_link(binary);
        }
        once_end(&binary->debug_file_found);
    }
    return binary->separate_debug_file ? binary->separate_debug_file : binary->file;
}

struct error *binary_use_debug_file(struct binary *binary, const char *path) {
    TRY(elf_file_open(path, &binary->separate_debug_file));
    const struct build_id *found = &binary->separate_debug_file->build_id;
    const struct build_id *wanted = &binary->info.build_id;
    if (!found->size || !wanted->size || build_id_equal(found, wanted))
        return NULL;
    return error_hint(error_new("%s: build ID is %s, but that of %s is %s", path,
                                build_id_format(found).string, binary->info.path,
                                build_id_format(wanted).string),
                      "pass the debug file that was split from this very build");
}

// dwelf_dwarf_gnu_debugaltlink would need a libdw handle, and those are opened only after this.
struct elf_file *binary_open_shared_debug_file(struct binary *binary) {
    const struct elf_file *debug = binary_debug_file(binary);
    struct text link = elf_file_contents(debug, ".gnu_debugaltlink");
    struct cursor c = cursor_over(link.data, link.size);
    const char *name = cursor_string(&c).data;
    struct identity wanted = {.build_id = build_id_from(c.data + c.pos, cursor_left(&c))};
    if (!wanted.build_id.size)
        return NULL;
    SCOPED(freep) char *directory = directory_of(debug->path);
    struct elf_file *file = *name == '/' ? try_roots(binary, &wanted, xstrdup(name))
                                         : try_path(&wanted, xasprintf("%s%s", directory, name));
    return file ? file : find_by_build_id(binary, wanted.build_id);
}

struct error *binary_check_shared_debug_file(struct binary *binary) {
    const struct elf_file *debug = binary_debug_file(binary);
    struct text link = elf_file_contents(debug, ".gnu_debugaltlink");
    SCOPED(elf_file_closep) struct elf_file *shared = binary_open_shared_debug_file(binary);
    if (shared || !link.size)
        return NULL;
    return error_hint(
        error_new("%s: its DWARF continues in %.*s, which is missing or of another build",
                  debug->path, TEXT_ARGS(link)),
        "put the file that dwz wrote back there, or under --sysroot");
}
