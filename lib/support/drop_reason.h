// Why a sample is not in the profile. The keys appear in JSON and in profiles, so they must not change.
#pragma once

enum drop_reason {
    DROP_KERNEL,
    DROP_JIT,
    DROP_UNMAPPED,
    DROP_OTHER_BINARY,
    DROP_MISSING_BINARY,
    DROP_WRONG_BUILD,
    DROP_NO_LINE_TABLES,
    DROP_NO_BRANCHES,
    DROP_OTHER_EVENT,
    DROP_FILTERED,
    DROP_MALFORMED,
    DROP_REASON_COUNT
};

struct drop_description {
    const char *key;
    const char *cause; // completes "N samples ..."
    const char *fix;
};

extern const struct drop_description drop_descriptions[DROP_REASON_COUNT];

// Null for a key that this version does not know.
const struct drop_description *drop_description_find(const char *key);
