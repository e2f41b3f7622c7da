# RUN: python3 %s %t
"""Coverage of either kind is the same with the flags as without them."""
import os

from harness import make_profile, same, save
from placement import LLVM, flags, run

save("app.c", """static int clamp(int x) {
    if (x > 5)
        return 5;
    return x;
}
static int unused(int x) {
    return x * 7;
}
int main(int count, char **words) {
    int sum = 0;
    for (int i = 0; i < 10 * count; i++)
        sum += count == 3 ? unused(i) : clamp(i);
    return sum != 35;
}
""")
make_profile("app.prof", "main:9000:10\n 2: 100\n 3: 100\n@runs run=1 binary=app used=9\n")


def by_gcov(*options):
    run("clang", "-O2", "--coverage", *options, "app.c", "-o", "app")
    run("./app")
    report = run("llvm-cov", "gcov", "--stdout", "app-app.gcda").stdout
    os.remove("app-app.gcda")
    return report


def by_regions(*options):
    run("clang", "-O2", "-fprofile-instr-generate", "-fcoverage-mapping", *options, "app.c", "-o",
        "app")
    run("./app")
    run("llvm-profdata", "merge", "default.profraw", "-o", "app.profdata")
    return run("llvm-cov", "show", "app", "-instr-profile=app.profdata").stdout


for cover in by_gcov, by_regions:
    # Before 21, LLVM's own discriminators change gcov's count of a loop's first line.
    expected = cover(*["-fdebug-info-for-profiling"] * (LLVM < 21))
    assert "return x * 7" in expected
    same(cover(*flags("app.prof")), expected)
