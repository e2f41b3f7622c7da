#include "record/mappings.h"

#include "record/proc.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The most mappings that lie between a binary's code and its other segments.
enum { MOST_SEGMENTS = 6 };

// A line is "START-END rwxp OFFSET DEVICE INODE PATH". Ends the path with a NUL, in place.
static bool parse_mapping(struct text line, struct mapping *mapping) {
    struct text mode, offset, device, inode;
    if (!text_take_hex(&line, &mapping->start) || !text_take_prefix(&line, "-") ||
        !text_take_hex(&line, &mapping->end) || !text_take_word(&line, &mode) || mode.size < 3 ||
        !text_take_word(&line, &offset) || !text_take_word(&line, &device) ||
        !text_take_word(&line, &inode))
        return false;
    mapping->protection = (mode.data[0] == 'r' ? PROT_READ : 0) |
                          (mode.data[1] == 'w' ? PROT_WRITE : 0) |
                          (mode.data[2] == 'x' ? PROT_EXEC : 0);
    ((char *)line.data)[line.size] = '\0';
    mapping->path = line.data + strspn(line.data, " ");
    return text_to_hex(offset, &mapping->offset) && text_to_decimal(inode, &mapping->inode);
}

static bool mapping_equal(const struct mapping *a, const struct mapping *b) {
    return a->start == b->start && a->end == b->end && a->offset == b->offset &&
           a->inode == b->inode && a->protection == b->protection;
}

void mappings_read(struct mappings *mappings, pid_t tid) {
    struct mappings fresh = {0};
    proc_read(&fresh.text, "/proc/%d/maps", tid);
    for (struct text rest = text_from(buffer_string(&fresh.text)), line;
         text_take_line(&rest, &line);) {
        struct mapping mapping;
        if (!parse_mapping(line, &mapping))
            continue;
        const struct mapping *old = mappings_find(mappings, mapping.start);
        mapping.is_new = !old || !mapping_equal(old, &mapping);
        VECTOR_PUSH(&fresh.list, mapping);
    }
    mappings_deinit(mappings);
    *mappings = fresh;
}

void mappings_deinit(struct mappings *mappings) {
    vector_deinit(&mappings->list);
    buffer_deinit(&mappings->text);
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address) {
    size_t index = VECTOR_BISECT(item, &mappings->list, item->end <= address);
    if (index == mappings->list.count || mappings->list.items[index].start > address)
        return NULL;
    return &mappings->list.items[index];
}

bool mapping_is_current(const struct mapping *mapping, pid_t tid) {
    char link[80], path[PATH_MAX];
    snprintf(link, sizeof(link), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start,
             mapping->end);
    ssize_t size = readlink(link, path, sizeof(path));
    if (size < 0)
        return !mapping->inode;
    return text_is((struct text){path, size}, mapping->path);
}

// The process may have its own root folder, or have ended. Its program stays within reach even
// after a rebuild has replaced it.
struct elf_file *mapping_open(const struct mapping *mapping, pid_t tid) {
    if (!mapping->inode)
        return NULL;
    SCOPED(freep) char *program = xasprintf("/proc/%d/exe", tid);
    SCOPED(freep) char *rooted = xasprintf("/proc/%d/root%s", tid, mapping->path);
    struct stat status;
    bool is_program = stat(program, &status) == 0 && status.st_ino == mapping->inode;
    const char *paths[] = {rooted, is_program ? program : mapping->path};
    struct elf_file *file = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(paths) && !file; i++)
        if (stat(paths[i], &status) == 0 && S_ISREG(status.st_mode))
            error_free(elf_file_open(paths[i], &file));
    return file;
}

enum region mappings_region(const struct mappings *mappings, const struct mapping *mapping) {
    const struct mapping *first = mappings->list.items, *end = first + mappings->list.count;
    bool is_bss = mapping > first && !*mapping->path && mapping[-1].end == mapping->start &&
                  mapping[-1].protection & PROT_WRITE;
    uint64_t inode = mapping[-is_bss].inode;
    const struct mapping *near = mapping - min_u64(MOST_SEGMENTS, mapping - first);
    for (; inode && near < end && near - mapping <= MOST_SEGMENTS; near++)
        if (near->inode == inode && near->protection & PROT_EXEC)
            return REGION_STATIC;
    return REGION_HEAP;
}
