#include "report/json.h"

#include "support/text/quote.h"

#include <errno.h>
#include <stdio.h>

json_object *json_new_object(void) {
    return require_memory(json_object_new_object());
}

json_object *json_text(const char *string) {
    SCOPED(freep) char *valid = quote_as_utf8(string);
    return require_memory(json_object_new_string(valid));
}

static json_object *json_set(json_object *object, const char *key, json_object *value) {
    SCOPED(freep) char *valid_key = quote_as_utf8(key);
    return require_memory(json_object_object_add(object, valid_key, require_memory(value)) ? NULL
                                                                                           : value);
}

void json_set_count(json_object *object, const char *key, uint64_t count) {
    json_set(object, key, json_object_new_uint64(count));
}

void json_set_share(json_object *object, const char *key, uint64_t part, uint64_t whole) {
    json_set_real(object, key, whole ? (double)part / (double)whole : 0);
}

void json_set_real(json_object *object, const char *key, double value) {
    char digits[32];
    snprintf(digits, sizeof(digits), "%.6g", value);
    json_set(object, key, json_object_new_double_s(value, digits));
}

void json_set_flag(json_object *object, const char *key, bool flag) {
    json_set(object, key, json_object_new_boolean(flag));
}

void json_set_string(json_object *object, const char *key, const char *string) {
    json_set(object, key, json_text(string));
}

void json_set_format(json_object *object, const char *key, const char *format, ...) {
    va_list values;
    va_start(values, format);
    SCOPED(freep) char *string = xvasprintf(format, values);
    va_end(values);
    json_set_string(object, key, string);
}

json_object *json_set_object(json_object *object, const char *key) {
    return json_set(object, key, json_object_new_object());
}

json_object *json_set_list(json_object *object, const char *key) {
    return json_set(object, key, json_object_new_array_ext(1));
}

static json_object *json_append(json_object *list, json_object *value) {
    return require_memory(json_object_array_add(list, value) ? NULL : value);
}

json_object *json_append_object(json_object *list) {
    return json_append(list, json_new_object());
}

void json_append_string(json_object *list, const char *string) {
    json_append(list, json_text(string));
}

json_object *json_member(json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

uint64_t json_count(json_object *object, const char *key) {
    return json_object_get_uint64(json_member(object, key));
}

double json_real(json_object *object, const char *key) {
    return json_object_get_double(json_member(object, key));
}

const char *json_string(json_object *object, const char *key) {
    const char *string = json_object_get_string(json_member(object, key));
    return string ? string : "";
}

size_t json_length(json_object *list) {
    return list ? json_object_array_length(list) : 0;
}

// json-c leaves out what it has no room for, and says so only through errno.
const char *json_encode(json_object *value, int style) {
    errno = 0;
    const char *text =
        json_object_to_json_string_ext(value, style | JSON_C_TO_STRING_NOSLASHESCAPE);
    return require_memory(errno == ENOMEM ? NULL : (void *)text);
}

void json_write(json_object *value, struct buffer *out) {
    buffer_put_string(out, json_encode(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
    buffer_put_u8(out, '\n');
}
