#include "record/process/mapped_file.h"

#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, COMPARED_BYTES = 256 };

// The process may have its own root folder, or have ended. Its program stays within reach even
// after a rebuild has replaced it.
struct elf_file *mapping_open(const struct mapping *mapping, pid_t tid) {
    if (!mapping->inode)
        return NULL;
    SCOPED(freep) char *program = xasprintf("/proc/%d/exe", tid);
    SCOPED(freep) char *rooted = xasprintf("/proc/%d/root%s", tid, mapping->path);
    struct stat status;
    bool is_program = stat(program, &status) == 0 && status.st_ino == mapping->inode;
    const char *paths[] = {is_program ? program : rooted, mapping->path};
    struct elf_file *file = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(paths) && !file; i++)
        if (stat(paths[i], &status) == 0 && S_ISREG(status.st_mode))
            error_free(elf_file_open(paths[i], &file));
    return file;
}

// Whether `code` holds the bytes that `file`, loaded with `bias`, has there. Sets its offset if so.
static bool is_copy(const struct memory *memory, struct mapping *code, const struct elf_file *file,
                    uint64_t bias) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        uint64_t first = bias + segment.p_vaddr, start = max_u64(first, code->start);
        uint64_t end = min_u64(first + segment.p_filesz, code->end);
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || start >= end)
            continue;
        char ours[COMPARED_BYTES];
        struct text theirs = elf_file_bytes(file, segment.p_offset + start - first,
                                            min_u64(sizeof(ours), end - start));
        if (pread(memory->contents, ours, theirs.size, (off_t)start) != (ssize_t)theirs.size ||
            !text_equal((struct text){ours, theirs.size}, theirs))
            continue;
        code->start = align_down(start, PAGE_BYTES);
        code->end = align_up(end, PAGE_BYTES);
        code->offset = segment.p_offset + code->start - first;
        return true;
    }
    return false;
}

// Several segments can share a page of the file, so each that `part` might be is tried.
static bool is_copy_beside(const struct memory *memory, struct mapping *code,
                           const struct mapping *part) {
    SCOPED(elf_file_closep) struct elf_file *file = mapping_open(part, memory->tid);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD &&
            is_copy(memory, code, file,
                    part->start - part->offset + segment.p_offset - segment.p_vaddr))
            return true;
    return false;
}

struct mapping mapping_find_original(struct memory *memory, struct mapping code) {
    const struct mapping *listed = mappings_find(memory->mappings, code.start);
    struct mapping_span near = mappings_near(memory->mappings, listed);
    for (const struct mapping *part = near.first; part < near.end; part++) {
        if (part->inode == code.inode || !is_copy_beside(memory, &code, part))
            continue;
        code.inode = part->inode;
        code.path = part->path;
        break;
    }
    return code;
}
