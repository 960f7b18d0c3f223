"""shaderc-cli build with ShaderMake's configs. SHADERCD_SHADERMAKE names the real program."""
import os
import shutil
import struct

import pytest

from harness import ROOT

USUAL = ["-p", "DXIL", "-c", "shaders.cfg", "-o", "out", "-B"]


@pytest.fixture
def example(site):
    shutil.copytree(ROOT / "docs/examples/shadermake", site.dir, dirs_exist_ok=True)
    return site


def read_blob(data):
    assert data[:4] == b"NVSP"
    members, at = {}, 4
    while at < len(data):
        key, size = struct.unpack_from("<II", data, at)
        members[data[at + 8:at + 8 + key].decode()] = data[at + 8 + key:at + 8 + key + size]
        at += 8 + key + size
    return members


def test_a_blob_holds_what_dxc_gives_in_the_configs_order(example, dxc):
    example.cli("build", *USUAL)
    members = read_blob(example.read("out/passes/blit.dxil"))
    assert list(members) == [f"GAMMA={gamma} TINT={tint}" for tint in (0, 1) for gamma in range(3)]
    example.run(dxc, "-T", "ps_6_5", "-enable-16bit-types", "-DTINT=1", "-DGAMMA=2",
                "passes/blit.hlsl", "-Fo", "real")
    assert members["GAMMA=2 TINT=1"] == example.read("real")


def test_keys_are_in_the_order_that_the_loader_asks_for(example, dxc):
    line = "passes\\blit.hlsl\t-T vs -E vertex -D A2=1 -D A=1\r\n"
    example.write("shaders.cfg", "\ufeff" + line * 2)
    example.cli("build", *USUAL)
    assert list(read_blob(example.read("out/passes/blit_vertex.dxil"))) == ["A=1 A2=1"]


@pytest.mark.parametrize("config, more, message", [
    ("", ["-p", "DXBC"], "DXBC needs FXC"),
    ("", ["--slang"], "Slang is not supported"),
    ("\na.hlsl -T ps -D A={0,1", [], "shaders.cfg:2:1: error: a '{' has no '}'"),
    ("a.hlsl -T ps stray", [], "unexpected argument 'stray'"),
    ("a.hlsl -T ps", ["-X", "--help"], "DXC compiles nothing"),
    ("#endif", [], "has no #if"),
    ("a.hlsl -T ps\na.hlsl -T ps -D A=1", [], "would be written twice"),
    ("a.hlsl -T ps" + " -D A={0,1}" * 70, [], "limit of 1000000 jobs"),
])
def test_what_cannot_be_built_is_refused_by_name(site, config, more, message):
    site.write("shaders.cfg", config)
    assert message in site.cli("build", *USUAL, *more, status=2).err


@pytest.mark.parametrize("options", [
    "-p DXIL -b --header -B -H -D TOOLS",
    "-p DXIL -b --PDB --stripReflection --WX --matrixRowMajor -m 6_0 -I passes",
    "-p DXIL -B --embedPDB --flatten --outputExt .bin -O 1",
    "-p SPIRV -b -H --tRegShift 7 --vulkanMemoryLayout dx --vulkanVersion 1.2 -X -DUNUSED",
])
def test_every_file_equals_the_real_programs(example, dxc, options):
    program = os.environ.get("SHADERCD_SHADERMAKE") or pytest.skip("SHADERCD_SHADERMAKE is not set")
    arguments = ["-c", "shaders.cfg", "-o", "out", "--compiler", dxc, *options.split()]
    out = example.dir / "out"

    def take_files():
        files = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
        shutil.rmtree(out)
        return files

    example.run(program, *arguments)
    expected = take_files()
    example.cli("build", *arguments)
    assert expected and take_files() == expected
