// ELF, DWARF and pseudo-probes: converts samples that touch every part of the binary.
#include "fuzz.h"
#include "generate/generate.h"
#include "report/facts.h"

enum { SAMPLED_BYTES = 1024, CODE_STEP = 3, DATA_STEP = 24, SAMPLED_SEGMENTS = 8 };

static void sample_segment(const struct segment *segment, struct counts *counts) {
    uint64_t size = min_u64(segment->memory_size, SAMPLED_BYTES);
    for (uint64_t offset = 0; offset < size;
         offset += segment->executable ? CODE_STEP : DATA_STEP) {
        uint64_t address = segment->address + offset;
        struct access_key access = {
            .ip = ADDRESS_EXTERNAL, .address = address, .size = 4, .kind = ACCESS_READ};
        if (segment->executable)
            *u64_map_slot(&counts->ips, address) = offset + 1;
        else
            access_counts_slot(&counts->data.accesses, access)->count = offset + 1;
    }
}

static struct error *convert(const char *path) {
    SCOPED(binary_closep) struct binary *binary = NULL;
    TRY(binary_open(path, &(struct binary_options){0}, &binary));
    TRY(binary_check_convertible(binary));
    struct counts counts = {0};
    const struct binary_info *info = binary_info(binary);
    for (size_t i = 0; i < min_u64(info->segments.count, SAMPLED_SEGMENTS); i++)
        sample_segment(&info->segments.items[i], &counts);

    SCOPED(profile_deinit) struct profile profile = {0};
    struct code_options options = fuzz_code_options();
    options.list_symbols = true;
    SCOPED(execution_deinit) struct execution execution = execution_of(binary, &counts, 1);
    TRY(generate_profile(&execution, &options, &profile));
    fuzz_check_writable(&profile, PROFILE_EXTBINARY);
    struct fact_options views = {.binary = binary, .before = binary, .omit_source = true};
    json_object_put(facts_gather(&profile, &views));
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_succeeds(convert(fuzz_file(data, size)));
    return 0;
}
