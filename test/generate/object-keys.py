# RUN: python3 %s %t
"""An object's key is the same in any build, and tells apart statics of one name."""
import os
import re

from harness import same, save
from placement import Samples, clang, flags, run

for folder in "net", "disk":
    os.makedirs(f"one/{folder}")
    save(f"one/{folder}/util.c",
         f"static int count = 1; int *{folder}(void) {{ return &count; }}")
save("one/main.c", """#include <stdio.h>
    __attribute__((visibility("hidden"))) int hidden = 1;
    int *net(void), *disk(void), *volatile escaped;
    int main(void) {
        static int calls;
        escaped = net(), escaped = disk(), escaped = &calls, escaped = &hidden;
        fprintf(stderr, "a \\"literal\\" %p\\n", (void *)&stderr);
    }""")
os.symlink("one", "two")


def touched_keys(root, *options):
    for i, name in enumerate(["net/util.c", "disk/util.c", "main.c"]):
        source = os.path.abspath(f"{root}/{name}")
        run("clang", "-O2", "-c", *flags("--record"), "-fno-pic", *options, source, "-o", f"{i}.o")
    program = clang("app", *flags("--record"), "-no-pie", *options, "0.o", "1.o", "2.o")
    samples = Samples(program)
    copied = next(name for name in program.every if name.startswith("stderr"))
    got = next(section for section in program.sections if section.name == ".got.plt")
    for times, where in enumerate([*program.every["count"], "main.calls", "hidden", copied,
                                   program.address(b'a "lit') + 3, got.address + 24], 1):
        samples.touch(where, times)
    messages = samples.convert()
    rows = re.findall(r'@accesses object=("[^"]*"|\S+) offset=(\d+).* count=(\d+)',
                      run("make-profile", "--dump", "app.prof").stdout)
    return {int(count): (key.strip('"'), int(offset)) for key, offset, count in rows}, messages


keys, _ = touched_keys("one")
assert keys[6][0].startswith("<literal ") and keys[6][1] == 3
same({count: keys[count][0] for count in (1, 2, 3, 4, 5, 7)},
     {1: "net/util.c:count", 2: "disk/util.c:count", 3: "main.c:main.calls", 4: "hidden",
      5: "stderr", 7: "<.got.plt>"})
for options in ["-gdwarf-4", "-fuse-ld=bfd"], ["-gsplit-dwarf"], ["-flto=thin"], ["-flto"]:
    same(sorted(touched_keys("two", *options)[0].values()), sorted(keys.values()))

coarse, messages = touched_keys("one", "-gline-tables-only")
same([coarse[count] for count in (4, 5, 6)], [keys[count] for count in (4, 5, 6)])
assert "several statics are known as util.c:count" in messages
