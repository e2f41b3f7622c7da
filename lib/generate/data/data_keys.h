// Gives each data object of a binary its key, and its row in the profile.
#pragma once

#include "binary/objects.h"
#include "profile/profile.h"

// An object in the binary, as the profile knows it.
struct keyed_object {
    struct name key;
    uint64_t address;
    enum region region;
    bool is_ambiguous; // another object has the same key
};

struct data_keys {
    struct data_objects objects;
    VECTOR(struct keyed_object) named; // in step with `objects.named`
    struct profile *profile;
};

// Adds a row for every object that has a symbol, so that an untouched one differs from a new one.
void data_keys_init(struct data_keys *keys, struct binary *binary, struct profile *profile);
void data_keys_deinit(struct data_keys *keys);

// The object that holds `address`. One with no symbol gets its row now.
struct keyed_object data_keys_at(struct data_keys *keys, uint64_t address);
