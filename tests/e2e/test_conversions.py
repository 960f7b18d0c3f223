"""The SPIR-V passes beside their own programs, the chains through them, and damaged binaries."""

import json
import random
import struct
import subprocess

import pytest

import small_dxbc
from corpus import CORPUS, jobs, list_names
from harness import needs_dxc

FRAGMENT = """#version 450
layout(set = 1, binding = 0) uniform texture2D picture;
layout(set = 1, binding = 1) uniform sampler filtering;
layout(push_constant) uniform Push { vec4 tint; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
vec4 tinted(vec4 value) { return value * tint; }
void main() { color = tinted(texture(sampler2D(picture, filtering), uv)); }
"""
VERTEX = "#version 450\nvoid main() { gl_Position = vec4(gl_InstanceIndex); }\n"
COMPUTE = """#version 450
layout(binding = 0) buffer Counts { uint counts[]; };
void main() { counts[0] = gl_NumWorkGroups.x; }
"""
TWO_ENTRIES = """; SPIR-V
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %first "first"
OpEntryPoint GLCompute %second "second"
OpEntryPoint Vertex %third "second"
OpExecutionMode %first LocalSize 11 1 1
OpExecutionMode %second LocalSize 22 1 1
%void = OpTypeVoid
%plain = OpTypeFunction %void
""" + "".join(f"%{name} = OpFunction %void None %plain\n%in_{name} = OpLabel\nOpReturn\n"
              "OpFunctionEnd\n" for name in ("first", "second", "third"))

# Our target and options, and the command that must give the same bytes.
DEFAULTS = [
    ("spirv --spirv-opt -O", "spirv-opt -O -o -"),
    ("spirv --spirv-opt -Os", "spirv-opt -Os -o -"),
    ("spirv-asm", "spirv-dis"),
    ("msl", "spirv-cross --msl"),
    ("hlsl", "spirv-cross --hlsl --shader-model 50"),
    ("glsl", "spirv-cross"),
    ("essl", "spirv-cross --es --version 310"),
]
RECENT = [
    ("msl --msl-version 3.0", "spirv-cross --msl --msl-version 30000"),
    ("hlsl --shader-model 6.5", "spirv-cross --hlsl --shader-model 65"),
    ("glsl --vulkan-semantics --glsl-version 460", "spirv-cross -V --version 460"),
]
OPTIONS = [
    ("spirv --spirv-opt --strip-debug --spirv-opt --preserve-bindings --spirv-opt -O",
     "spirv-opt --strip-debug --preserve-bindings -O -o -"),
    ("spirv-asm --raw-id --no-indent --no-header", "spirv-dis --raw-id --no-indent --no-header"),
    ("spirv-asm --offsets --comment", "spirv-dis --offsets --comment"),
    ("msl --msl-version 2.1 --msl-platform ios --msl-argument-buffers",
     "spirv-cross --msl --msl-version 20100 --msl-ios --msl-argument-buffers"),
    ("hlsl --profile ps_5_1 --flip-vert-y", "spirv-cross --hlsl --shader-model 51 --flip-vert-y"),
    ("glsl --glsl-version 430 --glsl-emit-push-constant-as-ubo --fixup-clipspace",
     "spirv-cross --version 430 --glsl-emit-push-constant-as-ubo --fixup-clipspace"),
    ("essl --essl-version 320", "spirv-cross --es --version 320"),
]


def program_output(command, path):
    """None where the program fails."""
    done = subprocess.run([*command.split(), path], capture_output=True)
    return None if done.returncode else done.stdout


@pytest.fixture
def module(site):
    return site.write("a.spv", site.compile(site.write("a.frag", FRAGMENT)))


@pytest.mark.parametrize("name, text", [
    ("a.frag", FRAGMENT), ("a.vert", VERTEX), ("a.comp", COMPUTE)], ids=["frag", "vert", "comp"])
def test_each_pass_gives_the_bytes_of_its_program(site, name, text):
    binary = site.write("a.spv", site.compile(site.write(name, text)))
    for ours, theirs in DEFAULTS + RECENT + OPTIONS:
        assert site.convert(binary, *ours.split()) == program_output(theirs, binary), ours


def test_shader_model_3_merges_samplers_as_the_program_does(site, module):
    assert site.convert(module, "hlsl", "--shader-model", "3.0") == program_output(
        "spirv-cross --hlsl", module)


def test_an_es_source_keeps_its_version_only_in_essl(site):
    source = site.write("a.vert", VERTEX.replace("450", "320 es"))
    assert site.compile(source, "--target", "essl").startswith(b"#version 320 es\n")
    assert site.compile(source, "--target", "glsl").startswith(b"#version 450\n")


@pytest.mark.parametrize("options", ["", "--target-env vulkan1.1 --preserve-numeric-ids"])
def test_assembly_gives_the_bytes_of_spirv_as_however_it_was_saved(site, module, options):
    text = site.convert(module, "spirv-asm")
    expected = program_output(f"spirv-as -o - {options}", site.write("a.spvasm", text))
    for saved in text, b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"):
        assert site.convert(site.write("é b.txt", saved), "spirv", *options.split()) == expected


def test_bad_assembly_names_its_line_or_its_nul_byte(site):
    source = site.write("a.spvasm", "OpCapability Shader\nOpNonsense\n")
    assert "a.spvasm:2:1: error" in site.refuse_to(1, source, "spirv")
    source = site.write("a.spvasm", "OpCapability Shader\n\0OpCapability Float64\n")
    assert "a binary file" in site.refuse_to(1, source, "spirv")


def test_validation_follows_the_environment_and_the_relaxations(site):
    packed = site.write("a.spv", site.compile(site.write("a.comp", """#version 450
        #extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, scalar) buffer Packed { vec3 points[]; };
        void main() { points[1] = vec3(1); }""")))
    vulkan = "spirv", "--target-env", "vulkan1.1"
    assert "layout rules" in site.refuse_to(1, packed, *vulkan)
    assert "layout rules" in site.refuse_to(1, packed, *vulkan, "--spirv-opt", "-O")
    relaxed = "--spirv-val", "--scalar-block-layout"
    assert site.convert(packed, *vulkan, *relaxed) == site.read(packed)
    assert b"packed_float3" in site.convert(packed, "msl")


@pytest.mark.parametrize("options, message", [
    ("spirv --spirv-opt --no-such-pass", "--no-such-pass"),
    ("spirv --spirv-val --scalar-layout", "--scalar-block-layout"),
    ("spirv --target-env vulkan1.1x", "did you mean 'vulkan1.1'"),
    ("msl --msl-version 21", "2.1"),
    ("msl --stage pixle", "no stage 'pixle'"),
    ("hlsl --profile pixel", "no shader model"),
])
def test_a_bad_option_is_a_usage_error_that_names_it(site, module, options, message):
    assert message in site.refuse_to(2, module, *options.split())


def test_entry_and_stage_choose_among_entry_points(site):
    source = site.write("a.spvasm", TWO_ENTRIES)
    second = "--entry", "second", "--stage", "compute"
    assert b"local_size_x = 11" in site.convert(source, "glsl")
    assert b"local_size_x = 22" in site.convert(source, "glsl", *second)
    assert "give a stage" in site.refuse_to(1, source, "glsl", "--entry", "second")
    assert "has first (compute), second" in site.refuse_to(1, source, "glsl", "--entry", "other")
    document = json.loads(site.convert(source, "reflection", *second))
    assert document["thread_group_size"] == [22, 1, 1]
    assert [entry["thread_group_size"] for entry in document["entry_points"]] == [
        [11, 1, 1], [22, 1, 1], None]


def test_what_a_language_lacks_is_an_error_in_the_words_of_spirv_cross(site):
    binary = site.write("a.spv", site.compile(site.write("a.comp", COMPUTE)))
    assert "SPIRV-Cross: " in site.refuse_to(1, binary, "essl", "--essl-version", "100")


@needs_dxc
@pytest.mark.parametrize("name, text, options, version", [
    ("a.frag", FRAGMENT, [], 0x60),
    ("a.frag", FRAGMENT, ["--shader-model", "6.4"], 0x64),
    ("a.vert", VERTEX, ["--entry", "Place"], 0x10060),
    ("a.comp", """#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
        layout(binding = 0) buffer Halves { float16_t halves[]; };
        void main() { halves[1] = halves[0] * halves[0]; }""", [], 0x50062),
], ids=["plain", "model", "entry", "16-bit"])
def test_glsl_becomes_dxil_of_a_fitting_profile(site, name, text, options, version):
    dxil = site.write("a.dxil", site.compile(site.write(name, text), "--target", "dxil", *options))
    data = site.read(dxil)
    assert struct.unpack_from("<I", data, data.rindex(b"DXIL") - 8) == (version,)


@needs_dxc
def test_hlsl_with_a_named_entry_becomes_msl(site):
    source = site.write("a.hlsl", "float4 Sky(float4 tint : COLOR) : SV_Target { return tint; }")
    options = "--profile", "ps_6_0", "--entry", "Sky", "--target"
    binary = site.write("a.spv", site.compile(source, *options, "spirv"))
    metal = site.compile(source, *options, "msl")
    assert b" Sky(" in metal and metal == program_output("spirv-cross --msl", binary)


def test_dxbc_becomes_valid_spirv_and_goes_on_to_msl(site):
    binary = site.write("a.dxbc", small_dxbc.container())
    assert b"LocalSize 8 4 2" in site.convert(binary, "spirv-asm", "--validate")
    assert b"kernel void Fill(" in site.convert(binary, "msl", "--entry", "Fill")


def test_what_vkd3d_skips_is_a_warning(site):
    wait_for_other_groups = small_dxbc.instruction(190 | 8 << 11)
    binary = site.write("a.dxbc", small_dxbc.container(wait_for_other_groups))
    done = site.cli("convert", binary, "--to", "spirv", "-o", "a.spv")
    assert done.returncode == 0 and "warning: vkd3d-shader: Unhandled sync" in done.err


def test_dxbc_on_which_vkd3d_aborts_fails_alone(site):
    write_undeclared_temporary = small_dxbc.instruction(54, 0x00100012, 5, 0x4001, 0)
    good = site.write("good.dxbc", small_dxbc.container())
    bad = site.write("bad.dxbc", small_dxbc.container(write_undeclared_temporary))
    done, outputs = site.convert_all([good, bad, good], "spirv")
    assert done.returncode == 3 and "bad.dxbc" in done.err
    assert [bool(output) for output in outputs] == [True, False, True]


def test_spirv_of_the_other_byte_order_is_read(site, module):
    data = site.read(module)
    count = len(data) // 4
    swapped = site.write("b.spv", struct.pack(f">{count}I", *struct.unpack(f"<{count}I", data)))
    assert site.convert(swapped, "msl") == site.convert(module, "msl")


def write_all(site, extension, variants):
    return [site.write(f"{i}.{extension}", data) for i, data in enumerate(variants)]


@pytest.mark.parametrize("target", ["spirv", "spirv-asm", "msl", "reflection"])
def test_spirv_cut_anywhere_is_a_compile_error(site, module, target):
    data = site.read(module)
    cuts = [data[:size] for size in [5, 21, *range(4, len(data), 4)]]
    done, outputs = site.convert_all(write_all(site, "spv", cuts), target)
    assert done.returncode == 1 and not any(outputs)
    assert done.err.count("truncated or corrupt") == len(cuts)


@pytest.mark.parametrize("target", ["spirv", "reflection"])
def test_dxbc_cut_anywhere_is_a_compile_error(site, target):
    data = small_dxbc.container()
    cuts = [data[:size] for size in range(4, len(data), 5)]
    done, outputs = site.convert_all(write_all(site, "dxbc", cuts), target)
    assert done.returncode == 1 and not any(outputs)
    assert done.err.count("truncated container") == len(cuts)


@needs_dxc
def test_damaged_dxil_is_a_compile_error(site):
    data = site.compile(site.write("a.vert", VERTEX), "--target", "dxil")
    assert "truncated" in site.refuse_to(1, site.write("a.dxil", data[:-9]), "reflection")
    assert "checksum" in site.refuse_to(1, site.write("a.dxil", data[:-9] + b"x" * 9), "reflection")


@pytest.mark.parametrize("target", ["msl", "hlsl", "glsl", "reflection"])
def test_spirv_with_a_wrong_word_never_crashes(site, module, target):
    chance, variants = random.Random(target), []
    for _ in range(200):
        data = bytearray(site.read(module))
        struct.pack_into("<I", data, chance.randrange(20, len(data), 4), chance.randrange(50))
        variants.append(bytes(data))
    done, _ = site.convert_all(write_all(site, "spv", variants), target)
    assert done.returncode == 1


def test_a_capability_newer_than_the_validator_does_not_stop_a_conversion(site, module):
    data = site.read(module)
    newer = site.write("b.spv", data[:20] + struct.pack("<2I", 2 << 16 | 17, 60000) + data[20:])
    assert site.convert(newer, "msl") == site.convert(module, "msl")


def test_a_harmless_breach_of_the_rules_converts_on_request(site):
    source = site.write("a.spvasm", TWO_ENTRIES.replace("%plain =", "%twin = OpTypeVoid\n%plain ="))
    assert "--skip-validation" in site.refuse_to(1, source, "glsl")
    assert b"void main()" in site.convert(source, "glsl", "--skip-validation")


@pytest.mark.parametrize("name", list_names("*-samples"))
def test_the_compiled_samples_convert_as_the_programs_convert_them(site, name, request):
    compiler = name.split("-")[0]
    if compiler == "dxc":
        request.getfixturevalue("dxc")
    flag = {"glslc": "-o", "dxc": "-Fo"}[compiler]
    _, modules = site.produce_all([[compiler, *words, flag] for words in jobs(name)], cwd=CORPUS)
    binaries = write_all(site, "spv", filter(None, modules))
    assert binaries
    texts = write_all(site, "spvasm", filter(None, site.convert_all(binaries, "spirv-asm")[1]))
    assert all(site.convert_all(binaries, "reflection")[1])
    for inputs, pairs in (binaries, DEFAULTS + RECENT), (texts, [("spirv", "spirv-as -o -")]):
        for ours, theirs in pairs:
            _, outputs = site.convert_all(inputs, *ours.split())
            assert not [path for path, output in zip(inputs, outputs)
                        if output != program_output(theirs, path)], ours


@pytest.mark.parametrize("name", list_names("dxbc")[:1])
def test_corpus_dxbc_reflects_and_each_file_translates_or_fails_alone(site, name):
    binaries = [CORPUS / " ".join(words) for words in jobs(name)]
    assert all(site.convert_all(binaries, "reflection")[1])
    _, outputs = site.convert_all(binaries, "spirv")
    assert not [path for path, output in zip(binaries, outputs)
                if output != program_output("vkd3d-compiler", path)]
