// The things that recordings map, and the binaries on this machine that they stand for. A binary is
// opened once, however many recordings name it.
//
// Any thread may look a module up. What a module says about its binary never changes.
#pragma once

#include "perf/recording.h"
#include "tally/tally.h"

// A binary whose samples are counted. Which of them become targets is settled at the end.
struct candidate {
    struct target target;
    char *real_path;
    struct error *flaw;      // why a named binary cannot give a profile of code
    struct u64_map data_ips; // of data samples, which stand in when there is no other kind
    uint64_t used;
    bool has_code_samples, is_target;
};

enum match {
    MATCH_BUILD_ID,
    MATCH_NAME,
    MATCH_SHAPE,   // only the size and offset of its code agree, so the samples must prove it
    MATCH_ASSUMED, // no mapping was recorded: the binary is taken to lie where it was linked
};

// A tagged address is a link-time address, plus the tag of its module. A kernel's addresses count as
// negative, so they lie just below their tag.
enum { TAG_SHIFT = 48 };
#define TAG_REACH ((uint64_t)1 << (TAG_SHIFT - 1))

// A file with one build ID, or a kind of memory.
struct module {
    size_t index;
    const char *path;
    struct build_id build_id;
    bool is_file;
    enum region region; // of data in it, when it has no candidate

    struct candidate *candidate;
    enum match match;
    uint64_t tag;

    enum drop_reason reason; // without a candidate
    struct error *problem;   // if it might have been wanted

    // The tally's notes, for its explanations.
    uint64_t used, dropped[DROP_REASON_COUNT];
    struct error *refusal; // why the samples of a candidate did not fit it
};

struct module_key {
    struct name path;
    struct build_id id;
    bool has_shape; // a file's mappings that match by shape are a module of their own
    uint8_t padding[2];
};

DEFINE_BYTES_MAP(module_index, struct module_key, struct module *);

struct catalog {
    const struct tally_options *options;
    pthread_mutex_t lock;
    struct names paths;
    struct module_index index;
    VECTOR(struct module *) modules;
    VECTOR(struct module *) tagged;        // by tag, less one
    VECTOR(struct candidate *) candidates; // the named ones first
    size_t named_count;
    bool opens_nothing; // no module is to have a binary
    VECTOR(struct module *) assumed;
};

MUST_USE struct error *catalog_init(struct catalog *catalog, const struct tally_options *options);
void catalog_deinit(struct catalog *catalog);

// The module that `mapping` maps. Only the mapping's name has to be set.
const struct module *catalog_module(struct catalog *catalog, struct recording *recording,
                                    const struct change *mapping);

// The error for a binary whose build ID is not the `recorded` one.
MUST_USE struct error *wrong_build_error(const struct binary *binary,
                                         const struct build_id *recorded);

static inline size_t tag_index(uint64_t tagged_address) {
    return ((tagged_address + TAG_REACH) >> TAG_SHIFT) - 1;
}

static inline uint64_t tag_of(uint64_t tagged_address) {
    return (tagged_address + TAG_REACH) >> TAG_SHIFT << TAG_SHIFT;
}

// The link-time address, or ADDRESS_EXTERNAL unless it lies in the module with `tag`.
static inline uint64_t untag(uint64_t tagged_address, uint64_t tag) {
    return tag_of(tagged_address) == tag ? tagged_address - tag : ADDRESS_EXTERNAL;
}
