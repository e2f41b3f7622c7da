# RUN: python3 %s %t %gcc
"""GCC itself reads the counts and the call targets, and Hearth's commands read the same file."""
import glob
import os
import re
import sys

from harness import INPUTS, hearth, load, make_profile, same, save, show
from placement import flags, run
from recording import Binary
from specimens import record_branches

gcc, source = sys.argv[2], os.path.join(INPUTS, "mixed.c")
run(gcc, "-O2", *flags("--compiler", gcc, "--record"), source, "-o", "recorded")
recording = record_branches(Binary("recorded")).write("perf.data")
assert "--compiler gcc" in hearth("convert", recording, "--format=gcov", "-o", "app.afdo")[1]
hearth("convert", recording, "-o", "app.prof")
same(show("app.afdo")["functions"], show("app.prof")["functions"])
run(gcc, "-O2", "-Wall", "-Werror", *flags("--compiler", gcc, "app.afdo"), source, "-o", "app")
run("./app", "briefly")
assert set(flags("app.afdo")) >= set(flags("--compiler", gcc, "app.afdo"))

is_new = int(run(gcc, "-dumpversion").stdout.split(".")[0]) >= 16
own_format, other_format = ("gcov3", "gcov") if is_new else ("gcov", "gcov3")
save("odds.c", """volatile int sink;
void (*volatile hook)(void);
void target(void) { sink = 3; }
static inline void inner(int key) {
    if (key)
        sink = 1;
    else
        hook();
}
void work(int key) {
    inner(key);
}
""")
make_profile("odds.prof", """work:90000:10000
 0: 10000
 1: inner:80000
  1: 10000
  2: 1300
  4: 8700 target:8700
 2: 10000
target:9000:8700
 0: 8700
""")
hearth("merge", "odds.prof", "--format", own_format, "-o", "odds.afdo")
run(gcc, "-O2", *flags("--compiler", gcc, "odds.afdo"), "-fdump-ipa-afdo-blocks-details", "-c",
    "odds.c")
dump = load(*glob.glob("odds.c.*.afdo")).decode()
assert "[13.0%" in dump and "[87.0%" in dump, dump
assert re.search("direct call .* => target", dump), dump

hearth("merge", "odds.afdo", "--format", other_format, "-o", "other.afdo")
for profile, words in ("other.afdo", f"--format {own_format} "), ("app.prof", "with --format gcov"):
    assert words in hearth("flags", "--compiler", gcc, profile, status=1)[1]
assert "is for GCC" in hearth("flags", "--compiler", "clang", "app.afdo", status=1)[1]
assert "cut short" in hearth("show", save("cut", load("app.afdo")[:-3]), status=1)[1]
assert "cut short" in hearth("flags", "--compiler", gcc, "cut")[1]
hearth("merge", "app.afdo", "app.afdo", "-o", "sum.afdo")
same(load("sum.afdo")[:8], load("app.afdo")[:8])

# A CC that was set for some other build does not change what an existing script gets.
before = flags("app.prof")
os.environ["CC"] = gcc
same(flags("app.prof"), before)
assert "--compiler" in hearth("flags", "--record")[1]
