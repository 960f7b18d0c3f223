"""The ways to run a list: the peers, and each of our interfaces. Each function here prepares what
its program reads, outside the time that is measured."""

import ctypes.util
import json
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from rig import Invocation, Rig
from tools import DXC, GLSLC_SWITCHES, Job, Tool, Unsupported, dxc_library_arguments

Prepare = Callable[[Rig, Tool, list[Job]], Invocation]

# `compile` knows these without asking the daemon what its options are.
SHORT_FLAGS = {option: flag for flag, option in GLSLC_SWITCHES.items()}


def process(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    program = rig.real(tool.program)
    return rig.launcher([program, *tool.arguments(job)] for job in jobs)


def pool(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    if not tool.pool:
        raise Unsupported("there is no pool for conversions")
    lines = ([job.source, job.output, *(dxc_library_arguments(job) if tool is DXC else job.flags)]
             for job in jobs)
    return Invocation([rig.built(tool.pool), str(rig.parallel), rig.job_file(lines)])


def pool_mimalloc(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    library = ctypes.util.find_library("mimalloc")
    if not library or rig.is_windows:
        raise Unsupported("mimalloc is not installed")
    command = pool(rig, tool, jobs).command
    if b"libasan" in Path(command[0]).read_bytes():
        raise Unsupported("mimalloc cannot replace ASan's allocator")
    return Invocation(command, {"LD_PRELOAD": library})


def batch(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    lines = (shlex.join(tool.our_command(job)) for job in jobs)
    return Invocation([rig.cli, "batch", rig.write("bench-batch.txt", lines)])


def cli(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    return rig.launcher([rig.cli, *tool.our_command(job)] for job in jobs)


def compile_command(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    def command(job: Job) -> list[str]:
        request = tool.request(job)
        return [rig.cli, "compile", job.source, "-o", job.output, "--from", request.format,
                "--target", request.target,
                *(f"-D{define}" for define in request.defines),
                *(f"-I{folder}" for folder in request.include_dirs),
                *(SHORT_FLAGS.get((name, value), f"--{name}={value}")
                  for name, value in request.options)]
    return rig.launcher(map(command, jobs))


def request_file(rig: Rig, tool: Tool, jobs: list[Job]) -> str:
    def fields(job: Job) -> list[str]:
        request = tool.request(job)
        return [job.source, job.output, request.format, request.target,
                *(f"-D{define}" for define in request.defines),
                *(f"-I{folder}" for folder in request.include_dirs),
                *(f"{name}={value}" for name, value in request.options)]
    return rig.job_file(map(fields, jobs))


def library(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    return Invocation([rig.built("library"), request_file(rig, tool, jobs)])


def raw_socket(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    script = Path(__file__).with_name("raw_socket.py")
    return Invocation([sys.executable, "-S", str(script), request_file(rig, tool, jobs)])


def build(rig: Rig, tool: Tool, jobs: list[Job]) -> Invocation:
    def entry(job: Job) -> str:
        request = tool.request(job)
        options: dict[str, list[str]] = {}
        for name, value in request.options:
            options.setdefault(name, []).append(value)
        return "  - " + json.dumps({
            "source": job.source, "output": job.output, "language": request.format,
            "target": request.target, "defines": request.defines,
            "include-dirs": request.include_dirs, "options": options}, ensure_ascii=False)
    manifest = ["output-dir: .", "shaders:", *map(entry, jobs)]
    return Invocation([rig.cli, "build", rig.write("bench-shaders.yaml", manifest)])


PEERS: dict[str, Prepare] = {"process": process, "pool": pool, "pool-mimalloc": pool_mimalloc}
INTERFACES: dict[str, Prepare] = {
    "batch": batch, "cli": cli, "compile": compile_command, "library": library,
    "socket": raw_socket, "build": build}
MODES = {
    "off": "reuse off, warm daemon",
    "cold": "empty cache, warm daemon",
    "warm": "warm cache, new checkout",
}
# In the order of a round. A warm run follows the cold run that filled its cache.
ALL = [*PEERS, *(f"{name}:off" for name in INTERFACES),
       *(f"{name}:{mode}" for name in INTERFACES for mode in ("cold", "warm"))]
