"""First inputs for each fuzz target, many of them from the end-to-end tests' own generators."""

import json
import re
import struct
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


def sections(head: str | bytes, files: Mapping[str, str | bytes]) -> bytes:
    """The form that fuzz.h describes."""
    def encoded(text: str | bytes) -> bytes:
        return text.encode() if isinstance(text, str) else text

    return encoded(head) + b"".join(f"\n--- {name}\n".encode() + encoded(contents)
                                    for name, contents in files.items())


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def scans() -> Iterator[bytes]:
    shaders = import_module("random_shaders")
    for language in ("glsl", "hlsl"):
        for seed in range(6):
            generator = shaders.Generator(language, seed)
            files = generator.project().contents()
            line = " ".join([generator.source, "-Inear", "-Ifar", *generator.defines()])
            yield sections(f"{line}\n".encode() + files.pop(generator.source), files)
    for text in shaders.ODDITIES:
        yield sections(f"a.frag -std=450core A=1\n#version 450\n{text}\n", {})
        yield sections('a.hlsl F(x)=x\n#include "b.h"\n#if F(1) + 2 > 1\nx\n#endif\n',
                       {"./b.h": f"#pragma once\n{text}\n"})


def containers() -> Iterator[bytes]:
    assembler, samples, programs, small = (
        import_module(name)
        for name in ("dxbc_assembler", "dxbc_samples", "dxbc_programs", "small_dxbc"))
    compute = "cs_5_0; dcl_uav_raw u0; dcl_temps 4;"
    texts = [*samples.STAGES.values(), samples.UNUSED_BINDINGS, *programs.FOR_COMPARISON.values(),
             *(compute + text for text, _ in programs.WITH_RESULTS.values())]
    for text in texts:
        yield sections("", assembler.unpack(assembler.assemble(text)))

    # OpMemoryModel, OpEntryPoint, OpFunction and OpFunctionEnd.
    yield words(0x07230203, 0x10000, 0, 4, 0, 3 << 16 | 14, 0, 1, 4 << 16 | 15, 5, 1, 0,
                5 << 16 | 54, 2, 1, 0, 3, 1 << 16 | 56)

    definitions = small.Definitions()
    vector = definitions.type(1, 3, 1, 4)
    light = definitions.type(5, 0, 1, 8, 2, [(b"color", vector, 0), (b"place", vector, 16)])
    reflected = small.container(definitions=definitions.finish(144, [(b"lights", light, 0)]))
    yield reflected
    yield sections("", assembler.unpack(reflected))

    pixel = assembler.unpack(assembler.assemble(samples.PIXEL, RTS0=samples.root_signature(1)))
    pipeline = (words(48) + bytes(28) + words(1) + bytes(16)
                + words(2, 24, 1, 0, 2, 2, 0, 0, 3, 0, 7, 7, 2, 0)
                + words(0, 0, 16, 0, 0, 0x420101, 0x300))
    yield sections("", {**pixel, "PSV0": pipeline, "text": (
        '!dx.entryPoints = !{!0}\n!0 = !{void ()* @main, !"main", !1, null, null}\n'
        '!1 = !{!2, !2, null}\n!2 = !{!3}\n!4 = !{i32 0}\n!5 = !{i32 0, i32 0}\n'
        '!3 = !{i32 0, !"UV", i8 9, i8 0, !4, i8 2, i32 1, i8 2, i32 0, i8 0, !5}\n')})


def configs() -> Iterator[bytes]:
    yield b"workers: 4\nsandbox: no\nlimits:\n  job_seconds: 60\n  job_memory_mib: 512\n"
    yield b"\xef\xbb\xbf# A comment\r\ncache: {enabled: true, directory: ~/c, size_mib: 9}\r\n"
    yield b"dxc: ../lib\ntoolchains:\n  old: {dxc: /a, shaderc: 'b c'}\n  new:\n    dxc: \"d\"\n"
    yield b"---\ntemplates: &a [1, *a]\nshaderc: |\n  text\n...\n"


def command_lines() -> Iterator[bytes]:
    module = words(0x07230203, 0x10000, 0, 1, 0)
    for line in (
        "compile a.frag -o a.spv -DA=1 -I inc -O -g --reflect a.json --depfile a.d --flag",
        "compile - --stage vertex --target msl --entry 'the main' --text=x -o -",
        'convert "a b.dxbc" --to dxil -o a\\ b.dxil',
        "glslc -c a.frag b.vert -MD -mfmt=c -Os --target-env=vulkan1.2 -fshader-stage=frag",
        "glslc -x hlsl -fhlsl-iomap -fubo-binding-base vert 3 -fresource-set-binding t0 1 2 a -o -",
        "glslc -M -MT target -std=450core -flimit 'MaxLights 3' -flimit-file limits @more",
        "glslc -S -fshader-stage=vertex - --version",
    ):
        yield sections(line, {"object": module, "reflection": "{}", "-": "void main() {}",
                              "limits": "MaxLights 8\r\nwhileLoops\t1\n", "more": "-w 'a.comp'"})
    yield sections("glslc a.frag", {"status": "compile-error", "diagnostics": "a.frag:1: error\n"})
    yield b'{"arguments": ["a\\"}"], "inputs": [{}]}\n{"cancel": true}{'
    for line in import_module("dxc_cases").COMMANDS:
        yield sections("dxc " + line.split("&&")[-1],
                       {"object": "DXBC", "disassembly": "; text\n", "pdb": "x", "hash": "h" * 20})


def step(name: str, kind: str, /, *blobs: str, **fields: object) -> bytes:
    header = json.dumps({"type": kind, **fields}, separators=(",", ":"))
    return sections("", {name: header + "\n" + "".join(blob + "|" for blob in blobs)})


def conversations() -> Iterator[bytes]:
    """messages.c explains the steps' names."""
    plain, including = "#version 310 es\nvoid main() {}\n", '#version 450\n#include "b.h"\n'

    def job(name: str, number: int, *source: str, **fields: object) -> bytes:
        return step(name, "job", *source, id=number, path="a.frag", to="spirv", **fields)

    def result(name: str, **fields: object) -> bytes:
        return step(name, "result", "note", "code", status="ok",
                    outputs=[{"name": "object", "file_name": "a"}], **fields)

    hello = step("c0", "hello", version=1) + step("c1", "hello", version=1)
    read, missing = step("w0", "read", path="c.h"), {"path": "c.h", "error": "missing"}
    for steps in (
        [job("c0", 1, plain, options=[["stage", "vertex"]]), result("w0"), job("c0", 2, plain)],
        [job("c0", 1, plain, verify=True), job("c1", 1, plain, defines=["A"], explain=True),
         result("w0", paused=True), step("l0", ""), result("w0", sharing=1), result("w0")],
        [job("c0", 1, scope=1, include_dirs=["i"]), job("c0", 2, scope=1, no_cache=True),
         step("c0", "file", including, scope=1, path="a.frag"),
         step("c0", "file", "int b;", scope=1, path="b.h"), step("c0", "cancel", id=2),
         *(step(f"x{way}", "") for way in (6, 4, 2, 0)), step("c0", "release", scope=1)],
        [job("c0", 1, plain, explain=True), read, step("c0", "file", id=1, **missing), result("w0"),
         job("c1", 2, plain), step("c1", "file", id=2, **missing)],
        [result("s", reads=" 0"), job("c0", 1, plain), step("s", "read", path="c.h"),
         job("c0", 2, "DXBC", toolchain="old", outputs=["pdb"]), job("c0", 3, plain + " x")],
        [step("c0", "command", id=1, name=name)
         for name in ("status", "passes", "cache-stats", "cache-clear", "reload", "stop")],
    ):
        yield hello + b"".join(steps)
    yield (step("c0", "hello", version=1, compilers={"shaderc": {"path": "/a", "stamp": "2"}})
           + job("c0", 1, plain) + step("c0", "ping"))
    yield b"".join([step("d", "hello"), step("d", "read", id=1, scope=2, path="head"),
                    result("d", id=1, reads=["a"], misses=["b"], explanation="why"),
                    step("d", "stopping"), step("d", "error", message="no")])
    header = b'{"type":"job","path":"a","to":"msl"}'
    frame = b"SCD1" + words(len(header), 1, 4, 4) + header + words(0x07230203)
    yield sections(frame, {"r0": frame, "t": frame})


MANIFEST = """version: 1
defaults: {ignore: "**/b.*", debug: true, defines: {A: 1, B: null}, options: {stage: vertex}}
shaders:
  - source: ["{.,sub}/*.hlsl", "**/[a-b].?rag"]
    entry: {main: {profile: ps_6_0}, other: {profile: vs_6_0, symbol: "code"}}
    target: {dxil: {dxc-arguments: [-Zi]}, spirv: {target-env: vulkan1.2}}
    matrix: {FOG: [null, 1], MODE: [a, b]}
    exclude: [{FOG: 1, MODE: [a]}]
    reflection: "{path}.{entry}.{target}.{FOG}{MODE}.json"
"""


def manifests() -> Iterator[bytes]:
    examples = ROOT / "docs/examples"
    yield sections("", {"shaders.yaml": MANIFEST})
    yield sections("a.yaml --dry-run -o there", {"a.yaml": MANIFEST})
    yield sections("", {"shaders.yaml": (examples / "manifest/shaders.yaml").read_bytes()})
    for line in ("-p DXIL -c a.cfg -o out -b -H -D TOOLS --PDB -X '-Od -Zi' -m 6_2 -I inc",
                 "--platform=SPIRV --config a.cfg --out out -B -h --flatten --tRegShift 0x10"):
        yield sections(line, {"a.cfg": (examples / "shadermake/shaders.cfg").read_bytes()})


def archives() -> Iterator[bytes]:
    yield b"SCDA" + words(1, 1, 0, 32, 4, 36, 2) + b"A=1\0ab\0"
    yield sections("", {"A=1 B=2": "code", "A=1 B=3": "more", "": "plain"})
    for path, target, options in (("a.frag", "spirv", [["stage", "vertex"], ["debug", "true"]]),
                                  ("a.hlsl", "dxil", [["profile", "ps_6_0"]])):
        request = {"path": path, "from": "glsl" if target == "spirv" else "hlsl", "to": target,
                   "options": options, "defines": ["A='"], "include_dirs": ["i"]}
        yield step("bundle", "replay", "sourceb", version=1, failure="a crash", request=request,
                   files=[{"path": path, "size": 6}, {"path": "b.h", "size": 1}])


def servers() -> Iterator[bytes]:
    yield b"rediss://user:p%40ss@[::1]:6380/2"
    yield b"shadercd-secret-" + b"5a" * 32 + b"\n"
    yield b"*1\r\n*2\r\n$17\r\nlast-delivered-id\r\n$3\r\n1-0\r\n-OOM full\r\n:1\r\n$-1\r\n"
    yield (b'{"type":"order","path":"a","to":"msl","ticket":1,"paths":["a"]}\n'
           + (b"d" * 32 + b"|") * 2)


class Target(NamedTuple):
    seeds: Callable[[], Iterator[bytes]]
    sources: list[str]  # whose short string literals make its dictionary


TARGETS = {
    "archive": Target(archives, ["protocol/[bpr]*.c"]),
    "command_line": Target(command_lines, ["client/cli/*.c", "protocol/dxc_*.c"]),
    "config": Target(configs, ["daemon/config*.c"]),
    "container": Target(containers, ["passes/dxbc/*.c"]),
    "manifest": Target(manifests, ["client/cli/build/*.c"]),
    "messages": Target(conversations, ["protocol/[frs]*.c", "daemon/*.c", "client/*.c"]),
    "scan": Target(scans, ["daemon/scan/*.c"]),
    "server": Target(servers, ["daemon/remote/[gou]*.c", "protocol/request.c"]),
}


def dictionary(target: Target) -> str:
    code = "".join(path.read_text() for pattern in target.sources for path in ROOT.glob(pattern))
    literals = re.findall(r'"(?:[^"\\\n]|\\.)*"', re.sub(r"#include.*|'\\?\"'", "", code))
    short = {text for text in literals if re.fullmatch(r'"[!#-$&-\[\]-~]{2,40}"', text)}
    return "".join(f"{text}\n" for text in sorted(short | {r'"\x0a--- "'}))
