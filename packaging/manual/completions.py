"""A program's completions for bash, zsh and fish."""

import re
from shlex import quote

from help_text import Help, Program, Row

BASH = """\
%(function)s() {
    # Bash ends a word at =, so the words are taken from the line itself.
    local line=${COMP_LINE:0:COMP_POINT} offers=() words
    read -ra words <<<"$line"
    [[ $line == *' ' ]] && words+=('')
    local word=${words[-1]} before=${words[-2]} command=%(command)s
    case "$command $before $word" in
%(cases)s
    esac
    mapfile -t COMPREPLY < <(compgen -W "${offers[*]}" -- "$word")
    [[ $word == *=* && $COMP_WORDBREAKS == *=* ]] && COMPREPLY=("${COMPREPLY[@]#*=}")
    [[ ${COMPREPLY[*]} == *= ]] && compopt -o nospace 2>/dev/null
    return 0
}
complete -o default -F %(function)s %(name)s
"""

ZSH_COMMANDS = """\
if ((CURRENT == 2)); then
    local -a commands_offered=(%(commands)s)
    _describe command commands_offered
    return
fi
shift words
((CURRENT--))
case $words[1] in
%(cases)s
esac
"""


def bash_cases(command: str, described: Help) -> list[tuple[str, list[str]]]:
    """Patterns for "COMMAND BEFORE WORD", each with what to offer."""
    cases = []
    for row in described.options:
        name = row.names[0]
        if row.choices and name.endswith("="):
            cases.append((f"'{command} '*' {name}'*", [name + each for each in row.choices]))
        elif row.choices:
            cases.append((f"'{command} {name} '*", row.choices))
    cases.append((f"'{command} '*' -'*", [name for row in described.options for name in row.names]))
    if described.verbs:
        cases.append((f"'{command} {command} '*", described.verbs))
    return cases


def bash(program: Program) -> str:
    cases = [] if program.commands else bash_cases("", program.help)
    for name, described in program.commands.items():
        cases += bash_cases(name, described)
    if program.commands:
        cases.append(("' '*", [*program.commands, "--help", "--version"]))
    return BASH % {
        "name": program.name,
        "function": "_" + program.name.replace("-", "_"),
        "command": "\n    ((${#words[@]} > 2)) && command=${words[1]}" if program.commands else "",
        "cases": "\n".join(f"    {pattern}) offers=({' '.join(map(quote, offers))}) ;;"
                           for pattern, offers in cases),
    }


def zsh_option(row: Row, name: str) -> str:
    text = re.sub(r"([][:\\])", r"\\\1", row.help)
    value = f":value:({' '.join(row.choices)})" if row.choices else ":value:_files"
    if name.endswith("="):
        return f"*{name}-[{text}]{value}"
    return f"*{name}[{text}]" + (value if row.takes_next_word else "")


def zsh_arguments(described: Help) -> str:
    specs = [zsh_option(row, name) for row in described.options for name in row.names]
    specs.append(f":verb:({' '.join(described.verbs)})" if described.verbs else "*:file:_files")
    return " \\\n        ".join(["_arguments :", *map(quote, specs)])


def zsh(program: Program) -> str:
    body = ZSH_COMMANDS % {
        "commands": " ".join(quote(f"{row.form}:{row.help}") for row in program.help.rows),
        "cases": "\n".join(f"{name})\n    {zsh_arguments(described)}\n    ;;"
                           for name, described in program.commands.items()),
    } if program.commands else zsh_arguments(program.help) + "\n"
    return f"#compdef {program.name}\n{body}"


def fish_options(described: Help) -> list[list[str]]:
    lines = [["-f", "-a", " ".join(described.verbs)]] if described.verbs else []
    for row in described.options:
        for name in row.names:
            words = ["-l" if name.startswith("--") else "-o", name.strip("-=")]
            if row.choices:
                words += ["-x", "-a", " ".join(row.choices)]
            elif row.takes_next_word or name.endswith("="):
                words.append("-r")
            lines.append(words + (["-d", row.help] if row.help else []))
    return lines


def fish(program: Program) -> str:
    lines = [] if program.commands else fish_options(program.help)
    for row in program.help.rows if program.commands else []:
        lines.append(["-n", "__fish_use_subcommand", "-f", "-a", row.form, "-d", row.help])
        lines += [["-n", f"__fish_seen_subcommand_from {row.form}", *words]
                  for words in fish_options(program.commands[row.form])]
    return "".join(f"complete -c {program.name} {' '.join(map(quote, words))}\n" for words in lines)
