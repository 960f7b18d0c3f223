"""A program's man page."""

import re

from help_text import Help, Program, Row

PURPOSES = {
    "shaderc-cli": "compile and convert shaders through the shadercd daemon",
    "shadercd": "shader compile daemon",
}

ENVIRONMENT = [
    Row("SHADERCD_SOCKET", "The daemon's socket, in place of the user's default one."),
    Row("SHADERCD_SOCKET_OWNER", "Another user whose daemon may be sent source."),
    Row("SHADERCD_CONFIG", "The config file, in place of ~/.config/shadercd/config.yaml."),
    Row("SHADERCD_CACHE_DIR", "The cache, in place of ~/.cache/shadercd."),
    Row("SHADERCD_NO_CACHE", "With 1, every job really compiles."),
    Row("SHADERCD_DXC", "DXC's library, or the directory that holds it."),
    Row("SHADERCD_SHADERC", "A shared shaderc to use in place of the one built in."),
    Row("VULKAN_SDK", "Its shaderc is used, unless another is named."),
]


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    text = text.replace("`", "").replace("~", r"\(ti")
    return re.sub(r"^\.", r"\\&.", text)


def render_row(row: Row) -> list[str]:
    unlisted = any(choice not in row.form + row.help for choice in row.choices)
    text = row.help + (": " + ", ".join(row.choices) if unlisted else "")
    form = rf"\fB{escape(row.form)}\fR"
    return [".TP", form, escape(text)] if text else [".br", form]


def render_body(described: Help) -> list[str]:
    lines: list[str] = []
    for each in described.body:
        if isinstance(each, Row):
            lines += render_row(each)
        elif each:
            lines.append(escape(each))
        elif lines and lines[-1] != ".PP":
            lines.append(".PP")
    return lines


def render(program: Program, version: str) -> str:
    lines = [
        f'.TH {escape(program.name.upper())} 1 "" "shadercd {version}"', ".nh", ".ad l",
        ".SH NAME", escape(f"{program.name} - {PURPOSES[program.name]}"),
        ".SH SYNOPSIS", escape(program.help.usage),
        ".SH DESCRIPTION", *render_body(program.help),
    ]
    if program.commands:
        lines.append(".SH COMMANDS")
    for name, described in program.commands.items():
        lines += [f".SS {name}", rf"\fB{escape(described.usage)}\fR", ".PP"]
        lines += render_body(described)
    lines += [".SH ENVIRONMENT", *(line for row in ENVIRONMENT for line in render_row(row))]
    lines += [".SH SEE ALSO", *(f".BR {escape(name)} (1)" for name in PURPOSES
                                if name != program.name)]
    return "\n".join(lines) + "\n"
