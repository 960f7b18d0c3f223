"""Assembles and signs DXBC containers, so that the tests need no Windows compiler.

The text is close to FXC's listings, with `;` or a line end between statements:

    ps_5_0
    .input TEXCOORD0 0.xy float          name and index, register and mask, type, key=value...
    dcl_input_ps(2) v0.xy                (n) is the opcode's control bits
    add_sat precise r0.x, -|v0.x|, l(1.0)
    dcl_thread_group 8, 1, 1             bare numbers are words after the operands
"""
from __future__ import annotations

import math
import re
import struct
from dataclasses import dataclass
from pathlib import Path

OPCODE_TABLE = Path(__file__).parents[2] / "passes/dxbc/opcodes.def"
OPCODES = {
    name.lower(): (int(number), letters)
    for number, name, letters in re.findall(r'OPCODE\((\d+), (\w+), "(\w*)"\)',
                                            OPCODE_TABLE.read_text())
}
STAGES = ["ps", "vs", "gs", "hs", "ds", "cs"]
FILES = {
    "r": 0, "v": 1, "o": 2, "x": 3, "s": 6, "t": 7, "cb": 8, "icb": 9, "label": 10, "vPrim": 11,
    "oDepth": 12, "null": 13, "oMask": 15, "m": 16, "vForkID": 23, "vicp": 25, "vocp": 26,
    "vpc": 27, "vDomain": 28, "u": 30, "g": 31, "vThreadID": 32, "vCoverage": 35,
    "vThreadIndex": 36, "vInstanceID": 37, "vCycleCounter": 40,
}
TYPES = {"uint": 1, "int": 2, "float": 3}
SIGNATURE_PARTS = {".input": "ISGN", ".output": "OSGN", ".patch": "PCSG"}
WIDE_SIGNATURE_PARTS = {"ISGN": "ISG1", "OSGN": "OSG1", "PCSG": "PSG1"}
NO_ROW = 0xFFFFFFFF
WORD = 0xFFFFFFFF
SINES = [int(abs(math.sin(step + 1)) * 2**32) for step in range(64)]
MD5_ROUNDS = [(0, 1, (7, 12, 17, 22)), (1, 5, (5, 9, 14, 20)),
              (5, 3, (4, 11, 16, 23)), (0, 7, (6, 10, 15, 21))]


@dataclass(frozen=True)
class Element:
    name: str
    index: int
    system: int
    type: int
    row: int
    mask: int
    stream: int = 0
    precision: int = 0


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def bits(number: float) -> int:
    """The word for a float, or for an int of either sign."""
    if isinstance(number, float):
        return int.from_bytes(struct.pack("<f", number), "little")
    return number & WORD


def checksum(covered: bytes) -> bytes:
    count = len(covered) * 8
    cut = len(covered) - len(covered) % 64
    tail = covered[cut:] + b"\x80"
    last = tail.ljust(64, b"\0") + words(count) if len(tail) > 56 else words(count) + tail
    padded = covered[:cut] + last + bytes(60 - len(last) % 64 if len(last) % 64 else 60)
    padded += words(count >> 2 | 1)
    state = [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476]
    for block in struct.iter_unpack("<16I", padded):
        a, b, c, d = state
        for step, sine in enumerate(SINES):
            first, stride, turns = MD5_ROUNDS[step // 16]
            mixed = (b & c | ~b & d, d & b | ~d & c, b ^ c ^ d, c ^ (b | ~d))[step // 16]
            value = (a + mixed + sine + block[(first + step * stride) % 16]) & WORD
            turn = turns[step % 4]
            a, b, c, d = d, (b + (value << turn | value >> 32 - turn)) & WORD, b, c
        state = [(old + new) & WORD for old, new in zip(state, (a, b, c, d))]
    return words(*state)


def sign(container: bytes) -> bytes:
    return container[:4] + checksum(container[20:]) + container[20:]


def pack(parts: dict[str, bytes]) -> bytes:
    offsets, body = [], b""
    start = 32 + 4 * len(parts)
    for name, contents in parts.items():
        offsets.append(start + len(body))
        body += name.encode() + words(len(contents)) + contents
    return sign(b"DXBC" + bytes(16) + words(1, start + len(body), len(parts), *offsets) + body)


def unpack(container: bytes) -> dict[str, bytes]:
    (count,) = struct.unpack_from("<I", container, 28)
    parts = {}
    for offset in struct.unpack_from(f"<{count}I", container, 32):
        name, size = struct.unpack_from("<4sI", container, offset)
        parts[name.decode()] = container[offset + 8:offset + 8 + size]
    return parts


def stage_of(container: bytes) -> str:
    parts = unpack(container)
    return STAGES[(parts.get("SHEX") or parts["SHDR"])[2]]


def read_signature(container: bytes, part: str) -> list[Element]:
    """Reads ISGN, OSGN or PCSG, in whichever variant the container has."""
    parts = unpack(container)
    variants = [(WIDE_SIGNATURE_PARTS[part], 8), (part[:3] + "5", 7), (part, 6)]
    data, width = next(((parts[name], width) for name, width in variants if name in parts),
                       (words(0), 0))
    elements = []
    for number in range(struct.unpack_from("<I", data)[0]):
        fields = list(struct.unpack_from(f"<{width}I", data, 8 + 4 * width * number))
        stream = fields.pop(0) if width > 6 else 0
        name, index, system, kind, row, masks, precision = (fields + [0])[:7]
        text = data[name:data.index(b"\0", name)].decode()
        elements.append(Element(text, index, system, kind, row, masks & 15, stream, precision))
    return elements


def _signature_part(part: str, elements: list[Element]) -> dict[str, bytes]:
    is_wide = any(each.stream or each.precision for each in elements)
    records, names = b"", b""
    for each in elements:
        name_at = 8 + len(elements) * (32 if is_wide else 24) + len(names)
        record = words(name_at, each.index, each.system, each.type, each.row, each.mask)
        records += words(each.stream) + record + words(each.precision) if is_wide else record
        names += each.name.encode() + b"\0"
    data = words(len(elements), 8) + records + names + bytes(-len(names) % 4)
    return {WIDE_SIGNATURE_PARTS[part] if is_wide else part: data}


def _mask(letters: str) -> int:
    return sum(1 << "xyzw".index(letter) for letter in letters)


def _element(semantic: str, place: str, kind: str, *settings: str) -> Element:
    name = semantic.rstrip("0123456789")
    row, letters = place.split(".")
    values = {key: int(value) for key, value in (each.split("=") for each in settings)}
    return Element(name, int(semantic[len(name):] or 0), values.pop("system", 0), TYPES[kind],
                   NO_ROW if row == "none" else int(row), _mask(letters), **values)


def _number(text: str) -> int:
    return bits(float(text) if "." in text else int(text, 0))


def _index(text: str) -> tuple[int, list[int]]:
    """The form of an index such as `3` or `r0.x + 3`, and its words."""
    if text.isdigit():
        return 0, [int(text)]
    register, _, offset = text.partition(" + ")
    return 3, [int(offset or 0)] + _operand(register, False)


def _operand(text: str, is_written: bool) -> list[int]:
    modifiers = text.startswith("-") << 6 | text.endswith("|") << 7 | ("!" in text) << 17
    text = text.strip("-|!")
    if text.startswith("l("):
        rest = [_number(each) for each in text[2:-1].split(",")]
        token = 4 << 12 | (1 if len(rest) == 1 else 2)
    else:
        match = re.fullmatch(r"([a-zA-Z]+)(\d*)(\[.*\])?(?:\.([xyzw]+))?", text)
        assert match, text
        file, first, brackets, letters = match.groups("")
        token, rest = FILES[file] << 12, []
        indices = [first] * bool(first) + re.findall(r"\[([^]]*)\]", brackets)
        for position, (form, index_words) in enumerate(map(_index, indices)):
            token += 1 << 20 | form << 22 + 3 * position
            rest += index_words
        if letters and is_written:
            token |= 2 | _mask(letters) << 4
        elif len(letters) == 1:
            token |= 2 | 2 << 2 | "xyzw".index(letters) << 4
        elif letters:
            swizzle = enumerate(letters.ljust(4, letters[-1]))
            token |= 2 | 1 << 2 | sum("xyzw".index(each) << 4 + 2 * at for at, each in swizzle)
    return ([token | 1 << 31, modifiers | 1] if modifiers else [token]) + rest


def _instruction(statement: str) -> list[int]:
    match = re.fullmatch(r"(\w+?)(_sat)?(_nz)?(?:\((\w+)\))?( precise)?(?: (.*))?", statement)
    assert match, statement
    name, saturate, nonzero, control, precise, listed = match.groups("")
    opcode, letters = OPCODES[name]
    token = (opcode | int(control or "0", 0) << 11 | bool(saturate) << 13 | bool(nonzero) << 18
             | 15 * bool(precise) << 19)
    items = re.split(r", (?![^(]*\))", listed) if listed else []
    body = []
    for position, (letter, item) in enumerate(zip(letters, items)):
        is_written = letter.isupper() or letter == "x" or (letter == "r" and position == 0)
        body += _operand(item, is_written)
    body += map(_number, items[len(letters):])
    if name == "customdata":
        return [token, len(body) + 2] + body
    return [token | len(body) + 1 << 24] + body


def assemble(text: str, **extra_parts: bytes) -> bytes:
    profile, *statements = filter(None, map(str.strip, re.split("[;\n]", text)))
    stage, major, minor = profile.split("_")
    signatures: dict[str, list[Element]] = {"ISGN": [], "OSGN": []}
    code = []
    for statement in statements:
        first, *rest = statement.split()
        if first in SIGNATURE_PARTS:
            signatures.setdefault(SIGNATURE_PARTS[first], []).append(_element(*rest))
        else:
            code += _instruction(statement)
    parts = {}
    for part, elements in signatures.items():
        parts |= _signature_part(part, elements)
    version = STAGES.index(stage) << 16 | int(major) << 4 | int(minor)
    parts["SHEX" if major == "5" else "SHDR"] = words(version, len(code) + 2, *code)
    return pack(parts | extra_parts)
