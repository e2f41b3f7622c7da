# RUN: python3 %s %t
"""Where llvm-profgen loses samples, Hearth gives the profile that llvm-profgen gives of a tidy
recording of the same run. Each case is one of docs/llvm-profgen.md."""
import os
import re
import shutil
import subprocess

from harness import INPUTS, build, load, same, save
from recording import BRANCH_STACK, Event, Recording


def profgen(tool, *arguments, binary="app"):
    """The profile, or None if the tool failed."""
    done = subprocess.run([f"{tool}-profgen", "--binary", binary, "--format=text", "-o", "-",
                           *arguments], capture_output=True, text=True)
    return None if done.returncode else done.stdout


def only_hearth_is_right(*arguments, binary="app"):
    same(profgen("hearth", *arguments, binary=binary), expected)
    assert profgen("llvm", *arguments, binary=binary) != expected, "this is no longer a difference"


def new_recording():
    return Recording(Event("cycles:u", BRANCH_STACK))


def script(text):
    return "--perfscript", save("perf.txt", text)


app = build()
recording = new_recording()
recording.load(app).call("alpha", 5)
tidy = recording.script()
expected = profgen("llvm", *script(tidy))
assert re.match(r"alpha:\d+:5\n", expected), expected
same(profgen("hearth", *script(tidy)), expected)

# Two PIEs at once.
recording = new_recording()
first, second = recording.load(app), recording.load(app, pid=200, bias=0x566666664000)
first.call("alpha", 2)
second.call("alpha", 3)
only_hearth_is_right(*script(recording.script()))
same(profgen("hearth", "--perfdata", recording.write("perf.data")), expected)

only_hearth_is_right(*script(tidy.replace("\n", "\r\n")))
only_hearth_is_right(*script(tidy), binary=shutil.copy("app", "renamed"))
only_hearth_is_right(*script(re.sub(r"(?m)^(?= )", "app 100/100 7.000001: 1 cycles:u:", tidy)))

# A mapping of data at the file offset of the code, as perf record -d has.
recording = new_recording()
process = recording.load(app)
recording.map(process.pid, process.bias + 0x2000, 0x1000, app.path, protection=3)
process.call("alpha", 5)
only_hearth_is_right(*script(recording.script()))

# No empty profile, and none of another build.
recording = new_recording()
recording.load(app).sample(0x1234, branches=[(0x1234, 0x1200)] * 2)
same(profgen("llvm", *script(recording.script())), "")
same(profgen("hearth", *script(recording.script())), None)
recording = new_recording()
recording.load(app).call("alpha", 5)
os.mkdir("new")
build("new/app", "-O0")
same(profgen("hearth", "--perfdata", recording.write("perf.data"), binary="new/app"), None)

# Vtable counts with probes and with contexts, which llvm-profgen refuses.
source = f"{INPUTS}/../profgen/Inputs/shapes.cpp"
for flags, stacks in (["-fpseudo-probe-for-profiling"], []), ([], ["--stacks"]):
    compiler = ["clang++", "-O2", "-g", "-w", *flags, source]
    subprocess.run([*compiler, "-c", "-DSECOND", "-o", "second.o"], check=True)
    subprocess.run([*compiler, "second.o", "-o", "shapes"], check=True)
    walk = subprocess.check_output(["walk-binary", "shapes", "--accesses=loads", *stacks])
    arguments = script(walk)
    arguments += ("--gen-cs-nested-profile=0",)  # text repeats the counts after each inlinee
    plain = profgen("llvm", *arguments, binary="shapes")
    arguments += ("--data-access-perftrace=loads",)
    same(profgen("llvm", *arguments, binary="shapes"), None)
    lines = profgen("hearth", *arguments, binary="shapes").splitlines(keepends=True)
    same("".join(line for line in lines if ": vtables " not in line), plain)
    reads = sum(int(count) for count in re.findall(r" _ZTV\S+:(\d+)", "".join(lines)))
    assert 0 < reads <= load("loads").count(b"SAMPLE"), reads
