#include "report/json.h"

#include "support/text/quote.h"

#include <stdio.h>

json_object *json_text(const char *string) {
    SCOPED(freep) char *valid = quote_as_utf8(string);
    return json_object_new_string(valid);
}

static json_object *json_set(json_object *object, const char *key, json_object *value) {
    SCOPED(freep) char *valid_key = quote_as_utf8(key);
    json_object_object_add(object, valid_key, value);
    return value;
}

void json_set_count(json_object *object, const char *key, uint64_t count) {
    json_set(object, key, json_object_new_uint64(count));
}

void json_set_share(json_object *object, const char *key, uint64_t part, uint64_t whole) {
    double share = whole ? (double)part / (double)whole : 0;
    char digits[32];
    snprintf(digits, sizeof(digits), "%.6g", share);
    json_set(object, key, json_object_new_double_s(share, digits));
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

json_object *json_append_object(json_object *list) {
    json_object *object = json_object_new_object();
    json_object_array_add(list, object);
    return object;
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

void json_write(json_object *value, struct buffer *out) {
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    buffer_put_string(out, json_object_to_json_string_ext(value, style));
    buffer_put_u8(out, '\n');
}
