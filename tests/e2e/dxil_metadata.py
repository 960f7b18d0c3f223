"""Reads a shader's interface from DXIL in LLVM's text form, without the product's own readers."""
from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

FLAGS, GEOMETRY, DOMAIN, HULL, THREADS = range(5)
EARLY_DEPTH_FLAG = 8
SRV, UAV, CBV, SAMPLER = range(4)
STRIDE_TAG = 1
FIELD = re.compile(r'(?:"[^"]*"|[^, "])(?:"[^"]*"|[^,"])*')


@dataclass
class Interface:
    stage: str
    # (signature, stream, name, index) -> (row, first column, columns, type)
    elements: dict[tuple[int, int, str, int], tuple[int, ...]]
    # (name, index) -> mode, for those inputs that have one
    interpolation: dict[tuple[str, int], int]
    # (class, space, first, count) -> what else the runtime or the driver sees of it
    bindings: dict[tuple[int, ...], tuple[Any, ...]]
    state: dict[int, Any]
    early_depth: bool


def _value(nodes: dict[str, str], field: str) -> Any:
    if field in nodes:
        return [_value(nodes, each) for each in FIELD.findall(nodes[field])]
    if match := re.fullmatch(r"i\d+ (-?\d+)", field):
        return int(match[1])
    return None if field == "null" else field.strip('!"')


def _tags(pairs: list[Any] | None) -> dict[int, Any]:
    return dict(zip(pairs[::2], pairs[1::2])) if pairs else {}


def _traits(kind: int, record: list[Any]) -> tuple[Any, ...]:
    if kind == SRV:
        return record[6], _tags(record[8]).get(STRIDE_TAG)
    if kind == UAV:  # shape, coherent, ordered
        return record[6], record[7], record[9], _tags(record[10]).get(STRIDE_TAG)
    return (record[6],)  # the size of a constant buffer, or the mode of a sampler


def read_interface(text: str) -> Interface:
    nodes = dict(re.findall(r"^(![\w.]+) = !\{(.*)\}\s*$", text, re.MULTILINE))
    ((_, _, signatures, resources, properties),) = _value(nodes, "!dx.entryPoints")
    state = _tags(properties)
    interface = Interface(_value(nodes, "!dx.shaderModel")[0][0], {}, {}, {}, state,
                          bool(state.pop(FLAGS, 0) & EARLY_DEPTH_FLAG))
    if HULL in state:
        del state[HULL][0]  # the patch constant function's name
    for kind, signature in enumerate(signatures or []):
        for _, name, scalar, _, indices, mode, _, width, row, column, tags in signature or []:
            for step, index in enumerate(indices):
                key = (kind, _tags(tags).get(0, 0), name.lower(), index)
                interface.elements[key] = (row + step if row >= 0 else row, column, width, scalar)
                if kind == 0 and mode and interface.stage == "ps":
                    interface.interpolation[name.lower(), index] = mode
    for kind, records in enumerate(resources or []):
        for record in records or []:
            interface.bindings[(kind, *record[3:6])] = _traits(kind, record)
    return interface


def resource_operations(text: str) -> set[tuple[str, ...]]:
    """Each kind of sample, gather, atomic and barrier, with its offsets and other constants."""
    calls = re.findall(r"call \S+ @dx\.op\.(?:sample|textureGather|calculateLOD|atomic|barrier)"
                       r"[.\w]*\((.*?)\)", text)
    return {tuple(re.sub(r"^%.*", "%", re.sub(r"^(undef|0\.0+e\+00)$", "0", each.split()[-1]))
                  for each in arguments.split(", "))
            for arguments in calls}
