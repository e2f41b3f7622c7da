# RUN: python3 %s %t %S/Inputs/remarks.txt %build
"""The flags work from any prefix, match the recorded build, and keep a program's meaning."""
import glob
import os
import re
import shutil
import sys

from harness import hearth, same, save
from placement import Program, flags, run

run("make-profile", sys.argv[2], "-o", "app.prof")
for kind in "--record", "app.prof":
    compile_only, link_only = flags(kind, "--compile"), flags(kind, "--link")
    assert set(flags(kind)) >= set(compile_only + link_only)
    run("clang", "-Werror", "-c", *compile_only, save("app.c", "long hits = 1; int main() {}"))
    run("clang", "-Werror", *link_only, "app.o")
    run("clang", "-Werror", "-c", *flags(kind), "app.c")
    assert not re.search("visib|whole-program|math|fp-|lto|icf|gc-sec|-O", " ".join(
        flag.split("/")[0] for flag in flags(kind)))

save("probes.txt", "f.__uniq.1:5:1\n 1: 5\n !CFGChecksum: 7\n")
MATCHING = {"-fpseudo-probe-for-profiling", "-funique-internal-linkage-names"}
assert MATCHING <= set(flags("probes.txt")) and not MATCHING & set(flags("app.prof"))
assert not any("Plugin" in flag or "hearth.ld" in flag for flag in flags("app.prof", "--no-plugin"))
assert "mold reads no linker script" in hearth("flags", "app.prof", "--linker", "mold")[1]

for arguments, status in [([], 2), (["app.prof", "app.prof"], 2), (["-"], 2), (["absent"], 1),
                          (["app.c"], 1), (["--record", "--linker", "gold"], 2)]:
    output, messages = hearth("flags", *arguments, status=status)
    assert not output and messages.count("error:") == 1

prefix = "it's a $prefix, moved"
os.makedirs(f"{prefix}/bin")
shutil.copy(f"{sys.argv[3]}/bin/hearth", f"{prefix}/bin")
os.symlink(f"{prefix}/bin/hearth", "linked")
alone = run("./linked", "flags", "app.prof")
assert "is not installed" in alone.stderr and "Plugin" not in alone.stdout

os.makedirs(f"{prefix}/lib/hearth")
for path in glob.glob(f"{sys.argv[3]}/lib/[Hh]earth*.[sl][od]"):
    shutil.copy(path, f"{prefix}/lib/hearth")
shutil.copy("app.prof", prefix)
printed = run("./linked", "flags", f"{prefix}/app.prof").stdout.strip()
run("sh", "-c", f"cd '{os.getcwd()}/..' && clang -O2 -flto=thin {printed} -Wl,-E "
                f"'{os.getcwd()}/app.c' -o '{os.getcwd()}/app'")
same(Program("app").section("hits").name, ".data.hot")
