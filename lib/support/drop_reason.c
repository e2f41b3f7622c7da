#include "support/drop_reason.h"

#include <string.h>

const struct drop_description drop_descriptions[DROP_REASON_COUNT] = {
    [DROP_KERNEL] = {"kernel", "in the kernel", "record user space only, as with -e cycles:u"},
    [DROP_JIT] = {"jit", "in JIT code or other code with no file",
                  "clang did not compile that code; record a workload that runs less of it"},
    [DROP_UNMAPPED] = {"unmapped", "at addresses whose mapping was never recorded",
                       "give perf script --show-mmap-events, or convert the perf.data itself"},
    [DROP_OTHER_BINARY] = {"other_binary", "in other binaries",
                           "name one with --binary, or profile them all with --output-dir"},
    [DROP_MISSING_BINARY] = {"missing_binary", "in binaries that could not be found",
                             "pass them with --binary, or their root directory with --sysroot"},
    [DROP_WRONG_BUILD] = {"wrong_build_id", "in another build of the binary (wrong build ID)",
                          "pass the binary that was recorded, or record this one again"},
    [DROP_NO_LINE_TABLES] = {"no_line_tables", "in code built without line tables",
                             "build all of it with $(hearth flags --record), and record again"},
    [DROP_NO_BRANCHES] = {"no_branches", "whose branch stack is empty",
                          "a few are normal; for many, record with -j any,u"},
    [DROP_OTHER_EVENT] = {"other_event", "of other events", "choose one with --event"},
    [DROP_FILTERED] = {"filtered", "outside --pid or --time", "widen the filter to include them"},
    [DROP_MALFORMED] = {"malformed", "that are damaged or have no address",
                        "record again; for text, have perf script print the ip field"},
};

const struct drop_description *drop_description_find(const char *key) {
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        if (strcmp(drop_descriptions[reason].key, key) == 0)
            return &drop_descriptions[reason];
    return NULL;
}
