# RUN: python3 %s %t
"""`hearth diff` tells change from noise, and `hearth check` is a gate."""
import json
import os

from harness import build, hearth, make_profile, same, save


def profile(name, samples, main, leaf):
    return make_profile(name, f"""
main:{main}:1
 1: {main}
leaf:{leaf}:1
 1: {leaf}
@runs run=1 binary=app method="branch stacks" event=cycles samples={samples} used={samples}
@accesses object=first size=8 kind=1 count={main}
@accesses object=second size=8 kind=1 count={leaf}
@types type=point type_size=16 form=1 accesses={main + leaf}
@fields type=point type_size=16 offset=0 name=x size=8 reads={main}
@fields type=point type_size=16 offset=8 name=y size=8 reads={leaf}
""")


def diff(old, new):
    found = json.loads(hearth("diff", old, new, "--json")[0])
    return {row["name"]: row["verdict"] for kind in ("functions", "objects", "fields")
            for row in found[kind]}


same(diff(profile("old", 10000, 60000, 40000), profile("new", 10000, 50000, 50000)),
     {"main": "fell", "first": "fell", "point.x": "fell",
      "leaf": "rose", "second": "rose", "point.y": "rose"})
same(set(diff("old", profile("few", 100, 500, 500)).values()), {"within noise"})
assert "within sampling noise" in hearth("diff", "old", "few")[0]
same(diff("old", profile("longer", 20000, 120000, 80000)), {})
assert "noise cannot be told" in hearth("diff", "old", save("llvm.txt", "main:1:1\n 1: 1\n"))[0]
assert "absent" in hearth("diff", "absent", "old", status=1)[1]

SOURCE = "volatile int v;\nvoid leaf(void) {\n    v++;\n}\nint main(void) {\n    v--;\n}\n"
build("same", source=os.path.abspath(save("same.c", SOURCE)))
build("edited", source=os.path.abspath(save("edited.c", SOURCE.replace("leaf", "renamed"))))
assert "100.0%" in hearth("check", "old", "--binary", "same")[0]
output, messages = hearth("check", "old", "--binary", "edited", status=1)
assert "missing  leaf" in output and "only 60.0%" in messages, (output, messages)
output, _ = hearth("check", "old", "--binary=edited", "--min-match=60", "--json")
assert json.loads(output)["passed"]
hearth("check", "old", status=2)
