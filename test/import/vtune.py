# RUN: python3 %s %t | FileCheck %s
"""VTune's top-down CSV gives one result, however it was exported."""
import os

from harness import build, convert, hearth, refused, same, save

# Depth, name, total, self.
TREE = [(0, "Total", 1504, 0), (1, "main", 1504, 0.25), (2, "map<int, int>::at", 1500.5, 1500.5),
        (2, "shop::work", 3.25, 3), (3, "memset", 0.25, 0.25)]
EXPECTED = {"map<int, int>::at": 1500500000, "shop::work": 3000000, "main": 250000,
            "memset": 250000}
BOTH = ("CPU Time:Total", "CPU Time:Self")


def export(delimiter=",", spell=str, titles=BOTH, columns=slice(2), indent='{}"{}"'):
    rows = [["Function Stack", *titles[columns], "Module"]]
    for depth, name, *times in TREE:
        cells = [spell(time) for time in times[columns]]
        rows.append([indent.format(" " * depth, name),
                     *(f'"{cell}"' if delimiter in cell else cell for cell in cells),
                     "libc.so.6" if name == "memset" else "app"])
    return "".join(delimiter.join(row) + "\n" for row in rows)


def european(time):
    return f"{time:,.3f}".translate(str.maketrans(",.", ".,"))


for text in (export(), export(";", european), export("\t", european), export(",", european),
             export(spell="{:,.3f}s".format), export(spell="{} %".format),
             export(spell=lambda time: f"{time * 1000}ms"), export(spell="{:e}".format),
             export(indent='"{}{}"'), export(titles=("Effective Time",) * 2),
             export(columns=slice(0, 1)), export(columns=slice(1, 2)),
             export().replace("\n", "\r"), "Hotspots\r\r" + export().replace("\n", "\r"),
             "\ufeffHotspots, \"run 7\n\n" + export().replace("\n", "\r\n") + ",,,\r\n"):
    done = convert(save("times.csv", text))
    same(done.totals, EXPECTED)
    assert "heat and order, but not inlining" in done.messages
    assert "main;shop::work;memset 250000\n" in hearth("export", "out.prof", "--format=folded")[0]

partial = "".join(line for line in export().splitlines(True) if "at" not in line)
assert "hold only 0% of the total" in convert(save("partial.csv", partial)).messages

# With the binary, names are mangled and other modules are dropped.
build(source=os.path.abspath(save("app.cpp", """
namespace shop { __attribute__((noinline)) void work(int) { asm(""); } }
int main() { shop::work(1); }
""")))
done = convert(save("times.csv", export()), "--binary", "app")
same(done.totals, {"_ZN4shop4workEi": 3000000, "main": 250000})
same(done.dropped, {"no_line_tables": 1500500000, "other_binary": 250000})

HEADER = "Function Stack,CPU Time:Self\n"
# CHECK: error: bad: line 2: the comma in '1,234' could mark decimals or thousands
refused(save("bad", HEADER + 'main,"1,234"\n'))
# CHECK: error: bad: line 2: there are 3 cells below 2 titles
refused(save("bad", HEADER + "main,1,5\n"))
# CHECK: error: bad: line 3: the column mixes percentages and times
refused(save("bad", HEADER + "main,1s\nwork,5%\n"))
# CHECK: error: bad: line 2: 'n/a' is not a time or a percentage
refused(save("bad", HEADER + "main,n/a\n"))
# CHECK: error: bad: line 2: a quotation is not closed
refused(save("bad", HEADER + '"main,1\n'))
# CHECK:      error: bad: there are only total times
# CHECK-NEXT: hint: export the Self column too
refused(save("bad", export(columns=slice(0, 1), indent='"{1}"')))
# CHECK: error: bad: this is VTune's bottom-up view
refused(save("bad", "Function / Call Stack,CPU Time\nmain,1\n"))
# CHECK: error: bad: none of its functions is in app
refused(save("bad", HEADER + "elsewhere,1\n"), "--binary", "app")
# CHECK:      error: bad: this is VTune's report as aligned text, and not as CSV
# CHECK-NEXT: hint: export it with vtune -report top-down -format csv
refused(save("bad", "Function Stack  CPU Time:Self\n--------------  -------------\n"
                    "main                   0.250s\n"))
