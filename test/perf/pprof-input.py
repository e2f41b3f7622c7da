# RUN: python3 %s %t | FileCheck %s
"""Profiles from pprof and gperftools are placed by their mappings, and every sample is counted."""
import gzip

from harness import build, convert, refused, same, save
from pprof import code_mapping, gperftools, pprof

BIAS = 0x555555554000
app, other = build("app"), build("other", "-O0")
alpha, beta = (BIAS + app.symbols[name][0] for name in ("alpha", "beta"))
ours = *code_mapping(app, BIAS), app.path, app.build_id.hex()

# In a fleet's profile, another program may have had the same addresses.
theirs = *code_mapping(app, BIAS), "/absent/other", other.build_id.hex()
samples = [([30], (1, alpha)), ([10], (1, beta), (1, alpha)), ([7], (2, alpha)), ([2], (0, 0x99)),
           ([5], (0, 0xffffffff81000000)), ([1],)]
plain = pprof([ours, theirs], samples)
expected = convert(save("plain", plain))
same((expected.used, sum(expected.dropped.values()), len(expected.dropped)), (40, 15, 4))
same((list(expected.totals), expected.dropped["kernel"]), (["alpha", "beta"], 5))
same(convert("-", stdin=gzip.compress(plain)).totals, expected.totals)
same(convert("-", stdin=gzip.compress(plain[:99]) + gzip.compress(plain[99:])).totals,
     expected.totals)

in_time = [([10 ** 7 * count], *stack) for (count,), *stack in samples]
same(convert(save("time", pprof([ours, theirs], in_time, [("cpu", "nanoseconds")]))).used, 40)

# The build ID finds a binary that the profile knows by another name, or by link-time addresses.
for mapping, bias in ((*ours[:3], "renamed", ours[4]), 0), ((0, 0, 0, "renamed", ours[4]), BIAS):
    moved = pprof([mapping], [([30], (1, alpha - bias)), ([10], (1, beta - bias))])
    same(convert(save("moved", moved), "--binary", "app").totals, expected.totals)

legacy = gperftools([ours], [(30, alpha, alpha), (10, beta), (3, 0x99)])
result = convert(save("legacy", legacy))
same((result.totals, result.used, sum(result.dropped.values())), (expected.totals, 40, 3))

# CHECK: error: {{.*}}build ID
refused(save("old", pprof([(*ours[:4], "ab" * 20)], samples[:2])), "--binary", "app")
# CHECK: error: heap: the pprof profile is of 'inuse_space', and not of processor time
refused(save("heap", pprof([ours], samples, [("inuse_space", "bytes")])))
# CHECK: error: names: the pprof profile has names and lines, but no addresses
refused(save("names", pprof([ours], [([3], (1, 0))])))
# CHECK: error: change: the pprof profile is a difference of two
refused(save("change", pprof([ours], [([-3], (1, alpha))])))
# CHECK: error: cut.gz: the pprof profile is damaged or cut short
refused(save("cut.gz", gzip.compress(plain)[:-9]))
# CHECK: error: cut: the profile from gperftools is cut short
refused(save("cut", legacy[:60]))
