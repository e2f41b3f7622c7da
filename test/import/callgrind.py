# RUN: python3 %s %t | FileCheck %s
"""Cachegrind's and Callgrind's formats, read without a binary."""
from harness import convert, refused, same, save, show

OLD = """desc: I1 cache: 32768 B, 64 B, 8-way associative
cmd: ./app 7
events: Ir D1mr D2mr
fl=a.c
fn=main
10 5 . 1
12 100 40
fn=work
3 7
fl=a.h
fn=main
2 20 2 0
summary: 132 42 1
"""
for text in (OLD, OLD.replace("\n", "\r\n\r\n"), "\ufeffMy run\n" + OLD.replace(" ", " \t ")):
    done = convert("-", stdin=text.encode())
    same((done.used, done.totals), (132, {"main": 125, "work": 7}))
    assert "without the binary" in done.messages and "next: rebuild" not in done.messages
shown = show("out.prof")
same(shown["misses"]["functions"][0]["counts"], {"Ir": 125, "D1mr": 42, "D2mr": 1})
same([shown["misses"]["lines"][0][key] for key in ("file", "line", "misses")], ["a.c", 12, 40])
same(shown["sources"][0]["lines"],
     [{"line": 3, "count": 7}, {"line": 10, "count": 5}, {"line": 12, "count": 100}])
same(convert(save("old", OLD), "--event", "D1mr").totals, {"main": 42})

CURRENT = """# callgrind format
version: 1
creator: callgrind-3.19.0
cmd: ./app
positions: instr line
events: Ir Dr
summary: 36
ob=(1) /nowhere/app
fl=(1) a.c
fn=(1) main
0x1000 10 1
+4 +1 2 2
jcnd=1/2 +9 +5
* *
+2 * 3
cfi=(2) b.c
cfn=(2) A::f(int)
calls=3 0x2000 50
* * 30 9
+5 -1 0x4
fl=(2)
fn=(2)
0x2000 50 16
fn=(3) A::f(int)'2
* * 10
totals: 36
"""
done = convert(save("current", CURRENT))
same((done.totals, done.heads), ({"A::f(int)": 26, "main": 10}, {"A::f(int)": 3}))
same(show("out.prof")["sources"][1]["lines"], [{"line": 10, "count": 5}, {"line": 11, "count": 5}])
same(convert(save("parts", CURRENT + CURRENT.replace("Ir Dr", "Ir Dw"))).used, 72)
assert "may be cut short" in convert(save("open", OLD[:OLD.index("summary")])).messages

# CHECK:      error: cut: the file is cut short: its lines hold 10 of the 36 counts
# CHECK-NEXT: hint: let the program exit
refused(save("cut", CURRENT[:CURRENT.index("fl=(2)")]))
# CHECK: error: bad: line 22: the name (9) was never defined
refused(save("bad", CURRENT.replace("\nfn=(2)", "\nfn=(9)")))
# CHECK: error: bad: line 9: expected a count, not '7x'
refused(save("bad", OLD.replace("3 7", "3 7x")))
# CHECK: error: bad: line 9: a count is negative
refused(save("bad", OLD.replace("3 7", "3 -7")))
# CHECK: error: bad: line 9: there are more counts than the 3 events
refused(save("bad", OLD.replace("3 7", "3 7 1 1 1")))
# CHECK: error: bad: it counts no Ir
refused(save("bad", "events: Ir\nsummary: 0\n"))
# CHECK:      error: old: there is no event Bc
# CHECK-NEXT: hint: choose from Ir, D1mr, D2mr
refused("old", "--event", "Bc")
