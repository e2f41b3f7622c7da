// perf.data, perf's text and pprof, all the way to a profile.
#include "fuzz.h"
#include "generate/generate.h"
#include "tally/tally.h"

static struct error *convert(const char *path, size_t variant) {
    SCOPED(warnings_deinit) struct warnings warnings = {0};
    const char *program = fuzz_program_path(variant & 1);
    struct tally_options options = {
        .binaries = &program,
        .binary_count = 1,
        .stack_use = variant & 2 ? STACKS_CONTEXTS : STACKS_UNUSED,
        .quirks = {variant & 4, variant & 4, variant & 4, variant & 4},
        .threads = 1,
        .warnings = &warnings,
    };
    SCOPED(stream_closep) struct stream *input = NULL;
    SCOPED(tally_closep) struct tally *tally = NULL;
    TRY(stream_open(path, &input));
    TRY(tally_open(&options, &tally));
    TRY(tally_add(tally, input));
    TRY(tally_finish(tally));

    assert(account_is_whole(tally_account(tally)));

    SCOPED(profile_deinit) struct profile profile = {0};
    struct code_options code = fuzz_code_options();
    struct target *target = tally_target(tally, 0);
    SCOPED(execution_deinit) struct execution execution =
        execution_of(target->binary, &target->counts, 1);
    TRY(generate_profile(&execution, &code, &profile));
    fuzz_check_writable(&profile, PROFILE_EXTBINARY);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_succeeds(convert(fuzz_file(data, size), size));
    return 0;
}
