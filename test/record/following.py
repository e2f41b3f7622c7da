# RUN: python3 %s %t
"""The recorder follows threads, children, orphans, exec, dlopen and generated code."""
import os
import struct

from harness import convert, inspect, load, same
from recorder import build_busy, record


def sampled_binaries(*command):
    if os.path.exists("perf.data"):
        os.remove("perf.data")
    record("--", *command)
    return {os.path.basename(row["path"]) for row in inspect("perf.data")["binaries"]
            if row["samples"]}


def records():
    data = load("perf.data")
    at, size = struct.unpack_from("<QQ", data, 40)
    end = at + size
    while at < end:
        kind, size = struct.unpack_from("<I2xH", data, at)
        yield kind, data[at + 8:at + size]
        at += size


# Both are at one address, so only the exec tells them apart.
build_busy("app", "-no-pie")
build_busy("other", "-no-pie", "-O2")
assert {"app", "other"} <= sampled_binaries("sh", "-c", "./app exec ./other; true")
assert "often" in convert("perf.data", "--binary", "app").heads
assert "often" in convert("perf.data", "--binary", "other").heads

assert "app" in sampled_binaries("./app", "orphan")

build_busy("one.so", "-shared", "-fPIC")
build_busy("two.so", "-shared", "-fPIC", "-Dloaded=renamed")
assert {"one.so", "two.so"} <= sampled_binaries("./app", "dlopen", "./one.so", "./two.so")

sampled_binaries("./app", "generated")
for target in (0x10000003, 0x10000004):
    assert struct.pack("<QQ", 0x10000000, target) in load("perf.data")

COMM, SAMPLE = 3, 9
sampled_binaries("./app", "threads")
names = {body[4:8]: body[8:].split(b"\0")[0] for kind, body in records() if kind == COMM}
sampled = [names[body[12:16]] for kind, body in records() if kind == SAMPLE]
same({name for name in sampled if sampled.count(name) > len(sampled) / 10}, {b"first", b"second"})
