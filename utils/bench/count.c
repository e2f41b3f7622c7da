// The least that a converter must do: on one thread, read perf.data and count each distinct branch.
// It knows only the layout that stacks.py writes, in which a sample ends with its 32 branches.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE = 9, DEPTH = 32, BRANCH_SIZE = 24, DATA_OFFSET_AT = 40, TABLE_BITS = 21 };

static struct {
    uint64_t from, to, count;
} table[1 << TABLE_BITS];

static size_t distinct;

static void count_branch(const char *entry) {
    uint64_t ends[2];
    memcpy(ends, entry, sizeof(ends));
    size_t i = (ends[0] ^ ends[1] << 24) * 0x9e3779b97f4a7c15U >> (64 - TABLE_BITS);
    while (table[i].count && (table[i].from != ends[0] || table[i].to != ends[1]))
        i = (i + 1) % (1 << TABLE_BITS);
    if (!table[i].count++ && ++distinct == 1 << TABLE_BITS)
        abort();
    table[i].from = ends[0];
    table[i].to = ends[1];
}

// Returns the bytes that whole records took.
static size_t count_records(const char *bytes, size_t size) {
    struct {
        uint32_t type;
        uint16_t misc, size;
    } header;
    size_t at = 0;
    for (; size - at >= sizeof(header); at += header.size) {
        memcpy(&header, bytes + at, sizeof(header));
        if (header.size > size - at)
            break;
        for (size_t i = DEPTH; header.type == SAMPLE && i; i--)
            count_branch(bytes + at + header.size - i * BRANCH_SIZE);
    }
    return at;
}

int main(int argc, char **argv) {
    static char bytes[256 << 10];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    long start;
    if (!file || fseek(file, DATA_OFFSET_AT, SEEK_SET) || !fread(&start, sizeof(start), 1, file) ||
        fseek(file, start, SEEK_SET))
        return 1;
    for (size_t kept = 0, got; (got = fread(bytes + kept, 1, sizeof(bytes) - kept, file));) {
        size_t used = count_records(bytes, kept + got);
        kept = kept + got - used;
        memmove(bytes, bytes + used, kept);
    }
    printf("%zu\n", distinct);
    return fclose(file);
}
