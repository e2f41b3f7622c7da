// Finds a profile's objects in a binary, which may be another build. Borrows both.
#pragma once

#include "binary/binary.h"
#include "profile/profile.h"

struct object_index;

struct object_index *object_index_new(struct binary *binary, const struct profile *profile);
void object_index_free(struct object_index *index);
DEFINE_GUARD(struct object_index, object_index_free)

// Where the object with this key starts. Bytes with no name are found only in the recorded build.
bool object_index_address(const struct object_index *index, struct name object, uint64_t *address);

// Whether the object has another size than the profile says, so that its offsets mean little.
bool object_index_is_resized(const struct object_index *index, struct name object);

// The touched part as the source names it, or null. The caller frees the result.
char *object_index_field(struct object_index *index, const struct access_row *access);
