# REQUIRES: parallel, rsync
# RUN: python3 %s %t %root/docs/fleets.md
"""The recipe in the docs converts recordings of two builds, and merges them as a tree."""
import glob
import os
import subprocess
import sys

from harness import build, hearth, load, same, save, show
from recording import BRANCH_STACK, Event, Recording

for number, level in enumerate(("-O1", "-O2")):
    os.makedirs(f"builds/v {number}")
    app = build(f"builds/v {number}/app", level)
    for host in (1, 2):
        recording = Recording(Event("cycles:u", BRANCH_STACK))
        recording.load(app, path="/srv/app").call("alpha", times=host + 10 * number)
        recording.write(f"builds/v {number}/host {host}.data")

recipe = load(sys.argv[2]).decode().split("```sh\n")[-1].split("```")[0]
os.environ.update(fan_in="3", SHELL="/bin/sh")
subprocess.run(["sh", "-c", recipe], check=True)
assert os.path.isdir("level-2")
same({row["name"]: row["head"] for row in show("app.prof")["functions"]}["alpha"], 26)
hearth("merge", *glob.glob("level-0/*.prof"), "-o", "flat.prof")
same(load("app.prof"), load("flat.prof"))

# Two hosts, for each of which a shell in another folder stands in.
os.mkdir("one")
os.mkdir("two")
os.chmod(save("enter", '#!/bin/sh\nhost=$1\nshift\n[ "$1" != -- ] || shift\n'
                       f'cd "{os.getcwd()}/$host" && echo "$*" >>../log && exec sh -c "$*"\n'),
         0o755)
save("hosts", "".join(f"1/{os.getcwd()}/enter {host}\n" for host in ("one", "two")))
os.remove("app.prof")
subprocess.run(["sh", "-c", recipe.replace(
    "parallel", "parallel --sshloginfile hosts --workdir ... --cleanup", 1)], check=True)
same(load("log").count(b"rsync --server --sender"), 4)  # each profile was fetched from a host
same(load("app.prof"), load("flat.prof"))
