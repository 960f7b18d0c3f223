"""Depfiles, as the real make and ninja read them."""

import os

import pytest

from harness import CLI, linux_only

pytestmark = linux_only("make and ninja")

FOR_BOTH = ["plain", "two  spaces", "hash#tag", "cost$(x)", "c:olon", "back\\slash",
            "back\\ space", "é ü 日本", "(a)[b]{c}+,@~!"]
FOR_MAKE = ["pipe|line", "back\\#hash", "back\\:colon", "it's & more"]


def build_files(name):
    """Neither build file names the header, and only ninja's has to spell the output."""
    command = '"$$CLI" glslc "$$NAME.frag" -I "$$NAME" -o "$$NAME.spv" -MD -MF shader.d'
    output = name.replace("$", "$$").replace(" ", "$ ").replace(":", "$:")
    return {
        "Makefile": f"%.spv:\n\t{command}\n-include shader.d\n",
        "build.ninja": f"rule glslc\n  command = {command}\n  depfile = shader.d\n"
                       f"build {output}.spv: glslc\n",
    }


@pytest.mark.parametrize("tool, name", [("ninja", name) for name in FOR_BOTH] +
                         [("make", name) for name in FOR_BOTH + FOR_MAKE])
def test_an_edit_rebuilds_and_nothing_else_does(site, tool, name):
    output = site.dir / f"{name}.spv"
    header = site.write(f"{name}/value.h", "const int value = 1;\n")
    source = site.write(f"{name}.frag", "#version 450\n#include <value.h>\nvoid main() {}\n")
    for file, text in build_files(name).items():
        site.write(file, text)

    def compiles():
        done = site.run(tool, output.name, env={"CLI": CLI, "NAME": name, "MAKEFLAGS": None})
        return " glslc " in done.out

    assert compiles()
    for edited in header, source:
        assert not compiles()
        later = output.stat().st_mtime + 10
        os.utime(edited, (later, later))
        assert compiles()
        os.utime(edited, (1, 1))


@pytest.mark.parametrize("output", ["line\nbreak", "tab\tstop", "a;touch b", "final\\"])
def test_a_path_that_no_rule_can_hold_is_refused(site, output):
    site.write("a.frag", "#version 450\nvoid main() {}\n")
    done = site.cli("glslc", "a.frag", "-MD", "-MF", "a.d", "-o", output, status=1)
    assert f"cannot name '{output}' in a depfile" in done.err
    assert not (site.dir / "a.d").exists()
