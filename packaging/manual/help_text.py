"""Reads what the programs print for --help, which comes from their option tables."""

import re
import subprocess
from dataclasses import dataclass, field

# Two spaces part a form from its help, unless the form fills its column.
SPACED_ROW = re.compile(r"  (\S.*?)  +(\S.*)")
FULL_ROW = re.compile(r"  (\S+(?: (?:<.*?>|[^a-z ]+(?= |$)))*) *(.*)")
OPTION_NAME = re.compile(r"(?:^|, )(-D(?=NAME)|--?[\w?-]+=?)")
LISTED_IN_HELP = re.compile(r"(?:[a-z][\w.-]*, )+[\w.-]+ or [\w.-]+")
LISTED_WITH_BARS = re.compile(r"[a-z]+(?:\|[a-z]+)+")


@dataclass
class Row:
    """An indented line: an option, a command or a config key."""

    form: str
    help: str
    choices: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """An option's spellings. One ends in = where its value must be joined to it."""
        return OPTION_NAME.findall(self.form)

    @property
    def takes_next_word(self) -> bool:
        return " " in self.form and len(self.names) == 1 and not self.names[0].endswith("=")


@dataclass
class Help:
    usage: str = ""
    body: list[str | Row] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return [each for each in self.body if isinstance(each, Row)]

    @property
    def options(self) -> list[Row]:
        listed = [row for row in self.rows if row.names]
        has_help = any("--help" in row.names for row in listed)
        return listed if has_help else [*listed, Row("--help", "describe the options")]

    @property
    def verbs(self) -> list[str]:
        """Such as stats and clear, from "cache stats|clear"."""
        found = LISTED_WITH_BARS.search(self.usage)
        return found[0].split("|") if found else []


@dataclass
class Program:
    name: str
    help: Help
    commands: dict[str, Help] = field(default_factory=dict)


def parse_row(line: str) -> Row:
    found = SPACED_ROW.fullmatch(line) or FULL_ROW.fullmatch(line)
    assert found, line
    row = Row(found[1], found[2])
    listed = LISTED_WITH_BARS.search(row.form) or LISTED_IN_HELP.match(row.help)
    if listed:
        row.choices = re.split(r"\||, | or ", listed[0])
    return row


def read_help(*command: str) -> Help:
    text = subprocess.check_output([*command, "--help"], encoding="utf-8")
    result = Help()
    for line in text.splitlines():
        last = result.body[-1] if result.body else None
        if line.lower().startswith("usage: "):
            result.usage = line[len("usage: "):]
        elif line.startswith("   ") and isinstance(last, Row):
            last.choices += line.split()
        elif re.match(r"  \S", line):
            result.body.append(parse_row(line))
        else:
            result.body.append(line.strip())
    return result


def read_program(name: str, path: str) -> Program:
    program = Program(name, read_help(path))
    if "COMMAND" in program.help.usage:
        program.commands = {row.form: read_help(path, row.form) for row in program.help.rows}
    return program
