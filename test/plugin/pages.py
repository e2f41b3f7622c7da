# RUN: python3 %s %t
"""200 hot objects among 4,000, in 20 files, global and static, end up on at most 5 pages."""
from harness import save
from placement import LINKERS, PAGE, Samples, clang, flags, linkers_for, run, through_opt

FILES, EACH = 20, 200
sources, hot = [], []
for file in range(FILES):
    # Every file has statics of the same names, and different ones are hot in each.
    names = [f"s{i}" if i % 2 else f"g{file}_{i}" for i in range(EACH)]
    sources.append(save(f"f{file}.c", "".join(
        f"{'static' * (i % 2)} long {name}[8] = {{{int(i % 3 == 0)}}};\n"
        for i, name in enumerate(names)) + f"long *all{file}[] = {{{', '.join(names)}}};\n"))
    hot += [(file, i) for i in range(file, EACH, 20)]
sources.append(save("main.c", "#include <stdio.h>\n" + "".join(
    f"extern long *all{file}[];\n" for file in range(FILES)) + f"""
    long **all[] = {{{', '.join(f'all{file}' for file in range(FILES))}}};
    int main(void) {{
        extern char __ehdr_start[];
        for (volatile int i = 0; i < {FILES * EACH}; i++)
            printf("%td\\n", (char *)all[i / {EACH}][i % {EACH}] - __ehdr_start);
    }}"""))


def all_addresses(program):
    return [int(line) for line in program.output().split()]


def hot_addresses(program):
    addresses = all_addresses(program)
    return [addresses[file * EACH + i] for file, i in hot]


def pages(program):
    return len({(address + byte) // PAGE for address in hot_addresses(program) for byte in (0, 63)})


recorded = clang("recorded", *flags("--record"), *sources)
assert len(hot) == 200 and pages(recorded) > 50
samples = Samples(recorded)
for address in hot_addresses(recorded):
    samples.touch(address, 20)
samples.convert("only-hot.prof")
for address in all_addresses(recorded)[::11]:  # as a sample of start-up code would
    samples.touch(address, 1)
samples.convert()

for lto in [], ["-flto=thin"]:
    run("clang", "-O2", "-c", *lto, *flags("app.prof", "--compile"), *sources)
    for linker in linkers_for(lto):
        program = clang("app", *lto, *flags("app.prof", "--link", "--linker", linker),
                        "-Wl,--gc-sections", *(source[:-1] + "o" for source in sources))
        assert pages(program) <= 5, (lto, linker, pages(program))

assert pages(clang("app", *flags("app.prof", "--link"), *through_opt(sources))) <= 5

# Without the script, each file's ten still lie side by side.
bare = clang("app", "-fuse-ld=lld", *flags("only-hot.prof", "--compile"), *sources)
in_order = sorted(hot_addresses(bare))
assert sum(after - before != 64 for before, after in zip(in_order, in_order[1:])) < 2 * FILES

# mold cannot be told to start a page, so each of the two kinds may straddle one more.
if "mold" in LINKERS:
    assert pages(clang("app", *flags("only-hot.prof", "--linker", "mold"), *sources)) <= 7
