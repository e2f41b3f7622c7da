# RUN: python3 %s %t %root/docs/placement.md
"""LLVM's own tools take the exported YAML, and place data by it with no plugin."""
import hashlib
import re
import sys

from harness import hearth, load, same, save
from placement import Samples, clang, flags, run
from recording import STORE

sources = [
    save("a.c", 'int hot = 1, cold = 1, odd __asm__("odd:[name") = 1; static int twin = 1;'
                'int *a(void) { return &twin; } const char *text = "abcde"; int main() {}'),
    save("b.c", "static int twin = 1; int *b(void) { return &twin; }")]
recorded = clang("recorded", *flags("--record"), *sources)
samples = Samples(recorded)
for where, times in ("hot", 20), ("odd:[name", 3), (b"abcde", 2), (recorded.every["twin"][0], 1):
    samples.touch(where, times)
samples.convert()
literal = int.from_bytes(hashlib.md5(b"abcde").digest()[:8], "little")
same(hearth("export", "app.prof", "--format", "memprof"), (f"""---
DataAccessProfiles:
  SampledRecords:
    - {{ Symbol: "hot", AccessCount: 20 }}
    - {{ Symbol: "odd:[name", AccessCount: 3 }}
    - {{ Hash: {literal}, AccessCount: 2 }}
    - {{ Symbol: "twin", AccessCount: 1 }}
...
""", ""))

samples.touch("hot", 1000, STORE, thread=7)
samples.convert()
assert "false sharing" in hearth("export", "app.prof", "--format=memprof", "-o", "data.yaml")[1]
same(load("data.yaml").count(b"twin"), 1)
run("llvm-profdata", "merge", "--memprof-version=4", "data.yaml", "-o", "data.profdata")
assembly = run("clang", "-O2", "-S", "-o-", "-fdata-sections", "-fmemory-profile-use=data.profdata",
               "-fpartition-static-data-sections", "a.c").stdout
assert ".data.hot.hot," in assembly and ".data.unlikely.cold," in assembly
script = save("hot.ld", re.search(r"(SECTIONS .*\n)+", load(sys.argv[2]).decode())[0])
for linker in "lld", "bfd":
    program = clang("app", *flags("app.prof", "--no-plugin", "--linker", linker), "-fdata-sections",
                    "-fmemory-profile-use=data.profdata", "-fpartition-static-data-sections",
                    "-T", script, *sources)
    same([program.section(name).name for name in ("hot", "cold")], [".data.hot", ".data"])

save("code.txt", "main:1:1\n 0: 1\n")
assert "no accesses" in hearth("export", "code.txt", "--format=memprof", "-o", "data.yaml",
                               status=1)[1]
assert load("data.yaml").startswith(b"---")
