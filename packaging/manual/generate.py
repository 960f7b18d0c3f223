"""Writes a program's man page and completions: generate.py PROGRAM VERSION MAN BASH ZSH FISH."""

import sys
from pathlib import Path

import completions
import man_page
from help_text import read_program


def main(path: str, version: str, *outputs: str) -> None:
    program = read_program(Path(path).name, str(Path(path).absolute()))
    texts = [man_page.render(program, version), completions.bash(program),
             completions.zsh(program), completions.fish(program)]
    for output, text in zip(outputs, texts, strict=True):
        Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
