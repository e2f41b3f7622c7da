# RUN: python3 %s %t
"""The recorder follows threads, children, orphans, exec, dlopen and generated code."""
import os
import struct

from harness import build, convert, same
from recorder import MAPPING, NAME, SAMPLE, build_busy, record, records, samples


def has_sampled(name):
    def condition():
        spans, count = [], 0
        for kind, body in records():
            if kind == MAPPING and body[64:].split(b"\0")[0].endswith(name.encode()):
                spans.append(struct.unpack_from("<QQ", body, 8))
            if kind == SAMPLE:
                ip, = struct.unpack_from("<Q", body)
                count += any(0 <= ip - at < size for at, size in spans)
        return count > 500
    return condition


def has_branch(source, target):
    return lambda: any(struct.pack("<QQ", source, target) in body for body in samples())


def sampled_threads():
    names, sampled = {}, set()
    for kind, body in records():
        if kind == NAME:
            names[body[4:8]] = body[8:].split(b"\0")[0]
        if kind == SAMPLE:
            sampled.add(names[body[12:16]])
    return sampled


# The first two are at one address, so only the exec tells them apart.
build_busy("app", "-no-pie")
build_busy("other", "-no-pie", "-O2")
build_busy("one.so", "-shared", "-fPIC")
build_busy("two.so", "-shared", "-fPIC", "-Dloaded=renamed")
os.mkdir("two\nlines\\012")
build_busy("two\nlines\\012/odd")
build("deny", source="deny.c")

# With the kernel's answers for single mappings, and as before Linux 6.11.
for under in [], ["./deny", "map-query"]:
    record("sh", "-c", "./app exec ./other; true", under=under,
           until=[has_sampled("/app"), has_sampled("/other")])
    for name in "app", "other":
        assert "often" in convert("perf.data", "--binary", name).heads

    record("./app", "dlopen", "./one.so", "./two.so", under=under,
           until=[has_sampled("/one.so"), has_sampled("/two.so")])
    for name in "one.so", "two.so":
        assert "often" in convert("perf.data", "--binary", name).heads

    record("./app", "generated", under=under,
           until=[has_branch(0x10000000, 0x10000003), has_branch(0x10000000, 0x10000004)])

    record("./two\nlines\\012/odd", under=under, until=[has_sampled("/odd")])
    assert "often" in convert("perf.data").heads

record("./app", "orphan", until=[has_sampled("/app")])

# Two threads work among 500 that sleep.
messages = record("./app", "threads", until=[lambda: {b"first", b"second"} <= sampled_threads()])
same(messages.count("warning"), 0)
