"""docs/examples/project, built, edited and rebuilt by each real build system, from an install."""

import os
import re
import shutil
import zipfile

import pytest

import conda
from harness import FRAGMENT, ROOT, linux_only, wait_until

pytestmark = linux_only("the build tools")


@pytest.fixture
def site(make_site, prefix):
    site = make_site(PATH=f"{prefix}/bin:{os.environ['PATH']}", CMAKE_PREFIX_PATH=prefix)
    site.dir = site.dir / "my projéct"
    shutil.copytree(ROOT / "docs/examples/project", site.dir)
    return site


def edit(site, name, old, new):
    """Build tools compare times, so this waits for the file system's clock to move on."""
    text = site.read(name).decode()
    before = site.write("clock", "x").stat().st_mtime_ns
    assert old in text
    wait_until(lambda: site.write(name, text.replace(old, new)).stat().st_mtime_ns > before)


def jobs_of(site, command):
    def count():
        jobs = site.jobs()
        return jobs["compiled"] + jobs["reused"]

    before = count()
    site.run(*command, timeout=600)
    return count() - before


def follow_edits(site, build, outputs, recipe):
    """Each step must run just the jobs that it calls for, and leave glslc's bytes."""
    def check(jobs, bands=8):
        assert jobs_of(site, build) == jobs
        for name in ("sky.vert", "sky.frag"):
            assert site.read(f"{outputs}/{name}.spv") == site.glslc(
                "-O", f"-DBANDS={bands}", f"shaders/{name}")

    check(2)
    check(0)
    edit(site, "shaders/palette.glsl", "0.1", "0.2")
    # Bazel knows only that each source may include it.
    check(2 if recipe == "BUILD.bazel" else 1)
    edit(site, "shaders/sky.vert", "0.5 -", "0.5 +")
    check(1)
    (site.dir / "shaders/palette.glsl").rename(site.dir / "shaders/colours.glsl")
    edit(site, "shaders/sky.frag", "palette", "colours")
    check(2 if recipe == "BUILD.bazel" else 1)
    edit(site, recipe, "BANDS=8", "BANDS=4")
    check(2, bands=4)
    edit(site, "shaders/colours.glsl", "vec3 zenith", "vec9 zenith")
    failed = site.run(*build, status=None)
    assert failed.returncode and "colours.glsl:1: error" in failed.out + failed.err


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_follows_edits(site, generator):
    site.run("cmake", "-B", "build", "-G", generator)
    follow_edits(site, ["cmake", "--build", "build"], "build/shaders", "CMakeLists.txt")


def test_meson_follows_edits(site):
    site.run("meson", "setup", "build")
    follow_edits(site, ["ninja", "-C", "build"], "build", "meson.build")


def test_make_follows_edits(site):
    follow_edits(site, ["make", "-j2"], "build", "Makefile")


def without_a_registry(site, program):
    """Options that stand empty modules in for those that Bazel would download for itself."""
    real = os.path.join(os.path.dirname(program), "bazel-real")
    with zipfile.ZipFile(real if os.path.exists(real) else program) as archive:
        needs = archive.read("embedded_tools/MODULE.bazel").decode()
    empty = site.home / "empty"
    options = [f"--registry=file://{empty}", "--repository_disable_download", "--lockfile_mode=off",
               "--incompatible_autoload_externally=", "--host_platform=//platform"]
    for name in re.findall(r'bazel_dep\(name = "(.*?)"(?!.*None)', needs):
        site.write(empty / name / "MODULE.bazel", f'module(name = "{name}")\n')
        options.append(f"--override_module={name}={empty / name}")
    site.write("platform/BUILD.bazel", 'platform(name = "platform")\n')
    return options


def test_bazel_follows_edits_through_the_worker(site):
    prefix = conda.environment("bazel=9")
    site.env["PATH"] += f":{prefix}/bin"
    site.env["JAVA_HOME"] = str(prefix / "lib/jvm")
    site.dir = site.dir.rename(site.dir.with_name("project"))
    bazel = [prefix / "bin/bazel", "--batch", f"--output_base={site.home}/bazel", "build",
             "//:sky_shaders", *without_a_registry(site, prefix / "bin/bazel")]
    follow_edits(site, [*bazel, "--strategy=Shader=worker"], "bazel-bin/sky_shaders/shaders",
                 "BUILD.bazel")

    edit(site, "shaders/colours.glsl", "vec9", "vec3")
    assert re.search(r"\d worker", site.run(*bazel).err)
    edit(site, "shaders/sky.vert", "0.5 +", "0.25 +")
    assert jobs_of(site, [*bazel, "--strategy=Shader=local"]) == 1
    assert site.read("bazel-bin/sky_shaders/shaders/sky.vert.spv") == site.glslc(
        "-O", "shaders/sky.vert")


def configure(site, text, *options, **more):
    site.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 4.4)\n{text}\n")
    return site.run("cmake", "-B", "build", *options, **more)


@pytest.mark.parametrize("generator", ["Ninja Multi-Config", "Unix Makefiles"])
def test_cmake_takes_expressions_odd_paths_and_other_formats(site, generator):
    source = FRAGMENT.replace("layout", '#include "tint é.h"\nlayout') % "TINT"
    for name in ("a b/x.frag", "c/x.frag", "../x.frag"):
        site.write(name, source)
    site.write("my includes/tint é.h", "#define TINT max(ONE, TWO) + SUM\n")
    configure(site, """project(p NONE)
        find_package(shadercd REQUIRED)
        shadercd_add_shaders(all_three SOURCES "a b/x.frag" c/x.frag ../x.frag FORMAT msl
            DEFINES "$<$<CONFIG:Debug>:ONE=1;TWO=2>" $<$<CONFIG:Release>:ONE=9> "SUM=min(3, 4)"
            INCLUDE_DIRECTORIES "my includes" OUTPUT_DIRECTORY out/$<CONFIG> OUTPUTS_VARIABLE made)
        file(GENERATE OUTPUT made-$<CONFIG> CONTENT "${made}")""",
              "-G", generator, "-DCMAKE_BUILD_TYPE=Debug")
    build = ["cmake", "--build", "build", "--config", "Debug"]

    assert (jobs_of(site, build), jobs_of(site, build)) == (3, 0)
    made = site.read("build/made-Debug").decode().split(";")
    assert made == [f"{site.dir}/build/out/Debug/{place}/x.frag.metal"
                    for place in ("a b", "c", "__")]
    assert all(b"float4(5.0)" in site.read(path) for path in made)
    edit(site, "my includes/tint é.h", "+", "*")
    assert jobs_of(site, build) == 3


def test_cmake_links_a_program_with_the_library(site):
    shutil.copy(ROOT / "docs/examples/library/compile_all.c", site.dir)
    configure(site, """project(p C)
        find_package(shadercd REQUIRED)
        add_executable(compile_all compile_all.c)
        target_link_libraries(compile_all shadercd::client)""")
    site.run("cmake", "--build", "build")
    site.run("build/compile_all", "shaders/sky.vert", env={"PATH": "/nowhere"})

    assert site.read("shaders/sky.vert.spv") == site.glslc("-O", "shaders/sky.vert")


@pytest.mark.parametrize("text, cause", [
    ("find_package(shadercd 1.0 REQUIRED)", "version: 0."),
    ("find_package(shadercd)\nshadercd_add_shaders(a sky.frag)", "unexpected 'sky.frag'"),
    ("find_package(shadercd)\nshadercd_add_shaders(a)", "has no SOURCES"),
])
def test_cmake_names_a_mistake(site, text, cause):
    assert cause in configure(site, f"project(p C)\n{text}", status=1).err


def test_find_vulkan_takes_the_link_for_glslc(site, prefix):
    configure(site, """project(p C)
        find_package(Vulkan)
        add_custom_target(sky ALL ${Vulkan_GLSLC_EXECUTABLE} ${CMAKE_SOURCE_DIR}/shaders/sky.vert
            -o sky.spv VERBATIM)""", f"-DVulkan_GLSLC_EXECUTABLE={prefix}/lib/shadercd/glslc")

    assert jobs_of(site, ["cmake", "--build", "build"]) == 1
    assert site.read("build/sky.spv") == site.glslc("shaders/sky.vert")
