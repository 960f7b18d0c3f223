"""Reuse equals a fresh compile, on random shaders, defines and edits.

SHADERCD_SEEDS=N tries N seeds for each language in place of the usual few.
"""

import os
import shutil

import pytest

from harness import BUILD, WINDOWS, linux_only
from random_shaders import Generator
from sharing import PROFILE, cached_and_fresh, save

SEEDS = int(os.environ.get("SHADERCD_SEEDS", 0))


def try_seed(site, language, seed):
    """Yields the command, its cached outcome and its fresh outcome, for each job of the seed."""
    generator = Generator(language, seed)
    options = PROFILE if language == "hlsl" else ["-g"] * generator.chance(0.1)
    for project, defines in generator.jobs(edit_count=6):
        checkout = "other checkout" if generator.chance(0.15) else "checkout"
        save(site, project.contents(), checkout)
        command = ["compile", f"{checkout}/{generator.source}", "-o", "out", "--depfile", "out.d",
                   "-I", f"{checkout}/near", "-I", f"{checkout}/far", *options,
                   *[f"-D{define}" for define in defines]]
        yield command, *cached_and_fresh(site, command)


def check_seeds(site, language, count):
    outcomes = []
    for seed in range(count):
        for command, cached, fresh in try_seed(site, language, seed):
            assert cached == fresh, f"seed {seed}: {command}"
            outcomes.append(fresh)
    assert site.jobs()["reused"] > len(outcomes) / 4
    assert sum(not diagnostics for _, diagnostics, *_ in outcomes) > len(outcomes) / 3
    assert any(status == 0 and diagnostics for status, diagnostics, *_ in outcomes)
    assert any(status == 1 for status, *_ in outcomes)


def test_reused_glsl_equals_a_fresh_compile(site):
    check_seeds(site, "glsl", SEEDS or (10 if WINDOWS else 30))


def test_reused_hlsl_equals_a_fresh_compile(site, dxc):
    check_seeds(site, "hlsl", SEEDS or 10)


@pytest.mark.parametrize("weakness", ["pasting", "oddities", "lines"])
@linux_only("it tests the test")
def test_the_same_seeds_catch_a_weakened_key(site, weakness):
    (site.home / "shadercd-worker").symlink_to(BUILD / "shadercd-worker")
    daemon = shutil.copy(BUILD / "tests/shadercd-weakened", site.home)
    site.serve(daemon, env={"WEAKNESS": weakness})
    assert any(cached != fresh
               for seed in range(30) for _, cached, fresh in try_seed(site, "glsl", seed))
