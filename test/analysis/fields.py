# RUN: python3 %s %t
"""Each access is put down to a type and a field, or counted as unknown."""
import os
import re
import subprocess

from harness import build, hearth, make_profile, same, save, show
from placement import run
from recording import (ADDR, BRANCH_STACK, DATA_SRC, ELSEWHERE, LOAD, RAW, STORE, Binary, Event,
                       Recording, burst)

SOURCE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "Inputs", "fields.cpp")
ANSWERS = dict(re.findall(r"(\w+)\(.*\) { // (.*)", open(SOURCE).read()))
HEAP, READ, ON_HEAP = 0x7e0000001000, 1, 3


def accesses(program, function):
    listing = run("llvm-objdump", "-d", "--no-show-raw-insn", f"--disassemble-symbols={function}",
                  program.path).stdout
    listing = re.sub(r"lock\s+\w+:", "", listing)  # which LLVM lists apart
    return [int(address, 16) for address, name in
            re.findall(r"^ +(\w+):\s+(\w+)\t.*\(.*%r", listing, re.MULTILINE)
            if not name.startswith(("lea", "nop"))]


def touched(profile):
    return " ".join(f"{type['name']}.{field['name']}" for type in show(profile)["types"]
                    for field in type["fields"] if field["reads"] + field["writes"]) or "unknown"


def sample_hardware(program, ip, address=HEAP, kind=LOAD):
    recording = Recording(Event("mem", ADDR | DATA_SRC))
    process = recording.load(program)
    address = process.at(*address) if isinstance(address, tuple) else address
    process.sample(process.bias + ip, 3, address=address, source=kind)
    hearth("convert", recording.write("perf.data"), "-o", "app.prof")
    return "app.prof"


subprocess.run(["g++", "-O2", "-g", "-w", "-fno-ipa-icf", SOURCE, "-o", "by-gcc"], check=True)
app = build("app", "--driver-mode=g++", "-O2", source=SOURCE)
for program in app, Binary("by-gcc"):
    found = {function: touched(sample_hardware(program, accesses(program, function)[-1], kind=0))
             for function in ANSWERS}
    same({function: found[function] for function in found if found[function] != ANSWERS[function]},
         {})

# Static data is known by its address, whatever the instruction.
same(touched(sample_hardware(app, accesses(app, "opaque")[0], ("derived", 8), STORE)),
     "shop::Derived.serial")
same(show(sample_hardware(app, accesses(app, "opaque")[0]))["totals"]["typed"]["unknown"], 3)

# Two fields that are used together lie on two lines of these objects.
recording = Recording(Event("cpu-clock", BRANCH_STACK | RAW))
process = recording.load(app)
key, wide = (process.bias + ip for ip in sorted(
    accesses(app, "scattered"), key=lambda ip: "0x8(" not in run(
        "llvm-objdump", "-d", f"--start-address={ip}", f"--stop-address={ip + 1}", "app").stdout))
for start in range(HEAP + 32, HEAP + 200 * 64, 64):
    process.sample(key, branches=[(ELSEWHERE, process.at("scattered"))],
                   raw=burst((key, start + 8, 8, READ, ON_HEAP),
                             (wide, start + 50, 2, READ, ON_HEAP)))
hearth("convert", recording.write("perf.data"), "-o", "app.prof")
hearth("merge", "app.prof", "app.prof", "-o", "sum.prof")
node, = show("sum.prof", "--view", "fields")["types"]
same([node[member] for member in ("name", "size", "reads", "writes")], ["Node", 56, 800, 0])
same([(field["name"], field["offset"], field["size"], field["reads"]) for field in node["fields"]],
     [("tag", 0, 1, 0), ("key", 8, 8, 400), ("next", 16, 8, 0), ("counts", 24, 24, 0),
      ("low", 48, 1, 0), ("high", 48, 1, 0), ("gap", 49, 1, 0), ("wide", 50, 2, 400)])
proposal = node["proposal"]
same([proposal["cache_lines_before"], proposal["cache_lines_after"]], [800, 400])
same([field["name"] for field in proposal["fields"]][:3], ["key", "wide", "tag"])

text = hearth("show", "sum.prof", "--view", "fields")[0]
for words in "struct Node {", "hole of 7 bytes", "wide:12;", "Types cover 100.0% of all accesses":
    assert words in text, text

# GCC and clang spell one type differently.
ROW = "type=T type_size=8"
make_profile("two", f"@types {ROW} accesses=3\n" + "".join(
    f"@fields {ROW} name=key declared={spelling} size=8 reads={reads}\n"
    for spelling, reads in (("long", 1), ("long_int", 2))))
same([field["reads"] for field in show("two")["types"][0]["fields"]], [3])
same(show(save("llvm.prof", "main:1:1\n 0: 1\n"))["types"], [])
