"""Runs SPIR-V that was made from DXBC on Mesa's software Vulkan driver.

vkd3d and DXC give one Direct3D register different bindings, locations and descriptor types. Both
name their variables after it, though, so data is passed in and out by register name, such as "u0".
"""
from __future__ import annotations

import os
import re
import struct
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from dxbc_assembler import Element, words

SOURCES = sorted((Path(__file__).parents[1] / "vulkan").glob("*.c"))
DRIVERS = sorted(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
SLICE_BYTES = 65536
VARYINGS = 28

# Feeds each location from a buffer, as one triangle over the whole target.
VERTEX_SHADER = f"""#version 450
layout(binding = 0) uniform Values {{ vec4 values[3][32]; }};
layout(location = 0) out vec4 varyings[{VARYINGS}];
void main() {{
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0.5, 1);
    for (int i = 0; i < {VARYINGS}; i++)
        varyings[i] = values[gl_VertexIndex][i];
}}
"""

OP_NAME, OP_ENTRY_POINT, OP_VARIABLE, OP_DECORATE = 5, 15, 59, 71
OP_BOOL, OP_INT, OP_FLOAT, OP_IMAGE, OP_SAMPLER, OP_STRUCT, OP_POINTER = 20, 21, 22, 25, 26, 30, 32
COMPARING_OPCODES = {89, 90, 97}
BUFFER_BLOCK, BUILT_IN, LOCATION, COMPONENT, BINDING, SET = 3, 11, 30, 31, 33, 34
INPUT, OUTPUT, STORAGE_BUFFER_CLASS, FRAGMENT_MODEL = 1, 3, 12, 4
DIMENSION_BUFFER = 5
SINGLE_CHANNEL_FORMATS = {3, 24, 33}

SAMPLER, SAMPLED_IMAGE, STORAGE_IMAGE, UNIFORM_TEXELS, STORAGE_TEXELS = 0, 2, 3, 4, 5
UNIFORM_BUFFER, STORAGE_BUFFER, COLOR_TARGET, DEPTH_TARGET = 6, 7, 100, 101
VIEW_2D, DEPTH_FORMAT = 1, 126
VIEW_TYPES = {(0, 0): 0, (1, 0): 1, (2, 0): 2, (3, 0): 3, (0, 1): 4, (1, 1): 5, (3, 1): 6}
FORMATS = {"uint": (98, 107), "int": (99, 108), "float": (100, 109)}  # one channel, four


class CannotRun(Exception):
    """The runner, or the driver, cannot take this module."""


class DriverFailed(CannotRun):
    pass


@dataclass
class Resource:
    kind: int
    type: str = "uint"
    view: int = 0
    is_single: bool = False


@dataclass
class Module:
    """The resources of a SPIR-V module by register name, rebound in that order."""
    code: bytes
    is_pixel: bool = False
    resources: dict[str, Resource] = field(default_factory=dict)
    # The location and component from which each input element is read.
    inputs: dict[Element, tuple[int, int]] = field(default_factory=dict)


class _Parser:
    def __init__(self, code: bytes) -> None:
        self.words = list(struct.unpack(f"<{len(code) // 4}I", code))
        self.names: dict[int, str] = {}
        self.types: dict[int, list[int]] = {}
        self.decorations: dict[int, dict[int, int]] = defaultdict(dict)  # positions of values
        self.variables: list[tuple[int, int, list[int]]] = []
        self.opcodes = set()
        self.is_pixel = False
        at = 5
        while at < len(self.words):
            opcode, size = self.words[at] & 0xFFFF, self.words[at] >> 16
            self.opcodes.add(opcode)
            self._note(opcode, self.words[at + 1:at + size], at)
            at += size

    def _note(self, opcode: int, operands: list[int], at: int) -> None:
        if opcode == OP_NAME:
            self.names[operands[0]] = words(*operands[1:]).rstrip(b"\0").decode()
        elif opcode == OP_ENTRY_POINT:
            self.is_pixel = operands[0] == FRAGMENT_MODEL
        elif opcode == OP_DECORATE:
            self.decorations[operands[0]][operands[1]] = at + 3
        elif OP_BOOL <= opcode <= OP_POINTER:
            self.types[operands[0]] = [opcode] + operands
        elif opcode == OP_VARIABLE:
            self.variables.append((operands[1], operands[2],
                                   self.types[self.types[operands[0]][3]]))

    def decoration(self, target: int, which: int) -> int:
        return self.words[self.decorations[target][which]] if which in self.decorations[target] \
            else 0

    def scalar(self, declared: list[int]) -> str:
        while declared[0] not in (OP_INT, OP_FLOAT):
            declared = self.types[declared[2]]
        return "float" if declared[0] == OP_FLOAT else "int" if declared[3] else "uint"

    def resource(self, storage: int, declared: list[int]) -> Resource:
        if declared[0] == OP_SAMPLER:
            return Resource(SAMPLER, view=bool(self.opcodes & COMPARING_OPCODES))
        if declared[0] == OP_STRUCT:
            is_storage = (storage == STORAGE_BUFFER_CLASS
                          or BUFFER_BLOCK in self.decorations[declared[1]])
            return Resource(STORAGE_BUFFER if is_storage else UNIFORM_BUFFER, is_single=True)
        if declared[0] != OP_IMAGE or declared[6]:
            raise CannotRun("a range of resources or a multisampled texture")
        dimension, _, arrayed, _, sampled, texel_format = declared[3:9]
        if dimension == DIMENSION_BUFFER:
            kind, view = (UNIFORM_TEXELS if sampled == 1 else STORAGE_TEXELS), 0
        else:
            kind = SAMPLED_IMAGE if sampled == 1 else STORAGE_IMAGE
            view = VIEW_TYPES[dimension, arrayed]
        return Resource(kind, self.scalar(declared), view, texel_format in SINGLE_CHANNEL_FORMATS)


def _register_name(name: str) -> str:
    """vkd3d writes cb2_0 and u1_counter, where DXC writes b2 and counter.var.u1."""
    name = re.sub(r"^cb(\d+)_\d+$", r"b\1", name)
    return re.sub(r"^counter\.var\.(.*)", r"\1_counter", name)


def load(code: bytes, inputs: list[Element]) -> Module:
    parser = _Parser(code)
    module = Module(code, parser.is_pixel)
    targets = {}
    if module.is_pixel:
        module.resources["varyings"] = Resource(UNIFORM_BUFFER)
        module.inputs = {each: (each.row, (each.mask & -each.mask).bit_length() - 1)
                         for each in inputs}
    for variable, storage, declared in parser.variables:
        name, decorations = parser.names.get(variable, ""), parser.decorations[variable]
        if BINDING in decorations:
            parser.words[decorations[SET]] = 0
            parser.words[decorations[BINDING]] = len(module.resources)
            module.resources[_register_name(name)] = parser.resource(storage, declared)
        elif storage == OUTPUT and LOCATION in decorations:
            targets[parser.decoration(variable, LOCATION)] = parser.scalar(declared)
    if any(name.startswith("in.var.") for name in parser.names.values()):
        places = {parser.names.get(variable): parser.decoration(variable, LOCATION)
                  for variable, storage, _ in parser.variables if storage == INPUT}
        module.inputs = {each: (places[name], 0) for each in module.inputs
                         if (name := f"in.var.{each.name}{each.index}") in places}
    for location in range(max(targets, default=-1) + 1):
        module.resources[f"o{location}"] = Resource(COLOR_TARGET, targets.get(location, "float"),
                                                    VIEW_2D)
    if module.is_pixel:
        module.resources["depth"] = Resource(DEPTH_TARGET, "float", VIEW_2D)
    module.code = words(*parser.words)
    return module


def _place_varyings(module: Module, by_register: bytes) -> bytes:
    """Moves each element from its Direct3D register to where this module reads it."""
    placed = bytearray(len(by_register))
    for start in range(0, len(by_register), SLICE_BYTES):
        for vertex in range(start, start + 3 * 512, 512):
            for element, (location, component) in module.inputs.items():
                source = vertex + 16 * element.row + 4 * ((element.mask & -element.mask)
                                                          .bit_length() - 1)
                target, size = vertex + 16 * location + 4 * component, 4 * element.mask.bit_count()
                placed[target:target + size] = by_register[source:source + size]
    return bytes(placed)


class Lavapipe:
    def __init__(self, directory: Path, vertex_shader: bytes) -> None:
        """`vertex_shader` is VERTEX_SHADER as SPIR-V."""
        self.directory = directory
        self.program = directory / "run_shader"
        subprocess.run(["cc", *SOURCES, "-lvulkan", "-o", self.program], check=True)
        (directory / "vertex.spv").write_bytes(vertex_shader)

    @staticmethod
    def is_installed() -> bool:
        return bool(DRIVERS) and Path("/usr/include/vulkan/vulkan.h").exists()

    def run(self, module: Module, data: dict[str, bytes]) -> dict[str, bytes]:
        """Gives what each resource holds afterwards. `data` has SLICE_BYTES for each round."""
        size = len(next(iter(data.values())))
        (self.directory / "shader.spv").write_bytes(module.code)
        arguments = [str(size // SLICE_BYTES), "shader.spv",
                     "vertex.spv" if module.is_pixel else "-"]
        for name, resource in module.resources.items():
            contents = data.get(name, bytes(size))
            (self.directory / name).write_bytes(
                _place_varyings(module, contents) if name == "varyings" else contents)
            texels = (DEPTH_FORMAT if resource.kind == DEPTH_TARGET
                      else FORMATS[resource.type][not resource.is_single])
            arguments.append(f"{resource.kind}:{texels}:{int(resource.view)}:{name}")
        # One thread, so that stores to one place land in one order.
        environment = dict(os.environ, VK_ICD_FILENAMES=str(DRIVERS[0]), LP_NUM_THREADS="0",
                           MESA_SHADER_CACHE_DISABLE="true")
        try:
            subprocess.run([self.program, *arguments], cwd=self.directory, env=environment,
                           capture_output=True, check=True, timeout=20)
        except subprocess.SubprocessError as error:
            raise DriverFailed("lavapipe crashed or took too long") from error
        return {name: (self.directory / name).read_bytes() for name in module.resources}
