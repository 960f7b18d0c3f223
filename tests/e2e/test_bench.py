"""The benchmark, on a few shaders: that it runs and checks outputs, not how fast anything is."""

import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from harness import DXC, ROOT, linux_only

pytestmark = linux_only("the benchmark's peers")


def bench(*arguments, **changes):
    env = {name: value for name, value in os.environ.items() if name != "SHADERCD_CORPUS"}
    return subprocess.run([sys.executable, "-B", ROOT / "tests/bench/bench.py", "--max-jobs=2",
                           "--repeats=1", *arguments], env=env | changes, capture_output=True,
                          text=True, timeout=300)


def test_every_contender_gives_the_same_outputs_and_a_chart_is_drawn(tmp_path):
    figures, chart = tmp_path / "figures.json", tmp_path / "chart.svg"
    done = bench("glslc-small", "--json", figures)
    assert done.returncode == 0, done.stdout + done.stderr
    done = bench("spirv-as", "hit", "watch", "fairness", "scale", "--json", figures,
                 "--chart", chart)
    assert done.returncode == 0, done.stdout + done.stderr

    saved = json.loads(figures.read_text())
    timed = {(row["workload"], row["contender"]) for row in saved["rows"] if row["outputs"] == 2}
    assert timed >= {("glslc-small", "process"), ("glslc-small", "pool"), ("spirv-as", "batch:off")}
    assert timed >= {("glslc-small", f"{interface}:{mode}") for mode in ("off", "cold", "warm")
                     for interface in ("batch", "cli", "compile", "library", "socket", "build")}
    assert len(saved["readings"]) == 13 and all(saved["readings"].values())
    assert list(ElementTree.parse(chart).getroot().itertext()).count("glslc-small") == 3


def test_the_shared_cache_and_the_farm_give_the_same_outputs():
    done = bench("shared-cache", "farm", "server-cost")
    assert done.returncode == 0, done.stdout + done.stderr
    for reading in "20 ms away, times the pool", "too, times faster", "a hit of glslc-heavy":
        assert reading in done.stdout


@pytest.mark.skipif(not DXC, reason="SHADERCD_DXC is not set")
def test_hlsl_with_debug_information_is_the_same_from_the_pool():
    done = bench("dxc-permutations-debug", "--contenders=process,pool,batch:off")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| batch:off |" in done.stdout


def test_a_peer_with_other_bytes_fails_the_run(tmp_path):
    (tmp_path / "glslc").write_text(f'#!/bin/sh\nexec {shutil.which("glslc")} -g "$@"\n')
    (tmp_path / "glslc").chmod(0o755)
    done = bench("glslc-small", "--contenders=process,batch:off",
                 PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert done.returncode == 1 and "2 outputs differ" in done.stdout
