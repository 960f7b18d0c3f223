"""Runs two SPIR-V translations of one DXBC shader on the same seeded inputs, and compares."""
from __future__ import annotations

import functools
import math
import random
import struct
from typing import Callable

import lavapipe
from dxbc_assembler import bits, pack, read_signature, stage_of, unpack, words
from lavapipe import SLICE_BYTES, Lavapipe, Module, Resource

IDENTICAL, CLOSE, INERT = "identical", "equal but for rounding", "wrote nothing"
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-3, 1e-4

# Registers have no types, so each round fills untyped memory with another kind of word.
FLAVOURS: dict[str, Callable[[random.Random], int]] = {
    "fractions": lambda chance: bits(chance.uniform(0.05, 1)),
    "signed": lambda chance: bits(chance.uniform(-2, 2)),
    "large": lambda chance: bits(chance.uniform(1, 20)),
    "tiny": lambda chance: chance.randrange(4),
    "small": lambda chance: chance.randrange(16),
    "fields": lambda chance: chance.getrandbits(chance.choice([0, 0, 3, 6, 8, 10, 12, 14])),
    "noise": lambda chance: chance.getrandbits(32),
}
# The flavours of constants, and of other untyped memory.
ROUNDS = [("fractions", "fractions"), ("signed", "signed"), ("large", "fractions"),
          ("tiny", "fractions"), ("tiny", "noise"), ("small", "small"), ("small", "noise")]
# Compute shaders tend to pack sizes and addresses into words, of which few make them do anything.
COMPUTE_ROUNDS = ROUNDS + [("fields", "noise")] * 40
# For shaders that take an index or a loop count from there, with which lavapipe crashes or spins.
TAME_ROUNDS = [("tiny", "fractions"), ("tiny", "tiny"), ("tiny", "small")]
Rounds = list[tuple[str, str]]


@functools.cache
def _pool(flavour: str) -> bytes:
    chance = random.Random(flavour)
    return words(*(FLAVOURS[flavour](chance) for _ in range(SLICE_BYTES // 2)))


def _slice(flavour: str, seed: str) -> bytes:
    start = 4 * random.Random(seed).randrange(SLICE_BYTES // 4)
    return _pool(flavour)[start:start + SLICE_BYTES]


def _varyings(module: Module, seed: str) -> bytes:
    values = bytearray(_slice("fractions", seed))
    for element in module.inputs:
        for component in range(4):
            if element.type != 3 and element.mask >> component & 1:
                at = 16 * element.row + 4 * component
                number = words(random.Random(f"{seed}{at}").randrange(3))
                for vertex in range(3):
                    values[512 * vertex + at:512 * vertex + at + 4] = number
    return bytes(values)


def _contents(module: Module, name: str, resource: Resource, plan: Rounds) -> bytes:
    rounds = []
    for number, (constants, memory) in enumerate(plan):
        seed = f"{name} {number}"
        if name == "varyings":
            rounds.append(_varyings(module, seed))
        elif name.endswith("_counter"):
            rounds.append(_slice("small", seed))
        elif resource.kind == lavapipe.UNIFORM_BUFFER:
            rounds.append(_slice(constants, seed))
        else:
            rounds.append(_slice("fractions" if resource.type == "float" else memory, seed))
    return b"".join(rounds)


def at_full_precision(dxbc: bytes) -> bytes:
    """For vkd3d 1.2, which drops the negation or absolute value of a minimum-precision operand."""
    parts = unpack(dxbc)
    code = list(memoryview(parts["SHEX"]).cast("I"))
    for at in range(1, len(code)):
        is_extension = code[at - 1] >> 31 and code[at] & ~0x1C0C0 == 1
        if is_extension and code[at - 1] >> 12 & 0xFF < 10:
            code[at] &= 0xC1
    return pack(parts | {"SHEX": words(*code)})


def _is_close(left: int, right: int, is_float: bool) -> bool:
    first, second = struct.unpack("<2f", words(left, right))
    if math.isnan(first) and math.isnan(second):
        return is_float
    # Memory without a type passes for floats only where they have an everyday size.
    if not is_float and not 1e-6 < abs(first) < 1e6:
        return False
    return math.isclose(first, second, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)


def _compare(device: Lavapipe, dxbc: bytes, their_code: bytes, our_code: bytes,
             plan: Rounds) -> str:
    inputs = [each for each in read_signature(dxbc, "ISGN") if each.row < lavapipe.VARYINGS]
    masks = {f"o{row}": 0 for row in range(8)}
    masks |= {f"o{each.row}": each.mask for each in read_signature(dxbc, "OSGN")}
    theirs, ours = lavapipe.load(their_code, inputs), lavapipe.load(our_code, inputs)
    for name in theirs.resources.keys() & ours.resources.keys():
        their, our = theirs.resources[name], ours.resources[name]
        their.is_single = our.is_single = their.is_single or our.is_single
    resources = theirs.resources | ours.resources
    before = {name: _contents(theirs, name, each, plan) for name, each in resources.items()}
    expected, got = device.run(theirs, before), device.run(ours, before)

    verdict = INERT
    for name in sorted(expected.keys() | got.keys()):
        left, right = expected.get(name, before[name]), got.get(name, before[name])
        if name == "varyings" or left == right == before[name]:
            continue
        if name != "depth" and verdict == INERT:
            verdict = IDENTICAL
        if left == right:
            continue
        for at, (their_word, our_word) in enumerate(zip(memoryview(left).cast("I"),
                                                        memoryview(right).cast("I"))):
            if their_word == our_word or not masks.get(name, 15) >> at % 4 & 1:
                continue
            if not _is_close(their_word, our_word, resources[name].type == "float"):
                number, word = divmod(at, SLICE_BYTES // 4)
                return (f"round {number}, word {word} of {name}: "
                        f"vkd3d gives {their_word:#x}, we give {our_word:#x}")
            verdict = CLOSE
    return verdict


def compare(device: Lavapipe, dxbc: bytes, their_code: bytes, our_code: bytes) -> str:
    """One of the verdicts above, or else the first difference."""
    try:
        return _compare(device, dxbc, their_code, our_code,
                        COMPUTE_ROUNDS if stage_of(dxbc) == "cs" else ROUNDS)
    except lavapipe.DriverFailed:
        return _compare(device, dxbc, their_code, our_code, TAME_ROUNDS)
