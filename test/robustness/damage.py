# RUN: python3 %s %t 60
"""A damaged file of any format ends in status 0, or in status 1 with an error. It never crashes the
compiler. The last argument is the number of tries for each format; the damage is seeded."""
import random
import subprocess
import sys
from pathlib import Path

from harness import save
from specimens import SOURCE, write_specimens

TRIES = int(sys.argv[2])
EXTREMES = [b"\0" * 8, b"\xff" * 8, b"\xff\xff\xff\x7f", b"\x80", b"\n", b"18446744073709551615"]
CONVERT = ["hearth", "convert", "-o", "out"]


def damage(data, dice):
    data = bytearray(data)
    for _ in range(dice.choice([1, 1, 2, 8])):
        at, choice = dice.randrange(len(data)), dice.random()
        if choice < 0.05:
            del data[at + 1:]
        elif choice < 0.5:
            data[at] ^= 1 << dice.randrange(8)
        else:
            piece = dice.choice([*EXTREMES, dice.randbytes(1), dice.randbytes(4)])
            data[at:at + len(piece)] = piece
    return bytes(data)


def list_commands(folder, program):
    if folder == "elf":
        return [[*CONVERT, "anonymous.txt", "--binary", "damaged"],
                ["hearth", "show", "specimens/binary-profile/lines", "--binary", "damaged"]]
    if folder == "unsymbolized":
        return [["hearth-profgen", "--binary", program, "--up", "damaged", "-o", "out"]]
    if folder.endswith("profile"):
        return [["hearth", "report", "damaged", "--no-source", "-o", "out"],
                ["hearth", "merge", "damaged", "damaged", "-o", "out"]]
    return [[*CONVERT, "damaged", "--binary", program]]


def survives(command):
    done = subprocess.run(command, capture_output=True, timeout=60)
    messages = done.stderr.decode(errors="replace")
    assert done.returncode == 0 or done.returncode == 1 and "error: " in messages, done
    assert "PLEASE submit a bug report" not in messages, done
    return done.returncode == 0


write_specimens()
save("anonymous.txt", Path("specimens/perf-text/lines-branches").read_text()
     .replace("/lines\n", "/damaged\n"))
for folder in sorted(Path("specimens").iterdir()):
    dice, specimens, outcomes = random.Random(0), sorted(folder.iterdir()), set()
    for _ in range(TRIES):
        specimen = dice.choice(specimens)
        save("damaged", damage(specimen.read_bytes(), dice))
        program = "probes" if specimen.name.startswith("probes") else "lines"
        outcomes |= set(map(survives, list_commands(folder.name, program)))
    assert outcomes == {True, False}, f"the damage to {folder} tests only one path"

# hearth flags refuses most damage, but a profile can also change after the flags were taken.
good, dice = Path("specimens/binary-profile/lines").read_bytes(), random.Random(0)
flags = subprocess.check_output(["hearth", "flags", "--compile", save("damaged", good)], text=True)
for _ in range(TRIES // 2):
    save("damaged", damage(good, dice))
    survives(["sh", "-c", f'exec clang -O2 {flags.strip()} -c "$0" -o out', SOURCE])
