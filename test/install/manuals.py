# RUN: python3 %s %t %build/share
"""Every option in --help is in the manual pages, and both shells complete it."""
import os
import re
import shlex
import shutil
import subprocess
import sys

from harness import hearth, load, same, save

SHARE = sys.argv[2]
# Stands in for zsh's completion system, to print what the script hands to it.
ZSH = '_arguments() { print -l -- "$@" }; words=("$@"); CURRENT=$#; source $script'


def run(*command, **options):
    done = subprocess.run(command, check=True, capture_output=True, text=True, **options)
    same(done.stderr, "")
    return done.stdout


def complete_in_bash(*words):
    script = shlex.quote(f"{SHARE}/bash-completion/completions/{words[0]}")
    function = "_" + words[0].replace("-", "_")
    return run("bash", "-c", f'source {script}; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
               f'{function} "$1" "${{@: -1}}" "${{@: -2:1}}"; printf "%s\\n" "${{COMPREPLY[@]}}"',
               "bash", *words).splitlines()


subcommands = re.findall(r"(?m)^  (\w+) ", hearth("--help")[0])
assert "convert" in subcommands
same(complete_in_bash("hearth", ""), subcommands)
for words in [["hearth-profgen"], *(["hearth", name] for name in subcommands)]:
    options = re.findall(r"(?m)^(?:  -\w, | {6}| {2})(--[\w-]+)", run(*words, "--help"))
    assert options
    assert set(options) <= set(complete_in_bash(*words, "--")), words
    page = f"{SHARE}/man/man1/{'-'.join(words)}.1"
    entries = re.findall(r"\\fB(--[\w-]+)", load(page).decode().replace("\\-", "-"))
    assert set(options) <= set(entries), words
    if shutil.which("groff"):
        run("groff", "-man", "-ww", "-z", "-Tutf8", page)
    if shutil.which("zsh"):
        specs = run("zsh", "-fc", ZSH, "zsh", *words, "--",
                    env={**os.environ, "script": f"{SHARE}/zsh/site-functions/_{words[0]}"})
        assert set(options) <= set(re.findall(r"(?m)^\*?(--[\w-]+)", specs)), words

save("my app.prof", "")
os.mkdir("my folder")
same(complete_in_bash("hearth", "con"), ["convert"])
same(complete_in_bash("hearth", "flags", "--linker", ""), ["lld", "bfd", "mold"])
same(complete_in_bash("hearth-profgen", "--format", "=", "t"), ["text"])
same(complete_in_bash("hearth", "show", "my a"), ["my app.prof"])
same(complete_in_bash("hearth", "convert", "--sysroot", "my"), ["my folder"])
