#include "support/containers/names.h"

struct name names_find(const struct names *names, struct text text) {
    const struct name *found = name_index_find(&names->index, text);
    return found ? *found : (struct name){0};
}

struct name names_intern_text(struct names *names, struct text text) {
    struct name name = names_find(names, text);
    if (name.id || !text.size)
        return name;
    text.data = arena_copy(&names->storage, text.data, text.size);
    VECTOR_PUSH(&names->strings, text.data);
    name.id = (uint32_t)names->strings.count;
    *name_index_slot(&names->index, text) = name;
    return name;
}

struct name names_intern(struct names *names, const char *string) {
    return names_intern_text(names, text_from(string));
}

int names_compare(const struct names *names, struct name a, struct name b) {
    return name_equal(a, b) ? 0 : strcmp(names_string(names, a), names_string(names, b));
}

void names_deinit(struct names *names) {
    arena_deinit(&names->storage);
    vector_deinit(&names->strings);
    name_index_deinit(&names->index);
}
