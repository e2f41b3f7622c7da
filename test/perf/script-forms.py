# RUN: python3 %s %t
"""The text of perf script gives one profile, whichever fields it has and however it was saved."""
from harness import build, convert, hearth, inspect, load, same, save
from recording import ELSEWHERE, Recording

app = build()
recording = Recording()
process = recording.load(app, pid=4242)
mapping = recording.lines[0]


def text(prefix, sample):
    lines = [prefix + mapping]
    for function in ["alpha"] * 3 + ["beta"]:
        ip, size = process.at(function), app.symbols[function][1]
        stack = f"{ip + size - 1:#x}/{ELSEWHERE:#x}/P/-/-/3  {ELSEWHERE:#x}/{ip:#x}/M/-/-/1/CALL "
        lines.append(sample.format(ip=ip, symbol=f"{function}+0x0 ({app.path})", stack=stack))
    return "".join(line + "\n" for line in lines)


def profile_of(contents):
    result = convert(save("perf.txt", contents), "--format", "text")
    same((result.used, result.dropped, inspect("perf.txt")["samples"]), (4, {}, 4))
    return load("out.prof")


def as_saved(clean):
    yield clean.replace("\n", "\r\n")
    yield "\ufeff" + clean
    yield clean.rstrip("\n")
    yield "\n\n" + clean.replace("\n", "  \n\n")
    yield clean.replace(" ", "\t")
    yield "\n".join(" ".join(line.split()) for line in clean.split("\n"))
    yield "Nightly run 2024, host 12\n" + clean
    yield "# ========\n# captured on    : Mon Jan  1\n# cmdline : perf record -b\n#\n" + clean


TIMED = "     my app 1  4242 [003]  91.000250: "
TIMER_FORMS = [
    ("", "{ip:16x}"),
    ("", "{ip:16x} {symbol}"),
    (" 4242/4242  ", " 4242/4242  {ip:16x}"),
    (TIMED, TIMED + "    250000 cpu-clock:u:  {ip:16x} {symbol}"),
    (TIMED, TIMED + "    250000 cpu-clock:u: \n\t{ip:16x} {symbol}\n\t7f0000001000 f+0x1 (/x)\n"),
]
BRANCH_FORMS = [
    ("", "{ip:16x} {stack}"),
    ("", " {stack}"),
    (" 4242 ", " 4242 {ip:16x} {stack}"),
    (TIMED, TIMED + "    400009 cycles:u:  {ip:16x} {symbol} {stack}"),
    ("", "\t{ip:16x}\n\t    7f0000001005\n {stack}"),
]

for forms in TIMER_FORMS, BRANCH_FORMS:
    expected = profile_of(text(*forms[0]))
    for form in forms:
        same(profile_of(text(*form)), expected)
    for form in forms[0], forms[3], forms[4]:
        for saved in as_saved(text(*form)):
            assert profile_of(saved) == expected, saved
same(convert("perf.txt").heads, {"alpha": 3, "beta": 1})

# Without mappings, the symbols tell where the binary was loaded, but only if they fit it.
for form in TIMER_FORMS[3], TIMER_FORMS[4], BRANCH_FORMS[3]:
    unmapped = text(*form).split("\n", 1)[1]
    for saved in [unmapped, *as_saved(unmapped)]:
        assert profile_of(saved) == profile_of(text(*form)), saved
    moved = convert(save("perf.txt", unmapped.replace("beta+0x0", "beta+0x1")))
    same((moved.used, list(moved.totals)), (3, ["alpha"]))

# Some versions of perf print each frame as an offset in its file.
offset = app.symbols["alpha"][0] - next(a - o for flags, o, a, _ in app.segments if flags & 1)
frames = f"{mapping}\n" + f"{TIMED}\n\t{offset:16x} alpha ({app.path})\n\n" * 2
same(list(convert(save("perf.txt", frames)).totals), ["alpha"])
_, messages = hearth("convert", save("perf.txt", frames.replace(f"({app.path})", "")), "-o", "x",
                     status=1)
assert "have perf script print the dso field" in messages, messages
