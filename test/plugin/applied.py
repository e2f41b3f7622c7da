# RUN: python3 %s %t | FileCheck %s
"""One command says how much of a profile a build used, with or without debug information."""
from harness import hearth, make_profile, same, save, show
from placement import clang, flags, run

save("step.c", "volatile int sink;\nvoid step(void) {\n    sink++;\n}\n")
save("main.c", "void step(void);\nint main(void) {\n    step();\n}\n")
make_profile("app.prof", "step:7500:75\n 1: 75\nmain:2500:1\n 1: 25\n")


def shares():
    view = show("app.prof", "--binary", "app", "--view", "staleness")["staleness"]
    return view["code"]["share"], view["applied"]["share"]


for options in [], ["-g"], ["-flto=thin"], ["-Wl,--gc-sections"]:
    clang("app", *flags("app.prof"), *options, "main.c", "step.c")
    same(shares(), (1, 1))

# Only one file has line tables, as when a library is built with its own flags.
run("clang", "-O2", "-g", "-c", save("library.c", "void library(void) {}"))
clang("app", *flags("app.prof"), "main.c", "step.c", "library.o")
same(shares(), (1, 1))

# The source still matches, but the flags did not reach one file.
run("clang", "-O2", "-g", "-c", "step.c")
clang("app", *flags("app.prof"), "-g", "main.c", "step.o")
same(shares(), (1, 0.25))
print(hearth("show", "app.prof", "--binary", "app")[0])
# CHECK: Only 25% of the profile was applied to app: compile every file with hearth flags
# CHECK: 25.0% of the code's counts were applied by the build
# CHECK: 75.0% {{ *}}missing {{ *}}step

# Another program, whose main has other lines.
clang("app", *flags("app.prof"), save("other.c", "int main(void) {\n\n\n    return 0;\n}\n"))
same(shares(), (0, 0))

clang("app", "main.c", "step.c")
print(hearth("show", "app.prof", "--binary", "app", status=1)[1])
# CHECK:      error: app: no line tables
# CHECK-NEXT: hint: {{.*}}build it with $(hearth flags PROFILE) and optimisation, or with -g
clang("app", "-g", "main.c", "step.c")
print(hearth("show", "app.prof", "--binary", "app")[0])
# CHECK: built without Hearth's plugin, so the profile may not have been applied

# A function that has lost its lines cannot take its samples, which is no reason to fail the build.
save("bare.c", "__attribute__((nodebug)) void step(void) {}")
clang("app", *flags("app.prof"), "-Werror", "main.c", "bare.c")
same(shares()[1], 0.25)
