// Building and reading JSON with json-c. A value belongs to the object or list that it was added to.
#pragma once

#include "support/containers/buffer.h"

#include <json-c/json.h>

// The guard for a value that has no owner yet.
static inline void json_releasep(json_object **value) {
    json_object_put(*value);
}

// These and all below end the process if memory runs out.
json_object *json_new_object(void);

// Bytes that are not UTF-8 become U+FFFD.
json_object *json_text(const char *string);

// `key` is copied.
void json_set_count(json_object *object, const char *key, uint64_t count);
void json_set_share(json_object *object, const char *key, uint64_t part, uint64_t whole);
void json_set_real(json_object *object, const char *key, double value);
void json_set_flag(json_object *object, const char *key, bool flag);
void json_set_string(json_object *object, const char *key, const char *string);
PRINTF_LIKE(3) void json_set_format(json_object *object, const char *key, const char *format, ...);

// These add an empty container and return it.
json_object *json_set_object(json_object *object, const char *key);
json_object *json_set_list(json_object *object, const char *key);
json_object *json_append_object(json_object *list);

void json_append_string(json_object *list, const char *string);

// A missing member, or any member of null, reads as null, zero or empty.
json_object *json_member(json_object *object, const char *key);
uint64_t json_count(json_object *object, const char *key);
double json_real(json_object *object, const char *key);
const char *json_string(json_object *object, const char *key);
size_t json_length(json_object *list);

// `item` is each object of `list`, which may be null, in turn.
#define JSON_FOR_EACH(item, list)                                                                  \
    for (struct json_walk item##_ = {(list), 0}; item##_.items; item##_.items = NULL)              \
        for (json_object * item; (item = json_object_array_get_idx(item##_.items, item##_.next++));)

struct json_walk {
    json_object *items;
    size_t next;
};

// The text lives as long as `value`.
const char *json_encode(json_object *value, int style);

// Appends `value`, indented and ended by a newline.
void json_write(json_object *value, struct buffer *out);
