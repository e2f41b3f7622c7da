# REQUIRES: go, gperftools
# RUN: python3 %s %t
"""A real profile from gperftools converts, before and after pprof. pprof opens Hearth's export."""
import os
import re

from harness import build, convert, hearth, make_profile, same, save
from placement import run

# It runs until it has been sampled often enough.
save("spin.c", """#include <gperftools/profiler.h>
volatile long sink;
__attribute__((noinline)) void spin(void) {
    for (int i = 0; i < 10000000; i++)
        sink++;
}
int main(void) {
    struct ProfilerState state = {0};
    for (ProfilerStart("cpu"); state.samples_gathered < 20; ProfilerGetCurrentState(&state))
        spin();
    ProfilerStop();
}
""")


def flat_counts(*arguments):
    report = run("go", "tool", "pprof", "-top", "-nodefraction=0", *arguments).stdout
    return {name: int(count) for count, name in re.findall(r"(?m)^ +(\d+) .*% +(\S.*)$", report)}


for kind in "-pie", "-no-pie":
    build("app", kind, "-lprofiler", source=os.path.abspath("spin.c"))
    run("./app")
    run("go", "tool", "pprof", "-proto", "-output", "cpu.pb.gz", os.path.abspath("app"), "cpu")
    counts = flat_counts("-sample_index=0", "cpu.pb.gz")
    raw, packed = convert("cpu"), convert("cpu.pb.gz")
    same((raw.used, raw.totals), (packed.used, packed.totals))
    same(packed.used + sum(packed.dropped.values()), sum(counts.values()))
    hearth("export", "out.prof", "--format", "pprof", "-o", "out.pb.gz")
    exported = flat_counts("out.pb.gz")
    same((sum(exported.values()), max(exported, key=exported.get)), (packed.used, "spin"))

make_profile("lines.prof", """_Z4workv:1000:1
 1: 10
 2: 30
 3: inner:200
  1: 5
@sources function=_Z4workv file=/src/a.cpp line=10
@sources function=inner file=/src/a.h line=1
""")
hearth("export", "lines.prof", "--format", "pprof", "-o", "out.pb.gz")
same({name: count for name, count in flat_counts("-lines", "out.pb.gz").items() if count},
     {"work() /src/a.cpp:11": 200, "work() /src/a.cpp:12": 600, "inner /src/a.h:2": 200})
