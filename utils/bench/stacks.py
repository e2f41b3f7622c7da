"""Recordings of python3.11d in the shape that branch hardware gives: stacks of 32 branches."""
import bisect
import random
import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from measure import HEARTH

PYTHON = "/usr/bin/python3.11d"
DEPTH = 32
PID = 1000
WORKLOAD = """
import ast, collections, difflib, inspect, json, re
source = inspect.getsource(difflib)
for _ in range(12):
    ast.dump(ast.parse(source)), compile(source, "difflib", "exec")
    json.loads(json.dumps([dict(a=i, b=str(i)) for i in range(5000)]))
    collections.Counter(re.findall(r"\\w+", source))
"""

Stack = list[tuple[int, int]]  # newest first


@dataclass
class Stacks:
    mapping: tuple[int, int, int]  # start, size and file offset of the code
    stacks: list[Stack]

    def distinct_branches(self) -> int:
        return len({branch for stack in self.stacks for branch in stack})

    def text(self) -> tuple[bytes, bytes]:
        """The head and the samples of what perf script prints."""
        start, size, offset = self.mapping
        head = f"PERF_RECORD_MMAP2 {PID}/{PID}: [{start:#x}({size:#x}) @ {offset:#x} 08:01 1 0]: " \
               f"r-xp {PYTHON}\n"
        return head.encode(), "".join(
            f"{stack[0][1]:16x}" + "".join(f" {a:#x}/{b:#x}/P/-/-/0 " for a, b in stack) + "\n"
            for stack in self.stacks).encode()

    def records(self) -> tuple[bytes, bytes]:
        """The mapping and the samples of perf.data, the latter with the end of their round."""
        name = PYTHON.encode().ljust(32, b"\0")
        mapping = struct.pack("<IIQQQ24xII32sIIQ", PID, PID, *self.mapping, 5, 2, name, PID, PID, 0)
        samples = (struct.pack(f"<QIIQQ{3 * len(stack)}Q", stack[0][1], PID, PID, time, len(stack),
                               *(word for branch in stack for word in (*branch, 0)))
                   for time, stack in enumerate(self.stacks, 1))
        return record(10, mapping), b"".join(record(9, body) for body in samples) + record(68, b"")

    def write_text(self, path: Path, size: int = 0) -> Path:
        head, body = self.text()
        return write_repeated(path, head, body, size // len(body) + 1)

    def write_perf_data(self, path: Path, size: int = 0) -> Path:
        mapping, body = self.records()
        times, entry = size // len(body) + 1, attribute() + bytes(16)
        header = struct.pack("<8s6Q48x", b"PERFILE2", 104, len(entry), 104, len(entry),
                             104 + len(entry), len(mapping) + times * len(body))
        return write_repeated(path, header + entry + mapping, body, times)

    def pipe_head(self) -> bytes:
        return struct.pack("<8sQ", b"PERFILE2", 16) + record(64, attribute()) + self.records()[0]


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def attribute() -> bytes:
    ip_thread_time_branches, sample_id_all, any_user_branch = 0x807, 1 << 18, 9
    return struct.pack("<IIQQQQQ24xQ48x", 0, 128, 0, 1000, ip_thread_time_branches, 0,
                       sample_id_all, any_user_branch)


def write_repeated(path: Path, head: bytes, body: bytes, times: int) -> Path:
    with path.open("wb") as out:
        out.write(head)
        for _ in range(times):
            out.write(body)
    return path


def record_python(folder: Path) -> Stacks:
    """What the interpreter really ran."""
    recording = folder / "python.data"
    subprocess.run([HEARTH, "record", "--overhead", "50", "-o", recording, "--", PYTHON, "-c",
                    WORKLOAD], check=True, capture_output=True)
    text = subprocess.check_output(["perf", "script", "-i", recording, "-F", "brstack",
                                    "--show-mmap-events"], text=True)
    mapping = re.search(rf"\[(\w+)\((\w+)\) @ (\w+) .*r-xp {PYTHON}", text)
    assert mapping
    stacks = [[(int(a, 16), int(b, 16)) for a, b in re.findall(r"(0x\w+)/(0x\w+)/", line)][:DEPTH]
              for line in text.splitlines()]
    stacks = [stack for stack in stacks if len(stack) == DEPTH]
    start, size, offset = (int(number, 16) for number in mapping.groups())
    return Stacks((start, size, offset), stacks)


def walk_python(recorded: Stacks, count: int) -> Stacks:
    """Random walks through all of its code, which no workload would reach. It is not a PIE."""
    listing = subprocess.check_output(["llvm-objdump-22", "-d", "-j", ".text",
                                       "--no-show-raw-insn", PYTHON], text=True)
    entries = [int(address, 16) for address in re.findall(r"^(\w+) <", listing, re.M)]
    returns = [int(address, 16) for address in re.findall(r"\scallq\s.*\n +(\w+):", listing)]
    branches = [(int(address, 16), name, int(target or "0", 16)) for address, name, target in
                re.findall(r"^ +(\w+):\s+(j\w+|callq|retq)(?:\t(0x\w+) )?", listing, re.M)]
    addresses = [address for address, _, _ in branches]
    chance, stacks = random.Random(0), list[Stack]()
    while len(stacks) < count:
        stack, index = Stack(), chance.randrange(len(branches))
        while len(stack) < DEPTH and index < len(branches):
            address, name, target = branches[index]
            index += 1
            if name.startswith(("jmp", "call", "ret")) or chance.random() < 0.5:
                if target < entries[0]:
                    target = chance.choice(returns if name == "retq" else entries)
                stack.insert(0, (address, target))
                index = bisect.bisect_left(addresses, target)
        stacks.append(stack)
    return Stacks(recorded.mapping, stacks)
