# REQUIRES: mold
# RUN: python3 %s %t
"""A profile has the names that the compiler will look up, whatever the symbols are called."""
import re
import subprocess

from harness import convert, hearth, load, same, save
from recording import BRANCH_STACK, Binary, Event, Recording


def build(source, *command):
    subprocess.run([*command, save("source.c", source), "-O2", "-g", "-o", "app"], check=True)
    return Binary("app")


def start(binary):
    recording = Recording(Event("cycles:u", BRANCH_STACK))
    return recording, recording.load(binary)


def text_profile(recording):
    hearth("convert", recording.write("perf.data"), "--format", "text", "-o", "out.txt")
    return load("out.txt").decode()


def symbol_like(binary, pattern):
    found, = (name for name in binary.symbols if re.fullmatch(pattern, name))
    return found


# Folded functions share their code. One gets the counts, at offsets that fit its own lines.
TWINS = """
__attribute__((noinline)) int first(int x) {
    return x * x + 7;
}

__attribute__((noinline)) int second(int x) {
    return x * x + 7;
}
int main(int argc, char **argv) { return first(argc) + second(argc + 1); }
"""
for linker in "lld", "mold", "gold":
    app = build(TWINS, "clang", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all")
    same(app.symbols["first"][0], app.symbols["second"][0])
    recording, process = start(app)
    process.call("first", 5)
    text = text_profile(recording)
    assert re.fullmatch(r"(first|second):\d+:5\n 1: 5\n", text), f"{linker}: {text}"

# An alias has no body of its own.
app = build("""
int real(int x) { return x + 1; }
int a_second_name(int) __attribute__((alias("real")));
int main(void) { return 0; }
""", "clang")
recording, process = start(app)
process.call("a_second_name", 2)
same(convert(recording.write("perf.data")).heads, {"real": 2})

# A jump to a cold part is no call, and what runs there counts toward the function.
app = build("""
__attribute__((cold, noinline)) void complain(void) { __asm__ volatile("nop"); }
volatile int sink;
int main(int argc, char **argv) {
    if (argc > 5) {
        complain();
        sink = 1;
    }
    return sink;
}
""", "gcc")
recording, process = start(app)
cold = process.at("main.cold")
process.sample(cold, 3, branches=[(cold, process.at("complain")), (process.at("main"), cold)])
result = convert(recording.write("perf.data"))
same((result.heads, list(result.totals)), ({"complain": 3}, ["main"]))

# GCC's clones and parts.
app = build("""
volatile int sink;
__attribute__((noinline)) static int scaled(int x, int by) { return sink * x * by; }
int guarded(int x) {
    if (__builtin_expect(!x, 1))
        return 0;
#define TEN(s) s s s s s s s s s s
    TEN(TEN(sink += x;))
    return sink;
}
int main(int argc, char **argv) { return scaled(argc, 5) + guarded(argc) + guarded(sink); }
""", "gcc")
recording, process = start(app)
process.call(symbol_like(app, r"scaled\.constprop\..*"), 2)
process.call(symbol_like(app, r"guarded\.part\.0"), 3)
result = convert(recording.write("perf.data"))
same((sorted(result.totals), result.heads), (["guarded", "scaled"], {"guarded": 3, "scaled": 2}))

# A clone is called even if it has a cold part of its own.
app = build("""
__attribute__((cold, noinline)) void complain(void) { __asm__ volatile("nop"); }
volatile int sink;
__attribute__((noinline)) static int scaled(int x, int by) {
    if (sink > 5) {
        complain();
        sink = x;
    }
    return sink * x * by;
}
int main(int argc, char **argv) { return scaled(argc, 5); }
""", "gcc")
recording, process = start(app)
process.call(symbol_like(app, r"scaled\.constprop\.\d+"), 2)
process.call(symbol_like(app, r"scaled\.constprop\.\d+\.cold"), 3)
same(convert(recording.write("perf.data")).heads, {"scaled": 2})

# ThinLTO's suffix differs from build to build and goes. The unique one is part of the name.
save("other.c", """
__attribute__((noinline)) static int hidden(int x) { return x * x; }
int shown(int x) { return hidden(x) + 1; }
""")
for flags, expected in ([], r"hidden"), (["-funique-internal-linkage-names"], r".*\.__uniq\.\d+"):
    app = build("int shown(int);\nint main(int argc, char **argv) { return shown(argc); }\n",
                "clang", "-flto=thin", "-fuse-ld=lld", "other.c", *flags)
    recording, process = start(app)
    process.call(symbol_like(app, r".*hidden.*\.llvm\.\d+"), 4)
    result = convert(recording.write("perf.data"))
    (name, head), = result.heads.items()
    assert re.fullmatch(expected, name) and head == 4 and list(result.totals) == [name], result
