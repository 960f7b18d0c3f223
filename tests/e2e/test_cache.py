"""The cache: when it hits, when it must not, and what damage to it costs."""

import json
import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from harness import (CLI, DAEMON, DRIVE, FRAGMENT, INCLUDER, NOWHERE, finish, linux_only,
                     on_small_disk, wait_for_exit, wait_until)
from wire import Wire, shadercd

WARNING = "#extension GL_EXT_nothing : warn\n"


@pytest.fixture
def site(site):
    site.write("a.frag", INCLUDER % "t.glsl")
    site.write("t.glsl", "#define TINT 1\n")
    return site


def explain(site, *words, **options):
    return site.cli("compile", *words, "--explain", "-o", "a.spv", **options).err


def stats(site):
    return json.loads(site.cli("cache", "stats", "--json").out)


def bulky_jobs(site, values):
    """Each result is about 100 KiB, since -g embeds the source."""
    site.write("bulky.frag", FRAGMENT % "V" + "// padding\n" * 9000)
    return [["compile", "bulky.frag", "-g", f"-DV={value}", "-o"] for value in values]


def assert_equal_to_fresh(site, commands):
    fresh = site.produce_all(commands, status=0, env={"SHADERCD_NO_CACHE": 1})[1]
    assert site.produce_all(commands, status=0)[1] == fresh


def test_a_result_is_reused_also_after_a_restart(site):
    expected = site.glslc("a.frag")
    assert site.compile("a.frag") == site.compile("a.frag") == expected
    assert (site.jobs()["compiled"], site.jobs()["reused"]) == (1, 1)
    site.stop()
    assert site.compile("a.frag") == expected
    assert (site.jobs()["compiled"], site.jobs()["reused"]) == (0, 1)


def test_a_conversion_is_reused_under_any_name(site):
    spirv = site.glslc("a.frag")
    assert len({site.convert(site.write(name, spirv), "msl") for name in ("a.spv", "b.spv")}) == 1
    assert site.jobs()["reused"] == 1


def test_no_cache_travels_with_each_request(site):
    off = {"SHADERCD_NO_CACHE": 1}
    assert "the cache is off" in explain(site, "a.frag", env=off)
    assert "note: compiled" in explain(site, "a.frag")
    assert "note: reused" in explain(site, "a.frag")
    assert "the cache is off" in explain(site, "a.frag", env=off)


def test_the_config_can_turn_the_cache_off(site):
    site.configure("cache:\n  enabled: false\n")
    assert "the cache is off" in explain(site, "a.frag") + explain(site, "a.frag")
    assert site.cli("cache", "stats").out == "the cache is off\n" and not site.cache.exists()


def test_another_checkout_hits_and_gets_a_depfile_with_its_own_paths(site):
    other = shutil.copytree(site.dir, site.home / "other")
    for folder, verdict in ((site.dir, "note: compiled"), (other, "note: reused")):
        assert verdict in explain(site, folder / "a.frag", "-I", folder, "--depfile", "d")
        assert site.read("d").decode() == f"a.spv: {DRIVE}{folder}/a.frag {DRIVE}{folder}/t.glsl\n"


@linux_only("glslc would be given other paths")
def test_a_path_that_is_part_of_the_output_is_part_of_the_key(site):
    other = shutil.copytree(site.dir, site.home / "other")
    for path in (site.dir / "a.frag", other / "a.frag"):
        assert site.compile(path, "-g") == site.glslc(path, "-g")
    site.compile("a.frag", "-g")
    assert "note: reused" in explain(site, "a.frag", "-g", cwd=other)


def test_a_hit_gives_the_warnings_and_errors_of_a_fresh_compile(site):
    for name, text in [("a.frag", WARNING), ("b.frag", WARNING), ("a.frag", "\n" + WARNING),
                       ("a.frag", "oops\n"), ("b.frag", "oops\n")]:
        site.write(name, (FRAGMENT % 1).replace("layout", text + "layout"))
        real = site.run("glslc", name, status=None)
        for _ in range(2):
            assert site.cli("glslc", name, status=real.returncode).err == real.err != ""
    assert site.jobs()["reused"] == 3


@linux_only("the example client")
def test_an_edit_of_equal_size_and_time_is_seen_on_one_connection(site, monkeypatch):
    monkeypatch.chdir(site.dir)
    site.status()
    with shadercd.Client(str(site.socket)) as client:
        for value, reused in ((1, False), (2, False), (1, True)):
            os.utime(site.write("t.glsl", f"#define TINT {value}\n"), (1, 1))
            result = client.compile(shadercd.Job("a.frag"))
            assert (result.outputs["object"], result.reused) == (site.glslc("a.frag"), reused)


def test_permutations_that_reach_one_module_share_its_optimizing(site):
    def new_entries(unused_value):
        before = json.loads(site.cli("cache", "stats", "--json").out)["entries"]
        words = ["a.frag", "-O", f"-DUNUSED={unused_value}"]
        assert site.compile(*words) == site.glslc(*words)
        return json.loads(site.cli("cache", "stats", "--json").out)["entries"] - before

    functions = "int uncalled() { return UNUSED; }\nfloat f(float x) { return sin(x); }\nvoid"
    site.write("a.frag", FRAGMENT.replace("void", functions) % (
        "f(" * 40 + "gl_FragCoord.x" + ")" * 40))
    # The result, the optimizer's, and two records for --explain; then a result and one record.
    assert [new_entries(1), new_entries(2)] == [4, 2]
    assert site.jobs()["compiled"] == 2


def test_explain_names_what_changed(site):
    site.write("b.frag", INCLUDER % "u.glsl")
    site.write("far/u.glsl", "#define TINT V\n")
    words = ["b.frag", "-Ifar", "-DV=1"]
    assert "has not been compiled before" in explain(site, *words)
    assert "reused: the cache holds" in explain(site, *words)
    assert "the defines or include directories changed" in explain(site, *words, "-DV=2")
    words.append("-DV=2")
    assert "the options changed" in explain(site, *words, "-O")
    site.write("far/u.glsl", "#define TINT V + 1\n")
    assert "far/u.glsl changed" in explain(site, *words)
    site.write("u.glsl", "#define TINT 7\n")
    assert "u.glsl is new" in explain(site, *words)
    assert site.read("a.spv") == site.glslc(*words)


def test_another_build_misses(site):
    site.compile("a.frag")
    other = site.install(another_build=True) / "shaderc-cli"
    done = site.run(other, "compile", "a.frag", "--explain", "-o", "a.spv")
    assert "compiled: the compiler changed" in done.err


def test_stats_count_entries_and_clear_removes_them(site):
    site.compile("a.frag")
    assert stats(site)["entries"] > 0 and stats(site)["directory"] == f"{DRIVE}{site.cache}"
    assert site.cli("cache", "clear").out.startswith("0 entries")
    assert "note: compiled" in explain(site, "a.frag")
    assert "note: reused" in explain(site, "a.frag")


def test_the_least_recently_used_go_when_the_cap_is_reached(site):
    site.configure("cache:\n  size_mib: 1\n")
    favourite, forgotten, *others = [words[1:-1] for words in bulky_jobs(site, range(24))]
    site.compile(*favourite)
    for words in [forgotten, *others]:
        site.compile(*words)
        assert "note: reused" in explain(site, *favourite)
    assert stats(site)["bytes"] <= 1 << 20
    assert "note: reused" in explain(site, *others[-1])
    assert "note: compiled" in explain(site, *forgotten)
    site.stop()
    assert sum(path.stat().st_size for path in site.cache.iterdir()) <= 1 << 20


def change_entries(site, change):
    site.stop()
    with closing(sqlite3.connect(site.cache / "results.sqlite")) as database, database:
        for number, value in database.execute("SELECT id, value FROM payloads").fetchall():
            database.execute("UPDATE payloads SET value = ? WHERE id = ?", (change(value), number))


@pytest.mark.parametrize("change", [lambda value: value[:-9] + b"x" + value[-8:], lambda _: None],
                         ids=["a wrong byte", "no value"])
def test_a_corrupt_entry_costs_one_recompile(site, change):
    expected = site.compile("a.frag")
    change_entries(site, change)
    for verdict in ("compiled", "reused"):
        assert f"note: {verdict}" in explain(site, "a.frag") and site.read("a.spv") == expected


@pytest.mark.parametrize("damage", [
    lambda data: random.Random(1).randbytes(len(data)),
    lambda data: data[:len(data) // 2],
    lambda data: data[:8192] + random.Random(2).randbytes(len(data) - 8192),
    lambda data: data[:18] + b"\x09" + data[19:],
], ids=["noise", "cut in half", "noise after the first page", "marked read-only"])
def test_a_corrupt_file_costs_a_recompile_and_is_replaced(site, damage):
    expected = site.compile("a.frag")
    site.stop()
    file = site.cache / "results.sqlite"
    file.write_bytes(damage(file.read_bytes()))
    assert site.compile("a.frag") == expected
    site.write("t.glsl", "#define TINT 2\n")
    site.compile("a.frag")
    assert "note: reused" in explain(site, "a.frag")


@linux_only("Windows does not delete an open database")
def test_a_cache_that_is_deleted_under_the_daemon_is_made_again(site):
    site.compile("a.frag")
    stats(site)
    shutil.rmtree(site.cache)
    site.compile("a.frag")
    site.stop()
    assert "note: reused" in explain(site, "a.frag")


def test_a_kill_in_mid_write_costs_only_recompiles(site):
    commands = bulky_jobs(site, range(90))
    batch = site.start(CLI, "batch", site.write_batch([[*words, f"{i}.spv"]
                                                       for i, words in enumerate(commands)]))
    for progress in (10, 40):
        wait_until(lambda: len(list(site.dir.glob("*.spv"))) >= progress)
        pid = site.status()["pid"]
        os.kill(pid, signal.SIGKILL)
        wait_for_exit(pid)
    finish(batch)
    assert_equal_to_fresh(site, commands)
    assert site.jobs()["reused"] > 0


@linux_only("a mount")
def test_a_full_disk_costs_only_recompiles(site):
    daemon = site.serve(*on_small_disk(site.cache, 300), DAEMON)
    for _ in range(2):
        assert_equal_to_fresh(site, bulky_jobs(site, range(8)))
    assert "cache-trouble" in daemon.log.read_text()
    site.cli("cache", "clear")
    site.compile("a.frag")
    assert "note: reused" in explain(site, "a.frag")


def test_a_cache_that_cannot_be_opened_costs_only_recompiles(site):
    site.cache.write_text("in the way")
    assert site.compile("a.frag") == site.glslc("a.frag")
    assert "cannot be opened" in site.cli("cache", "stats").out


def test_two_daemons_share_one_directory(site, make_site):
    sites = [site, make_site(SHADERCD_CACHE_DIR=site.cache)]
    halves = [bulky_jobs(each, range(i, 40, 2)) for i, each in enumerate(sites)]
    for batch in [each.start(CLI, "batch", each.write_batch([[*words, NOWHERE]
                                                             for words in half]))
                  for each, half in zip(sites, halves)]:
        finish(batch)
    for each in sites:
        stats(each)
    for each, half in zip(sites, reversed(halves)):
        assert_equal_to_fresh(each, half)
        assert each.jobs()["reused"] > 0


@pytest.mark.parametrize("leaving", [None, "cancel", "disconnect"])
def test_equal_jobs_in_flight_run_once_whatever_the_first_client_does(site, leaving):
    source = site.write("b.frag", FRAGMENT % 3).read_bytes()
    others = [Wire(site) for _ in range(3)]
    with Wire(site) as first, site.frozen_workers():
        first.send("job", source, id=1, path="b.frag", to="spirv")
        site.wait_for_jobs(running=1)
        for other in others:
            other.send("job", source, id=1, path="b.frag", to="spirv", explain=True)
        site.wait_for_jobs(running=1, waiting=3)
        if leaving == "cancel":
            first.send("cancel", id=1)
            assert first.receive()[0]["status"] == "cancelled"
        elif leaving:
            first.__exit__()
            wait_until(lambda: site.status()["connections"] == 4)
    for other in others:
        with other:
            header, blobs = other.result()
        assert "ran once together" in header["explanation"] and site.glslc("b.frag") in blobs
