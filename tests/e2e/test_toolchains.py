"""Which compiler a job gets, and what happens when it is not there."""

import json
import shutil
from pathlib import Path

import pytest

from harness import DXC, FRAGMENT, PIXEL, SANITIZED, linux_only, needs_dxc

HLSL = ["compile", "a.hlsl", "--profile", "ps_6_0", "--target", "dxil"]


@pytest.fixture
def site(site):
    site.write("a.hlsl", PIXEL % 2)
    site.write("a.frag", FRAGMENT % 1)
    return site


def marked_dxc(site, mark):
    """A copy of the real DXC that signs its disassembly with the mark, of four letters."""
    library = Path(DXC) if Path(DXC).is_file() else next(Path(DXC).rglob("libdxcompiler.so"))
    copy = site.home / mark / library.name
    copy.parent.mkdir(exist_ok=True)
    copy.with_suffix(".new").write_bytes(
        library.read_bytes().replace(b"Buffer Definitions", f"{mark}!! Definitions".encode()))
    for validator in library.parent.glob("libdxil.so"):
        shutil.copy(validator, copy.parent)
    return copy.with_suffix(".new").replace(copy)


def disassembly(site, *flags, **options):
    site.produce(*HLSL, "--also", "disassembly=a.txt", *flags, **options)
    return site.read("a.txt").decode()


def test_without_dxc_glsl_works_and_hlsl_says_where_to_get_it(site):
    site.env["SHADERCD_DXC"] = str(site.home / "absent.so")
    assert site.compile("a.frag") == site.glslc("a.frag")
    errors = site.refuse(2, *HLSL)
    for part in ("absent.so", "github.com/microsoft/DirectXShaderCompiler", "SHADERCD_DXC"):
        assert part in errors


def test_an_unknown_toolchain_lists_the_known(site):
    site.configure("toolchains:\n  old: {dxc: absent.so}\n")
    assert "the config names old" in site.refuse(2, *HLSL, "--toolchain", "new")
    assert "absent.so" in site.refuse(2, *HLSL, "--toolchain", "old")


@needs_dxc
def test_named_copies_of_dxc_are_chosen_per_request(site):
    site.configure(json.dumps({"toolchains": {name: {"dxc": str(marked_dxc(site, name))}
                                              for name in ("east", "west")}}))
    for _ in range(2):
        assert "east!" in disassembly(site, "--toolchain", "east")
        assert "west!" in disassembly(site, "--toolchain", "west")
        assert "st!" not in disassembly(site)


@needs_dxc
def test_a_replaced_compiler_gets_a_new_daemon_and_misses_the_cache(site):
    library = site.env["SHADERCD_DXC"] = str(marked_dxc(site, "east"))
    assert "east!" in disassembly(site)
    marked_dxc(site, "west").replace(library)
    assert "west!" in disassembly(site)


@needs_dxc
def test_another_compiler_on_an_explicit_socket_is_an_error_that_names_both(site):
    site.status()
    other = {"SHADERCD_DXC": marked_dxc(site, "east")}
    errors = site.refuse(2, *HLSL, env=other)
    assert str(other["SHADERCD_DXC"]) in errors and DXC in errors
    assert "east!" in disassembly(site, env={**other, "SHADERCD_SOCKET": None})


@needs_dxc
@linux_only("each Windows worker loads the compiler from disk")
@pytest.mark.skipif(SANITIZED, reason="a sanitized worker leaves its compilers' code on disk")
def test_a_compiler_overwritten_under_a_daemon_is_used_only_after_a_reload(site):
    library = marked_dxc(site, "east")
    del site.env["SHADERCD_DXC"]
    site.configure(f"dxc: {library}\n")
    site.serve()
    for old, new in (("east", "west"), ("west", "east")):
        assert f"{old}!" in disassembly(site)
        library.write_bytes(library.read_bytes().replace(f"{old}!".encode(), f"{new}!".encode()))
        assert f"{old}!" in disassembly(site, f"-DUNSEEN_{old}", "--no-cache")
        site.cli("reload")
        assert f"{new}!" in disassembly(site)
    assert site.jobs()["reused"] == 2
