"""Each kind of file that users write, as their editors and systems really save it."""

import pytest

from harness import FRAGMENT, INCLUDER, PIXEL, WINDOWS

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blanks": lambda text: text.replace("\n", "  \n \n"),
    "no-final-newline": lambda text: text.rstrip("\n"),
}
each_way = pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)


@each_way
def test_glsl_projects_give_the_clean_files_bytes(site, saved):
    files = {
        "é a.frag": INCLUDER % "tint.glsl" + "// Café\n",
        "tint.glsl": "// Lumière\n#define TINT LEVEL\n",
        "words": "-DLEVEL=2\n'é a.frag'\n",
        "jobs": "# Two jobs\ncompile 'é a.frag' -DLEVEL=1 -o 1.spv\nglslc @words -o 2.spv\n",
        "shaders.yaml": "# One\nshaders:\n- source: é a.frag\n  defines: {LEVEL: 3}\n"
                        "  output: ../3.spv\n",
    }
    for name, text in files.items():
        site.write(name, text)
    expected = [site.glslc("é a.frag", f"-DLEVEL={level}") for level in (1, 2, 3)]
    for name, text in files.items():
        site.write(name, saved(text))
    site.configure(saved("# Not the default\nworkers: 3\n"))
    site.cli("batch", "jobs")
    site.cli("build")

    assert [site.read(f"{level}.spv") for level in (1, 2, 3)] == expected
    assert site.status()["workers"] == 3


@each_way
def test_a_shadermake_config_gives_the_clean_files_jobs(site, saved):
    site.write("a.cfg", saved("// Café\n#ifdef NO\nb.hlsl -T ps\n#endif\na.hlsl -T ps -E {x,y}\n"))
    jobs = site.cli("build", "-p", "DXIL", "-c", "a.cfg", "-o", "out", "-b", "--dry-run").out

    assert [line.split(" -> ")[1] for line in jobs.splitlines()] == ["out/a_x.dxil", "out/a_y.dxil"]


def test_hlsl_gives_the_clean_files_bytes_and_utf_16_is_refused_by_name(site, dxc):
    texts = {"a.hlsl": '// Café\n#include "scale.hlsli"\n' + PIXEL % "SCALE",
             "scale.hlsli": "// Lumière\n#define SCALE 2\n"}
    for name, text in texts.items():
        site.write(name, text)
    site.run(dxc, "-T", "ps_6_0", "a.hlsl", "-Fo", "real")
    for saved in SAVED.values():
        for name, text in texts.items():
            site.write(name, saved(text))
        assert site.compile("a.hlsl", "--profile=ps_6_0", "--target=dxil") == site.read("real")
    for name in reversed(texts):
        site.write(name, texts[name].encode("utf-16"))
        words = ["a.hlsl", "--profile=ps_6_0", "--target=dxil"]
        if WINDOWS:
            site.run(dxc, "-T", "ps_6_0", "a.hlsl", "-Fo", "wide")
            assert site.compile(*words) == site.read("wide") == site.read("real")
        else:
            errors = site.refuse(1, "compile", *words)
            assert name in errors and "is UTF-16; save it as UTF-8" in errors


def test_an_extension_in_capitals_tells_the_stage_except_to_the_drop_in(site):
    site.write("a.frag", FRAGMENT % 1)
    site.write("A.FRAG", FRAGMENT % 1)

    assert site.compile("A.FRAG") == site.glslc("a.frag")
    assert site.refuse(1, "glslc", "A.FRAG") == site.run("glslc", "A.FRAG", status=1).err


def test_a_name_without_a_stage_gets_advice_in_the_commands_own_flags(site):
    site.write("a.glsl", FRAGMENT % 1)

    assert "--stage fragment" in site.refuse(1, "compile", "a.glsl")
    assert "-fshader-stage" in site.refuse(1, "glslc", "a.glsl")


@pytest.mark.parametrize("text, cause", [
    ("```yaml\nshaders: []\n```\n", "remove the ```"),
    ("version:\u00a01\nshaders: []\n", "no-break space"),
    ("shaders:\n\t- source: a.frag\n", "not tabs"),
])
def test_yaml_pasted_from_a_page_is_refused_with_the_cause(site, text, cause):
    site.write("shaders.yaml", text)

    assert cause in site.cli("build", status=2).err
