#include "record/coverage.h"

size_t coverage_file(struct coverage *coverage, const char *path, const struct elf_file *file) {
    if (!file)
        return 0;
    for (size_t i = 0; i < coverage->files.count; i++)
        if (strcmp(coverage->files.items[i].path, path) == 0)
            return i + 1;
    VECTOR_PUSH(&coverage->files,
                (struct covered_file){.path = xstrdup(path),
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
    file->bursts += sample->tick.user_time != 0;
    struct halves weight = {0};
    weight.weights[half_of_time(sample->time)] = sample->period;
    split_half_add(&file->split, address + mapping->to_file_offset, weight);
}

// A sample counts once in each binary, at its newest address there.
void coverage_add(struct coverage *coverage, const struct mappings *mappings,
                  const struct sample *sample) {
    coverage->samples++;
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

struct sufficiency coverage_sufficiency(const struct coverage *coverage) {
    const struct covered_file *best = &(struct covered_file){0};
    VECTOR_FOR_EACH (file, &coverage->files)
        if (file->samples &&
            (file->has_line_tables == best->has_line_tables ? file->samples > best->samples
                                                            : file->has_line_tables))
            best = file;
    return sufficiency_assess(best->bursts, split_half_error(&best->split));
}

void coverage_deinit(struct coverage *coverage) {
    VECTOR_FOR_EACH (file, &coverage->files) {
        free(file->path);
        split_half_deinit(&file->split);
    }
    vector_deinit(&coverage->files);
}
