# RUN: python3 %s %t
"""Hot code, cold code and jump tables are set apart, and a callee goes beside its caller."""
from harness import same, save
from placement import LLVM, clang, flags, instruction, run

source = save("app.c", """volatile int sink;
__attribute__((noinline)) void callee(void) { sink = 1; }
__attribute__((noinline)) void rare(void) { sink = 2; }
__attribute__((noinline)) void bystander(void) { sink = 3; }
__attribute__((noinline)) void dispatch(int key) {
    switch (key) {
    case 0: callee(); sink = 4; break;
    case 1: sink = 5; sink = 1; break;
    case 2: sink = 6; sink++; break;
    case 3: sink += 7; break;
    case 4: rare(); rare(); sink = 8; break;
    }
}
int main(int count, char **words) { bystander(); dispatch(count); }
""")
save("lines.txt", """dispatch:900000:40000
 1: 40000
 2: 10000 callee:10000
 3: 10000
 4: 10000
 5: 10000
 6: 0
 8: 40000
callee:100000:10000
 0: 10000
bystander:100000:10000
 0: 10000
rare:0:0
 0: 0
""")
run("make-profile", "lines.txt", "-o", "plain.prof")
run("llvm-profdata", "merge", "--sample", "--extbinary", "--profile-isfs", "lines.txt", "-o",
    "flow.prof")

for lto in [], ["-flto=thin"]:
    for profile in "plain.prof", "flow.prof":
        program = clang("app", *lto, *flags(profile), source)
        same(program.messages, "")
        table = instruction(program, "dispatch", "leaq")[1]
        assert LLVM < 22 or program.section(table).name == ".rodata.hot"
        same([program.section(name).name for name in ("dispatch", "callee", "rare")],
             [".text.hot", ".text.hot", ".text"])
        low, high = sorted([program.address("dispatch"), program.address("callee")])
        assert not low < program.address("bystander") < high
        if LLVM >= 22 and (not lto or profile == "flow.prof"):
            same(program.section("dispatch.cold").name, ".text.split")

# LLVM cannot assemble the probes of a function in two parts.
same("-fsplit-machine-functions" in flags("plain.prof"), LLVM >= 22)
save("probes.txt", "dispatch:9:1\n 1: 1\n !CFGChecksum: 7\n")
assert "-fsplit-machine-functions" not in flags("probes.txt")
