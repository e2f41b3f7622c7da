"""What the tests of `hearth record` share.

No test hopes that a run is long enough. Its program works until the test has seen in the recording
what it waits for, and the test then asserts what must hold of any bursts at all.
"""
import ctypes
import os
import struct
import subprocess
import time

from harness import build, hearth, load, same

RECORD = ["hearth", "record", "--overhead", "30"]
MAPPING, NAME, SAMPLE, COMPRESSED = 10, 3, 9, 81

zstd = ctypes.CDLL("libzstd.so.1")
zstd.ZSTD_createDStream.restype = ctypes.c_void_p


def build_busy(name="app", *flags):
    return build(name, "-D_GNU_SOURCE", "-w", *flags, source="busy.c")


def set_phase(number):
    with open(os.open("phase", os.O_WRONLY | os.O_CREAT), "wb") as phase:
        phase.write(bytes([number]))


def run(*arguments, stdin=b"", status=0):
    return hearth(*RECORD[1:], *arguments, stdin=stdin, status=status)


def start(*command, **options):
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                            **options)


def start_afresh(*command, **options):
    set_phase(0)
    if os.path.exists("perf.data"):
        os.remove("perf.data")
    return start(*command, **options)


def finish(process, status=0):
    """Returns its output and its messages."""
    set_phase(255)
    output, messages = process.communicate()
    same((process.returncode, messages), (status, messages))
    return output, messages


def wait_until(condition):
    deadline = time.monotonic() + 150
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def split_records(data):
    at = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from("<I2xH", data, at)
        if size < 8 or at + size > len(data):
            return
        yield kind, data[at + 8:at + size]
        at += size


def decompress(data):
    stream, room = ctypes.c_void_p(zstd.ZSTD_createDStream()), ctypes.create_string_buffer(1 << 20)
    source = (ctypes.c_size_t * 3)(ctypes.cast(data, ctypes.c_void_p).value, len(data), 0)
    while True:
        target = (ctypes.c_size_t * 3)(ctypes.addressof(room), len(room), 0)
        zstd.ZSTD_decompressStream(stream, target, source)
        if not target[2]:
            zstd.ZSTD_freeDStream(stream)
            return
        yield room[:target[2]]


def records():
    """The kind and body of each record that perf.data holds so far."""
    data = load("perf.data") if os.path.exists("perf.data") else b""
    offset, size = struct.unpack_from("<QQ", data.ljust(56, b"\0"), 40)
    packed = b"".join(body for kind, body in split_records(data[offset:offset + size])
                      if kind == COMPRESSED)
    return list(split_records(b"".join(decompress(packed))))


def samples():
    return [body for kind, body in records() if kind == SAMPLE]


def has_bursts(count):
    """The samples of one burst are nanoseconds apart."""
    return lambda: len({struct.unpack_from("<Q", body, 16)[0] >> 16 for body in samples()}) > count


def record(*arguments, until=(has_bursts(5),), under=()):
    """Each condition ends one phase of the program. Returns the recorder's messages."""
    recorder = start_afresh(*under, *RECORD, *arguments)
    for number, condition in enumerate(until):
        set_phase(number)
        wait_until(lambda: condition() or recorder.poll() is not None)
    return finish(recorder)[1]


def state(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(")")[2].split()[0]


def near(actual, expected, tolerance=0.1):
    assert abs(actual - expected) <= tolerance * expected, f"got {actual}, expected {expected}"
