// Writes what `perf script` would print for a run of a binary, without running it: a seeded random
// walk follows its calls, returns and jumps. That works for any architecture and needs no counters.
//
// usage: walk-binary BINARY [--seed N] [--samples N] [--stacks] [--noise PERCENT] [--accesses FILE]
//                           [--name PATH]
#include "binary/symbols.h"
#include "perf/sample.h"
#include "support/hash.h"

#include <elf.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#define LIBRARY ((uint64_t)0x7f1234560000)
#define PIE_BIAS ((uint64_t)0x555555554000)

enum { HISTORY = 32, MOST_FRAMES = 40, PAGE = 4096, PID = 4242 };

struct walker {
    struct binary *binary;
    uint64_t bias, seed, draws;
    unsigned noise;
    FILE *accesses;
    VECTOR(const struct symbol *) functions, vtables;
    VECTOR(uint64_t) returns;
    uint64_t at; // a link-time address, or one in the library
    struct branch history[HISTORY];
    uint64_t taken;
};

static uint64_t draw(struct walker *walker, uint64_t limit) {
    return hash_combine(walker->seed, ++walker->draws) % limit;
}

// Each place has its few favourites, so that a profile has hot parts and cold ones.
static uint64_t draw_at(struct walker *walker, uint64_t limit) {
    uint64_t favourite = __builtin_ctzll(draw(walker, 16) | 16) / 2;
    return hash_combine(walker->seed + favourite, walker->at) % limit;
}

static bool is_noisy(struct walker *walker) {
    return draw(walker, 100) < walker->noise;
}

static uint64_t loaded(const struct walker *walker, uint64_t address) {
    return address >= LIBRARY ? address : address + walker->bias;
}

static void jump(struct walker *walker, uint64_t target) {
    walker->history[walker->taken++ % HISTORY] =
        (struct branch){loaded(walker, walker->at), loaded(walker, target)};
    walker->at = target;
}

static void call(struct walker *walker, uint64_t size, uint64_t target) {
    VECTOR_PUSH(&walker->returns, walker->at + size);
    jump(walker, target);
}

static uint64_t favourite_function(struct walker *walker) {
    return walker->functions.items[draw_at(walker, walker->functions.count)]->address;
}

static void leave(struct walker *walker) {
    jump(walker, walker->returns.count ? walker->returns.items[--walker->returns.count] : LIBRARY);
}

// The library returns, or calls back. With nothing to return to, it calls any function.
static void step_outside(struct walker *walker) {
    if (walker->at < LIBRARY)
        jump(walker, LIBRARY + 0x100);
    walker->at += 8;
    if (!walker->returns.count)
        call(walker, 2, walker->functions.items[draw(walker, walker->functions.count)]->address);
    else if (draw(walker, 16))
        leave(walker);
    else
        call(walker, 2, favourite_function(walker));
}

static void read_vtable(struct walker *walker) {
    if (!walker->accesses || !walker->vtables.count)
        return;
    const struct symbol *vtable = walker->vtables.items[draw_at(walker, walker->vtables.count)];
    fprintf(walker->accesses,
            "1 0x100 [0x40]: PERF_RECORD_SAMPLE(IP, 0x4002): %d/%d: 0x%" PRIx64
            " period: 1 addr: 0x%" PRIx64 "\n",
            PID, PID, loaded(walker, walker->at),
            loaded(walker, vtable->address + vtable->size - 8));
}

// A switch, or a tail call through a pointer.
static uint64_t indirect_target(struct walker *walker) {
    struct instructions around = binary_instructions_around(walker->binary, walker->at);
    return around.count > 30 ? around.items[draw(walker, around.count)].address
                             : favourite_function(walker);
}

static void step(struct walker *walker) {
    const struct instruction *instruction = binary_instruction_at(walker->binary, walker->at);
    if (walker->returns.count > MOST_FRAMES || !draw(walker, 3000)) {
        walker->returns.count = 0;
        instruction = NULL;
    }
    if (!instruction) {
        step_outside(walker);
    } else if (instruction->flow == FLOW_RETURN) {
        leave(walker);
    } else if (instruction->flow == FLOW_CALL) {
        call(walker, instruction->size, instruction->target);
    } else if (instruction->flow == FLOW_INDIRECT_CALL) {
        read_vtable(walker);
        call(walker, instruction->size, favourite_function(walker));
    } else if (instruction->flow == FLOW_INDIRECT_JUMP) {
        jump(walker, indirect_target(walker));
    } else if (instruction->flow == FLOW_JUMP || (instruction->flow == FLOW_CONDITIONAL_JUMP &&
                                                  draw_at(walker, 2) ^ !draw(walker, 8))) {
        jump(walker, instruction->target);
    } else {
        walker->at += instruction->size;
    }
}

// Noise is what hardware does: it loses frames and entries, repeats them, and gives odd addresses.
static void print_sample(struct walker *walker, bool with_stack) {
    if (with_stack) {
        printf("\n\t%16" PRIx64 "\n", loaded(walker, walker->at));
        for (size_t i = walker->returns.count; i-- > 0;)
            if (!is_noisy(walker))
                printf("\t%16" PRIx64 "\n",
                       loaded(walker, walker->returns.items[i]) + is_noisy(walker));
    } else {
        printf("%16" PRIx64, loaded(walker, walker->at));
    }
    for (uint64_t age = 1; age <= HISTORY; age++) {
        struct branch branch = walker->history[(walker->taken - age) % HISTORY];
        if (is_noisy(walker))
            branch = walker->history[draw(walker, HISTORY)];
        if (is_noisy(walker) && !draw(walker, 4))
            branch.from++;
        printf(" 0x%" PRIx64 "/0x%" PRIx64 "/P/-/-/1 ", branch.from, branch.to);
    }
    putchar('\n');
}

static void print_mappings(const struct walker *walker, const char *path, FILE *out,
                           bool data_too) {
    VECTOR_FOR_EACH (segment, &binary_info(walker->binary)->segments) {
        uint64_t start = align_down(segment->address, PAGE);
        if (segment->executable || data_too)
            fprintf(out,
                    "%sPERF_RECORD_MMAP2 %d/%d: [0x%" PRIx64 "(0x%" PRIx64 ") @ %#" PRIx64
                    " 08:01 1 0]: %s %s\n",
                    data_too ? "1 0x100 [0x40]: " : "", PID, PID, loaded(walker, start),
                    align_up(segment->address + segment->file_size, PAGE) - start,
                    align_down(segment->offset, PAGE), segment->executable ? "r-xp" : "r--p", path);
    }
    fprintf(out,
            "%sPERF_RECORD_MMAP2 %d/%d: [0x%" PRIx64
            "(0x1000) @ 0 08:01 2 0]: r-xp /lib/other.so\n",
            data_too ? "1 0x100 [0x40]: " : "", PID, PID, LIBRARY);
}

static void find_symbols(struct walker *walker) {
    const struct symbols *symbols = binary_symbols(walker->binary);
    VECTOR_FOR_EACH (symbol, symbols) {
        if (symbol->type == STT_FUNC && symbol->size && !strstr(symbol->name, ".cold"))
            VECTOR_PUSH(&walker->functions, symbol);
        if (symbol->size && text_starts_with(text_from(symbol->name), "_ZTV"))
            VECTOR_PUSH(&walker->vtables, symbol);
    }
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"seed", 1, NULL, 'r'},
                                            {"samples", 1, NULL, 'n'},
                                            {"stacks", 0, NULL, 's'},
                                            {"noise", 1, NULL, 'x'},
                                            {"accesses", 1, NULL, 'a'},
                                            {"name", 1, NULL, 'p'},
                                            {0}};
    struct walker walker = {.seed = 1, .at = LIBRARY};
    uint64_t samples = 200;
    bool with_stacks = false;
    const char *name = NULL;
    for (int key; (key = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (key) {
        case 'r':
            walker.seed = strtoull(optarg, NULL, 10);
            break;
        case 'n':
            samples = strtoull(optarg, NULL, 10);
            break;
        case 's':
            with_stacks = true;
            break;
        case 'x':
            walker.noise = strtoul(optarg, NULL, 10);
            break;
        case 'a':
            walker.accesses = walker.accesses ? walker.accesses : fopen(optarg, "w");
            break;
        case 'p':
            name = optarg;
            break;
        default:
            return 2;
        }
    }
    SCOPED(error_freep) struct error *err = optind < argc
                                                ? binary_open(argv[optind], NULL, &walker.binary)
                                                : error_new("name a binary");
    if (err) {
        fprintf(stderr, "walk-binary: %s\n", err->message);
        return 1;
    }
    walker.bias = binary_info(walker.binary)->is_relocatable ? PIE_BIAS : 0;
    find_symbols(&walker);
    name = name ? name : argv[optind];
    SCOPED(freep) char *path = xasprintf("%s%s", *name == '/' ? "" : "/", name);
    print_mappings(&walker, path, stdout, false);
    if (walker.accesses)
        print_mappings(&walker, path, walker.accesses, true);
    for (uint64_t i = 0; i < samples && walker.functions.count; i++) {
        for (uint64_t due = walker.taken + HISTORY + draw(&walker, 8); walker.taken < due;)
            step(&walker);
        for (uint64_t more = draw(&walker, 6); more; more--)
            step(&walker);
        print_sample(&walker, with_stacks);
    }
    vector_deinit(&walker.functions);
    vector_deinit(&walker.vtables);
    vector_deinit(&walker.returns);
    binary_close(walker.binary);
    return walker.accesses && fclose(walker.accesses) != 0;
}
