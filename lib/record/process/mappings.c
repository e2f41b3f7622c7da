#include "record/process/mappings.h"

#include "record/clock.h"
#include "record/process/proc.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The most mappings that lie between a binary's code and its other segments.
enum { MOST_SEGMENTS = 6 };

// After reading the list, the recorder waits this many times as long before it does so again.
enum { WAIT_IF_INCOMPLETE = 20, WAIT_IF_POLLING = 500 };

// The argument of the PROCMAP_QUERY ioctl, which older kernel headers lack.
struct map_query {
    uint64_t size, flags, address;
    uint64_t start, end, permissions, page_size, offset, inode;
    uint32_t device[2], name_size, build_id_size;
    char *name, *build_id;
};

#define MAP_QUERY _IOWR('f', 17, struct map_query)

static enum mapping_kind kind_of_path(struct text path) {
    static const char *const memory[] = {"/dev/shm/", "/dev/zero", "/dev/hugepages/"};
    static const char *const devices[] = {"/dev/", "/sys/", "/proc/", "anon_inode:[vfio"};
    for (size_t i = 0; i < ARRAY_COUNT(memory); i++)
        if (text_starts_with(path, memory[i]))
            return MAPPING_MEMORY;
    for (size_t i = 0; i < ARRAY_COUNT(devices); i++)
        if (text_starts_with(path, devices[i]))
            return MAPPING_DEVICE;
    return text_starts_with(path, "[vvar") ? MAPPING_CLOCK_DATA : MAPPING_MEMORY;
}

static void set_path(struct mappings *mappings, struct mapping *mapping, struct text path) {
    mapping->path = names_string(&mappings->paths, names_intern_text(&mappings->paths, path));
    mapping->kind = kind_of_path(path);
}

// Empty unless a file is mapped at just these addresses.
static struct text read_path(const struct mapping *mapping, pid_t tid, char path[PATH_MAX]) {
    char link[80];
    snprintf(link, sizeof(link), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start,
             mapping->end);
    ssize_t size = readlink(link, path, PATH_MAX);
    return (struct text){path, size < 0 ? 0 : size};
}

// A line is "START-END rwxp OFFSET DEVICE INODE PATH".
static bool parse_mapping(struct mappings *mappings, pid_t tid, struct text line,
                          struct mapping *mapping) {
    struct text mode, offset, device, inode;
    if (!text_take_hex(&line, &mapping->start) || !text_take_prefix(&line, "-") ||
        !text_take_hex(&line, &mapping->end) || !text_take_word(&line, &mode) || mode.size < 3 ||
        !text_take_word(&line, &offset) || !text_take_word(&line, &device) ||
        !text_take_word(&line, &inode))
        return false;
    mapping->protection = (mode.data[0] == 'r' ? PROT_READ : 0) |
                          (mode.data[1] == 'w' ? PROT_WRITE : 0) |
                          (mode.data[2] == 'x' ? PROT_EXEC : 0);
    while (text_take_prefix(&line, " "))
        continue;
    // The kernel writes a newline as \012, and a backslash as it is.
    char path[PATH_MAX];
    bool is_ambiguous = memchr(line.data, '\\', line.size);
    set_path(mappings, mapping, is_ambiguous ? read_path(mapping, tid, path) : line);
    return text_to_hex(offset, &mapping->offset) && text_to_decimal(inode, &mapping->inode);
}

static bool mapping_equal(const struct mapping *a, const struct mapping *b) {
    return a->start == b->start && a->end == b->end && a->offset == b->offset &&
           a->inode == b->inode && a->protection == b->protection;
}

static bool shares_time_namespace(pid_t tid) {
    SCOPED(freep) char *path = xasprintf("/proc/%d/ns/time", tid);
    struct stat ours, theirs;
    return stat("/proc/self/ns/time", &ours) != 0 ||
           (stat(path, &theirs) == 0 && theirs.st_ino == ours.st_ino);
}

void mappings_read(struct mappings *mappings, pid_t tid) {
    uint64_t start = clock_now();
    SCOPED(buffer_deinit) struct buffer text = {0};
    if (!proc_read(&text, "/proc/%d/maps", tid))
        return;
    __typeof__(mappings->list) list = {0};
    for (struct text rest = buffer_text(&text), line; rest.size;
         rest = text_skip(rest, line.size + 1)) {
        const char *end = memchr(rest.data, '\n', rest.size);
        line = (struct text){rest.data, end ? (size_t)(end - rest.data) : rest.size};
        struct mapping mapping = {0};
        // The process runs on, so one read of the file may overlap the last.
        if (!parse_mapping(mappings, tid, line, &mapping) ||
            (list.count && mapping.start < VECTOR_LAST(&list)->end))
            continue;
        const struct mapping *old = mappings_find(mappings, mapping.start);
        VECTOR_PUSH(&list, old && mapping_equal(old, &mapping) && old->path == mapping.path
                               ? *old
                               : mapping);
    }
    vector_deinit(&mappings->list);
    mappings->list = list;
    mappings->shares_clocks = shares_time_namespace(tid);
    mappings->is_incomplete = false;
    mappings->has_unwritten_code = true;
    mappings->read_at = clock_now();
    mappings->read_cost = mappings->read_at - start;
}

void mappings_refresh(struct mappings *mappings, pid_t tid) {
    uint64_t wait = mappings->is_incomplete ? WAIT_IF_INCOMPLETE : WAIT_IF_POLLING;
    if ((mappings->is_incomplete || mappings->needs_polling) &&
        clock_now() - mappings->read_at >= wait * mappings->read_cost)
        mappings_read(mappings, tid);
}

void mappings_deinit(struct mappings *mappings) {
    vector_deinit(&mappings->list);
    names_deinit(&mappings->paths);
    *mappings = (struct mappings){0};
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address) {
    size_t index = VECTOR_BISECT(item, &mappings->list, item->end <= address);
    if (index == mappings->list.count || mappings->list.items[index].start > address)
        return NULL;
    return &mappings->list.items[index];
}

// `mapping` takes the place of those that it overlaps.
static struct mapping *replace(struct mappings *mappings, struct mapping mapping) {
    size_t first = VECTOR_BISECT(item, &mappings->list, item->end <= mapping.start);
    size_t end = VECTOR_BISECT(item, &mappings->list, item->start < mapping.end);
    if (first == end)
        VECTOR_INSERT(&mappings->list, end++);
    struct mapping *items = mappings->list.items;
    memmove(&items[first + 1], &items[end], (mappings->list.count - end) * sizeof(*items));
    mappings->list.count -= end - first - 1;
    items[first] = mapping;
    if (mapping.protection & PROT_EXEC) {
        mappings->has_unwritten_code = true;
        mappings->is_incomplete |= mapping.inode != 0; // a new library has data too
    }
    return &items[first];
}

static struct mapping *ask_kernel(struct mappings *mappings, int maps, uint64_t address,
                                  struct mapping *known) {
    char path[PATH_MAX];
    struct map_query query = {
        .size = sizeof(query), .address = address, .name_size = sizeof(path), .name = path};
    if (ioctl(maps, MAP_QUERY, &query) != 0) {
        mappings->needs_polling = errno == ENOTTY;
        return NULL;
    }
    struct mapping mapping = {
        .start = query.start,
        .end = query.end,
        .offset = query.offset,
        .inode = query.inode,
        .protection = (int)query.permissions & (PROT_READ | PROT_WRITE | PROT_EXEC),
    };
    if (known && mapping_equal(known, &mapping))
        return known;
    set_path(mappings, &mapping, text_from(query.name_size ? path : ""));
    return replace(mappings, mapping);
}

// Only code is checked, since a wrong name for it would spoil the profile.
static struct mapping *trust_list(struct mappings *mappings, pid_t tid, struct mapping *known) {
    char path[PATH_MAX];
    if (known && known->protection != PROT_NONE &&
        (!(known->protection & PROT_EXEC) || !known->inode ||
         text_is(read_path(known, tid, path), known->path)))
        return known;
    mappings->is_incomplete = true;
    return NULL;
}

const struct mapping *mappings_check(struct mappings *mappings, pid_t tid, int maps,
                                     uint64_t address) {
    struct mapping *known = (struct mapping *)mappings_find(mappings, address), *found = NULL;
    if (known && known->checked_in == mappings->epoch)
        return known;
    if (!mappings->needs_polling)
        found = ask_kernel(mappings, maps, address, known);
    if (mappings->needs_polling)
        found = trust_list(mappings, tid, known);
    if (found)
        found->checked_in = mappings->epoch;
    return found;
}

struct mapping_span mappings_near(const struct mappings *mappings, const struct mapping *mapping) {
    const struct mapping *first = mappings->list.items, *end = first + mappings->list.count;
    return (struct mapping_span){mapping - min_u64(MOST_SEGMENTS, mapping - first),
                                 mapping + min_u64(MOST_SEGMENTS + 1, end - mapping)};
}

enum region mappings_region(const struct mappings *mappings, const struct mapping *mapping) {
    if (strcmp(mapping->path, "[stack]") == 0)
        return REGION_STACK;
    bool is_bss = mapping > mappings->list.items && !*mapping->path &&
                  mapping[-1].end == mapping->start && mapping[-1].protection & PROT_WRITE;
    uint64_t inode = mapping[-is_bss].inode;
    struct mapping_span near = mappings_near(mappings, mapping);
    for (const struct mapping *other = near.first; inode && other < near.end; other++)
        if (other->inode == inode && other->protection & PROT_EXEC)
            return REGION_STATIC;
    return REGION_HEAP;
}
