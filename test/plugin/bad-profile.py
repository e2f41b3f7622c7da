# RUN: python3 %s %t %S/Inputs/remarks.txt
"""A missing or damaged profile is one message, in clang and in opt. A plan is only a cache."""
import os
import struct
import subprocess
import sys

from harness import load, same, save
from placement import flags, run

run("make-profile", sys.argv[2], "-o", "app.prof")
good, use = load("app.prof"), flags("app.prof", "--compile")
plugin = next(flag for flag in use if flag.startswith("-fpass-plugin=")).split("=", 1)[1]
clang = "clang", "-O2", "-S", "-o-", *use, save("app.c", "long hits = 1;")
opt = "opt", f"-load-pass-plugin={plugin}", "-passes=hearth", "-disable-output", save("a.ll", "")
expected = run(*clang).stdout
assert ".data.hot." in expected


def refused(command, cause):
    done = subprocess.run(command, capture_output=True, text=True)
    same(done.returncode, 1)
    assert done.stderr.lower().count("error:") == 1 and cause in done.stderr, done.stderr


def offset_of(section_type):
    return struct.unpack_from("<Q", good, good.index(section_type + bytes(4)) + 16)[0]


def patched(offset, value):
    return good[:offset] + bytes([value]) + good[offset + 1:]


plan, table = offset_of(b"PTRH"), offset_of(b"HTRH")
for contents, cause in [(b"", "app.prof: the file is empty"),
                        (b"\1\2\3", "app.prof: not a sample profile"),
                        (good[:-1], "app.prof: the profile is cut short"),
                        (patched(plan + 30, good[plan + 30] ^ 1), "placement plan is damaged"),
                        (patched(table, 99), "app.prof: a newer Hearth wrote this profile")]:
    save("app.prof", contents)
    refused(clang, cause)
    refused([*opt, "-hearth-profile=app.prof"], cause)

save("app.prof", patched(plan, 99))
same(run(*clang).stdout, expected)

os.remove("app.prof")
refused(clang, "app.prof")
refused([*opt, "-hearth-profile=app.prof"], "app.prof: cannot open")
refused(opt, "no profile was named")
