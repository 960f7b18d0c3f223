"""DXBC to HLSL, which needs no DXC: what is declared, what is refused, and damaged containers."""

import random
import re

import pytest

import dxbc_samples as samples
from dxbc_assembler import OPCODES, assemble, pack, sign, unpack, words
from dxbc_commands import convert, refusal

DECLARED = {
    "vs": ["uint2 BONES2 : BONES2;", "nointerpolation float FLAT0", "register(b3, space0)"],
    "ps": ["[earlydepthstencil]", "centroid float2 UV0", "centroid float2 UNREAD0",
           "noperspective sample float EDGE0", "min16float3 TINT0", "int2 SV_Target3"],
    "gs": ["[instance(3)]", "[maxvertexcount(5)]", "lineadj Input input[4]",
           "PointStream<Output1>"],
    "hs": ['[partitioning("fractional_odd")]', '[outputtopology("triangle_ccw")]',
           "[maxtessfactor(9.0", "float SV_TessFactor[3]"],
    "ds": ['[domain("tri")]', "OutputPatch<Input, 3>", "float3 in_domain_point"],
    "cs": ["[numthreads(4, 3, 2)]", "b0[4] : register(b2, space1)", "t0[] : register(t10, space3)",
           "globallycoherent RWByteAddressBuffer u4 : register(u1, space2)",
           "NonUniformResourceIndex("],
}

COMPUTE = "cs_5_0; dcl_thread_group 1, 1, 1; dcl_temps 1;"
REFUSED = {
    "class linkage": COMPUTE + "dcl_function_body 0",
    "the cycle counter": COMPUTE + "mov r0.xy, vCycleCounter.xy",
    "a debugging instruction": COMPUTE + "abort",
    "a geometry shader that reads patches": "gs_5_0; dcl_input_primitive(10); ret",
    "t0, a typed resource of doubles": COMPUTE + "dcl_resource(1) t0, 0x8787",
    "s0, a sampler of the mono mode": COMPUTE + "dcl_resource(3) t0, 0x5555; dcl_sampler(2) s0",
    "the unused sampler s1": COMPUTE + "dcl_sampler s1",
    "an atomic whose type differs": COMPUTE + """dcl_tgsm_raw g0, 8
        atomic_imax g0, l(0), l(1); atomic_umax g0, l(4), l(1)""",
    "no HLSL semantic": "vs_5_0; .input A}/*B 0.x float",
    "a binding that is not declared": COMPUTE + "mov r0.x, cb0[0].x",
    "index 1, which is outside": COMPUTE + "mov r1.x, l(0)",
    "an array that is not declared": COMPUTE + "mov x0[0].x, l(0)",
    "a label that is not defined": COMPUTE + "call label3; ret",
    "blocks that do not nest": COMPUTE + "loop; endif",
    "a block that is not closed": COMPUTE + "loop",
    "nested more than 64 deep": COMPUTE + "loop;" * 65,
    "a geometry shader's feature in a compute shader": COMPUTE + "emit",
}

SOUND = assemble(samples.PIXEL)


def with_word(container, offset, value):
    return sign(container[:offset] + words(value) + container[offset + 4:])


def with_code(*code):
    return pack(unpack(SOUND) | {"SHEX": words(0x50, len(code) + 2, *code)})


DAMAGED = {
    "do not hold a header": SOUND[:20],
    f"truncated container: 100 bytes of {len(SOUND)}": SOUND[:100],
    "the checksum does not match": SOUND[:-1] + b"\2",
    "it claims 1000000 parts": with_word(SOUND, 28, 1000000),
    "part 0 reaches past the end": with_word(SOUND, 32, 0xFFFFFFFC),
    "cannot hold 99 elements": pack(unpack(SOUND) | {"OSGN": words(99, 8)}),
    "has no valid name": pack(unpack(SOUND) | {"OSGN": words(1, 8, 500, 0, 0, 3, 0, 15)}),
    "holds no shader model 4 or 5 code": pack({"ISGN": words(0, 8)}),
    "do not fit their part": pack({"SHEX": words(0x50, 9)}),
    "shader model 3.0 is not supported": pack({"SHEX": words(0x30, 2)}),
    "unknown opcode 2000": with_code(2000 | 1 << 24),
    "has a length of 0 words": with_code(OPCODES["ret"][0]),
    "is shorter than its operands": with_code(OPCODES["mov"][0] | 1 << 24),
    "nests indices too deeply": with_code(OPCODES["if"][0] | 99 << 24, *[0x900000] * 98),
    "t0 is declared twice": assemble(COMPUTE + "dcl_resource_raw t0; dcl_resource_raw t0"),
}


def to_hlsl(site, container):
    return convert(site, container, "hlsl").decode()


@pytest.mark.parametrize("stage", DECLARED)
def test_hlsl_declares_the_interface_of_each_stage(site, stage):
    text = to_hlsl(site, assemble(samples.STAGES[stage]))
    assert [each for each in DECLARED[stage] if each not in text] == []


@pytest.mark.parametrize("flags, mark, is_precise",
                         [(1, "", False), (1, " precise", True), (0, "", True)])
def test_arithmetic_is_precise_where_marked_or_refactoring_is_not_allowed(site, flags, mark,
                                                                          is_precise):
    text = COMPUTE + f"dcl_global_flags({flags}); add{mark} r0.x, r0.x, r0.y; ret"
    assert ("precise float" in to_hlsl(site, assemble(text))) == is_precise


def test_hlsl_warns_that_it_leaves_out_a_root_signature(site):
    source = site.write("in.dxbc", assemble(samples.VERTEX, RTS0=samples.root_signature(3)))
    done = site.cli("convert", source, "--to", "hlsl", "-o", "out.hlsl")
    assert "leaves out the root signature" in done.err


@pytest.mark.parametrize("feature", REFUSED)
def test_what_cannot_be_converted_is_refused_by_name(site, feature):
    message = refusal(site, assemble(REFUSED[feature]), "hlsl")
    assert "cannot convert" in message and feature in message


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_container_is_an_error_that_names_the_cause(site, cause):
    assert cause in refusal(site, DAMAGED[cause], "hlsl")


def test_a_shader_past_the_instruction_limit_is_refused(site):
    code = words(0x50, 2**20 + 3) + words(OPCODES["nop"][0] | 1 << 24) * (2**20 + 1)
    unsigned = b"DXBC" + bytes(16) + words(1, 44 + len(code), 1, 36) + b"SHEX" + words(len(code))
    assert "more than 1048576 instructions" in refusal(site, unsigned + code, "hlsl", status=3)


def test_no_damage_behind_a_valid_checksum_crashes_the_reader_or_the_writer(site):
    chance = random.Random(7)
    sounds = [assemble(text) for text in samples.STAGES.values()]
    count = 600
    for number in range(count):
        damaged = bytearray(chance.choice(sounds))
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(32, len(damaged))] ^= 1 << chance.randrange(8)
        site.write(f"{number}.dxbc", sign(bytes(damaged)))
    done = site.batch([f"convert {n}.dxbc --to hlsl -o {n}.hlsl" for n in range(count)], status=1)
    refused = set(map(int, re.findall(r"(\d+)\.dxbc", done.err)))
    assert all((site.dir / f"{n}.hlsl").exists() != (n in refused) for n in range(count))
