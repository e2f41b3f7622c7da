// llvm-profgen's unsymbolized profiles, which also steer the converter to any address or context.
#include "generate/unsymbolized.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct code_options options = fuzz_code_options();
    options.trim_cold = size & 1;
    for (int probes = 0; probes < 2; probes++) {
        SCOPED(profile_deinit) struct profile profile = {0};
        struct binary *binary = fuzz_program(probes);
        if (fuzz_succeeds(generate_from_unsymbolized(
                &(struct execution){.binary = binary}, (struct text){(const char *)data, size},
                binary_info(binary)->code_base, &options, &profile)))
            fuzz_check_writable(&profile, PROFILE_EXTBINARY);
    }
    return 0;
}
