"""`shaderc-cli compile` on GLSL, beside the real glslc."""

import os
import shutil
import stat

import pytest

from harness import CLI, FRAGMENT, INCLUDER, ROOT, WINDOWS, linux_only

RAYS = "#extension GL_EXT_ray_tracing : require\n"
MESHES = "#extension GL_EXT_mesh_shader : require\n"
STAGES = {
    "vert": ("vertex", "void main() { gl_Position = vec4(1); }"),
    "frag": ("fragment", "void main() { gl_FragDepth = 0.5; }"),
    "comp": ("compute", "layout(local_size_x = 4) in; void main() {}"),
    "geom": ("geometry", "layout(points) in; layout(points, max_vertices = 1) out;"
                         "void main() { EmitVertex(); }"),
    "tesc": ("tesscontrol", "layout(vertices = 3) out; void main() {}"),
    "tese": ("tesseval", "layout(triangles) in; void main() {}"),
    "task": ("task", MESHES + "void main() { EmitMeshTasksEXT(1, 1, 1); }"),
    "mesh": ("mesh", MESHES + "layout(points, max_vertices = 1, max_primitives = 1) out;"
                              "void main() {}"),
    **{name: (name, RAYS + "void main() {}")
       for name in ("rgen", "rahit", "rchit", "rmiss", "rint", "rcall")},
}
LOOP = """#version 450
layout(location = 0) out vec4 colour;
vec4 wave(float x) { return vec4(sin(x), cos(x), x * x, 1); }
void main() {
    colour = vec4(0);
%s}
"""


def test_every_stage_gives_the_bytes_of_glslc_by_extension_and_by_flag(site):
    commands, expected = [], []
    for extension, (stage, text) in STAGES.items():
        for name, flags in ((f"a.{extension}", []), (f"{stage}.glsl", ["--stage", stage])):
            site.write(name, f"#version 460\n{text}\n")
            commands.append(["compile", name, "--target-env", "vulkan1.2", *flags, "-o"])
        expected += [site.glslc(f"a.{extension}", "--target-env=vulkan1.2")] * 2
    assert site.produce_all(commands, status=0, env={"SHADERCD_NO_CACHE": 1})[1] == expected


@pytest.mark.parametrize("text, flags", [
    ("#pragma shader_stage(vertex)", []),
    ("#pra\\\ngma shader_stage(vertex)", []),
    ('#include "stage.glsl"', []),
    ("#ifdef GL_VERTEX_SHADER\n#error seen by the search\n#endif", []),
    ("#define J(a, b) a##b\n#if J(G, L_VERTEX_SHADER)\n#error\n#endif", []),
    ("#if STAGE\n#error\n#endif", ["-DSTAGE=GL_VERTEX_SHADER"]),
    ("int a = undeclared;\n#error the only one", []),
    ("#define __RESERVED 1", ["-Werror"]),
    ("#define __RESERVED 1", ["-g"]),
])
def test_the_search_for_a_stage_is_skipped_only_where_it_changes_nothing(site, text, flags):
    site.write("stage.glsl", "#pragma shader_stage(vertex)\n")
    site.write("a.frag", f"#version 450\n{text}\nvoid main() {{}}\n")
    ours, real = (site.run(*program, "a.frag", *flags, "-o", "-", status=None)
                  for program in ([site.program, "glslc"], ["glslc"]))
    assert (ours.returncode, ours.stdout, ours.err) == (real.returncode, real.stdout, real.err)


def test_every_target_environment_gives_the_bytes_of_glslc(site):
    site.write("a.frag", FRAGMENT % "gl_FragCoord.x")
    for name in "vulkan vulkan1.0 vulkan1.1 vulkan1.2 vulkan1.3 opengl opengl4.5".split():
        assert site.compile("a.frag", "--target-env", name, "-O") == site.glslc(
            "a.frag", f"--target-env={name}", "-O"), name


@pytest.mark.parametrize("lines", [2, 150], ids=["small", "optimized as a second job"])
def test_optimizing_and_debug_information_give_the_bytes_of_glslc(site, lines):
    site.write("a.frag", LOOP % "".join(f"    colour += wave(gl_FragCoord.x + {i});\n"
                                        for i in range(lines)))
    for flags in ([], ["-O"], ["-Os"], ["-g"], ["-g", "-O"]):
        expected = site.glslc("a.frag", *flags)
        assert site.compile("a.frag", *flags) == expected, flags
        assert site.compile("a.frag", *flags, "--no-cache") == expected, flags


def test_defines_mean_what_they_mean_to_glslc(site):
    site.write("a.frag", FRAGMENT % "A B")
    for flags in (["-DA=0.5", "-DB"], ["-DA=1, 2,", "-DB=3, 4"], ["-DA=1==1", "-DB="]):
        assert site.compile("a.frag", *flags) == site.glslc("a.frag", *flags), flags


def test_includes_are_searched_for_as_glslc_searches(site):
    site.write("src/a.frag", INCLUDER % "lib/outer.glsl")
    site.write("far/lib/outer.glsl", '#include "beside.glsl"\n#include <angled.glsl>\n'
                                     '#include "../empty.glsl"\n#define TINT BESIDE + ANGLED\n')
    site.write("far/empty.glsl", "")
    site.write("far/lib/beside.glsl", "#define BESIDE 1\n")
    site.write("near/beside.glsl", "#define BESIDE 2\n")
    site.write("far/lib/angled.glsl", "#define ANGLED 10\n")
    site.write("far/angled.glsl", "#define ANGLED 20\n")
    (site.dir / "src/lib").mkdir()
    for flags in (["-Inear", "-Ifar"], ["-I", "near/", "-I", "./far", "-g"]):
        assert site.compile("src/a.frag", *flags) == site.glslc("src/a.frag", *flags)


def test_a_bom_and_crlf_give_the_clean_files_bytes(site):
    texts = {"a.frag": INCLUDER % "t.glsl", "t.glsl": "#define TINT 0.25 + \\\n  0.5\n"}
    for name, text in texts.items():
        site.write(name, text)
    expected = site.glslc("a.frag")
    for bom, ending in (("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")):
        for name, text in texts.items():
            site.write(name, bom + text.replace("\n", ending))
        assert site.compile("a.frag") == site.compile("a.frag", "--no-cache") == expected


@pytest.mark.parametrize("name", ["é è/a b", *([] if WINDOWS else [
    'q"uo\\te', os.fsdecode(b"latin\xe9")])])
def test_any_path_reaches_the_compiler_as_it_is(site, name):
    site.write(f"{name}.frag", FRAGMENT % 1)
    assert site.compile(f"{name}.frag", "-g") == site.glslc(f"{name}.frag", "-g")


def test_diagnostics_are_the_compilers_own(site):
    site.write("t.glsl", "#extension GL_EXT_nothing : warn\n#define TINT undeclared\n")
    site.write("a.frag", INCLUDER % "t.glsl")
    site.write("b.frag", INCLUDER % "absent.glsl")
    for name in ("a.frag", "b.frag"):
        theirs = site.run("glslc", name, status=1).err
        assert site.refuse(1, "compile", name).splitlines() == theirs.splitlines()[:-1]


def test_the_source_and_the_output_can_be_standard_streams(site):
    expected = site.glslc(site.write("a.frag", FRAGMENT % 1))
    assert site.cli("compile", "-", "--stage", "fragment", "-o", "-",
                    input=site.read("a.frag")).stdout == expected


@linux_only("Wine does not show symbolic links as such")
def test_an_output_keeps_its_symlink_and_its_mode(site):
    site.write("real.spv", "old").chmod(0o640)
    (site.dir / "link.spv").symlink_to("real.spv")
    site.cli("compile", site.write("a.frag", FRAGMENT % 1), "-o", "link.spv")
    assert site.read("real.spv") == site.glslc("a.frag")
    assert stat.S_IMODE((site.dir / "real.spv").stat().st_mode) == 0o640


@pytest.mark.parametrize("tool", ["make", "ninja"])
@linux_only("make and ninja")
def test_a_depfile_with_awkward_names_rebuilds_exactly_when_an_include_changes(site, tool):
    header = site.write("my dir/#t$.glsl", "#define TINT 1\n")
    source = site.write("a.frag", INCLUDER % "my dir/#t$.glsl")
    command = f"{CLI} compile a.frag -o a.spv --depfile a.d"
    site.write("Makefile", f"a.spv:\n\t{command}\n-include a.d\n")
    site.write("build.ninja", f"rule c\n command = {command}\n depfile = a.d\nbuild a.spv: c\n")
    for path in (header, source):
        os.utime(path, (1, 1))
    assert "compile" in site.run(tool).out
    assert "compile" not in site.run(tool).out
    os.utime(header, (2 ** 31 - 1,) * 2)
    assert "compile" in site.run(tool).out


def test_the_example_in_the_docs_compiles(site):
    shutil.copy(ROOT / "docs/examples/triangle.frag", site.dir)
    assert site.compile("triangle.frag") == site.glslc("triangle.frag")


def test_a_mistaken_command_line_is_a_usage_error_that_names_the_mistake(site):
    site.write("a.frag", FRAGMENT % 1)
    for words, message in [
        ("compyle a.frag", "'compile'"),
        ("compile", "no input file"),
        ("compile a.frag a.frag", "a second input"),
        ("compile a.frag --depfil x", "did you mean '--depfile'"),
        ("compile a.frag --target spriv", "did you mean 'spirv'"),
        ("compile a.frag --stage pixle", "not 'pixle'"),
        ("compile a.frag --target-env vulkan9", "not 'vulkan9'"),
        ("compile a.frag --from slang", "slang is not supported"),
        ("compile a.frag --also pdb=x", "no output 'pdb'"),
    ]:
        assert message in site.refuse(2, *words.split()), words


def test_every_command_has_help_that_starts_no_daemon(site):
    listing = site.cli("--help").out
    for name in "compile convert glslc batch status passes cache stop".split():
        assert f"  {name} " in listing
        assert "usage" in site.cli(name, "--help").out.lower()
    assert not site.socket.exists()


def test_passes_lists_the_compilers_version(site):
    lines = site.cli("passes").out.splitlines()
    at = next(i for i, line in enumerate(lines) if line.startswith("glsl-spirv (glsl to spirv)"))
    assert "shaderc" in lines[at + 1] and any(map(str.isdigit, lines[at + 1]))


def test_essl_and_json_are_told_by_their_extensions(site):
    site.cli("compile", site.write("a.frag", FRAGMENT % 1), "-o", "a.essl")
    assert site.read("a.essl").startswith(b"#version 310 es")
    site.cli("compile", "a.essl", "--stage", "fragment", "-o", "a.json")
    assert site.read("a.json").startswith(b"{") and b"colour" in site.read("a.json")


def test_a_profile_does_not_make_glsl_into_hlsl(site, dxc):
    flags = [site.write("a.frag", FRAGMENT % 1), "--target", "dxil", "--profile", "ps_6_2"]
    assert site.compile(*flags) == site.compile(*flags, "--from", "glsl")
