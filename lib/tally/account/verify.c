// Decides whether a recording's samples really are of the binary that they were matched with.
//
// A build ID settles it. Without one, the code is the evidence: in the right binary every branch
// leaves from a branch instruction, and every timer sample is at the start of an instruction.
#include "tally/account/reading.h"

#include <inttypes.h>

enum {
    MOST_CHECKS = 512, // for each recording, of which there may be thousands
    LEAST_MISFITS = 6, // a few come from interrupts, and from data among the instructions
    DOUBTFUL_PERCENT = 10,
    WRONG_PERCENT = 40,
    LENIENT_WRONG_PERCENT = 75,
};

struct evidence {
    bool is_needed;
    uint64_t checks, misfits;
};

static void check_address(const struct reading *reading, struct evidence *evidence, uint64_t tagged,
                          size_t among, bool is_branch) {
    uint64_t address = tagged - tag_of(tagged);
    if (!tag_of(tagged) || !evidence[tag_index(tagged)].is_needed ||
        hash_u64(address) % (among / MOST_CHECKS + 1))
        return;
    struct binary *binary = reading_module(reading, tagged)->candidate->target.binary;
    if (!address || !binary_instructions_around(binary, address).count)
        return;
    const struct instruction *instruction = binary_instruction_at(binary, address);
    evidence += tag_index(tagged);
    evidence->checks++;
    evidence->misfits += !instruction || (is_branch && instruction->flow == FLOW_NEXT);
}

static void check_series(const struct reading *reading, struct evidence *evidence, size_t index) {
    const struct series *series = &reading->series.items[index];
    MAP_FOR_EACH (step, &series->steps)
        check_address(reading, evidence, step->key.from, series->steps.count, true);
    if (!series->steps.count)
        MAP_FOR_EACH (site, &series->sites)
            check_address(reading, evidence, site->key, series->sites.count, false);
}

static bool misfits_exceed(const struct evidence *evidence, unsigned percent) {
    return evidence->misfits >= LEAST_MISFITS &&
           evidence->misfits * 100 > evidence->checks * percent;
}

static struct error *misfit_error(const struct reading *reading, const struct module *module,
                                  const struct evidence *evidence) {
    return error_hint(
        error_new("%s: %" PRIu64 " of %" PRIu64 " addresses in %s do not fit its instructions, so "
                  "it looks rebuilt since it was recorded",
                  binary_info(module->candidate->target.binary)->path, evidence->misfits,
                  evidence->checks, reading->recording->stream->name),
        "pass the binary that was recorded, or record this one again");
}

// Takes `why` over. Null means that the module was never the binary at all.
static void refuse(struct reading *reading, struct module *module, struct error *why) {
    reading->module_uses[tag_index(module->tag)].is_refused = true;
    if (module->refusal || module->match == MATCH_SHAPE)
        error_free(why);
    else
        module->refusal = why;
}

static void verify_by_code(struct reading *reading, struct module *module,
                           const struct evidence *evidence) {
    const struct tally_options *options = reading->catalog->options;
    const char *path = binary_info(module->candidate->target.binary)->path;
    bool is_lenient = options->quirks.trust_all_branches && module->match != MATCH_SHAPE;
    if (misfits_exceed(evidence, is_lenient ? LENIENT_WRONG_PERCENT : WRONG_PERCENT))
        refuse(reading, module, misfit_error(reading, module, evidence));
    else if (module->match == MATCH_SHAPE &&
             evidence->misfits * 100 >= evidence->checks * DOUBTFUL_PERCENT)
        refuse(reading, module, NULL);
    else if (misfits_exceed(evidence, DOUBTFUL_PERCENT))
        warnings_add(options->warnings, misfit_error(reading, module, evidence));
    else if (module->match == MATCH_SHAPE)
        recording_warn(reading->recording,
                       error_new("taking %s for %s, since its code fits the samples; there is no "
                                 "build ID to prove it",
                                 path, module->path));
    else if (module->match == MATCH_ASSUMED && evidence->checks && !reading->has_kernel_mapping)
        recording_warn(
            reading->recording,
            error_hint(
                error_new("no mapping of %s is recorded; taking it to lie where it was linked",
                          path),
                "give perf script --show-mmap-events"));
}

// A pipe gives its build IDs last, when the module has long been matched by name.
static bool verify_by_build_id(struct reading *reading, struct module *module) {
    const struct binary *binary = module->candidate->target.binary;
    if (module->match == MATCH_BUILD_ID)
        return true;
    struct build_id recorded = recording_build_id(reading->recording, module->path);
    if (recorded.size && !build_id_equal(&recorded, &binary_info(binary)->build_id))
        refuse(reading, module, wrong_build_error(binary, &recorded));
    return recorded.size;
}

void reading_verify_modules(struct reading *reading) {
    size_t count = reading->catalog->tagged.count;
    struct module **modules = reading->catalog->tagged.items;
    SCOPED(freep) struct evidence *evidence = xcalloc(count, sizeof(*evidence));
    reading->module_uses = xcalloc(count, sizeof(*reading->module_uses));
    for (size_t i = 0; i < count; i++)
        evidence[i].is_needed = !verify_by_build_id(reading, modules[i]);
    for (size_t i = 0; i < reading->series.count; i++)
        if (reading_uses(reading, i))
            check_series(reading, evidence, i);
    for (size_t i = 0; i < count; i++)
        if (evidence[i].is_needed)
            verify_by_code(reading, modules[i], &evidence[i]);
}
