# RUN: python3 %s %t | FileCheck %s
"""Bad input gets one error with the file, the cause and the next step, and no output."""
import gzip
import os

from harness import build, refused, save
from recording import Recording

recording = Recording()
recording.load(build()).sample("alpha", 5)
good = recording.file()

refused("absent.data")
# CHECK:      error: absent.data: {{.*}}No such file
# CHECK-NEXT: hint:
refused(save("empty.data", ""))
# CHECK-NEXT: error: empty.data: the file is empty
# CHECK-NEXT: hint:
refused(save("notes.txt", "Dear diary,\ntoday I profiled nothing.\n"))
# CHECK-NEXT: error: notes.txt: not a recording: neither perf.data, nor text {{.*}}, nor pprof
# CHECK-NEXT: hint: make one with hearth record
refused("app")
# CHECK-NEXT: error: app: not a recording: the file is an ELF file
# CHECK-NEXT: hint: pass a binary with --binary
refused(save("perf.data.gz", gzip.compress(good)))
# CHECK-NEXT: error: perf.data.gz: not a recording: the file is compressed with gzip
# CHECK-NEXT: hint: {{.*}}zcat
os.mkdir("folder")
refused("folder")
# CHECK-NEXT: error: folder: a directory, but not one from perf record --threads
# CHECK-NEXT: hint:
for size in 50, 200, 400, len(good) - 1:
    refused(save("cut.data", good[:size]))
    refused("-", stdin=good[:size])
# CHECK-COUNT-8: error: {{cut.data|standard input}}: truncated: the file is shorter than its header

recording.records[2] = recording.records[2][:6] + bytes(2) + recording.records[2][8:]
refused(save("good.data", good), recording.write("damaged.data"))
# CHECK:      error: damaged.data: damaged: a record is smaller than its own header
# CHECK-NEXT: hint:
del recording.records[1:]
refused(recording.write("idle.data"))
# CHECK-NEXT: error: idle.data: the recording has no samples
# CHECK-NEXT: hint: record a longer run
refused(save("mac.txt", recording.script().replace("\n", "\r")))
# CHECK-NEXT: error: mac.txt: its lines end in a carriage return alone
# CHECK-NEXT: hint:
refused(save("long.txt", " 0x1/0x2/P " * 4_000_000))
# CHECK-NEXT: error: long.txt: a line or a sample is longer than 16 MiB
# CHECK-NEXT: hint:

for usage in [], ["--pid", "x"], ["--time", "5"], ["--time", "5,4"], ["--format", "xml"]:
    refused(*usage, status=2)
# CHECK-NEXT: error: name a recording
# CHECK:      error: --pid takes process IDs
# CHECK:      error: --time takes START,END
# CHECK:      error: --time takes START,END
# CHECK:      error: --format takes extbinary|text|gcov|gcov3, not 'xml'
refused("old.prof", status=2)
# CHECK:      error: -o old.prof would replace a recording
