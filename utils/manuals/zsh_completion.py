"""Writes a program's completion for zsh."""
import re
import shlex
from string import Template

from help_text import Command, Option

DISPATCH = Template("""\
if ((CURRENT == 2)) && [[ $$PREFIX != -* ]]; then
    local -a subcommands=(
        $subcommands
    )
    _describe command subcommands
    return
fi

local subcommand
if ((CURRENT > 2)); then
    subcommand=$$words[2]
    shift words
    ((CURRENT--))
fi
case $$subcommand in
$cases
esac
""")


def escape(text: str) -> str:
    return re.sub(r"[][\\:]", r"\\\g<0>", text)


def describe_value(option: Option) -> str:
    if option.choices:
        return f":value:({' '.join(option.choices)})"
    if option.value.endswith("FILE"):
        return ":file:_files"
    return f":{escape(option.value.lower())}:" + {"DIR": "_files -/", "PID": "_pids"}.get(
        option.value, " ")


def describe_option(option: Option, name: str) -> str:
    repeat = "*" * ("may be repeated" in option.help)
    if not option.value:
        return f"{repeat}{name}[{escape(option.help)}]"
    joint = "=" if name.startswith("--") else "+"
    return f"{repeat}{name}{joint}[{escape(option.help)}]{describe_value(option)}"


def call_arguments(command: Command) -> str:
    specs = [describe_option(option, name) for option in command.options for name in option.names]
    specs.append("(-)*::command:_normal" if "-- COMMAND" in command.usage else "*:file:_files")
    return " \\\n        ".join(["_arguments -S", *map(shlex.quote, specs)])


def zsh_completion(program: Command) -> str:
    header = f"#compdef {program.name}\n# Generated from its --help.\n"
    if not program.subcommands:
        return f"{header}{call_arguments(program)}\n"
    return header + DISPATCH.substitute(
        subcommands="\n        ".join(shlex.quote(f"{sub.words[-1]}:{sub.summary}")
                                      for sub in program.subcommands),
        cases="\n".join(f"{shlex.quote(''.join(command.words[1:]))})\n"
                        f"    {call_arguments(command)} ;;"
                        for command in [program, *program.subcommands]))
