#include "import/formats/formats.h"
#include "support/io/file.h"

enum { READ_SIZE = 1 << 20 };

bool foreign_recognizes(struct text head) {
    head = text_skip_bom(head);
    return !memchr(head.data, 0, head.size) &&
           (callgrind_recognizes(head) || vtune_recognizes(head));
}

// Of what was counted and not of the bytes, so that it is the same however the file was saved.
static uint64_t identify(const struct foreign_profile *profile) {
    uint64_t hash = 0;
    VECTOR_FOR_EACH (count, &profile->counts)
        hash = hash_combine(hash, count->count);
    return hash;
}

struct error *foreign_read(struct foreign_profile *profile, struct stream *input,
                           struct warnings *warnings) {
    SCOPED(buffer_deinit) struct buffer bytes = {0};
    for (size_t known = SIZE_MAX; known != bytes.count;) {
        known = bytes.count;
        if (max_u64(input->size, known) > FILE_MOST_BYTES - READ_SIZE)
            return error_too_large(input->name);
        TRY(error_wrap(stream_read(input, READ_SIZE, &bytes), "%s", input->name));
    }
    struct text text = text_skip_bom(buffer_text(&bytes));
    if (memchr(text.data, 0, text.size))
        return error_hint(error_new("%s: the text holds a NUL byte", input->name),
                          "copy the file again");
    struct error *warning = NULL;
    struct error *err = callgrind_recognizes(text) ? callgrind_parse(profile, text, &warning)
                                                   : vtune_parse(profile, text, &warning);
    if (warning)
        warnings_add(warnings, error_wrap(warning, "%s", input->name));
    profile->id = identify(profile);
    return error_wrap(err, "%s", input->name);
}

void foreign_deinit(struct foreign_profile *profile) {
    names_deinit(&profile->names);
    vector_deinit(&profile->events);
    vector_deinit(&profile->costs);
    vector_deinit(&profile->counts);
    vector_deinit(&profile->calls);
    vector_deinit(&profile->jumps);
}

uint64_t foreign_cost_of(const struct foreign_profile *profile, const struct foreign_cost *cost,
                         uint32_t event) {
    for (size_t i = cost->first_count; i < cost->end_count; i++)
        if (profile->counts.items[i].event == event)
            return profile->counts.items[i].count;
    return 0;
}
