#include "record/coverage.h"

#include "binary/binary.h"

size_t coverage_file(struct coverage *coverage, const char *path, const struct elf_file *file) {
    if (!file)
        return 0;
    for (size_t i = 0; i < coverage->files.count; i++)
        if (strcmp(coverage->files.items[i].path, path) == 0)
            return i + 1;
    VECTOR_PUSH(&coverage->files,
                (struct covered_file){.path = xstrdup(path),
                                      .build_id = file->build_id,
                                      .is_program = elf_file_is_program(file),
                                      .has_line_tables = elf_file_section(file, ".debug_line")});
    return coverage->files.count;
}

static void add_address(struct coverage *coverage, const struct mapping *mapping, uint64_t address,
                        const struct sample *sample) {
    struct covered_file *file = &coverage->files.items[mapping->file - 1];
    if (file->last_sample == coverage->samples)
        return;
    file->last_sample = coverage->samples;
    file->samples++;
    file->bursts += file->last_burst != coverage->bursts;
    file->last_burst = coverage->bursts;
    struct halves weight = {0};
    weight.weights[half_of_time(sample->time)] = sample->period;
    halves_add(split_half_slot(&file->split, address + mapping->to_file_offset), weight);
}

// A sample counts once in each binary, at its newest address there.
void coverage_add(struct coverage *coverage, const struct mappings *mappings,
                  const struct sample *sample) {
    coverage->samples++;
    coverage->bursts += sample->tick.user_time != 0;
    const struct mapping *mapping = NULL;
    for (size_t i = 0; i < 2 * sample->branch_count; i++) {
        uint64_t address = i % 2 ? sample->branches[i / 2].from : sample->branches[i / 2].to;
        if (mapping && address - mapping->start < mapping->end - mapping->start)
            continue;
        mapping = mappings_find(mappings, address);
        if (mapping && mapping->file)
            add_address(coverage, mapping, address, sample);
    }
}

static bool is_likelier_target(const struct covered_file *a, const struct covered_file *b) {
    if (a->has_line_tables != b->has_line_tables)
        return a->has_line_tables;
    return a->is_program != b->is_program ? a->is_program : a->samples > b->samples;
}

// Null if the file is no longer the one that ran, or keeps its line tables elsewhere.
static struct binary *open_again(const struct covered_file *file) {
    SCOPED(binary_closep) struct binary *binary = NULL;
    if (!file->has_line_tables)
        return NULL;
    SCOPED(error_freep) struct error *err = binary_open(file->path, NULL, &binary);
    return !err && build_id_equal(&binary_info(binary)->build_id, &file->build_id) ? TAKE(binary)
                                                                                   : NULL;
}

struct coverage_verdict coverage_assess(const struct coverage *coverage) {
    const struct covered_file *best = &(struct covered_file){0};
    VECTOR_FOR_EACH (file, &coverage->files)
        if (file->samples && is_likelier_target(file, best))
            best = file;
    SCOPED(binary_closep) struct binary *binary = open_again(best);
    SCOPED(split_half_deinit) struct split_half usable = {0};
    double all = 0, kept = 0;
    MAP_FOR_EACH (site, &best->split) {
        double weight = (double)site->value.weights[0] + (double)site->value.weights[1];
        all += weight;
        if (binary && binary_lacks_line_tables_at(
                          binary, binary_code_at_offset(binary_info(binary), site->key)))
            continue;
        kept += weight;
        split_half_add(&usable, site->key, site->value);
    }
    return (struct coverage_verdict){
        sufficiency_assess(all ? (uint64_t)((double)best->bursts * (kept / all)) : 0,
                           split_half_error(&usable)),
        kept < all / 2};
}

void coverage_deinit(struct coverage *coverage) {
    VECTOR_FOR_EACH (file, &coverage->files) {
        free(file->path);
        split_half_deinit(&file->split);
    }
    vector_deinit(&coverage->files);
}
