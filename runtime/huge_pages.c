// Linked into a program, this asks for transparent huge pages under its heap and its hot code.
//
// It runs before main and defines no symbol. Whatever the system refuses is left as it was.
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    CODE_REACH = 8 << 20, // on either side of the hot code
    HEAP_SIZE = 1 << 30,
    USUAL_TOP_PAD = 128 << 10,
    LARGEST_MMAP_THRESHOLD = 32 << 20,
    MIMALLOC_SEGMENT = 32 << 20,
    MIMALLOC_LARGE_PAGES = 6, // the number of its option
};

extern void mi_option_enable(int option) __attribute__((weak));

static uintptr_t round_down(uintptr_t address) {
    return address / HUGE_PAGE * HUGE_PAGE;
}

static uintptr_t round_up(uintptr_t address) {
    return round_down(address + HUGE_PAGE - 1);
}

// glibc's heap keeps the advice only as far as it reaches now, so it is made large, and kept so.
// Memory that is never touched costs nothing.
static void advise_glibc(void) {
    uintptr_t start = (uintptr_t)sbrk(0);
    mallopt(M_MMAP_THRESHOLD, LARGEST_MMAP_THRESHOLD);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_TOP_PAD, HEAP_SIZE);
    void *volatile block = malloc(HUGE_PAGE);
    free(block);
    mallopt(M_TOP_PAD, USUAL_TOP_PAD);
    uintptr_t end = round_down((uintptr_t)sbrk(0));
    if (end > round_up(start))
        madvise((void *)round_up(start), end - round_up(start), MADV_HUGEPAGE);
}

// The option comes too late for the segment that mimalloc already has.
static void advise_mimalloc(void) {
    mi_option_enable(MIMALLOC_LARGE_PAGES);
    void *volatile block = malloc(1);
    if (block)
        madvise((char *)block - (uintptr_t)block % MIMALLOC_SEGMENT, MIMALLOC_SEGMENT,
                MADV_HUGEPAGE);
    free(block);
}

// A file's pages cannot be huge, so a copy takes their place, in one step.
static void move_code(uintptr_t start, size_t used) {
    size_t size = round_up(used);
    char *room =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return;
    char *copy = (char *)round_up((uintptr_t)room);
    bool has_moved = false;
    if (madvise(copy, size, MADV_HUGEPAGE) == 0) {
        memcpy(copy, (const void *)start, used);
        __builtin___clear_cache(copy, copy + used);
        has_moved = mprotect(copy, size, PROT_READ | PROT_EXEC) == 0 &&
                    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED;
    }
    munmap(room, copy - room + (has_moved ? 0 : size));
    munmap(copy + size, room + HUGE_PAGE - copy);
}

// The code must have its huge pages to itself, and the next segment shows that the gap is ours.
static int find_code(struct dl_phdr_info *binary, size_t size, void *hot_code) {
    (void)size;
    uintptr_t hot = (uintptr_t)hot_code;
    for (int i = 0; i + 1 < binary->dlpi_phnum; i++) {
        const ElfW(Phdr) *code = &binary->dlpi_phdr[i], *next = code + 1;
        uintptr_t start = binary->dlpi_addr + code->p_vaddr, end = start + code->p_memsz;
        if (code->p_type != PT_LOAD || hot < start || hot >= end)
            continue;
        uintptr_t first = hot - start > CODE_REACH ? round_down(hot - CODE_REACH) : start;
        uintptr_t last = end - hot > CODE_REACH ? round_up(hot + CODE_REACH) : end;
        if (code->p_flags == (PF_R | PF_X) && start % HUGE_PAGE == 0 && next->p_type == PT_LOAD &&
            binary->dlpi_addr + next->p_vaddr >= round_up(end))
            move_code(first, (last < end ? last : end) - first);
        return 1;
    }
    return 0;
}

// The linker puts this among the hot code, so its own address says where that is.
static __attribute__((constructor, section(".text.hot.hearth"))) void use_huge_pages(void) {
    int saved = errno;
    if (mi_option_enable)
        advise_mimalloc();
    else
        advise_glibc();
    dl_iterate_phdr(find_code, (void *)use_huge_pages);
    errno = saved;
}
