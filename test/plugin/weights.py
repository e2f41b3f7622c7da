# RUN: python3 %s %t
"""The optimiser gets the weights that the samples show, and inlines by them."""
import re

from harness import make_profile, same, save
from placement import LLVM, flags, run

RUN = "@runs run=1 binary=app samples=1000 used=1000\n"


def optimise(source, samples, *options, refined=True):
    chosen = flags("--compile", make_profile("app.prof", samples + RUN))
    chosen += ["-mllvm", f"-hearth-weights={refined}"]
    code = run("clang", "-O2", *chosen, *options, "-S", "-emit-llvm", save("app.c", source),
               "-o", "-").stdout
    assert "hearth-held" not in code
    assert all(int(value) < 0x1000 for value in re.findall(r"discriminator: (\d+)", code))
    return code


def odds(code):
    """Of the likelier side of each branch in `work`, in percent."""
    body = re.search(r"define [^\n]*@work\(.*?\n}", code, re.DOTALL)[0]
    pairs = (re.search(rf"\n!{node} = .*i32 (\d+), i32 (\d+)", code).groups()
             for node in re.findall(r"br i1 .*!prof !(\d+)", body))
    return [round(100 * max(map(int, pair)) / sum(map(int, pair))) for pair in pairs]


# The branch in `peek` is folded into its caller's, and neither side of it leaves code to count.
FOLDED = """void rare(void), usual(void);
struct maybe { char value, size; };
static struct maybe peek(char *at, char *end) {
    if (at == end)
        return (struct maybe){0, 0};
    return (struct maybe){*at, 1};
}
void work(char *at, char *end) {
    struct maybe next = peek(at, end);
    if (next.size && next.value == 'x')
        rare();
    else
        usual();
}
"""
FOLDED_SAMPLES = """work:90000:1000
 2: 1000
 3: 10 rare:10
 5: 990 usual:990
 1: peek:20000
  1: 1000
"""
same(odds(optimise(FOLDED, FOLDED_SAMPLES)), [100, 99])
assert LLVM < 22 or odds(optimise(FOLDED, FOLDED_SAMPLES, refined=False)) == [50, 98]

# A function that the recorded build did not inline keeps its own samples.
same(odds(optimise("""void rare(void), usual(void);
static void choose(int key) {
    if (key)
        rare();
    else
        usual();
}
void work(int key) { choose(key); }
""", """work:9000:1000
 0: 1000 choose:1000
choose:9000:1000
 1: 1000
 2: 100 rare:100
 4: 900 usual:900
""")), [90])

# The product sinks to its one use, and must not bring its line's count along.
same(odds(optimise("""void rare(int), usual(void);
void work(int key, int scale) {
    int product = key * scale;
    if (key > 9)
        rare(product);
    usual();
}
""", """work:9000:1000
 1: 1000
 2: 1000
 3: 50 rare:50
 4: 1000 usual:1000
""")), [95])

# A hot callee is judged by the part of it that runs.
LARGE = """volatile int sink;
#define TEN(x) x x x x x x x x x x
void large(int key) {
    if (key)
        { TEN(TEN(sink++; sink++; sink++;)) }
}
void work(int key) { large(key); }
"""
LARGE_SAMPLES = "work:9000:1000\n 0: 1000 large:1000\nlarge:9000:1000\n 1: 1000\n 2: 0\n 3: 1000\n"
assert LLVM < 21 or "call void @large" not in optimise(LARGE, LARGE_SAMPLES)
same(optimise(LARGE, LARGE_SAMPLES, refined=False).count("call void @large"), 1)

# Functions are instrumented before they are inlined.
code = optimise(FOLDED, FOLDED_SAMPLES, "-finstrument-functions")
assert "__cyg_profile_func_enter(ptr nonnull @peek" in code

# A file with no samples, or with a coroutine, is not simplified twice.
COROUTINE = """#include <coroutine>
struct Task : std::suspend_never {
    struct promise_type {
        Task get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};
extern "C" Task work() { co_return; }
"""
for name, source, expected in [("a.c", FOLDED, True),
                               ("b.c", FOLDED.replace("work", "idle"), False),
                               ("c.cpp", COROUTINE, False)]:
    standard = ["-std=c++20"] if name.endswith(".cpp") else []
    passes = run("clang", "-O2", *standard, *flags("--compile", "app.prof"), "-c",
                 save(name, source), "-Xclang", "-fdebug-pass-manager").stderr
    same(passes.index("InlinerPass") < passes.index("SampleProfileLoaderPass"), expected)

# Other kinds of profile describe code that has not been simplified.
for other in FOLDED_SAMPLES, "work:9:1\n 1: 1\n !CFGChecksum: 7\n" + RUN:
    assert "-hearth-weights" not in " ".join(flags(make_profile("other.prof", other)))

# What is hot is judged by source lines. The many inlined copies of one do not lower the bar.
COPIES = "".join(f" {line}: peek:100\n  1: 100\n" for line in range(1, 2001))
WARM = LARGE_SAMPLES.replace("1000", "150")
assert LLVM < 21 or "call void @large" not in optimise(LARGE, WARM)
same(optimise(LARGE, f"{WARM}other:200000:0\n{COPIES}").count("call void @large"), 1)

# Only small functions are inlined before the counts show that their call is cold.
MEDIUM = LARGE.replace("TEN(TEN(sink++; sink++; sink++;))", "TEN(sink++;)").replace(
    "{ large(key); }", "{\n    if (sink)\n        large(key);\n    sink = 0;\n}")
same(optimise(MEDIUM, "work:9000:1000\n 1: 1000\n 2: 0\n 3: 1000\n").count("call void @large"), 1)
