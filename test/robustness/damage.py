# RUN: python3 %s %t 60
"""A damaged file of any format ends in status 0, or in status 1 with an error. It never crashes the
compiler. The last argument is the number of tries for each format; the damage is seeded."""
import random
import shlex
import struct
import subprocess
import sys
from pathlib import Path

from harness import hearth, load, save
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
hearth("merge", "specimens/binary-profile/lines", "-o", "good")
good, dice = load("good"), random.Random(0)
flags = subprocess.check_output(["hearth", "flags", "--compile", save("damaged", good)], text=True)
compile_with_profile = ["clang", "-O2", *shlex.split(flags), "-c", SOURCE, "-o", "out"]
for _ in range(TRIES // 2):
    save("damaged", damage(good, dice))
    survives(compile_with_profile)

# LLVM would abort on some changes to its own sections, such as to a cutoff in the summary.
summary, = struct.unpack_from("<Q", good, good.index(struct.pack("<Q", 1), 18) + 16)
save("damaged", good[:summary + 9] + bytes([good[summary + 9] ^ 1]) + good[summary + 10:])
assert "checksum does not match" in hearth("flags", "damaged", status=1)[1]
assert not survives(compile_with_profile)
