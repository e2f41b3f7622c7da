# RUN: python3 %s %t
"""Under a large profile, code that training never reached keeps its vectorisation."""
import re

from harness import make_profile, save
from placement import clang, flags, run

source = save("app.c", """int values[4096], others[4096];
__attribute__((noinline)) void apart(int count) {
    for (int i = 0; i < count; i++)
        values[i] += others[i];
}
static void inlinable(int count) {
    for (int i = 0; i < count; i++)
        values[i] ^= others[i];
}
int main(int count, char **words) {
    if (count > 1)
        apart(count), inlinable(count);
    return values[count];
}
""")
LINES = "".join(f" {line}: 1000\n" for line in range(1, 20000))
make_profile("app.prof", f"main:9000:1000\n 1: 1000\n 2: 0\n 3: 1000\nlarge:20000000:1000\n{LINES}"
             "@runs run=1 binary=app samples=9 used=9\n")
for lto in [], ["-flto=thin"]:
    clang("app", *lto, *flags("app.prof"), "-Wl,-E", source)
    code = run("llvm-objdump", "-d", "app").stdout
    assert "paddd" in code and re.search("pxor|xorps", code), code
