# RUN: python3 %s %t
"""--kernel follows a kernel to wherever it was loaded, and @FILE holds options."""
import re
import subprocess

from harness import build, same, save
from recording import BRANCH_STACK, KERNEL, MMAP, Event, Process, Recording, padded

LINKED = 0xffffffff81000000
EVERY_PROCESS = 2 ** 32 - 1


def profgen(tool, *arguments, status=0):
    done = subprocess.run([f"{tool}-profgen", *arguments], capture_output=True, text=True)
    same(done.returncode, status)
    return done.stdout, done.stderr


save("vmlinux.ld", f"""PHDRS {{ text PT_LOAD; percpu PT_LOAD; }}
SECTIONS {{ . = {LINKED:#x}; .text : {{ *(.text*) }} :text  .percpu 0 : {{ QUAD(1) }} :percpu
            /DISCARD/ : {{ *(.eh_frame*) }} }}""")
kernel = build("vmlinux", "-nostdlib", "-static", "-fno-pic", "-mcmodel=kernel", "-Wl,-e,alpha",
               "-Wl,--build-id=none,--unresolved-symbols=ignore-all,--no-check-sections",
               "-Wl,-T,vmlinux.ld")
options = ["--binary=vmlinux", "--kernel", "--format=text", "-o", "-"]

for name, moved_by in ("_text", 0x2e00000), ("_stext", 0), ("", 0x200000):
    recording, start = Recording(Event("cycles:k", BRANCH_STACK)), LINKED + moved_by
    for path, address in (f"[kernel.kallsyms]{name}", start), ("/lib/ext4.ko", LINKED + 2 ** 30):
        body = recording.pack("IIQQQ", EVERY_PROCESS, 0, address, 0x1000, address)
        recording.add(MMAP, body + padded(path), misc=KERNEL)
        recording.lines.append(
            f"PERF_RECORD_MMAP -1/0: [{address:#x}(0x1000) @ {address:#x}]: x {path}")
    recording.map(7, 0x400000, 0x1000, "/bin/sh")
    for pid, times in (0, 2), (7, 3):
        Process(recording, kernel, pid, moved_by).call("alpha", times, mode=KERNEL)
    script = f"--perfscript={save('perf.txt', recording.script())}"
    expected = profgen("llvm", *options, script)[0]
    assert re.match(r"alpha:\d+:5\n", expected), expected
    for source in script, f"--perfdata={recording.write('perf.data')}":
        profile, messages = profgen("hearth", *options, source)
        same(profile, expected)
        assert "no mapping" not in messages, messages

assert "error:" in profgen("hearth", *options[:1], *options[2:], script, status=1)[1]

save("a b.txt", recording.script())
save("inner", "--format text -o -")
save("outer", "\ufeff--binary\tvmlinux\r\n\r\n  --kernel @inner\r\n--perfscript 'a b.txt'\r\n")
for tool in "llvm", "hearth":
    same(profgen(tool, "@outer", f"@{save('empty', '')}")[0], expected)
assert "absent: cannot read this file of options" in profgen("hearth", "@absent", status=2)[1]
