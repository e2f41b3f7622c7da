# RUN: python3 %s %t %S/Inputs | FileCheck %s
"""A recording of each version that hearth record has written still converts. Never replace one."""
import sys

from harness import build, convert, hearth, load, refused, same, save, show

build("spin", "-static", "-nostdlib", "-Wl,-e,spin,-Ttext=0x401000,-Tdata=0x402000",
      "-Wl,-z,separate-loadable-segments,--build-id=0x0123456789abcdef0123456789abcdef01234567",
      source=f"{sys.argv[2]}/spin.c")
fixture = load(f"{sys.argv[2]}/version-1.data")

# Eight bursts, each of four turns of the loop between two system calls.
result = convert(save("old.data", fixture), "--binary", "spin")
same((result.used, result.dropped, result.heads), (8, {}, {"spin": 32}))
same(result.objects, {"counter": (64, 32), "limit": (8, 0)})

# The same version, in zstd records and with ticks. perf script shows 102 samples and 399 turns.
result = convert(f"{sys.argv[2]}/version-1-compressed.data", "--binary", "spin")
same((result.used, result.heads, result.objects["counter"]), (102, {"spin": 399}, (798, 399)))
summary = show("out.prof")["summary"]
same((summary["observations"], round(summary["time"]["kernel"], 2)), (102, 0.26))

future = fixture.replace(b"HRTH\1\0\0\0", b"HRTH\xff\0\0\0")
refused(save("new.data", future), "--binary", "spin")
# CHECK:      error: new.data: a newer Hearth made this recording
# CHECK-NEXT: hint: upgrade Hearth
print(hearth("inspect", "-", stdin=future, status=1)[1])
# CHECK-NEXT: error: standard input: a newer Hearth made this recording
