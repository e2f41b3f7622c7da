"""Real runs in the shape that branch hardware gives: uncompressed stacks of 32 branches."""
import struct
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from measure import HEARTH, Command

DEPTH = 32
BRANCH_SIZE = 24
PID = 1000
MMAP2, SAMPLE, ATTR, FINISHED_ROUND, COMPRESSED = 10, 9, 64, 68, 81
ROUND_SAMPLES = 600  # what perf's buffer holds by default


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def records_in(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, _, size = struct.unpack_from("<IHH", data, at)
        yield kind, data[at + 8:at + size]
        at += size


def compressed_part(recording: Path) -> bytes:
    """The zstd stream inside one of `hearth record`'s files."""
    data = recording.read_bytes()
    start, size = struct.unpack_from("<QQ", data, 40)
    return b"".join(body for kind, body in records_in(data[start:start + size])
                    if kind == COMPRESSED)


@dataclass(frozen=True)
class Stacks:
    """Addresses are those of the run. With call stacks, llvm-profgen needs `at_file_offsets`."""
    binary: Path
    start: int
    offset: int
    size: int
    samples: Sequence[tuple[bytes, bytes]]  # the call chain, if any, and the branches

    def some(self, count: int) -> "Stacks":
        return replace(self, samples=self.samples[::max(len(self.samples) // count, 1)][:count])

    def without_callers(self) -> "Stacks":
        return replace(self, samples=[(b"", branches) for _, branches in self.samples])

    def at_file_offsets(self) -> "Stacks":
        bias = struct.pack("<Q", self.start - self.offset)
        return replace(self, start=self.offset, samples=[
            (chain[:16] + lower(chain[16:], bias), lower(branches, 2 * bias + bytes(8)))
            for chain, branches in self.samples])

    def attribute(self) -> bytes:
        ip_thread_time_branches, sample_id_all, any_user_branch = 0x807, 1 << 18, 9
        fields = ip_thread_time_branches | (0x20 if self.samples[0][0] else 0)
        return struct.pack("<IIQQQQQ24xQ48x", 0, 128, 0, 1000, fields, 0, sample_id_all,
                           any_user_branch)

    def mapping(self) -> bytes:
        name = bytes(self.binary) + bytes(8 - len(bytes(self.binary)) % 8)
        return record(MMAP2, struct.pack("<IIQQQ24xII", PID, PID, self.start, self.size,
                                         self.offset, 5, 2)
                      + name + struct.pack("<IIQ", PID, PID, 0))

    def body(self) -> bytes:
        return b"".join(
            record(SAMPLE, branches[8:16] + struct.pack("<IIQ", PID, PID, time) + chain
                   + struct.pack("<Q", DEPTH) + branches)
            + record(FINISHED_ROUND, b"") * (time % ROUND_SAMPLES == 0)
            for time, (chain, branches) in enumerate(self.samples, 1))

    def write_perf_data(self, path: Path, least_size: int = 0) -> Path:
        mapping, body, entry = self.mapping(), self.body(), self.attribute() + bytes(16)
        times = least_size // len(body) + 1
        header = struct.pack("<8s6Q48x", b"PERFILE2", 104, len(entry), 104, len(entry),
                             104 + len(entry), len(mapping) + times * len(body))
        with path.open("wb") as out:
            out.writelines([header + entry + mapping, *[body] * times])
        return path

    def pipe_head(self) -> bytes:
        magic = struct.pack("<8sQ", b"PERFILE2", 16)
        return magic + record(ATTR, self.attribute()) + self.mapping()


def lower(data: bytes, pattern: bytes) -> bytes:
    """Subtracts a repeated pattern of words, all at once."""
    difference = int.from_bytes(data, "little") - int.from_bytes(
        pattern * (len(data) // len(pattern)), "little")
    return (difference % (1 << 8 * len(data))).to_bytes(len(data), "little")


def record_stacks(command: Command, binary: Path, recording: Path) -> Stacks:
    """No sample is repeated. Each has its call stack."""
    subprocess.run([HEARTH, "record", "--call-graph", "--overhead", "90", "--max-size", "100M",
                    "-o", recording, "--", *command], check=True, capture_output=True)
    data = subprocess.run(["zstd", "-dc"], input=compressed_part(recording),
                          capture_output=True).stdout
    samples, start, offset, size = [], 0, 0, 0
    for kind, body in records_in(data):
        if kind == MMAP2 and body[64:].startswith(bytes(binary) + b"\0"):
            start, size, offset = struct.unpack_from("<QQQ", body, 8)
        elif kind == SAMPLE and start:
            raw = 40 + 8 * struct.unpack_from("<Q", body, 32)[0]
            first = raw + 4 + struct.unpack_from("<I", body, raw)[0] + 8
            branches = body[first:first + DEPTH * BRANCH_SIZE]
            if len(branches) == DEPTH * BRANCH_SIZE:
                samples.append((body[32:raw], branches))
    return Stacks(binary, start, offset, size, samples)
