"""What goes wrong when threads share a compiler, each under the name of its public report.

SHADERCD_FULL_ROUNDS=1 runs the full number of rounds.
"""

import random
from pathlib import Path

import pytest

from harness import (FRAGMENT, FULL_ROUNDS, PIXEL, WINDOWS, descendants, finish, linux_only,
                     needs_dxc, processes_of, wait_until)

CLIENTS, VARIANTS = 64, 4
TANGLE = """
RWStructuredBuffer<float4> cells;
groupshared float4 tile[64];
[numthreads(64, 1, 1)] void main(uint id : SV_GroupIndex) {
    float4 near[6];
    [unroll] for (uint i = 0; i < 6; i++) near[i] = cells[id + i * V];
    for (uint k = 0; k < id; k++) {
        if (near[k % 6].x > V) near[(k + 1) % 6] += tile[k];
        else if (k & 1) continue;
        tile[id] = near[k % 3];
    }
    cells[id] = near[id % 6];
}
"""


def rounds(full, quick):
    return range(full if FULL_ROUNDS else quick)


def glsl_jobs(site):
    """Pairs of a command's words, up to its output's name, and the real compiler's bytes."""
    site.write("a.frag", FRAGMENT % "V")
    return [(["glslc", "a.frag", f"-DV={i}", "-o"], site.glslc("a.frag", f"-DV={i}"))
            for i in range(VARIANTS)]


def hlsl_jobs(site, dxc, text=PIXEL % "V", profile="ps_6_0"):
    jobs = []
    for i in range(VARIANTS):
        words = [site.write(f"{profile}.hlsl", text).name, "-T", profile, f"-DV={i + 1}",
                 *["-spirv"] * (i % 2), "-Fo"]
        site.run(dxc, *words, "real")
        jobs.append((["dxc", *words], site.read("real")))
    return jobs


def assert_nothing_is_left(site, programs):
    site.stop()
    wait_until(lambda: not processes_of(programs), "every process to end")
    assert not site.socket.exists()


def crowd_from_no_daemon(site, jobs):
    programs = site.install()
    for _ in rounds(20 if WINDOWS else 100, 1):
        chosen = [jobs[i % len(jobs)] for i in range(CLIENTS)]
        clients = [site.start(programs / "shaderc-cli", *words, f"{i}.out",
                              env={"SHADERCD_NO_CACHE": 1}) for i, (words, _) in enumerate(chosen)]
        for i, (client, (_, expected)) in enumerate(zip(clients, chosen)):
            assert finish(client) == "" and site.read(f"{i}.out") == expected
            (site.dir / f"{i}.out").unlink()
        assert site.jobs()["compiled"] == CLIENTS
        assert_nothing_is_left(site, programs)
        site.started.clear()


def test_64_glsl_clients_from_no_daemon_all_get_the_right_bytes(site):
    crowd_from_no_daemon(site, glsl_jobs(site))


def test_dxc_4792_64_hlsl_clients_from_no_daemon_do_not_lock_up(site, dxc):
    crowd_from_no_daemon(site, hlsl_jobs(site, dxc))


@linux_only("it looks through /proc")
def test_dxc_79_parallel_compiles_share_no_process_and_leave_the_registry_as_it_was(site, dxc):
    site.configure("workers: 8\n")
    site.env["SHADERCD_NO_CACHE"] = "1"
    jobs, registry = hlsl_jobs(site, dxc) * 8, site.cli("passes").out
    assert site.produce_all([words for words, _ in jobs], status=0)[1] == [
        expected for _, expected in jobs]
    assert site.cli("passes").out == registry
    pid = site.status()["pid"]
    assert "dxcompiler" not in Path(f"/proc/{pid}/maps").read_text()
    assert {len(list(Path(f"/proc/{each}").glob("task/*"))) for each in descendants(pid)} <= {0, 1}


def test_llvm_55929_start_racing_stop_never_hangs(make_site):
    site = make_site(SHADERCD_NO_CACHE=1, SHADERCD_DXC=None)
    programs, choices = site.install(), random.Random(55929)
    words, expected = glsl_jobs(site)[0]
    for _ in rounds(100 if WINDOWS else 1000, 8):
        commands = [[*words, "0.spv"], [*words, "1.spv"], ["status"], ["stop"], ["stop"]]
        choices.shuffle(commands)
        racers = [site.start(programs / "shaderc-cli", *command) for command in commands]
        # These meet the daemon at every age, from before its socket to the middle of a job.
        for _ in range(choices.randrange(4)):
            site.stop()
        for racer in racers:
            assert finish(racer) == ""
        for name in ("0.spv", "1.spv"):
            assert site.read(name) == expected
            (site.dir / name).unlink()
        if choices.random() < 0.5:
            assert_nothing_is_left(site, programs)
        site.started.clear()
    assert_nothing_is_left(site, programs)


def test_dxc_6659_shuffled_batches_give_equal_bytes_across_restarts_and_workers(site, dxc):
    site.env["SHADERCD_NO_CACHE"] = "1"
    jobs = glsl_jobs(site) + hlsl_jobs(site, dxc) + hlsl_jobs(site, dxc, TANGLE, "cs_6_0")
    site.write("a.spv", jobs[0][1])
    jobs.append((["convert", "a.spv", "--to", "msl", "-o"],
                 site.run("spirv-cross", "--msl", "a.spv").stdout))
    jobs *= 2
    for number in rounds(10, 2):
        site.configure(f"workers: {(1, 5, 2)[number % 3]}\n")
        random.Random(number).shuffle(jobs)
        assert site.produce_all([words for words, _ in jobs], status=0)[1] == [
            expected for _, expected in jobs]
        site.stop()


def test_verify_accepts_a_deterministic_compile_fresh_or_reused(site):
    expected = site.glslc(site.write("a.frag", FRAGMENT % 1), "-O")
    for _ in range(2):
        assert site.compile("a.frag", "-O", "--verify") == expected
    assert "undeclared" in site.refuse(1, "compile", site.write("b.frag", FRAGMENT % "oops"),
                                       "--verify")


@needs_dxc
@pytest.mark.parametrize("target", ["dxil", "spirv"])
def test_verify_accepts_dxc_under_another_heap_layout(site, target):
    words = [site.write("a.hlsl", TANGLE), "--profile", "cs_6_0", "-DV=2", "--target", target]
    assert site.compile(*words, "--verify") == site.compile(*words, "--no-cache")
