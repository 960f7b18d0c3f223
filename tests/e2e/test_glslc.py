"""The glslc drop-in, through a link of that name, beside the real program."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from harness import CLI, NOWHERE, SUFFIX, WINDOWS, Site, launch, linux_only

PLAIN = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }\n"
FILES = {
    "a.frag": PLAIN,
    "a.glsl": PLAIN,
    "a.txt": PLAIN,
    "no_extension": PLAIN,
    "sub.dir/b.vert": "#version 450\nvoid main() { gl_Position = vec4(0); }\n",
    "ray.rgen": "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n",
    "pragma.frag": "#version 450\n#pragma shader_stage(vertex)\n"
                   "void main() { gl_Position = vec4(0); }\n",
    "empty.vert": "",
    "warns.vert": "#version 450\n#extension GL_none : warn\nvoid main() {}\n",
    "broken.frag": '#version 450\n#include "near.h"\nvoid main() { one; two; }\n',
    "both.vert": "#version 450\n#extension GL_none : warn\nvoid main() { one; }\n",
    "macro.frag": PLAIN.replace("(1)", "(VALUE)"),
    "quoted.frag": '#version 450\n#include "near.h"\nvoid main() {}\n',
    "angled.frag": "#version 450\n#include <far.h>\nvoid main() {}\n",
    "near.h": "const int near = 1;\n",
    "inc/far.h": "const int far = 1;\n",
    "clamp.frag": "#version 450\nlayout(location = 0) in vec4 a;\n"
                  "layout(location = 0) out vec4 b;\nvoid main() { b = max(a, b); }\n",
    "unbound.frag": """#version 450
        uniform texture2D picture; uniform sampler filtering; layout(rgba8) uniform image2D canvas;
        uniform Block { float x; vec3 y; }; buffer Storage { vec4 z; };
        in vec2 uv; out vec4 color;
        void main() { color = texture(sampler2D(picture, filtering), uv) + z + vec4(y, x) +
                              imageLoad(canvas, ivec2(0)); }\n""",
    "wide.comp": "#version 450\nlayout(local_size_x = 2000) in;\nvoid main() {}\n",
    "limits.conf": "MaxComputeWorkGroupSizeX 2000\r\nwhileLoops\t1\n",
    "bad.conf": "MaxLights\n",
    "a.hlsl": """Texture2D picture : register(t1); SamplerState filtering : register(s2);
        RWBuffer<float4> data : register(u3); cbuffer Block : register(b4) { half4 tint; };
        float4 other() : SV_Position { return 1; }
        float4 main(float2 uv : UV) : SV_Position
        { return picture.SampleLevel(filtering, uv, 0) + data[0] + tint; }\n""",
    "a.spvasm": "OpCapability Shader\nOpMemoryModel Logical GLSL450\n",
    "broken.spvasm": "OpNonsense\n",
}
BIND = "unbound.frag -fauto-bind-uniforms -fauto-map-locations"
HLSL = "-fshader-stage=vert a.hlsl"

WORKING = [
    "a.frag", "a.frag -o x", "a.frag -ox", "a.frag -o -", "warns.vert",
    "-c a.frag sub.dir/b.vert warns.vert", "-c -fshader-stage=frag a.glsl no_extension",
    "-c ray.rgen --target-env=vulkan1.2", "pragma.frag", "-c a.spvasm", "-S a.spvasm a.frag",
    "-E a.spvasm", "a.spvasm --target-env=vulkan1.3 -O -MD", "-fshader-stage=fragment -",
    "-c -fshader-stage=frag - -MD", "-S a.frag", "-S -c a.frag -O -g", "-E -S quoted.frag a.frag",
    "-S -E a.frag -o x", "-E a.frag -o ''", "-E a.glsl", "a.frag -O", "a.frag -O -Os",
    "a.frag -Os -O0", "quoted.frag -g", "warns.vert -w", "warns.vert -w -Werror",
    "macro.frag -DVALUE=1 -DVALUE=2", "-E macro.frag -DVALUE", "a.frag -D", "a.frag -DA__B=1",
    "a.frag -DA=B__C", "angled.frag -I nowhere -Iinc/", "a.frag -std=310es -w -E",
    "a.frag -std=460", "a.frag --target-env=opengl", "a.frag --target-spv=spv1.5",
    "a.frag -mfmt=c", "a.frag -mfmt=num -o -", "a.frag -mfmt=bin", "-M quoted.frag warns.vert",
    "-MM quoted.frag -o x", "-M a.frag -MT 'x $(y)' -MF ignored", "-MD quoted.frag",
    "-MD -c quoted.frag a.frag", "-MD -S a.frag", "-MD -E a.frag", "-MD a.frag -o x -MF y -MT z",
    "-MD a.frag -MF -", "-MD angled.frag -I ./inc", "clamp.frag -fnan-clamp", BIND,
    f"{BIND} -fhlsl-offsets",
    f"{BIND} -fimage-binding-base 10 -fsampler-binding-base frag 0x20 -ftexture-binding-base 040",
    f"{BIND} -fubo-binding-base vertex 5 -fssbo-binding-base 7",
    "wide.comp '-flimit=MaxComputeWorkGroupSizeX 1 MaxComputeWorkGroupSizeX +2000'",
    "wide.comp -flimit-file limits.conf", "--show-limits --nonsense", HLSL, f"{HLSL} -O",
    f"-fentry-point=other {HLSL}", f"{HLSL} -fentry-point=too_late", f"{HLSL} -finvert-y",
    f"{HLSL} -fhlsl-16bit-types", f"{HLSL} -fhlsl-functionality1",
    f"{HLSL} -fhlsl_functionality1", f"{HLSL} -fauto-combined-image-sampler",
    f"{HLSL} -fhlsl-iomap -fuav-binding-base 9 -fcbuffer-binding-base 20",
    f"{HLSL} -fresource-set-binding t1 4 5 s2 6 7", f"{HLSL} -fresource-set-binding frag t1 4 5",
    "-c -fshader-stage=vert -xhlsl a.hlsl -x glsl sub.dir/b.vert",
]
FAILING = [
    "", "-I", "a.frag -x", "a.frag -o", "--nonsense", "-nonsense", "-cc", "missing.frag",
    "@missing", "-E missing.spvasm", "a.glsl -MD", "a.hlsl", "a.txt", "-", "- -", "empty.vert",
    "broken.frag", "broken.frag -MD", "-M angled.frag", "both.vert", "wide.comp",
    "warns.vert -Werror", "-c broken.frag missing.frag a.frag warns.vert", "a.frag a.frag",
    "-c a.frag a.frag -o x", "-E a.frag a.frag -o x", "a.frag -o nowhere/x", "a.frag -MF x",
    "-c -MD a.frag a.frag -MT x", "-M -MD", "-MF", "-MT", "-MFx", "a.frag -S -mfmt=c",
    "a.frag -M -mfmt=bin", "a.frag -mfmt=wgsl", "-mfmt=hex", "-O2", "-std=451", "-std=450ultra",
    "-std=", "-x c", "-fshader-stage=pixel", "--target-env=metal", "--target-env=opengl_compat",
    "--target-spv=1.0", "-DGL_X", "-fubo-binding-base", "-fubo-binding-base frag",
    "-fubo-binding-base -1", "-fubo-binding-base 4294967296", "-fubo-binding-base 08",
    "-fresource-set-binding t1 2", "-fresource-set-binding t1 x 2",
    "-fresource-set-binding frag t1 2 x", "'-flimit=Nonsense 1'", "'-flimit=MaxLights 1x'",
    "'-flimit=MaxLights 2147483648'", "-flimit-file", "-flimit-file missing",
    "-flimit-file bad.conf", "-fshader-stage=vert -x glsl a.hlsl",
]


def lay_out(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def outcome(program, line, folder, env=None):
    """All that a user can see of a command: status, both streams and the new files."""
    before = set(folder.rglob("*"))
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    done = launch([program, *shlex.split(line)], cwd=folder, env=env, **pipes)
    try:
        out, err = done.communicate(PLAIN.encode(), 60)
    finally:
        done.kill()
    made = {str(path.relative_to(folder)): path.read_bytes()
            for path in set(folder.rglob("*")) - before}
    return {"status": done.returncode, "out": out, "err": err.decode(), "files": made}


@pytest.fixture
def real(tmp_path):
    return lambda line: outcome(shutil.which("glslc"), line, lay_out(tmp_path / "real"))


@pytest.fixture
def folder(tmp_path):
    return lay_out(tmp_path / "ours")


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    """One daemon for all the cases, so that they also meet each other's cached results."""
    site = Site(tmp_path_factory.mktemp("site"))
    yield site
    site.close()


@pytest.fixture
def ours(tmp_path, folder, shared_site):
    link = tmp_path / "glslc"
    if WINDOWS:
        shutil.copy(CLI + SUFFIX, f"{link}{SUFFIX}")
    else:
        link.symlink_to(CLI)
    return lambda line, **changes: outcome(link, line, folder, shared_site.environment(changes))


@pytest.mark.parametrize("line", WORKING + FAILING)
def test_gives_the_files_streams_and_status_of_glslc(real, ours, line):
    expected = real(line)
    assert expected["status"] == (line in FAILING)
    assert ours(line) == expected


def test_output_can_be_thrown_away(real, ours):
    answer = ours(f"a.frag -o {NOWHERE}")
    assert answer == {"status": 0, "out": b"", "err": "", "files": {}}
    assert answer == real("a.frag -o /dev/null")


def test_takes_every_limit_that_it_shows(real, ours, folder):
    (folder / "all.conf").write_bytes(ours("--show-limits")["out"])
    assert ours("a.frag -flimit-file all.conf") == real("a.frag")


def test_help_names_every_flag_that_glslc_documents(real, ours):
    def flags(answer):
        return set(re.findall(r"^  (-D|-[\w-]+)", answer["out"].decode(), re.MULTILINE))

    assert flags(real("--help")) - flags(ours("--help")) == {"-Os", "-O0"}
    assert b"-O, -Os, -O0" in ours("-h")["out"]


def test_version_names_the_compiler_in_use(real, ours):
    lines = ours("--version")["out"].decode().splitlines()
    expected = real("--version")["out"].decode().splitlines()
    assert [line.split()[:1] for line in lines] == [line.split()[:1] for line in expected]
    assert re.findall(r"\d+", lines[0])[:2] == re.findall(r"\d+", expected[0])[:2]


# Where we differ on purpose. docs/glslc.md lists these.

def test_a_byte_order_mark_is_passed_over(real, ours, folder):
    (folder / "marked.frag").write_text(PLAIN, "utf-8-sig")
    (folder / "marked.conf").write_text(FILES["limits.conf"], "utf-8-sig")
    assert ours("marked.frag -o x") == real("a.frag -o x")
    assert ours("wide.comp -flimit-file marked.conf") == real("wide.comp -flimit-file limits.conf")


def test_a_rule_is_escaped_and_in_the_order_of_inclusion(ours, folder):
    names = ["z z.h", "a$.h", "m#.h"]
    for name in names:
        (folder / name).write_text("\n")
    includes = "".join(f'#include "{name}"\n' for name in names)
    (folder / "a b.frag").write_text(f"#version 450\n{includes}")
    assert ours("-M 'a b.frag'")["out"] == rb"a\ b.frag.spv: a\ b.frag z\ z.h a$$.h m\#.h" + b"\n"


@linux_only("backslashes as escapes")
def test_response_files_stand_for_their_words(real, ours, folder):
    (folder / "outer").write_text("""macro.frag\r\n\t"-DVALUE=1 + 2" @inner\r\n""", "utf-8-sig")
    (folder / "inner").write_text(r"-o 'it'\''s \'\ né\x")
    assert ours("@outer") == real(r"""macro.frag '-DVALUE=1 + 2' -o "it's \\ né\\x" """)


@pytest.mark.parametrize("contents, cause", [
    (b"@flags", "does one name itself?"),
    (b"'a.frag", "a quote is never closed"),
    ("a.frag".encode("utf-16"), "save it as UTF-8"),
])
def test_a_bad_response_file_is_an_error_that_names_it(ours, folder, contents, cause):
    (folder / "flags").write_bytes(contents)
    answer = ours("@flags")
    assert answer["status"] == 1
    assert "'flags'" in answer["err"] and cause in answer["err"]


@pytest.mark.parametrize("line, message", [
    ("a.frag -o inc", "cannot open output file: 'inc': Is a directory"),
    ("a.frag -o /dev/full", "error writing to output file: '/dev/full': No space left on device"),
    ("a.frag -MD -MF nowhere/x", "cannot open output file: 'nowhere/x': No such file or directory"),
])
@linux_only("devices")
def test_a_file_that_cannot_be_written_is_an_error_with_its_cause(ours, line, message):
    assert ours(line) == {"status": 1, "out": b"", "err": f"glslc: error: {message}\n", "files": {}}


def test_bad_assembly_is_an_error_like_any_other(ours):
    answer = ours("broken.spvasm")
    assert answer["status"] == 1
    assert answer["err"] == "1:1: Invalid Opcode name 'OpNonsense'\n1 error generated.\n"


def test_a_target_that_the_compiler_lacks_is_an_error_that_names_it(ours):
    answer = ours("a.frag --target-env=vulkan1.4")
    assert answer["status"] == 1 and "vulkan1.4" in answer["err"]


def test_a_limit_gives_status_3_and_spares_the_other_inputs(ours, folder):
    (folder / "huge.frag").touch()
    os.truncate(folder / "huge.frag", 65 << 20)
    answer = ours("-c huge.frag a.frag")
    assert answer["status"] == 3 and "huge.frag" in answer["err"]
    assert list(answer["files"]) == ["a.frag.spv"]


@linux_only("any path can stand for a pipe")
def test_no_daemon_gives_status_4(ours, folder):
    answer = ours("a.frag", SHADERCD_SOCKET=str(folder / "a.txt/socket"))
    assert (answer["status"], answer["files"]) == (4, {})
