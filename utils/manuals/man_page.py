"""Writes a command's manual page, in roff."""
import textwrap

from help_text import Command, Option


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return "\n".join(rf"\&{line}" if line.startswith(".") else line for line in text.split("\n"))


def describe_paragraph(paragraph: str) -> list[str]:
    if paragraph.startswith(" "):
        return [".IP", ".EX", escape(textwrap.dedent(paragraph)), ".EE"]
    return [".PP", escape(paragraph)]


def describe_option(option: Option) -> list[str]:
    names = ", ".join(rf"\fB{escape(name)}\fR" for name in option.names)
    value = escape(option.value).replace("|", r"|\:")  # a long list of choices may break
    return [".TP", rf"{names} \fI{value}\fR" if value else names, escape(option.help)]


def describe_exit_status(command: Command) -> list[str]:
    if command.name == "hearth-record":
        return ["That of the recorded command; 2 for bad usage."]
    return ["0 for success, 1 for bad input, 2 for bad usage."]


def man_page(command: Command, version: str) -> str:
    lines = [f'.TH {escape(command.name.upper())} 1 "" "Hearth {version}"', ".nh", ".ad l",
             ".SH NAME", rf"{escape(command.name)} \- {escape(command.summary)}",
             ".SH SYNOPSIS", f".B {escape(' '.join(command.words))}", escape(command.usage),
             ".SH DESCRIPTION"]
    for paragraph in command.paragraphs:
        lines += describe_paragraph(paragraph)
    if command.subcommands:
        lines.append(".SH COMMANDS")
    for subcommand in command.subcommands:
        lines += [".TP", f".BR {escape(subcommand.name)} (1)", escape(subcommand.summary)]
    for title, options in command.sections.items():
        lines.append(f".SH {escape(title.upper())}")
        for option in options:
            lines += describe_option(option)
    related = "hearth-profgen" if command.name == "hearth" else "hearth"
    lines += [".SH EXIT STATUS", *describe_exit_status(command),
              ".SH SEE ALSO", f".BR {escape(related)} (1),",
              r"and the guides in \fIshare/doc/hearth\fR under the installation prefix."]
    return "\n".join(lines) + "\n"
