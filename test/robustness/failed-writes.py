# RUN: python3 %s %t
"""A full disk or an interrupt leaves the old output whole, and no other file behind."""
import os
import resource
import signal
import subprocess

from harness import build, hearth, load, same, save
from recording import BRANCH_STACK, Event, Recording

recording = Recording(Event("cycles:u", BRANCH_STACK))
process = recording.load(build())
process.call("alpha", 1000)
hearth("convert", recording.write("perf.data"), "-o", "app.prof")
os.mkdir("out")
COMMANDS = [
    ("perf.data", ["hearth", "convert"]),
    ("perf.data", ["hearth-profgen", "--binary=app", "--perfdata"]),
    ("perf.data", ["hearth-profgen", "--binary=app", "--skip-symbolization", "--perfdata"]),
    ("app.prof", ["hearth", "merge"]),
    ("app.prof", ["hearth", "report"]),
]


def check_untouched():
    same((os.listdir("out"), load("out/file")), (["file"], b"old"))


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))


for source, command in COMMANDS:
    save("out/file", "old")
    done = subprocess.run([*command, source, "-o", "out/file"], preexec_fn=fill_disk,
                          capture_output=True, text=True)
    assert done.returncode == 1 and "out/file: cannot write" in done.stderr, done
    assert "hint: free some space" in done.stderr, done
    check_untouched()

    # Opening a pipe waits for its reader, so the signal comes when the command is at work.
    for interrupt in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
        os.mkfifo("pipe")
        child = subprocess.Popen([*command, "pipe", "-o", "out/file"],
                                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        with open("pipe", "wb", buffering=0) as pipe:
            pipe.write(load(source)[:-1])
            child.send_signal(interrupt)
            same(child.wait(), -interrupt)
        os.remove("pipe")
        check_untouched()

with open("/dev/full", "w") as full:
    for command in ["show", "app.prof"], ["inspect", "perf.data"], ["flags", "--record"]:
        done = subprocess.run(["hearth", *command], stdout=full, stderr=subprocess.PIPE, text=True)
        assert done.returncode == 1 and "standard output: cannot write" in done.stderr, done
