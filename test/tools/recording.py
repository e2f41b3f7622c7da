"""Builds perf.data files, and the text that perf prints of them, from a readable description.

    app = Binary("app")
    recording = Recording(Event("cycles:u", BRANCH_STACK))
    process = recording.load(app, pid=7)
    process.call("main", times=3)
    recording.write("perf.data")
"""
import os
import struct
import subprocess
from dataclasses import dataclass

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, \
    STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER = (1 << bit for bit in range(17))
USUAL = IP | TID | TIME | PERIOD | IDENTIFIER
MMAP, LOST, COMM, FORK, SAMPLE, MMAP2, CALLCHAIN_DEFERRED = 1, 2, 3, 7, 9, 10, 22
CONTEXT_USER, CONTEXT_USER_DEFERRED = 2 ** 64 - 512, 2 ** 64 - 640
ATTR, BUILD_ID, FINISHED_ROUND, AUXTRACE, EVENT_UPDATE, COMPRESSED, COMPRESSED2 = \
    64, 67, 68, 71, 78, 81, 83
KERNEL, USER = 1, 2
ANY_BRANCH, CALL_STACK_BRANCH = 1 << 3, 1 << 11
LOAD, STORE = 0x2, 0x4
L1_HIT = (0x2 | 0x8) << 5
PAGE = 4096
ELSEWHERE = 0x7f0000001000


class Binary:
    """The segments, symbols and build ID of a 64-bit little-endian ELF file."""

    def __init__(self, path):
        self.path = os.path.abspath(path)
        data = open(path, "rb").read()
        self.is_fixed = struct.unpack_from("<H", data, 16)[0] == 2
        table, = struct.unpack_from("<Q", data, 32)
        size, count = struct.unpack_from("<HH", data, 54)
        headers = [struct.unpack_from("<IIQQQQ", data, table + i * size) for i in range(count)]
        self.segments = [(flags, offset, address, length)
                         for kind, flags, offset, address, _, length in headers if kind == 1]
        notes = subprocess.check_output(["llvm-readelf", "-n", path], text=True).split("Build ID: ")
        self.build_id = bytes.fromhex(notes[1].split()[0]) if len(notes) > 1 else b""
        listing = subprocess.check_output(["llvm-nm", "-P", "--defined-only", path], text=True)
        self.symbols = {name: (int(address, 16), int(length, 16))
                        for name, _, address, length in map(str.split, listing.splitlines())}


@dataclass
class Event:
    name: str = "cpu-clock:u"
    fields: int = 0
    branch_type: int = ANY_BRANCH
    read_format: int = 0
    registers: int = 0
    config: int = 0
    config1: int = 0
    defer_callchain: bool = False


class Process:
    """One binary, as one process loaded it."""

    def __init__(self, recording, binary, pid, bias):
        self.recording, self.binary, self.pid, self.bias = recording, binary, pid, bias

    def at(self, symbol, offset=0):
        return self.bias + self.binary.symbols[symbol][0] + offset

    def sample(self, ip, times=1, **fields):
        for _ in range(times):
            self.recording.sample(self.pid, self.at(ip) if isinstance(ip, str) else ip, **fields)

    def call(self, function, times=1, **fields):
        """Branch stacks of a call from elsewhere to a function whose last byte is its return."""
        start, size = self.at(function), self.binary.symbols[function][1]
        self.sample(start, times, branches=[(start + size - 1, ELSEWHERE + 5), (ELSEWHERE, start)],
                    **fields)

    def fork(self, pid):
        self.recording.add(FORK, self.recording.pack("IIIIQ", pid, self.pid, pid, self.pid, 0), pid)
        return Process(self.recording, self.binary, pid, self.bias)


def padded(text):
    data = os.fsencode(text)
    return data + bytes(8 - len(data) % 8)


def burst(*accesses, version=1):
    """The raw field that hearth record writes. An access is (ip, address, size, kind, region)."""
    data = struct.pack("<4sII", b"HRTH", version, len(accesses))
    data += b"".join(struct.pack("<QQHBB", *access) for access in accesses)
    return data + bytes(-(len(data) + 4) % 8)


class Recording:
    """Records get rising times as they are added. `records` may then be reordered."""

    def __init__(self, *events, byte_order="<", attribute_size=128):
        self.events = events or [Event()]
        self.byte_order, self.attribute_size = byte_order, attribute_size
        self.records, self.lines, self.build_ids = [], [], {}
        self.time = 10 ** 9

    def pack(self, layout, *values):
        return struct.pack(self.byte_order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def bits(self, value, first, width=1):
        return value << (first if self.byte_order == "<" else 64 - first - width)

    def record(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body, pid=0, misc=USER):
        """Adds one of the kernel's records, which end with their thread, time and event."""
        self.time += 1000
        cpu = self.words(0) if self.events[0].fields & CPU else b""
        trailer = self.pack("IIQ", pid, pid, self.time) + cpu + self.words(1)
        self.records.append(self.record(kind, body + trailer, misc))

    def finish_round(self):
        self.records.append(self.record(FINISHED_ROUND, b""))

    def execute(self, pid, command):
        self.add(COMM, self.pack("II", pid, pid) + padded(command), pid, USER | 1 << 13)

    def map(self, pid, start, size, path, offset=0, protection=5, build_id=None):
        identity = bytes([len(build_id), 0, 0, 0]) + build_id if build_id else b""
        body = self.pack("IIQQQ24sII", pid, pid, start, size, offset, identity, protection, 2)
        self.add(MMAP2, body + padded(path), pid, USER | (1 << 14 if build_id else 0))
        letters = "".join(c if protection >> i & 1 else "-" for i, c in enumerate("rwx"))
        self.lines.append(f"PERF_RECORD_MMAP2 {pid}/{pid}: [{start:#x}({size:#x}) @ {offset:#x} "
                          f"08:01 11 0]: {letters}p {path}")

    def load(self, binary, pid=100, bias=0x555555554000, path=None, build_id="header", page=PAGE):
        """Maps the binary's code. Its build ID goes in the "header", in the "mmap", or nowhere."""
        path, bias = path or binary.path, 0 if binary.is_fixed else bias
        if build_id == "header" and binary.build_id:
            self.build_ids[path] = binary.build_id
        for flags, offset, address, length in binary.segments:
            if flags & 1:
                slack = address % page
                self.map(pid, bias + address - slack, -(-(slack + length) // page) * page, path,
                         offset - slack, build_id=binary.build_id if build_id == "mmap" else None)
        return Process(self, binary, pid, bias)

    def sample(self, pid, ip, tid=None, event=0, period=1000, mode=USER, address=0, callers=(),
               branches=(), registers=(), latency=0, source=0, counters=(), raw=bytes(4),
               extra=b"", cookie=None):
        """A branch is (from, to) or (from, to, flags). A cookie defers the callchain."""
        chain = (CONTEXT_USER_DEFERRED, cookie) if cookie else (CONTEXT_USER, ip, *callers)
        self.time += 1000
        entries = [word for branch in branches for word in (*branch, 0)[:3]]
        parts = [
            (IDENTIFIER, self.words(event + 1)), (IP, self.words(ip)),
            (TID, self.pack("II", pid, tid or pid)), (TIME, self.words(self.time)),
            (ADDR, self.words(address)), (CPU, self.words(0)), (PERIOD, self.words(period)),
            (READ, self.words(*counters)),
            (CALLCHAIN, self.words(len(chain), *chain)),
            (RAW, self.pack("I", len(raw)) + raw),
            (BRANCH_STACK, self.words(len(branches), *entries)),
            (REGS_USER, self.words(2 if registers else 0, *registers)),
            (STACK_USER, self.words(16, 0, 0, 16)), (WEIGHT, self.words(latency)),
            (DATA_SRC, self.words(source))]
        fields = USUAL | self.events[event].fields
        body = b"".join(data for field, data in parts if fields & field)
        self.records.append(self.record(SAMPLE, body + extra, mode))
        self.lines.append(f"{ip:16x}" + "".join(f" {b[0]:#x}/{b[1]:#x}/P/-/-/0 " for b in branches))

    def deferred_callchain(self, pid, cookie, *frames):
        self.add(CALLCHAIN_DEFERRED, self.words(cookie, len(frames), *frames), pid)

    def attribute(self, event):
        flags = self.bits(1, 18) | self.bits(event.defer_callchain, 38)  # sample_id_all is 18
        data = self.pack("IIQQQQQ8xQ8xQQ", 4, self.attribute_size, event.config, 1000,
                         USUAL | event.fields, event.read_format, flags, event.config1,
                         event.branch_type, event.registers)
        return data.ljust(self.attribute_size, b"\0")[:self.attribute_size]

    def build_id_records(self):
        return b"".join(
            self.record(BUILD_ID, self.pack("i20sB3x", -1, identity, len(identity)) + padded(path),
                        USER | 1 << 15) for path, identity in self.build_ids.items())

    def compress(self, kind=COMPRESSED, piece=100):
        """Stores the records in one zstd frame, cut into pieces that split records."""
        data, header = b"".join(self.records), b"\x28\xb5\x2f\xfd\x00\x58"
        self.records = []
        for start in range(0, len(data), piece):
            block = data[start:start + piece]
            body = header + (len(block) << 3).to_bytes(3, "little") + block
            if kind == COMPRESSED2:
                body = self.words(len(body)) + body + bytes(-len(body) % 8)
            self.records.append(self.record(kind, body))
            header = b""

    def file(self, finished=True, directory=False):
        def string(text):
            return self.pack("I", len(padded(text))) + padded(text)

        count = len(self.events)
        ids = self.words(*range(1, count + 1))
        attributes = b"".join(self.attribute(event) + self.words(104 + 8 * i, 8)
                              for i, event in enumerate(self.events))
        start, data = 104 + len(ids) + len(attributes), b"".join(self.records)
        features = {2: self.build_id_records(), 3: string("host"),
                    12: self.pack("II", count, self.attribute_size) + b"".join(
                        self.attribute(event) + self.pack("I", 1) + string(event.name)
                        + self.words(i + 1) for i, event in enumerate(self.events))}
        if directory:
            features[24] = self.words(1)
        table, offset = b"", start + len(data) + 16 * len(features)
        for body in features.values():
            table += self.words(offset, len(body))
            offset += len(body)
        header = self.words(0x32454c4946524550, 104, self.attribute_size + 16, 104 + len(ids),
                            len(attributes), start, len(data) if finished else 0, 0, 0,
                            sum(1 << feature for feature in features), 0, 0, 0)
        tail = table + b"".join(features.values()) if finished else b""
        return header + ids + attributes + data + tail

    def pipe(self):
        """What `perf record -o -` writes, with the build IDs last."""
        head = b"".join(self.record(ATTR, self.attribute(event) + self.words(i + 1))
                        + self.record(EVENT_UPDATE, self.words(2, i + 1) + padded(event.name))
                        for i, event in enumerate(self.events))
        return self.words(0x32454c4946524550, 16) + head + b"".join(self.records) \
            + self.build_id_records()

    def script(self):
        """What `perf script -F ip,brstack --show-mmap-events` prints."""
        return "".join(line + "\n" for line in self.lines)

    def write(self, path):
        with open(path, "wb") as out:
            out.write(self.file())
        return path
