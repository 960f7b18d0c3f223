"""A user's own shaderc, loaded at start-up, beside the glslc of the same release."""

import re
import shutil

import pytest

import conda
import corpus
from harness import CLI, FRAGMENT, SANITIZED, linux_only

pytestmark = linux_only("conda-forge's shaderc")

BLUR = """#version 460
#extension GL_GOOGLE_include_directive : require
#include "weight.glsl"
layout(local_size_x = 8) in;
layout(binding = 0) buffer Values { float values[]; };
layout(binding = 1) uniform sampler2D unused;
void main() {
    float sum = 0.0;
    for (int i = 0; i < TAPS; i++)
        sum += values[gl_GlobalInvocationID.x + i] * weight(i);
    values[gl_GlobalInvocationID.x] = sum;
}
"""


@pytest.fixture(scope="module")
def newer():
    return conda.environment("shaderc")


@pytest.fixture
def site(make_site, newer):
    site = make_site(SHADERCD_SHADERC=newer)
    site.write("blur.comp", BLUR)
    site.write("weight.glsl", "float weight(int i) { return exp(-float(i * i)); }\n")
    return site


def answers(site, newer, *words):
    """Ours and the real glslc's: status, output and diagnostics."""
    runs = [site.run(*program, *words, "-o", "-", status=None)
            for program in ([CLI, "glslc"], [newer / "bin/glslc"])]
    return [(done.returncode, done.stdout, done.err) for done in runs]


def compile_blur(site, *words, **options):
    return site.cli("compile", "blur.comp", "-DTAPS=5", "-O", "-o", "-", *words, **options)


def test_bytes_and_diagnostics_are_those_of_its_glslc(site, newer):
    for flags in ["", "-O", "-Os", "-g", "-O -g", "-S", "-E", "-mfmt=c", "-O -fpreserve-bindings",
                  "-O --target-env=vulkan1.4", "--target-env=opengl", "-O -fmax-id-bound=9999999"]:
        ours, theirs = answers(site, newer, "-DTAPS=5", *flags.split(), "blur.comp")
        assert ours == theirs and ours[0] == 0, flags
    for flags in ["-DTAPS=nothing", "-DTAPS=5 -O -fmax-id-bound=20"]:
        ours, theirs = answers(site, newer, *flags.split(), "blur.comp")
        assert ours == theirs and ours[0] == 1, flags


@pytest.mark.parametrize("way", ["library", "directory", "VULKAN_SDK", "config"])
def test_each_way_to_name_it_takes_the_place_of_the_built_in_one(site, newer, way):
    site.env = site.environment({"SHADERCD_SHADERC": None, "SHADERCD_SOCKET": None})
    built_in = compile_blur(site).stdout
    if way == "config":
        site.configure(f"shaderc: {newer}/lib\n")
    elif way == "VULKAN_SDK":
        site.env[way] = str(newer)
    else:
        site.env["SHADERCD_SHADERC"] = f"{newer}/lib" + "/libshaderc.so" * (way == "library")

    assert compile_blur(site).stdout == answers(site, newer, "-DTAPS=5", "-O", "blur.comp")[1][1]
    assert compile_blur(site).stdout != built_in
    assert str(newer) in site.cli("glslc", "--version").out


def test_a_named_toolchain_serves_only_the_jobs_that_name_it(site, newer):
    del site.env["SHADERCD_SHADERC"]
    site.configure(f"toolchains:\n  sdk:\n    shaderc: {newer}\n")
    words = ["-DTAPS=5", "-O", "blur.comp"]

    assert compile_blur(site).stdout == site.glslc(*words)
    assert compile_blur(site, "--toolchain", "sdk").stdout == answers(site, newer, *words)[1][1]


def test_a_daemon_without_the_clients_sdk_refuses_the_job(site, newer):
    del site.env["SHADERCD_SHADERC"]
    compile_blur(site)

    assert f"wants the shaderc at {newer}" in compile_blur(site, env={"VULKAN_SDK": newer},
                                                           status=2).err


def test_a_second_shaderc_never_gets_the_glslang_of_the_first(site, newer):
    other = site.home / "other"
    other.mkdir()
    for library in [*newer.glob("lib/libshaderc.so.1"), *newer.glob("lib/libglslang.so.*")]:
        shutil.copy(library, other)
    site.configure(f"toolchains:\n  other:\n    shaderc: {other}\n")

    assert "in place of its own" in compile_blur(site, "--toolchain", "other", status=2).err


@pytest.mark.skipif(SANITIZED, reason="the sanitizers load the system's libstdc++ first")
def test_it_gets_the_libstdcxx_that_it_came_with(site, newer):
    """The library made here is the real one, plus a need that only libstdc++ 14 or later meets."""
    site.write("need.c", "void __cxa_call_terminate(void); void *need = __cxa_call_terminate;\n")
    site.run("cc", "-shared", "-fPIC", "need.c", "-o", "libshaderc_shared.so", "-Wl,--no-as-needed",
             newer / "lib/libshaderc.so", newer / "lib/libstdc++.so", f"-Wl,-rpath,{newer}/lib")
    site.env["SHADERCD_SHADERC"] = str(site.dir)

    assert compile_blur(site).stdout == answers(site, newer, "-DTAPS=5", "-O", "blur.comp")[1][1]


def test_a_missing_library_is_named_and_nothing_is_swapped_in(make_site):
    site = make_site(SHADERCD_SHADERC="/nowhere/libshaderc_shared.so")
    site.write("a.frag", FRAGMENT % "1")

    assert "/nowhere/libshaderc_shared.so" in site.cli("compile", "a.frag", "-o", "a", status=2).err


def test_a_flag_that_the_built_in_shaderc_lacks_is_named(make_site):
    site = make_site()
    site.write("a.frag", FRAGMENT % "1")
    done = site.cli("glslc", "-fpreserve-bindings", "a.frag", status=None)

    assert done.returncode and "preserve-bindings needs a newer shaderc" in done.err


def test_it_predefines_only_names_that_the_scan_holds_reserved(newer):
    """Keep this in step with macros_reserve in daemon/scan/macros.c."""
    code = next(newer.glob("lib/libglslang.so.*")).read_bytes()
    names = set(re.findall(rb"#define (\w+)", code))

    assert b"GL_FRAGMENT_SHADER" in names
    assert {name for name in names if not re.search(b"^GL_|__", name)} == {b"VULKAN"}


PRINT = ("#extension GL_EXT_debug_printf : require\n#define TEXT(x) #x\n"
         "void main() { debugPrintfEXT(TEXT(a\n%s+b)); }\n")


@pytest.mark.parametrize("version, first, second", [
    ("310 es", "void main() {}\n", "#define UNUSED(a, b) a ## b\nvoid main() {}\n"),
    ("310 es", "void main() {}\n", "#define UNUSED(a) #a\nvoid main() {}\n"),
    ("450", "void main() {}\n", "#define UNUSED(a, b) a ## #b\nvoid main() {}\n"),
    ("450", PRINT % "", PRINT % "    "),
], ids=["paste-in-es", "stringify-in-es", "paste-and-stringify", "indented-argument"])
def test_sources_that_only_a_newer_glslang_tells_apart_are_not_shared(site, newer, version, first,
                                                                      second):
    real = []
    for text in (first, second):
        site.write("a.comp", f"#version {version}\n{text}")
        ours, theirs = answers(site, newer, "a.comp")
        assert ours == theirs
        real.append(theirs)
    assert real[0] != real[1]


@pytest.mark.parametrize("name", corpus.list_names("glslc"))
def test_the_corpus_gives_the_bytes_of_its_glslc(site, newer, name):
    commands = [[*job, "-o", f"out/{number}.spv"] for number, job in enumerate(corpus.jobs(name))]
    real = corpus.real_answers(str(newer / "bin/glslc"), commands)
    corpus.link_corpus(site.dir)
    (site.dir / "out").mkdir()
    site.batch([["glslc", *words] for words in commands], status=None, timeout=3600)

    expected = {path[len("out/"):]: data for each in real for path, data in each["files"].items()}
    assert expected and corpus.files_under(site.dir / "out") == expected
