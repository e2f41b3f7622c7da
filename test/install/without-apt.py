# RUN: python3 %s %t %root
"""On a system without apt, set-up lists just what is missing, and passes once nothing is."""
import os
import shutil
import subprocess
import sys

from harness import same, save


def link(*names):
    for name in names:
        os.symlink(shutil.which(name), f"bin/{name}")


def missing(**settings):
    done = subprocess.run([f"{sys.argv[2]}/utils/setup", "duktape-dev"], text=True,
                          capture_output=True, env={"PATH": os.path.abspath("bin"), **settings})
    found = [line.strip() for line in done.stderr.splitlines() if line.startswith("  ")]
    same(done.returncode, int(bool(found)))
    return found


os.mkdir("bin")
link("bash", "dirname", "cc", "c++", "cmake", "python3", "protoc-c", "clang-22", "ld.lld",
     "llvm-config-22")
ninja, duktape = missing(DUKTAPE=".")
assert ninja == "Ninja (on conda-forge: ninja)" and "DUKTAPE" in duktape, (ninja, duktape)
link("ninja")
save("duktape.c", "")
same(missing(DUKTAPE="."), [])
assert "Zydis 4" in missing(DUKTAPE=".", CC="cc -nostdinc")
