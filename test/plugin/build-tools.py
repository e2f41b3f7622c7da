# REQUIRES: ccache, libtool
# RUN: python3 %s %t %S/Inputs/remarks.txt
"""What builds with -O2 builds with the flags too, however a project's tools pass them on."""
import os
import re
import shutil
import sys

from harness import load, make_profile, same, save
from placement import Program, clang, flags, run

run("make-profile", sys.argv[2], "-o", "app.prof")
save("app.c", "long hits = 1; int main() { return hits - 1; }")
save("code.S", ".text\n")
save("code.s", ".text\n")
REQUESTS = ["--record"], ["app.prof"], ["app.prof", "--no-plugin"]

os.environ["CCACHE_DIR"] = os.path.abspath("cache")
for request in REQUESTS:
    for prefix, *rest in (["env", "code.S"], ["env", "code.s"], ["ccache", "app.c"],
                          ["env", "-save-temps", "-gdwarf-4", "app.c"]):
        for part in [], ["--compile"]:
            save("out.o", "old")
            done = run(prefix, "clang", "-O2", "-Werror", *flags(*request, *part), "-c", *rest,
                       "-o", "out.o")
            same((done.stdout + done.stderr, load("out.o")[:4]), ("", b"\x7fELF"))

# With the same flags, a changed profile is compiled again, and is a dependency for make.
shutil.copy("app.prof", "changing.prof")
command = ["ccache", "clang", "-O2", *flags("changing.prof"), "-MD", "-c", "app.c"]
run(*command)
assert b".data.hot" in load("app.o") and b"changing.prof" in load("app.d")
make_profile("changing.prof", "main:10:1\n 0: 1\n")
run(*command)
assert b".data.hot" not in load("app.o")

# libtool puts the compiler's flags on the link too, and keeps only those that it knows. Before
# 2.4.7 it does not know -fuse-ld.
with open(shutil.which("libtool")) as script:
    text = re.sub(r"(?m)^CC=.*", "CC=clang", script.read())
for libtool in save("new", text), save("old", text.replace("-fuse-ld=*", "-unknown")):
    tool = ["bash", libtool, "--tag=CC"]
    run(*tool, "--mode=compile", "clang", "-O2", *flags("app.prof", "--compile"), "-c", "app.c")
    run(*tool, "--mode=link", "clang", *flags("app.prof", "--compile"),
        *flags("app.prof", "--link"), "-rpath", "/usr/lib", "app.lo", "-o", "libapp.la")
    same(Program(".libs/libapp.so").section("hits").name, ".data.hot")

save("own.ld", "SECTIONS { . = 0x10000; .text : { *(.text*) } . = 0x20000; .own : { *(.data*) } }")
save("versions", "{ global: main; absent; local: *; };")
for linker in "lld", "bfd":
    chosen = flags("app.prof", "--linker", linker)
    own = clang("own", *chosen, "-nostdlib", "-static", "-Wl,-e,main", "-Town.ld", "app.c")
    same((own.section("hits").name, own.messages), (".own", ""))
    twice = clang("twice", *chosen, *chosen, "-Wl,-E", "app.c")
    same((twice.section("hits").name, twice.messages), (".data.hot", ""))
    clang("app.so", *chosen, "-shared", "-fPIC", "-Wl,--version-script=versions", "app.c")
same(clang("app", *flags("app.prof"), "-fuse-ld=gold", "app.c").output(), "")

# Two programs with a profile each share an object, which was compiled with the first.
make_profile("first.prof", "core:900:90\n 0: 90\nmain:100:1\n 0: 1\n")
make_profile("second.prof", "core:5000:500\n 0: 500\nmain:9000:500\n 0: 500 core:500\n")
save("core.c", "int core(int x) { return x - 1; }")
save("main.c", "int core(int); int main(int count, char **words) { return core(count); }")
for lto in "-flto=thin", "-flto":
    run("clang", "-O2", lto, *flags("first.prof"), "-c", "core.c")
    program = clang("second", lto, *flags("second.prof"), "main.c", "core.o")
    same((program.output(), program.messages), ("", ""))
    assert re.match(r"\.text\.hot", program.section("main").name)
