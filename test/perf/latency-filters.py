# RUN: python3 %s %t
"""Events that sample only slow loads are marked, by their names or by their attributes."""
import subprocess

from harness import same, save
from recording import Event, Recording

FILTERED = ["cpu/mem-loads,ldlat=30/P", "cpu_core/mem-loads,ldlat=0x10/", "ibs_op/ldlat=128/",
            "ibs_op/cnt_ctl=1,l3missonly=1/", "mem_trans_retired.load_latency_gt_32:pp",
            "arm_spe_0/load_filter=1,min_latency=30/"]
UNFILTERED = ["cycles:u", "cpu/mem-loads/P", "cpu/mem-loads,ldlat=3/P", "cpu/mem-stores/P",
              "ibs_op/ldlat=0,swfilt=1/u", "ibs_op/l3missonly=0/", "arm_spe_0/min_latency=0/"]


def filtered(contents):
    return subprocess.check_output(["list-filtered-events", save("input", contents)],
                                   text=True).split()


def check(events, expected):
    recording = Recording(*events)
    recording.sample(5, 0x401000)
    same(filtered(recording.file()), expected)
    same(filtered(recording.pipe()), expected)


check([Event(name) for name in UNFILTERED + FILTERED], FILTERED)
same(filtered("".join(f"app 5 1.000001: 1000 {name}: 401000\n" for name in UNFILTERED + FILTERED)),
     FILTERED)
check([Event("slow", config=0x1cd, config1=30), Event("all", config=0x1cd, config1=3),
       Event("offcore", config=0x1b7, config1=30)], ["slow"])

# What perf inject makes of an SPE trace inherits its filter.
check([Event(FILTERED[-1]), Event("dummy:u"), Event("memory")], [FILTERED[-1], "memory"])
check([Event(UNFILTERED[-1]), Event("dummy:u"), Event("memory")], [])
