"""Reflection: one schema for SPIR-V, DXIL and DXBC."""

import json

import pytest

import small_dxbc
from harness import needs_dxc
from small_dxbc import Definitions

SCENE = """
struct Light { float3 direction; float power; };
cbuffer Scene : register(b2) {
    uint frame; float2 jitter; row_major float2x4 skew; float4x4 view; Light lights[2];
};
Texture2DArray<float4> layers : register(t3);
RWByteAddressBuffer results : register(u1);
[numthreads(8, 4, 2)] void Shade() {
    results.Store(0, frame + layers.Load(0).x);
}
"""
SCENE_MEMBERS = [
    ("frame", "uint", None, 0, 4, None, None, None, []),
    ("jitter", "float2", None, 4, 8, None, None, None, []),
    ("skew", "float2x4", None, 16, 32, None, 16, True, []),
    ("view", "float4x4", None, 48, 64, None, 16, False, []),
    ("lights", "struct", 2, 112, 32, 16, None, None, [
        ("direction", "float3", None, 0, 12, None, None, None, []),
        ("power", "float", None, 12, 4, None, None, None, [])]),
]
SCENE_RESOURCES = [("Scene", "constant_buffer", 0, 2, 1, None),
                   ("layers", "texture", 0, 3, 1, "2d_array"),
                   ("results", "storage_buffer", 0, 1, 1, None)]


def pick(items, *keys):
    return [tuple(item[key] for key in keys) for item in items]


def members(block):
    keys = "name", "type", "count", "offset", "size", "array_stride", "matrix_stride", "row_major"
    return [(*pick([member], *keys)[0], members(member)) for member in block["members"]]


def resources(document):
    found = pick(document["resources"], "name", "class", "set", "binding", "count", "dimension")
    return sorted(found, key=str)


def scene_dxbc(first_name=b"frame"):
    part = Definitions()
    light = part.type(5, 0, 1, 4, 2, [(b"direction", part.type(1, 3, 1, 3), 0),
                                      (b"power", part.type(0, 3, 1, 1), 12)])
    return small_dxbc.container(definitions=part.finish(144, [
        (first_name, part.type(0, 19, 1, 1), 0), (b"jitter", part.type(1, 3, 1, 2), 4),
        (b"skew", part.type(2, 3, 2, 4), 16), (b"view", part.type(3, 3, 4, 4), 48),
        (b"lights", light, 112)]))


@pytest.fixture
def reflect(site):
    return lambda name, contents, *options: json.loads(
        site.convert(site.write(name, contents), "reflection", *options))


@pytest.fixture
def reflect_source(site):
    def run(name, text, *options):
        site.compile(site.write(name, text), *options, "--reflect", "out.json")
        return json.loads(site.read("out.json"))
    return run


def check_scene(document, entry):
    assert list(document) == [
        "format", "stage", "thread_group_size", "entry_points", "inputs", "outputs", "resources",
        "constant_buffers", "push_constants", "specialization_constants"]
    assert (document["stage"], document["thread_group_size"]) == ("compute", [8, 4, 2])
    assert document["entry_points"] == [
        {"name": entry, "stage": "compute", "thread_group_size": [8, 4, 2]}]
    assert resources(document) == SCENE_RESOURCES
    assert pick(document["constant_buffers"], "name", "binding", "size") == [("Scene", 2, 144)]
    assert members(document["constant_buffers"][0]) == SCENE_MEMBERS


@needs_dxc
@pytest.mark.parametrize("target", ["spirv", "dxil"])
def test_one_hlsl_source_reflects_alike_as_spirv_and_dxil(reflect_source, target):
    document = reflect_source("a.hlsl", SCENE, "--profile", "cs_6_0", "--entry", "Shade",
                              "--target", target)
    assert document["format"] == target
    check_scene(document, "Shade")


def test_dxbc_of_that_source_reflects_alike(reflect):
    document = reflect("a.dxbc", scene_dxbc())
    check_scene(document, None)
    assert pick(document["resources"], "register") == [("b2",), ("t3",), ("u1",)]


def test_stripped_dxbc_reflects_its_declarations(reflect):
    document = reflect("a.dxbc", small_dxbc.container())
    assert resources(document) == sorted([(None, *rest) for _, *rest in SCENE_RESOURCES], key=str)
    assert pick(document["constant_buffers"], "register", "size", "members") == [("b2", 144, [])]


@needs_dxc
def test_stripped_dxil_keeps_its_bindings(reflect_source):
    document = reflect_source("a.hlsl", SCENE, "--profile", "cs_6_0", "--entry", "Shade",
                              "--target", "dxil", "--dxc-argument", "-Qstrip_reflect")
    assert resources(document) == sorted([(None, *rest) for _, *rest in SCENE_RESOURCES], key=str)
    assert pick(document["constant_buffers"], "register", "size", "members") == [("b2", 144, [])]


@needs_dxc
@pytest.mark.parametrize("target, position", [("spirv", "FragCoord"), ("dxil", "SV_Position")])
def test_hlsl_varyings_and_arrays_of_resources(reflect_source, target, position):
    document = reflect_source("a.hlsl", """
        struct Tint { float4 color; };
        ConstantBuffer<Tint> tint : register(b1, space4);
        Texture2D all[] : register(t0, space1); SamplerState some[3] : register(s5);
        float4 main(float2 uv : TEXCOORD3, float4 at : SV_Position) : SV_Target1 {
            return all[at.x].Sample(some[2], uv) * tint.color;
        }""", "--profile", "ps_6_0", "--target", target)
    assert pick(document["inputs"], "type", "builtin") == [("float2", None), ("float4", position)]
    assert pick(document["inputs"], "semantic", "location")[0] == ("TEXCOORD3", 0)
    assert pick(document["outputs"], "semantic", "location", "builtin") == [("SV_Target1", 1, None)]
    assert resources(document) == [("all", "texture", 1, 0, 0, "2d"),
                                   ("some", "sampler", 0, 5, 3, None),
                                   ("tint", "constant_buffer", 4, 1, 1, None)]
    assert pick(document["constant_buffers"][0]["members"], "name") == [("color",)]


@needs_dxc
def test_a_dxil_library_lists_its_functions_and_each_resource_once(reflect_source):
    document = reflect_source("a.hlsl", """
        RaytracingAccelerationStructure world : register(t0);
        cbuffer Sky : register(b1) { float4 color; }; RWTexture2D<float4> image;
        struct Payload { float4 color; };
        [shader("miss")] void Miss(inout Payload payload) { payload.color = color; }
        [shader("raygeneration")] void Cast() {
            Payload payload = {color};
            TraceRay(world, 0, 255, 0, 1, 0, (RayDesc)0, payload);
            image[uint2(0, 0)] = payload.color;
        }""", "--profile", "lib_6_3", "--target", "dxil")
    assert document["stage"] == "library"
    assert sorted(pick(document["entry_points"], "name", "stage")) == [
        ("Cast", "raygen"), ("Miss", "miss")]
    assert sorted(pick(document["resources"], "name", "class", "register")) == [
        ("Sky", "constant_buffer", "b1"), ("image", "storage_texture", None),
        ("world", "acceleration_structure", "t0")]
    assert pick(document["constant_buffers"][0]["members"], "name") == [("color",)]


def test_what_only_glsl_has(reflect_source):
    document = reflect_source("a.vert", """#version 450
        #extension GL_EXT_buffer_reference : require
        layout(constant_id = 7) const int SHADOWS = 3;
        layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; vec4 value; };
        layout(push_constant) uniform Push { mat3x4 model; Node head; float grid[2][3]; } push;
        layout(set = 1, binding = 4) uniform samplerCube shadows[SHADOWS];
        layout(binding = 1) readonly buffer Points { vec4 points[]; };
        layout(location = 2, component = 1) in uvec2 index;
        layout(location = 3) out float weights[2];
        void main() { gl_Position = points[index.x] + push.head.next.value; }""")
    assert pick(document["inputs"], "name", "type", "location", "component") == [
        ("index", "uint2", 2, 1)]
    assert pick(document["outputs"], "name", "count", "builtin") == [
        ("weights", 2, None), ("Position", None, "Position")]
    assert resources(document) == [("Points", "buffer", 0, 1, 1, None),
                                   ("shadows", "combined_sampler", 1, 4, 3, "cube")]
    assert pick(document["push_constants"], "name", "size") == [("push", 80)]
    assert members(document["push_constants"][0]) == [
        ("model", "float3x4", None, 0, 48, None, 16, True, []),
        ("head", "pointer", None, 48, 8, None, None, None, []),
        ("grid", "float", 6, 56, 24, 4, None, None, [])]
    assert document["specialization_constants"] == [{"name": "SHADOWS", "id": 7, "type": "int"}]


@pytest.mark.parametrize("environment", ["vulkan1.0", "vulkan1.3"])
def test_a_specialized_group_size_is_given_at_its_default(reflect_source, environment):
    document = reflect_source("a.comp", """#version 450
        layout(local_size_x = 64, local_size_y = 2, local_size_x_id = 0) in;
        void main() {}""", "--target-env", environment)
    assert document["thread_group_size"] == [64, 2, 1]


def test_a_name_stays_text_whatever_its_bytes(reflect):
    document = reflect("a.dxbc", scene_dxbc('"é\\\n'.encode() + b"\xff\xed\xa0\x80\xc0\xaf\xe2"))
    assert document["constant_buffers"][0]["members"][0]["name"] == '"é\\\n' + "\ufffd" * 7


@pytest.mark.parametrize("width, depth, message", [(1, 100, "64 deep"), (8, 30, "32 MiB")])
def test_types_that_unfold_without_measure_are_refused(site, width, depth, message):
    part = Definitions()
    inner = part.type(0, 3, 1, 1)
    for _ in range(depth):
        inner = part.type(5, 0, 1, 1, members=[(b"m", inner, 0)] * width)
    binary = small_dxbc.container(definitions=part.finish(16, [(b"all", inner, 0)]))
    assert message in site.refuse_to(3, site.write("a.dxbc", binary), "reflection")


def test_definitions_that_point_outside_are_an_error(site):
    binary = small_dxbc.container(definitions=Definitions().finish(16, [(b"x", 1 << 30, 0)]))
    assert "outside the RDEF part" in site.refuse_to(1, site.write("a.dxbc", binary), "reflection")
