"""Writes a program's completion for bash. It works with or without the bash-completion package."""
import shlex
from string import Template

from help_text import Command, Option

SCRIPT = Template("""\
# Completion for $program, generated from its --help.
$function() {
    local word=$$2 previous=$$3 command= offer
    # The shell cuts --option=value into three words.
    [[ $$word != = ]] || word=
    [[ $$previous != = ]] || previous=$${COMP_WORDS[COMP_CWORD - 2]}
    $find_command
    case $$command:$$previous:$$word in
$cases
    *) offer=(-f) ;;
    esac
    [[ $${offer[0]} == -W ]] || compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$${offer[@]}" -- "$$word")
}
complete -F $function $program
""")


def offer_words(words: list[str]) -> str:
    return f"-W {shlex.quote(' '.join(words))}"


def offer_value(option: Option) -> str:
    if option.value.endswith("FILE"):
        return "-f"
    return "-d" if option.value == "DIR" else offer_words(option.choices)


def list_cases(command: Command) -> list[tuple[str, str]]:
    """Patterns for COMMAND:PREVIOUS:WORD, each with its arguments for compgen."""
    key = "".join(command.words[1:])
    cases = [(" | ".join(f"{key}:{name}:*" for name in option.names), offer_value(option))
             for option in command.options if option.value]
    names = [name for option in command.options for name in option.names]
    cases.append((f"{key}:*:-*", offer_words(names)))
    if "-- COMMAND" in command.usage:
        cases.append((f"{key}:--:*", "-c"))
    if command.subcommands:
        cases.append((":*", offer_words([sub.words[-1] for sub in command.subcommands])))
    return cases + [case for sub in command.subcommands for case in list_cases(sub)]


def bash_completion(program: Command) -> str:
    return SCRIPT.substitute(
        program=program.name, function="_" + program.name.replace("-", "_"),
        find_command="((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}" * bool(program.subcommands),
        cases="\n".join(f"    {pattern}) offer=({offer}) ;;"
                        for pattern, offer in list_cases(program)))
