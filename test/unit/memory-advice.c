// RUN: %unit/memory-advice
#include "record/host/host.h"
#include "unit/unit.h"

#include <string.h>

static const char *advise(enum memory_pmu pmu, enum availability memory,
                          enum availability branches) {
    struct host host = {.timer = PRESENT,
                        .branch_sampling = branches,
                        .branch_event = "branches:u",
                        .memory_sampling = memory,
                        .memory_pmu = pmu,
                        .cannot_look_ahead = &(struct error){0},
                        .versions[TOOL_PERF] = "6.14"};
    struct advice advice = host_advise(&host);
    free(advice.command);
    return advice.data_command;
}

UNIT_TEST(ibs_is_filtered_by_software_or_system_wide) {
    assert_non_null(strstr(advise(MEMORY_INTEL_PEBS, PRESENT, PRESENT), "perf mem record"));
    assert_non_null(
        strstr(advise(MEMORY_AMD_IBS_FILTERED, PRESENT, PRESENT), "ibs_op/swfilt=1/u -d -W"));
    assert_non_null(strstr(advise(MEMORY_AMD_IBS, PRESENT, PRESENT), "ibs_op// -a -d -W"));
    assert_null(advise(MEMORY_AMD_IBS, DENIED, PRESENT));
}

UNIT_TEST(spe_is_turned_into_samples_even_without_branch_sampling) {
    assert_non_null(strstr(advise(MEMORY_ARM_SPE, PRESENT, ABSENT), "perf inject --itrace=M "));
}

UNIT_MAIN(cmocka_unit_test(ibs_is_filtered_by_software_or_system_wide),
          cmocka_unit_test(spe_is_turned_into_samples_even_without_branch_sampling))
