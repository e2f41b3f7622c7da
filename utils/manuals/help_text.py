"""Reads what a program prints for --help."""
import re
import subprocess
from dataclasses import dataclass, field

# "  -o, --output FILE   help" in hearth, and "  --output=FILE, -o" in hearth-profgen.
OPTION = re.compile(r"(?: {2}(?P<short>-\w), | {6}| {2})(?P<name>--[\w-]+)"
                    r"(?:[ =](?P<value>\S+?))?(?:, (?P<alias>-[\w-]+))?(?: {2,}(?P<help>.*))?")


@dataclass
class Option:
    names: list[str]
    value: str  # a placeholder, choices as "a|b", or empty for a switch
    help: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []


@dataclass
class Command:
    words: list[str]
    summary: str
    usage: str
    paragraphs: list[str] = field(default_factory=list)  # an example is indented
    sections: dict[str, list[Option]] = field(default_factory=dict)
    subcommands: list["Command"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return "-".join(self.words)

    @property
    def options(self) -> list[Option]:
        return [option for section in self.sections.values() for option in section]


def parse_options(lines: list[str]) -> list[Option]:
    options: list[Option] = []
    for line in lines:
        if match := OPTION.fullmatch(line):
            names = [name for name in match.group("short", "name", "alias") if name]
            options.append(Option(names, match["value"] or "", match["help"] or ""))
        else:
            options[-1].help = f"{options[-1].help} {line.strip()}".strip()
    return options


def read_command(folder: str, words: list[str], summary: str) -> Command:
    """Describes the program in `folder`, or the subcommand, that `words` names."""
    text = subprocess.check_output([f"{folder}/{words[0]}", *words[1:], "--help"], text=True)
    usage, *blocks = text.strip("\n").split("\n\n")
    command = Command(words, summary, usage.removeprefix(f"usage: {' '.join(words)} "))
    for block in blocks:
        title, *lines = block.split("\n")
        if title == "commands:":
            command.subcommands = [read_command(folder, [*words, name], about)
                                   for name, about in (line.split(None, 1) for line in lines)]
        elif title.endswith(":") and lines and OPTION.fullmatch(lines[0]):
            command.sections[title[:-1]] = parse_options(lines)
        else:
            command.paragraphs.append(block)
    return command
