#include "profile/io.h"

#include "profile/format/binary.h"
#include "profile/format/gcov.h"
#include "profile/format/text.h"
#include "support/io/file.h"

struct error *profile_encode(const struct profile *profile, const struct write_options *options,
                             struct buffer *out) {
    if (profile_format_is_gcov(options->format))
        return gcov_profile_encode(profile, options, out);
    if (options->format != PROFILE_TEXT)
        return binary_profile_encode(profile, options, out);
    text_profile_encode(profile, out);
    return NULL;
}

struct error *profile_write(const struct profile *profile, const struct write_options *options,
                            const char *path) {
    SCOPED(buffer_deinit) struct buffer bytes = {0};
    TRY(error_wrap(profile_encode(profile, options, &bytes), "%s", path));
    return file_replace(path, buffer_text(&bytes));
}

static struct error *error_not_a_profile(struct text bytes) {
    const char *what = !bytes.size                           ? "the file is empty"
                       : text_starts_with(bytes, "PERFILE2") ? "this is a recording, not a profile"
                       : text_starts_with(bytes, "\177ELF")  ? "this is a binary, not a profile"
                                                             : "not a sample profile";
    return error_hint(error_new("%s", what), "make one with hearth convert RECORDING -o PROFILE");
}

struct error *profile_decode_parts(struct profile *profile, struct text bytes, uint64_t wanted) {
    if (gcov_profile_version(bytes))
        TRY(gcov_profile_unwrap(&bytes));
    if (binary_profile_recognise(bytes))
        return binary_profile_decode(profile, bytes, wanted);
    if (!text_profile_recognise(bytes))
        return error_not_a_profile(bytes);
    return wanted & FUNCTIONS_BIT ? text_profile_decode(profile, bytes) : NULL;
}

struct error *profile_decode(struct profile *profile, struct text bytes) {
    return profile_decode_parts(profile, bytes, UINT64_MAX);
}

struct error *profile_read_tables(struct profile *profile, const char *path, uint64_t wanted) {
    SCOPED(buffer_deinit) struct buffer bytes = {0};
    TRY(file_read(path, &bytes));
    return error_wrap(profile_decode_parts(profile, buffer_text(&bytes), wanted), "%s", path);
}

struct error *profile_read(struct profile *profile, const char *path) {
    return profile_read_tables(profile, path, UINT64_MAX);
}
