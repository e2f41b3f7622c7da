"""Makes small, valid files of every format that Hearth reads, as specimens/FORMAT/NAME.

They seed the fuzzers, and the tests damage them. All describe Inputs/mixed.c, which is built in the
current directory as "lines" and as "probes".
"""
import gzip
import os
import re
import subprocess
from pathlib import Path

from pprof import code_mapping, gperftools, pprof
from recording import ADDR, BRANCH_STACK, CALLCHAIN, COMPRESSED2, CPU, DATA_SRC, ELSEWHERE, \
    L1_HIT, LOAD, RAW, READ, REGS_USER, STACK_USER, WEIGHT, Binary, Event, Recording, burst

SOURCE = Path(__file__).parent.parent / "Inputs" / "mixed.c"
PROGRAMS = {"lines": "-fdebug-info-for-profiling", "probes": "-fpseudo-probe-for-profiling"}
READS, WRITES = 1, 2


def place(folder, name):
    os.makedirs(f"specimens/{folder}", exist_ok=True)
    return Path("specimens", folder, name)


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def build(output, *flags):
    """Without the C library's start-up code, so that nearly every byte matters."""
    run("clang", "-O2", "-g", "-nostdlib", "-Wl,-e,main,--build-id", "-fuse-ld=lld", *flags,
        SOURCE, "-o", output)


def find_instructions(binary, function, pattern):
    """The address of each matching instruction, and of the one after it."""
    listing = run("llvm-objdump", f"--disassemble-symbols={function}", binary.path)
    return [(int(address, 16), int(address, 16) + len(code.split()))
            for address, code in re.findall(rf"(?m)^ +(\w+): ([^\t]*)\t{pattern}", listing)]


def record_branches(binary, **options):
    recording = Recording(Event("cycles:u", BRANCH_STACK | CALLCHAIN | RAW), **options)
    process = recording.load(binary)
    call, back = (process.bias + at for at in find_instructions(binary, "main", "call")[0])
    for thread, function in enumerate(["deposit", "descend", "deposit"]):
        start = process.at(function)
        end = process.bias + find_instructions(binary, function, "ret")[0][0]
        accesses = burst((start, process.at("accounts", 8 * thread), 8, WRITES, 0),
                         (start, process.at("calls"), 8, READS | WRITES, 0),
                         (call, process.at("steps"), 8, READS, 0))
        process.sample(back, tid=100 + thread, callers=[ELSEWHERE], raw=accesses,
                       branches=[(end, back), (call, start)] * 2)
        recording.finish_round()
    return recording


def record_timer_and_loads(binary):
    recording = Recording(
        Event("cpu-clock:u", CPU | READ | CALLCHAIN | REGS_USER | STACK_USER, registers=0x21),
        Event("cpu/mem-loads/u", CPU | ADDR | WEIGHT | DATA_SRC))
    recording.execute(100, "mixed")
    child = recording.load(binary, build_id="mmap").fork(101)
    for function in "main", "deposit", "descend":
        child.sample(function, counters=[1], registers=[0, child.at("accounts")])
        child.sample(function, event=1, address=child.at("calls"), source=LOAD | L1_HIT, latency=9)
    return recording


def write_perf_data(name, binary):
    place("perf-data", f"{name}-big-endian").write_bytes(
        record_branches(binary, byte_order=">").file())
    for kind, recording in [("branches", record_branches(binary)),
                            ("timer", record_timer_and_loads(binary))]:
        place("perf-data", f"{name}-{kind}").write_bytes(recording.file())
        place("perf-data", f"{name}-{kind}-pipe").write_bytes(recording.pipe())
    recording.compress(COMPRESSED2, piece=400)
    place("perf-data", f"{name}-compressed").write_bytes(recording.file(finished=False))


def write_perf_text(name, binary):
    recording = record_branches(binary)
    process = Recording().load(binary)
    mapping, sample = recording.lines[:2]
    ip, stack = sample.split(None, 1)
    head = "  my app  100/100 [003]  91.000250:"
    texts = {
        "branches": recording.script(),
        "contexts": f"{mapping}\n\t{ip}\n\t{ELSEWHERE:x}\n {stack}\n",
        "fields": f"# cmdline : perf record\n{head} PERF_RECORD_COMM exec: app:100/100\n"
                  f"{head} {mapping}\n{head} PERF_RECORD_FORK(101:101):(100:100)\n"
                  f"{head} 400009 cycles:u: {ip} deposit+0x0 ({binary.path}) {stack}\n"
                  f"{head} 250000 cpu-clock:u: \n\t{ip} deposit+0x0 ({binary.path})\n\n",
        "dump": f"0 0x100 [0x60]: {mapping}\n9 0x200 [0x60]: PERF_RECORD_SAMPLE(IP, 0x4002): "
                f"100/100: 0x{ip} period: 1009 addr: {process.at('calls'):#x}\n"
                f"... branch stack: nr:1\n.....  0: {ip} -> {ip} 0 cycles  P   0\n"
                " ... weight: 9\n . data_src: 0x68100142\n",
    }
    for kind, text in texts.items():
        place("perf-text", f"{name}-{kind}").write_text(text)


def write_pprof(name, binary):
    bias = 0x555555554000
    mapping = *code_mapping(binary, bias), binary.path, binary.build_id.hex()
    main, deposit = (bias + binary.symbols[function][0] for function in ("main", "deposit"))
    plain = pprof([mapping], [([3, 30], (1, deposit), (1, main + 20)), ([1, 10], (1, main))],
                  [("samples", "count"), ("cpu", "nanoseconds")], 10)
    place("pprof", name).write_bytes(plain)
    place("pprof", f"{name}-gzip").write_bytes(gzip.compress(plain, mtime=0))
    place("pprof", f"{name}-gperftools").write_bytes(
        gperftools([mapping], [(3, deposit, main + 21), (1, main)]))


def write_profiles(name):
    recording = place("perf-data", f"{name}-branches")
    run("hearth", "convert", recording, place("perf-data", f"{name}-timer"), "--binary", name,
        "-o", place("binary-profile", name))
    profgen = "hearth-profgen", "--binary", name, "--perfdata", recording
    for kind, option in [("flat", "--ignore-stack-samples"),
                         ("contexts", "--gen-cs-nested-profile=0")]:
        for folder, *flags in [("unsymbolized", "--skip-symbolization"),
                               ("text-profile", "--format=text"),
                               ("binary-profile", "--use-md5", "--populate-profile-symbol-list")]:
            run(*profgen, option, *flags, "-o", place(folder, f"{name}-{kind}"))


def write_other_profiles():
    text = place("text-profile", "vtables")
    text.write_text("main:100:1\n 2: 20 _ZN1B1fEv:11\n 2: vtables _ZTV1B:11 _ZTV1A:9\n"
                    " 2.1: _ZN1A1fEv:9\n  1: 9\n  !Attributes: 1\n")
    run("hearth", "merge", text, "--format=gcov3", "-o", place("binary-profile", "gcov"))
    for option in "binary", "compress", "llvm-vtables":
        run("make-profile", text, f"--{option}", "-o", place("binary-profile", option))


def write_imports(binary):
    header = f"cmd: ./lines\nevents: Ir Dr D1mr\nfl={SOURCE}\n"
    texts = {
        "cachegrind": f"desc: I1 cache: 32768 B\n{header}fn=deposit\n20 9 3 1\n21 8 . 1\n"
                      "fn=main\n35 7\nsummary: 24 3 2\n",
        "callgrind": f"# callgrind format\nversion: 1\npositions: instr line\n{header}"
                     f"ob=(1) {binary.path}\nfn=(1) main\n{binary.symbols['main'][0]:#x} 35 7\n"
                     f"jcnd=3/5 +9 +1\n+1 *\ncfn=(2) deposit\n"
                     f"calls=4 {binary.symbols['deposit'][0]:#x} 19\n+2 * 17\n"
                     f"fn=(2)\n{binary.symbols['deposit'][0]:#x} 20 17 3 2\ntotals: 24 3 2\n",
        "vtune": 'Function Stack,CPU Time:Self,Module,Function (Full),Source File,Start Address\n'
                 'Total,0.0,,,,\n main,1.5,lines,"main(int, char **)",mixed.c,0x1400\n'
                 '  deposit,"2,000.25",lines,deposit,mixed.c,0x1300\n',
    }
    for name, text in texts.items():
        place("import", name).write_text(text)


def write_specimens():
    for name, flag in PROGRAMS.items():
        build(name, flag)
        place("elf", name).write_bytes(Path(name).read_bytes())
        write_perf_data(name, Binary(name))
        write_perf_text(name, Binary(name))
        write_pprof(name, Binary(name))
        write_profiles(name)
    build(place("elf", "dwarf-4"), "-gdwarf-4", "-ffunction-sections", "-static")
    build(place("elf", "compressed"), "-gz=zstd")
    build(place("elf", "deflated"), "-gz=zlib")
    write_other_profiles()
    write_imports(Binary("lines"))
    for path in Path("specimens/binary-profile").iterdir():
        # Hides the checksum, which would stop damage from reaching the rest of the reader.
        path.write_bytes(path.read_bytes().replace(b"CTRH", b"?TRH"))


if __name__ == "__main__":
    write_specimens()
