# RUN: python3 %s %t
"""A profile is compared with other builds: how much still matches, and where its data now lies."""
import os

from harness import build, hearth, make_profile, same, save, show

SOURCE = """
_Alignas(4096) long first = 1, second[1] = {1}, third = 1;
__attribute__((noinline)) void leaf(void) {
    first++;
}
__attribute__((noinline)) void other(void) {
    third++;
}
int main(void) {
    first++;
    leaf();
    second[0]++;
    other();
    return 0;
}
"""
make_profile("p", """
main:100:1
 1: 10
 2: 10 leaf:10
 3: 10
 4: 10 other:10
leaf:40:10
 1: 40
other:20:10
 1: 20
@objects object=second name=second size=8
@accesses object=first size=8 kind=3 count=50
@accesses object=second size=8 kind=3 count=30
@accesses object=third size=8 kind=3 count=20
""")


def variant(name, *changes, flags=()):
    text = SOURCE
    for old, new in changes:
        text = text.replace(old, new)
    build(name, *flags, source=os.path.abspath(save(f"{name}.c", text)))
    return name


def match(binary, part, profile="p"):
    found = show(profile, "--binary", binary)["staleness"][part]
    return found["share"], {row["name"]: row["status"] for row in found["stale"]}


same(match(variant("same"), "code"), (1, {}))
same(match("same", "data"), (1, {}))
same(match(variant("lower", ("\n_Align", "\n\n\n_Align")), "code"), (1, {}))
same(match(variant("inlined", ("noinline", "always_inline"), flags=["-O0"]), "code"), (1, {}))
same(match(variant("renamed", ("other", "renamed")), "code"), (0.8, {"other": "missing"}))
# Every line of main still has code, but its calls are one line further down.
same(match(variant("shifted", ("    leaf();", "    third--;\n    leaf();")), "code"),
     (0.7, {"main": "changed"}))
same(match(variant("data", ("second[1]", "second[2]"), ("third", "fourth")), "data"),
     (0.5, {"second": "resized", "third": "missing"}))
assert "Only 70% of the profile matches" in hearth("show", "p", "--binary", "shifted")[0]

# The binary supplies the sources that LLVM's own profiles lack.
source, = show("p", "--binary", "same")["sources"]
same({row["text"].strip(): row["count"] for row in source["lines"] if row.get("count", 0) > 10},
     {"first++;": 40, "third++;": 20})

# With no calls, the blank line shows that the lines after an edit have moved.
BODY = ("    third++;\n}", "    third++;\n    first++;\n\n    second[0]++;\n}")
make_profile("gaps", "other:40:10\n 1: 10\n 2: 10\n 4: 10\n 5: 10\n")
same(match(variant("unedited", BODY), "code", "gaps"), (1, {}))
same(match(variant("appended", BODY, ("[0]++;\n}", "[0]++;\n    leaf();\n}")), "code", "gaps"),
     (1, {}))
same(match(variant("inserted", BODY, ("    third++;", "    leaf();\n    third++;")), "code",
           "gaps"), (0.5, {"other": "changed"}))

PROBES = ["-fpseudo-probe-for-profiling"]
make_profile("probes", "leaf:5:5\n 1: 5\n !CFGChecksum: 4294967295\n")
same(match(variant("probed", flags=PROBES), "code", "probes"), (1, {}))
branching = ("void leaf(void) {", "void leaf(void) { if (third) return;")
same(match(variant("branching", branching, flags=PROBES), "code", "probes"),
     (0, {"leaf": "changed"}))


def footprints(before, after):
    return [(row["pages"], row["cache_lines"], row["bytes"], row["left_out"])
            for row in show("p", "--before", before, "--after", after)["layouts"]]


variant("packed", ("_Alignas(4096) long first = 1,", "_Alignas(64) long first = 1; long"))
same(footprints("same", "packed"), [(3, 3, 24, 0), (1, 1, 24, 0)])
same(footprints("same", "data"), [(2, 2, 16, 20)] * 2)
