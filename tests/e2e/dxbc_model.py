"""What instructions compute, after the Direct3D 11.3 functional specification."""
from __future__ import annotations

import itertools
import math
import random
import struct
from dataclasses import dataclass
from typing import Callable

from dxbc_assembler import WORD, bits

NAN, INFINITY = math.nan, math.inf
INTEGERS = [0, 1, 2, 7, 16, 31, 32, 33, 255, 0xFFFF, 0x12345678, 0x7FFFFFFF, 0x80000000,
            0x80000001, 0xFEDC00BA, WORD]
FLOATS = [bits(each) for each in (NAN, INFINITY, -INFINITY, 0.0, 0.25, -0.5, 1.0, 1.5, -1.75, 2.5,
                                  2.0**31 - 128, 2.0**31, -2.0**31, -3e9, 2.0**32 - 256, 2.0**32)]


def signed(word: int) -> int:
    return word - (word >> 31 << 32)


def real(word: int) -> float:
    return float(struct.unpack("<f", struct.pack("<I", word))[0])


def _minimum(a: float, b: float) -> float:
    return b if math.isnan(a) or b < a else a


def _maximum(a: float, b: float) -> float:
    return b if math.isnan(a) or b > a else a


def _saturate(a: float) -> float:
    return _minimum(1.0, _maximum(0.0, a))


def clamp_to_integer(a: float, lowest: int, highest: int) -> int:
    return 0 if math.isnan(a) else int(max(lowest, min(highest, a)))


def _rounded(how: Callable[[float], int]) -> Callable[[float], float]:
    return lambda a: float(how(a)) if math.isfinite(a) else a


def _extract(width: int, offset: int, value: int, extend: Callable[[int], int]) -> int:
    width, offset = width & 31, offset & 31
    if width == 0:
        return 0
    if width + offset < 32:
        return extend(value << 32 - width - offset & WORD) >> 32 - width
    return extend(value) >> offset


def _insert(width: int, offset: int, field: int, base: int) -> int:
    mask = (1 << (width & 31)) - 1 << (offset & 31)
    return field << (offset & 31) & mask | base & ~mask


def _from_top(word: int) -> int:
    return 32 - word.bit_length() if word else -1


def _msad(reference: int, source: int, total: int) -> int:
    pairs = zip(reference.to_bytes(4, "little"), source.to_bytes(4, "little"))
    return min(WORD, total + sum(abs(a - b) for a, b in pairs if a))


# D is the destination that is checked, and A, B, C and E are the sources.
ON_INTEGERS: dict[str, Callable[..., int]] = {
    "ishl D, A, B": lambda a, b: a << (b & 31),
    "ushr D, A, B": lambda a, b: a >> (b & 31),
    "ishr D, A, B": lambda a, b: signed(a) >> (b & 31),
    "udiv D, null, A, B": lambda a, b: a // b if b else WORD,
    "udiv r5.xyzw, D, A, B": lambda a, b: a % b if b else WORD,
    "imul D, null, A, B": lambda a, b: signed(a) * signed(b) >> 32,
    "umul D, null, A, B": lambda a, b: a * b >> 32,
    "imul null, D, A, B": lambda a, b: a * b,
    "imad D, A, B, C": lambda a, b, c: a * b + c,
    "iadd D, A, -B": lambda a, b: a - b,
    "imax D, A, -B": lambda a, b: max(signed(a), signed(-b & WORD)),
    "umin D, A, B": lambda a, b: min(a, b),
    "ineg D, A": lambda a: -a,
    "uaddc r5.xyzw, D, A, B": lambda a, b: a + b >> 32,
    "usubb r5.xyzw, D, A, B": lambda a, b: int(a < b),
    "ilt D, A, B": lambda a, b: -(signed(a) < signed(b)),
    "uge D, A, B": lambda a, b: -(a >= b),
    "ubfe D, A, B, C": lambda a, b, c: _extract(a, b, c, int),
    "ibfe D, A, B, C": lambda a, b, c: _extract(a, b, c, signed),
    "bfi D, A, B, C, E": _insert,
    "bfrev D, A": lambda a: int(f"{a:032b}"[::-1], 2),
    "countbits D, A": lambda a: bin(a).count("1"),
    "firstbit_lo D, A": lambda a: (a & -a).bit_length() - 1,
    "firstbit_hi D, A": _from_top,
    "firstbit_shi D, A": lambda a: _from_top(a ^ WORD if a >> 31 else a),
    "msad D, A, B, C": _msad,
    "movc D, A, B, C": lambda a, b, c: b if a else c,
    "swapc D, r5.xyzw, A, B, C": lambda a, b, c: c if a else b,
    "swapc r5.xyzw, D, A, B, C": lambda a, b, c: b if a else c,
    "itof D, A": lambda a: bits(float(signed(a))),
    "utof D, A": lambda a: bits(float(a)),
}
ON_FLOATS: dict[str, Callable[..., float]] = {
    "mov_sat D, A": _saturate,
    "movc_sat D, l(1), -A, B": lambda a, b: _saturate(-a),
    "mov D, -|A|": lambda a: -abs(a),
    "add_sat precise D, A, B": lambda a, b: _saturate(a + b),
    "min D, A, B": _minimum,
    "max D, A, B": _maximum,
    "ftoi D, A": lambda a: clamp_to_integer(a, -2**31, 2**31 - 1),
    "ftou D, A": lambda a: clamp_to_integer(a, 0, WORD),
    "ne D, A, A": lambda a: -math.isnan(a),
    "eq D, A, B": lambda a, b: -(a == b),
    "ne D, A, B": lambda a, b: -(a != b),
    "lt D, A, B": lambda a, b: -(a < b),
    "ge D, A, B": lambda a, b: -(a >= b),
    "frc D, A": lambda a: a - math.floor(a) if math.isfinite(a) else NAN,
    "round_ne D, A": _rounded(round),
    "round_ni D, A": _rounded(math.floor),
    "round_pi D, A": _rounded(math.ceil),
    "round_z D, A": _rounded(math.trunc),
}


@dataclass
class Case:
    """One instruction on every pair of corner values, with seeded third and fourth sources."""
    text: str
    sources: list[tuple[int, ...]]
    results: list[float]

    def accepts(self, position: int, word: int) -> bool:
        result = self.results[position]
        if not isinstance(result, float):
            return word == bits(result)
        return real(word) == real(bits(result)) or math.isnan(result) and math.isnan(real(word))


def _cases(table: dict[str, Callable[..., float]], values: list[int],
           read: Callable[[int], float]) -> list[Case]:
    chance = random.Random(5)
    sources: list[tuple[int, ...]] = [(a, b, chance.choice(values), chance.choice(values))
                                      for a, b in itertools.product(values, repeat=2)]
    return [Case(text, sources,
                 [model(*map(read, each[:model.__code__.co_argcount])) for each in sources])
            for text, model in table.items()]


CASES = _cases(dict(ON_INTEGERS), INTEGERS, int) + _cases(ON_FLOATS, FLOATS, real)
