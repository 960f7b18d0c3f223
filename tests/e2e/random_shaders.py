"""Seeded random shaders, include trees, defines and edits, for the tests of sharing.

Every statement folds a value into the shader's result, so a macro that is wrongly taken for
unimportant changes the bytes. Headers are included inside main(), so any line fits any file.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

FLAGS = ["FOG", "SHADOW", "LEVEL"]  # tested by conditions, and often undefined
VALUES = ["GAIN", "BIAS"]  # used in statements
PASTED = ["TAP_A", "TAP_1", "TAP_2D"]  # reached only through ##
UNUSED = ["SPARE", "IDLE"]
HEADERS = ["top.h", "middle.h", "leaf.h"]  # each includes only later ones
DIRECTORIES = ["src", "near", "far"]

PREDEFINED = {
    "glsl": ["GL_FRAGMENT_SHADER", "GL_VERTEX_SHADER", "VULKAN", "GL_ES", "__VERSION__"],
    "hlsl": ["__hlsl_dx_compiler", "__spirv__", "__SHADER_TARGET_MINOR", "__cplusplus"],
}
VERSIONS = ["450", "450", "460 core", "330", "310 es"]
HELPERS = ["#define CAT(a, b) a ## b", "#define GLUE(a, b) CAT(a, b)", "#define SAME(x) (x)"]

WARNINGS = {
    "glsl": ["#extension GL_EXT_no_such_thing : warn"],
    "hlsl": ["{ int2 v = int3(t, 1, 2); t += v.y; }", "t == 1;", "SAME(t == 1);", "#warning look",
             "#pragma message(TEXT(GAIN  +BIAS))"],
}

# Each is harmless in some places and to one compiler, and gives a diagnostic elsewhere.
ODDITIES = [
    "#define SPARE 09", "#define IDLE 1.0lf", "#define SPARE 0x", "#define IDLE 4294967296",
    "#define IDLE 1e", "#define SPARE 1.0h", "#define SPARE 1ul", '#define SPARE "a\\q"',
    "#define IDLE 'a'", "#define IDLE ''", "#define IDLE ??=", "#define IDLE __VA_ARGS__",
    "#define SPARE(...) __VA_ARGS__", "#define SPARE(a, a) a", "#define SPARE(a) #b",
    "#define SPARE ## a", "#define SPARE+1", "#define A__B 1", "#define GL_MINE 1",
    "#define VULKAN 7", "#undef __LINE__", "#undef GL_ES", "#define defined", "#define NULL 0",
    "#define __hlsl_dx_compiler 2", "#undef IDLE SPARE", "#define IDLE \\\n  2",
    "#define IDLE 1\n#define IDLE 2", "#define IDLE a ## b\n#define IDLE a ## b",
    "/* a /* b */", "/* a \\\n b */", "// a \\\nt += 1;", "// a ??/\nt += 1;", "/* a *\\\n/ */",
    "#if 0\n08 0x 1e\n#endif", "#if 0\ndon't\n#endif", '#if 0\n"open\n#endif',
    "#if 0\n#nonsense\n#endif", "#if 0\n/* /* */\n#endif", "#if 0\n#else\n#endif FOG",
    "#if 0\n#ifdef\n#endif\n#endif", "#if 1\n#elif 1 +\n#endif", "#if 1 / FOG\n#endif",
    "#", "#nonsense", "#error stop", "#line 40", "#line GAIN", "#pragma whatever GAIN",
    "#pragma once", '#include "absent.h"', "#include <absent.h>", "if (t > 3);", "if (t > 3)\n;",
    "for (; t < 0; t++);\n    t++;", "for (; t < 0; t++);\n t++;", "t =+ 1;", "t = + 1;",
    "t += SAME(\n#undef IDLE\n1);", "t += SAME(\n1);", "t += SAME\n#undef IDLE\n(1);",
    "t += int(1.0lf);", "t += GA\\\nIN;", "t += 1; \\ ", "t += 1; // caf\u00e9", "t += \u00e9;",
    "\f", "t += nowhere;",
]
SCRAPS = [
    *"0189.eEfFxuULlhs+-*/\\'\"#()<>?=!&|,:@`_ \t\n\r", "\\\n", "/*", "*/", "//", "##", "??", "...",
    "\n#", "if", "else", "endif", "defined ", "FOG", "SAME", "0x", "1.", "#INF", "\u00e9",
]
HIDING_PLACES = [
    "#if 0\n@\n#endif", "#if 0\n#@\n#endif", "#if 1\n#elif @\n#endif", "#if @\n#endif",
    "#if 0 && @\n#endif", "#if 1 @\n#endif", "#define SCRAP @", "#define SCRAP(x)@",
    "#define SCRAP@", "#undef SCRAP@", "/*@*/", "//@", "#if 0\n#endif@",
    "#define SCRAP @\n#define SCRAP @",
]


@dataclass(frozen=True)
class Line:
    text: str
    is_loose: bool = True  # an edit may remove it, or put a line before it


@dataclass(frozen=True)
class Project:
    files: dict[str, list[Line]]
    newline: str = "\n"
    mark: str = ""

    def contents(self) -> dict[str, bytes]:
        return {
            path: (self.mark + "".join(line.text + "\n" for line in lines))
            .replace("\n", self.newline).encode()
            for path, lines in self.files.items()
        }


def fixed(*texts: str) -> list[Line]:
    return [Line(text, is_loose=False) for text in texts]


class Generator:
    def __init__(self, language: str, seed: int) -> None:
        self.language = language
        self.random = random.Random(f"{language} {seed}")
        self.source = "src/main.frag" if language == "glsl" else "src/main.hlsl"
        self.version = self.pick(VERSIONS) if language == "glsl" else ""
        self.pastes = not self.version.endswith("es") and self.chance(0.7)
        self.tells_lines = self.chance(0.25)
        self.warns = self.chance(0.3)

    def pick(self, choices: list[str]) -> str:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def digit(self) -> str:
        return str(self.random.randrange(4))

    def condition(self, depth: int = 0) -> str:
        flag = self.pick(FLAGS)
        if depth < 2 and self.chance(0.4):
            operator = self.pick("&& && || || + - * & | ^ == != < >= << >>".split())
            text = f"{self.condition(depth + 1)} {operator} {self.condition(depth + 1)}"
            return self.pick([text, f"({text})", f"!({text})"])
        if self.chance(0.15):
            return self.pick([f"defined({self.pick(PREDEFINED[self.language])})", "true", "010 - 8",
                              "0x7fffffff + 1 > 0", "-1 >> 1", "SAME(GAIN)", "-7 / 2 + 3"])
        if self.version.endswith("es") and self.chance(0.9):
            return f"(defined({flag}) && {flag} > {self.digit()})"
        return self.pick([flag, f"defined({flag})", f"!defined {flag}", f"{flag} > {self.digit()}",
                          f"{self.pick(VALUES)} % 2", f"~{flag} & 1", self.digit()])

    def value(self) -> str:
        choices = [self.digit(), self.digit(), *VALUES, f"SAME({self.pick(VALUES)})"]
        if self.pastes:
            choices += ["CAT(TAP_, A)", "CAT(TAP_, 1)", "GLUE(CAT(TA, P_), A)", "CAT(TAP_, 2D)"]
        if self.tells_lines:
            choices += ["__LINE__", "HERE"]
        return self.pick(choices)

    def statement(self) -> str:
        continues = self.version != "330" and self.chance(0.1)
        return f"t = t * 3 +{' ' if not continues else chr(92) + chr(10)}{self.value()};"

    def comment(self) -> str:
        return self.pick(["", "// GAIN", "/* #define FOG 1 */", "/* two\n#endif */", "  // it's"])

    def scrap(self) -> str:
        """Random characters, in a place where a scan would like to ignore them."""
        text = "".join(self.random.choices(SCRAPS, k=self.random.randint(1, 5)))
        return self.pick(HIDING_PLACES).replace("@", text)

    def line(self) -> Line:
        if self.warns and self.chance(0.15):
            return Line(self.pick(WARNINGS[self.language]))
        if self.chance(0.5):
            return Line(self.statement())
        if self.chance(0.3):
            return Line(self.comment())
        name = self.pick(FLAGS + VALUES + PASTED + UNUSED)
        if name in FLAGS + UNUSED and self.chance(0.3):
            return Line(f"#undef {name}")
        body = self.pick(VALUES) if name in FLAGS and self.chance(0.3) else self.digit()
        return Line(f"#undef {name}\n#define {name} {body}")

    def conditional(self, headers: list[str], depth: int) -> list[Line]:
        name = self.pick(FLAGS + FLAGS + PREDEFINED[self.language])
        tests = [f"#ifdef {name}", f"#ifndef {name}"]
        openings = [self.pick(tests) if self.chance(0.4) else f"#if {self.condition()}"]
        openings += [f"#elif {self.condition()}"] if self.chance(0.3) else []
        openings += ["#else"] if self.chance(0.5) else []
        # Equal branches give equal text from different lines.
        same = self.block(headers, depth + 1) if self.chance(0.3) else []
        lines = []
        for opening in openings:
            lines += fixed(opening) + (same or self.block(headers, depth + 1))
        return lines + fixed("#endif")

    def block(self, headers: list[str], depth: int = 0) -> list[Line]:
        lines = []
        for _ in range(self.random.randint(1, 2 if depth else 4)):
            if depth < 2 and self.chance(0.35):
                lines += self.conditional(headers, depth)
            elif headers and self.chance(0.3):
                name = self.pick(headers)
                spellings = [f'"{name}"', f'"{name}"', f"<{name}>", f'"../far/{name}"']
                lines.append(Line(f"#include {self.pick(spellings)}"))
            else:
                lines.append(self.line())
        return lines

    def header(self, name: str) -> list[Line]:
        body = self.block(HEADERS[HEADERS.index(name) + 1:]) + [Line("")]
        guard = name.upper().replace(".", "_")
        if self.language == "hlsl" and self.chance(0.3):
            return fixed("#pragma once") + body
        if self.language == "hlsl" and self.chance(0.4):
            guard = f"__{guard}__"
        if self.chance(0.6):
            return fixed(f"#ifndef {guard}", f"#define {guard}") + body + fixed("#endif")
        return body

    def main(self) -> list[Line]:
        top = HELPERS + ["#define HERE __LINE__"]
        for name in VALUES + PASTED:
            top += [f"#ifndef {name}", f"#define {name} {self.digit()}", "#endif"]
        body = self.block(HEADERS) + [Line('#include "top.h"')] + self.block(HEADERS) + [Line("")]
        if self.language == "glsl":
            if self.version == "330":
                top.append("#extension GL_ARB_separate_shader_objects : enable")
            top += ["layout(location = 0) out int result;", "void main() { int t = 1;"]
            return fixed(f"#version {self.version}", *top) + body + fixed("result = t; }")
        top += ["#define QUOTE(x) #x", "#define TEXT(x) QUOTE(x)"]
        if self.chance(0.3):
            top.append('[RootSignature("CBV(b" TEXT(BIAS) ")")]')
        return fixed(*top, "int main(int t : T) : SV_Target {") + body + fixed("return t; }")

    def project(self) -> Project:
        files = {f"far/{name}": self.header(name) for name in HEADERS}
        return Project({self.source: self.main(), **files})

    def defines(self) -> list[str]:
        names = [name for name in FLAGS + VALUES + PASTED if self.chance(0.4)]
        return [f"{name}={self.digit()}" for name in names]

    def vary(self, defines: list[str]) -> list[str]:
        """Sets one define otherwise, and now and then adds a strange one."""
        name = self.pick(FLAGS + VALUES + PASTED + UNUSED + UNUSED)
        varied = [define for define in defines if not define.startswith(name + "=")]
        varied.append(f"{name}={self.digit()}")
        if self.chance(0.08):
            varied.append(self.pick(["FOG", "FOG=", "IDLE=09", "A__B", "VULKAN=7", f"{name}=5",
                                     "IDLE(x)=x", "IDLE=/**/", "t=u", "LEVEL=FOG+1", "__spirv__"]))
        return varied

    def edit(self, project: Project) -> Project:
        files = {path: list(lines) for path, lines in project.files.items()}
        lines = files[self.pick(sorted(files))]
        at = self.random.choice([index for index, line in enumerate(lines) if line.is_loose])
        kind = self.pick("comment oddity oddity scrap line digit shadow save".split())
        if kind == "save":
            return replace(project, newline="\r\n", mark=self.pick(["", "\ufeff"]))
        if kind == "shadow":
            name = self.pick(HEADERS)
            copy = files[f"far/{name}"] if self.chance(0.5) else self.header(name)
            files[f"{self.pick(DIRECTORIES[:2])}/{name}"] = copy
        elif kind == "digit":
            lines[at] = Line(re.sub(r"\b[0-3]\b", lambda _: self.digit(), lines[at].text))
        elif kind == "line":
            lines[at] = self.line()
        elif kind == "oddity":
            lines.insert(at, Line(self.pick(ODDITIES)))
        else:
            lines.insert(at, Line(self.comment() if kind == "comment" else self.scrap()))
        return replace(project, files=files)

    def jobs(self, edit_count: int) -> Iterator[tuple[Project, list[str]]]:
        """A build of a few permutations, and the same again after each of some edits."""
        project = self.project()
        first = self.defines()
        permutations = [first] + [self.vary(first) for _ in range(3)]
        for defines in permutations:
            yield project, defines
        for _ in range(edit_count):
            edited = self.edit(project)
            for defines in self.random.sample(permutations, 2):
                yield edited, defines
            if self.chance(0.15):
                project = edited
