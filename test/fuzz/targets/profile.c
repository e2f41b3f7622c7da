// Profiles in every format, through all that reads one: the plugin's plan, merging and the views.
#include "fuzz.h"
#include "layout/store.h"
#include "profile/merge.h"
#include "report/facts.h"
#include "report/terminal.h"

static void make_plan(const char *path) {
    SCOPED(plan_file_close) struct plan_file file = {0};
    fuzz_succeeds(plan_file_open(&file, path));
}

static void merge(const struct profile *profile) {
    SCOPED(profile_deinit) struct profile sum = {0};
    if (fuzz_succeeds(profile_merge(&sum, profile, 1, NULL)) &&
        fuzz_succeeds(profile_merge(&sum, profile, 3, NULL)))
        fuzz_check_writable(&sum, PROFILE_EXTBINARY);
}

static void show(struct profile *profile, struct binary *binary) {
    struct fact_options options = {
        .binary = binary, .before = binary, .after = binary, .omit_source = true};
    SCOPED(json_releasep) json_object *facts = facts_gather(profile, &options);
    SCOPED(buffer_deinit) struct buffer text = {0};
    terminal_write(facts, UINT32_MAX, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    make_plan(fuzz_file(data, size));
    SCOPED(profile_deinit) struct profile profile = {0};
    if (!fuzz_succeeds(profile_decode(&profile, (struct text){(const char *)data, size})))
        return 0;
    SCOPED(buffer_deinit) struct buffer text = {0};
    fuzz_succeeds(profile_encode(&profile, &(struct write_options){.format = PROFILE_TEXT}, &text));
    merge(&profile);
    show(&profile, size & 1 ? fuzz_program(profile.traits.probes) : NULL);
    struct code_options options = fuzz_code_options();
    struct execution execution = {.binary = fuzz_program(profile.traits.probes)};
    fuzz_succeeds(generate_code_again(&execution, &options, &profile));
    return 0;
}
