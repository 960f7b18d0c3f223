"""Shaders that hang, crash or exhaust their compiler fail alone, and say why."""

import pytest

from harness import FRAGMENT, INCLUDER, linux_only, needs_dxc


def doubling_macros(levels, first, joint):
    return f"#define M0 {first}\n" + "".join(f"#define M{i + 1} M{i} {joint} M{i}\n"
                                             for i in range(levels))


UNROLLED = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(location = 0) out vec4 colour;
void main() {
    vec4 sum = gl_FragCoord;
    [[unroll]] for (int i = 0; i < 5000000; i++) sum = sin(sum);
    colour = sum;
}
"""
DEEP = FRAGMENT.replace("void", doubling_macros(17, "gl_FragCoord.y", "*") + "void") % "M17"
CLIPPED = """struct Vertex { float4 at : SV_Position; float clips[4] : SV_ClipDistance; };
Vertex main(float4 at : POSITION) {
    Vertex vertex = (Vertex)0;
    for (int i = 0; i < 4; i++) vertex.clips[i] = at[i] - 1;
    return vertex;
}
"""


def fail_among_others(site, words):
    """Gives the one message of the job in the middle of a batch, after which the daemon serves."""
    site.write("good.frag", FRAGMENT % "V")
    good = [["compile", "good.frag", f"-DV={i % 2}", "--no-cache", "-o"] for i in range(8)]
    expected = [site.glslc("good.frag", f"-DV={i}") for i in range(2)] * 2
    pid = site.status()["pid"]
    done, outputs = site.produce_all([*good[:4], [*words, "-o"], *good[4:]], status=3)
    assert outputs == [*expected, None, *expected]
    assert site.produce(*good[0][:-1]) == expected[0] and site.status()["pid"] == pid
    message, = [line for line in done.err.splitlines() if line.startswith(f"{words[1]}: error: ")]
    return message


def test_an_endless_compile_meets_the_time_limit(site):
    site.configure("limits:\n  job_seconds: 3\n")
    site.write("bad.frag", UNROLLED)
    message = fail_among_others(site, ["compile", "bad.frag", "-O"])
    assert "after 3 s (limits.job_seconds)" in message


def test_a_greedy_compile_meets_the_memory_limit(site):
    site.configure("limits:\n  job_memory_mib: 48\n")
    site.write("bad.frag", UNROLLED)
    message = fail_among_others(site, ["glslc", "bad.frag", "-O"])
    assert "48 MiB of memory (limits.job_memory_mib)" in message


def test_a_stack_overflow_names_its_setting(site):
    site.configure("limits:\n  job_stack_mib: 2\n")
    site.write("bad.frag", DEEP)
    assert "(limits.job_stack_mib)" in fail_among_others(site, ["compile", "bad.frag"])


@pytest.mark.parametrize("repeats", [1, 2])
def test_endless_inclusion_shows_its_cycle(site, repeats):
    site.write("bad.frag", INCLUDER % "ping.glsl")
    site.write("ping.glsl", '#include "pong.glsl"\n' * repeats)
    site.write("pong.glsl", '#include "ping.glsl"\n' * repeats)
    message = fail_among_others(site, ["compile", "bad.frag"])
    assert "limit of 200: pong.glsl -> ping.glsl -> pong.glsl" in message


def test_includes_that_double_at_each_level_meet_the_count_limit(site):
    site.write("bad.frag", INCLUDER % "0.glsl")
    for level in range(40):
        site.write(f"{level}.glsl", f'#include "{level + 1}.glsl"\n' * 2 if level < 39 else "\n")
    assert "limit of 100000 #include" in fail_among_others(site, ["compile", "bad.frag"])


def test_includes_as_deep_as_the_limit_compile(site):
    site.write("a.frag", INCLUDER % "1.glsl")
    for level in range(1, 201):
        site.write(f"{level}.glsl", f'#include "{level + 1}.glsl"\n' if level < 200 else
                   "#define TINT 1\n")
    assert site.compile("a.frag") == site.glslc("a.frag")


@needs_dxc
@linux_only("there DXC turns this into an error")
def test_dxc_aborting_is_a_crash(site, dxc):
    site.write("bad.hlsl", CLIPPED)
    if site.run(dxc, "-T", "vs_6_0", "bad.hlsl", status=None).returncode == 0:
        pytest.skip("this DXC compiles the shader")
    message = fail_among_others(site, ["compile", "bad.hlsl", "--profile", "vs_6_0",
                                       "--target", "dxil"])
    assert "compiler crashed" in message


def test_a_crash_is_never_stored(site):
    site.configure("limits:\n  job_stack_mib: 1\n")
    site.write("bad.frag", DEEP)
    for _ in range(2):
        assert "note: compiled" in site.refuse(3, "compile", "bad.frag", "--explain")
    assert site.cli("cache", "stats").out.startswith("0 entries")
