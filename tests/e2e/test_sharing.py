"""Jobs that are the same are compiled once, and jobs that only look the same are not."""

import pytest

from harness import FRAGMENT
from sharing import cached_and_fresh, outcome, save

PIXEL = "float4 main(float4 v : V) : SV_Target { %s }\n"
TRUNCATES = PIXEL % "float2 w = v; return w.xyxy;"
WARNS = FRAGMENT.replace("\n", "\n#extension GL_EXT_no_such_thing : warn\n", 1) % "1"


def glsl(*arguments, source="s/a.frag"):
    return ["glslc", source, "-o", "out", "-MD", "-MF", "out.d", *arguments]


def hlsl(*arguments, source="s/a.hlsl", profile="ps_6_0"):
    return ["dxc", "-T", profile, source, "-Fo", "out", *arguments]


def fragment(lines, value):
    return {"s/a.frag": FRAGMENT.replace("\n", f"\n{lines}\n", 1) % value}


def pixel(lines, body):
    return {"s/a.hlsl": f"{lines}\n{PIXEL % body}"}


def two_commands(files, first, second):
    return [(files, first), (files, second)]


def two_versions(command, first, second):
    return [(first, command), (second, command)]


INCLUDES = {**fragment("#include <shade.h>", "SHADE"), "far/shade.h": "#define SHADE 0.5\n"}
TWIN_BRANCHES = pixel("#if TWIN\nstatic float2 u = 1.0.xxx;\n#else\nstatic float2 u = 1.0.xxx;\n"
                      "#endif", "return v;")

LOOKALIKES = {
    "a macro of the stage": two_commands(
        fragment("#ifndef GL_FRAGMENT_SHADER\n#undef DEPTH\n#define DEPTH 0\n#endif", "DEPTH"),
        glsl("-DDEPTH=3"), glsl("-DDEPTH=4")),
    "a pasted name": two_commands(
        fragment("#define KNOB(n) KNOB_ ## n", "KNOB(BLUR)"),
        glsl("-DKNOB_BLUR=2"), glsl("-DKNOB_BLUR=3")),
    "a shadowing header": two_versions(
        glsl("-Inear", "-Ifar"), INCLUDES, {**INCLUDES, "near/shade.h": "#define SHADE 0.7\n"}),
    "an edit of equal size and time": two_versions(
        glsl("-Ifar"), INCLUDES, {**INCLUDES, "far/shade.h": "#define SHADE 0.6\n"}),
    "a comment under -g": two_versions(glsl("-g"), fragment("// a", 1), fragment("// b", 1)),
    "a path under -g": two_commands(
        {"s/a.frag": FRAGMENT % 1, "t/a.frag": FRAGMENT % 1},
        glsl("-g"), glsl("-g", source="t/a.frag")),
    "a line under -E": two_versions(glsl("-E"), fragment("", 1), fragment("\n", 1)),
    "a predefined name": two_commands(fragment("", 1), glsl(), glsl("-DVULKAN=7")),
    "a forbidden name": two_commands(fragment("", 1), glsl(), glsl("-DGL_X")),
    "a reserved name": two_commands(fragment("", 1), glsl(), glsl("-DA__B")),
    "a warning's path": two_commands(
        {"s/a.frag": WARNS, "t/a.frag": WARNS}, glsl(), glsl(source="t/a.frag")),
    "a warning's line": two_versions(glsl(), {"s/a.frag": WARNS}, {"s/a.frag": "\n" + WARNS}),
    "a line number": two_versions(glsl(), fragment("", "__LINE__"), fragment("\n", "__LINE__")),
    "a skipped literal": two_versions(
        glsl(), fragment("#if 0\n7\n#endif", 1), fragment("#if 0\n09\n#endif", 1)),

    "a root signature's macro": two_commands(
        pixel("", "return v;"), hlsl("-rootsig-define", "LAYOUT", '-DLAYOUT="SRV(t1)"'),
        hlsl("-rootsig-define", "LAYOUT", '-DLAYOUT="UAV(u1)"')),
    "a define under -Zi": two_commands(
        pixel("", "return v;"), hlsl("-Zi", "-Qembed_debug", "-DIDLE=1"),
        hlsl("-Zi", "-Qembed_debug", "-DIDLE=2")),
    "a comment under -Zss": two_versions(
        hlsl("-Zi", "-Zss", "-Qembed_debug"), pixel("// a", "return v;"),
        pixel("// b", "return v;")),
    "another profile": two_commands(
        pixel("", "return v;"), hlsl(profile="ps_6_2"), hlsl(profile="ps_6_6")),
    "a warning inside a macro": two_versions(
        hlsl(), pixel("#define TEST v.x == 1", "TEST; return v;"),
        pixel("#define TEST v.x == 1", "v.x == 1; return v;")),
    "a warning in twin branches": two_commands(TWIN_BRANCHES, hlsl("-DTWIN=0"), hlsl("-DTWIN=1")),
    "a warning in another checkout": two_commands(
        {"s/a.hlsl": TRUNCATES, "t/a.hlsl": TRUNCATES}, hlsl(), hlsl(source="t/a.hlsl")),
    "a warning about indentation": two_versions(
        hlsl(), pixel("", "\n for (; v.x < 0; v.x++);\n return v;"),
        pixel("", "\n for (; v.x < 0; v.x++);\n     return v;")),
    "a warning about unused macros": two_versions(
        hlsl("-Wunused-macros"), pixel("", "return v;"), pixel("#define IDLE", "return v;")),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_lookalikes_get_their_own_results_in_both_orders(site, request, name):
    jobs = LOOKALIKES[name]
    if jobs[0][1][0] == "dxc":
        request.getfixturevalue("dxc")
    for order in (jobs, jobs[::-1]):
        site.cli("cache", "clear")
        results = []
        for files, command in order:
            save(site, files)
            cached, fresh = cached_and_fresh(site, command)
            assert cached == fresh
            results.append(fresh)
        assert results[0] != results[1]
        assert 0 in (results[0][0], results[1][0])


def test_a_result_that_reads_the_clock_is_never_reused(site, dxc):
    save(site, {"s/a.hlsl": "[numthreads(4, 1, 1)] void main() { printf(__DATE__); }\n"})
    for _ in range(2):
        site.cli(*hlsl("-spirv", profile="cs_6_0"))
    assert site.jobs()["reused"] == 0


@pytest.mark.parametrize("language", ["glsl", "hlsl"])
def test_permutations_compile_once_for_each_distinct_program(site, request, language):
    lines = "#if QUALITY > 1\n#define TAPS 8\n#else\n#define TAPS 4\n#endif"
    if language == "hlsl":
        request.getfixturevalue("dxc")
    save(site, {**fragment(lines, "TAPS"), **pixel(lines, "return v * TAPS;")})
    command = glsl if language == "glsl" else hlsl
    results = {outcome(site, command(f"-DQUALITY={quality}", f"-DIDLE={idle}"))
               for quality in range(4) for idle in range(2)}
    assert len(results) == 2
    assert (site.jobs()["compiled"], site.jobs()["reused"]) == (2, 6)


def test_edits_that_cannot_matter_compile_nothing(site):
    header = "// Shades.\n#define IDLE 1\n#if 0\nold\n#endif\n#define SHADE 0.5\n"
    edits = [("", ""), ("Shades.", "All\n// shades."), ("IDLE 1", "IDLE(x) x"), ("old", "older"),
             ("\n", "\r\n")]
    results = set()
    for edit in edits:
        save(site, {**INCLUDES, "far/shade.h": header.replace(*edit)})
        results.add(outcome(site, glsl("-Ifar")))
    assert [status for status, *_ in results] == [0]
    assert site.jobs()["compiled"] == 1


def test_a_warning_is_shared_by_permutations_of_the_same_files(site):
    save(site, {"s/a.frag": WARNS})
    first, second = [outcome(site, glsl(f"-DIDLE={idle}")) for idle in range(2)]
    assert first == second
    assert "s/a.frag:2: warning" in second[1]
    assert site.jobs()["compiled"] == 1


def test_explain_says_why_a_job_cannot_be_shared(site):
    save(site, fragment("#if 0\n\"\n#endif", 1))
    done = site.cli("compile", "s/a.frag", "-o", "out", "--explain", status=1)
    assert "a string is not closed" in done.out + done.err
