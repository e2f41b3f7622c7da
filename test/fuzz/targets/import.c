// The output of Cachegrind, Callgrind and VTune.
#include "import/import.h"
#include "fuzz.h"

static struct error *import(const char *path, bool probes) {
    SCOPED(stream_closep) struct stream *input = NULL;
    TRY(stream_open(path, &input));
    if (!foreign_recognizes(stream_head(input)))
        return NULL;
    SCOPED(warnings_deinit) struct warnings warnings = {0};
    SCOPED(profile_deinit) struct profile profile = {0};
    const char *program = fuzz_program_path(probes);
    struct import_options options = {
        .binaries = &program, .binary_count = 1, .threads = 1, .warnings = &warnings};
    TRY(import_profile(input, &options, &profile, &(struct import_result){0}));
    fuzz_check_writable(&profile, PROFILE_EXTBINARY);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_succeeds(import(fuzz_file(data, size), size % 4 == 0));
    return 0;
}
