# RUN: python3 %s %t
"""The profile says when the allocator is worth replacing, and the heap's flags take effect."""
import os
import re

from harness import hearth, make_profile, same, save, show
from placement import clang, flags, run
from recording import BRANCH_STACK, ELSEWHERE, RAW, Event, Recording, burst

source = save("app.c", """#include <stdio.h>
#include <stdlib.h>
int main(void) {
    for (int i = 0; i < 100; i++)
        *(volatile char *)malloc(100000) = 1;
    printf("%p %p\\n", malloc(100000), (void *)main);
    FILE *maps = fopen("/proc/self/smaps", "r");
    for (int c; (c = getc(maps)) != EOF;)
        putchar(c);
}
""")
profile = make_profile("app.prof", "main:100:1\n 1: 1\n")


def regions(*options):
    """Whether mimalloc is loaded, and whether the heap and the code are to have huge pages."""
    both = flags(profile, *options)
    first, maps = clang("app", *both, *both, source).output().split("\n", 1)
    advised = [range(int(start, 16), int(end, 16)) for start, end, marks in
               re.findall(r"^(\w+)-(\w+) .*?^VmFlags:([^\n]*)", maps, re.MULTILINE | re.DOTALL)
               if " hg" in marks]
    return ["libmimalloc" in maps,
            *(any(int(address, 16) in span for span in advised) for address in first.split())]


has_huge_pages = os.path.exists("/sys/kernel/mm/transparent_hugepage")
same(regions(), [False, False, False])
same(regions("--mimalloc"), [True, False, False])
for linker in "lld", "bfd":
    same(regions("--huge-pages", "--linker", linker), [False, has_huge_pages, has_huge_pages])
same(regions("--huge-pages", "--mimalloc"), [True, has_huge_pages, has_huge_pages])

app = clang("app", *flags("--record"), source)
listing = run("llvm-objdump", "-d", "--no-show-raw-insn", "app").stdout


def advice(function, pages):
    """Of samples that spend three quarters of their branches in `function`."""
    recording = Recording(Event("cpu-clock", BRANCH_STACK | RAW))
    process = recording.load(app)
    stub = process.bias + int(re.findall(rf"(\w+) <{function}@plt>:", listing)[0], 16)
    call = process.bias + int(re.findall(rf"(\w+):\s+callq.*<{function}@plt>", listing)[0], 16)
    process.sample(stub, branches=[(call, stub), (ELSEWHERE, call)])
    for page in range(pages):
        process.sample(call + 5, raw=burst((call, 0x7e0000000000 + page * 4096, 8, 1, 3)),
                       branches=[(ELSEWHERE + 9, call + 5), (ELSEWHERE + 5, ELSEWHERE + 9),
                                 (stub, ELSEWHERE), (call, stub)])
    hearth("convert", recording.write("perf.data"), "-o", "heap.prof")
    heap = show("heap.prof")["heap"]
    return [heap[key] for key in ("allocator_share", "try_mimalloc", "pages", "try_huge_pages")]


same(advice("malloc", 10), [0.75, True, 10, False])
same(advice("fopen", 1500), [0, False, 1500, True])
