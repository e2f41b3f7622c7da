"""Makes a tidy script look like those that people have: cut short, aggregated, annotated, and
with what interrupts and skid do to a trace."""
import re

KERNEL, GARBAGE = "ffffffff81c009d0", "5541f689495641d7"
COMMENTS = ["", "", "; a note", " ; an indented note", "# a note", "Some words of warning",
            "// The entry 0x401000/0x401020 is due to an interrupt."]


def parse(script):
    """The lines that map files, and each sample's frames, address and entries."""
    mappings, samples, frames = [], [], []
    for line in script.splitlines():
        if "PERF_RECORD" in line:
            mappings.append(line)
        elif "/" in line:
            ip = line.split()[0]
            samples.append((frames, "" if "/" in ip else ip, re.findall(r"0x(\w+)/0x(\w+)", line)))
            frames = []
        elif line:
            frames.append(line.strip())
    return mappings, samples


def disturb_entries(rng, entries):
    at = rng.randrange(len(entries))
    source, target = entries[at]
    if target == "oops":  # as the first source it would cost llvm-profgen the whole stack
        return
    entries[at:at + 1] = rng.choice([
        [(KERNEL, target)], [(source, KERNEL)], [(source, target), (KERNEL, source)],
        [(source, target), (KERNEL, KERNEL)], [(source, target)] * 2, [(target, source)],
        [(source, target), ("0", "0")], [(source, "oops")]])


def disturb_frames(rng, frames):
    at = rng.randrange(len(frames))
    frames[at:] = rng.choice([
        [KERNEL, KERNEL, *frames[at:]], [GARBAGE], [*frames[at:], GARBAGE, "0"], [frames[at]],
        [frames[at]] * 2 + frames[at:], [frames[0], *frames[at:]]])


def reshape(rng, script, needs_mappings):
    mappings, samples = parse(script)
    samples = samples[:rng.choice([1, 3, 10, None, None])]
    depth = rng.choice([2, 4, 16, 32, 32])
    flags = rng.choice(["", "/P/-/-/0 ", "/M/X/A/12/COND/- ", "/-/-/-/0"])
    indent = rng.choice(["\t", "\t", "  ", " \t", ""])
    has_ips, has_counts, has_comments = (rng.random() < 0.5 for _ in range(3))
    prefix = rng.choice(["", " ", "       app  4242 12345.678901: "])
    lines = [prefix + line for line in mappings if needs_mappings or rng.random() < 0.5]
    for frames, ip, entries in samples:
        entries = entries[:depth]
        while rng.random() < 0.3:
            disturb_entries(rng, entries)
        while frames and rng.random() < 0.3:
            disturb_frames(rng, frames)
        if has_comments:
            lines.append(rng.choice(COMMENTS))
        if has_counts and rng.random() < 0.9:
            lines.append(str(rng.choice([1, 2, 17, 400634, 10 ** 7])))
        lines += [f"{indent}{frame:>16}" for frame in frames]
        lines.append(f"{ip:>16}" * bool(ip and has_ips) +
                     "".join(f" 0x{source}/0x{target}{flags}" for source, target in entries))
    return "\n".join(lines) + rng.choice(["", "\n", "\n\n\t  "])
