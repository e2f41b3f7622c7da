"""Makes the manual pages and the shell completions from --help, so that they cannot disagree.

usage: generate.py BIN-FOLDER SHARE-FOLDER VERSION
"""
import sys
from pathlib import Path

from bash_completion import bash_completion
from help_text import read_command
from man_page import man_page
from zsh_completion import zsh_completion

PROGRAMS = {
    "hearth": "optimise a program's code and data from samples of its runs",
    "hearth-profgen": "make a sample profile, with the options of llvm-profgen",
}


def save(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def main(folder: str, share: str, version: str) -> None:
    for name, summary in PROGRAMS.items():
        if not Path(folder, name).exists():
            continue
        program = read_command(folder, [name], summary)
        save(Path(share, "bash-completion/completions", name), bash_completion(program))
        save(Path(share, "zsh/site-functions", f"_{name}"), zsh_completion(program))
        for command in program, *program.subcommands:
            save(Path(share, "man/man1", f"{command.name}.1"), man_page(command, version))


if __name__ == "__main__":
    main(*sys.argv[1:])
