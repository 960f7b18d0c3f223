"""Mixed batches while processes are killed. SHADERCD_FULL_ROUNDS=1 runs a million jobs."""

import os
import random
import re
import signal
from pathlib import Path

import pytest

from harness import (DXC, FRAGMENT, FULL_ROUNDS, INCLUDER, PIXEL, SANITIZED, children, descendants,
                     linux_only, processes_of, signal_all, wait_until)

pytestmark = linux_only("it measures through /proc")

ROUNDS, BATCH_JOBS = (232, 2500) if FULL_ROUNDS else (10, 150)
MEBIBYTE = 1 << 20


def resident_bytes(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


def kinds_of_job(site, real_dxc):
    """Pairs of a command, up to its output's name, and the real program's bytes (None to fail)."""
    site.write("tint.glsl", "#define TINT V\n")
    site.write("a.frag", INCLUDER % "tint.glsl")
    site.write("bad.frag", FRAGMENT % "oops")
    site.write("a.spv", site.glslc("a.frag", "-DV=1"))
    kinds = [(["compile", "a.frag", *flags], site.glslc("a.frag", *flags))
             for flags in (["-DV=1"], ["-DV=2"], ["-DV=3", "-O"], ["-DV=4", "-Os"])]
    metal = site.run("spirv-cross", "--msl", "a.spv").stdout
    kinds += [(["compile", "bad.frag"], None), (["convert", "a.spv", "--to", "msl"], metal)]
    if real_dxc:
        site.run(real_dxc, site.write("a.hlsl", PIXEL % 2).name, "-T", "ps_6_0", "-Fo", "a.dxil")
        kinds.append((["compile", "a.hlsl", "--profile", "ps_6_0", "--target", "dxil"],
                      site.read("a.dxil")))
    return kinds


class Batch:
    def __init__(self, site, name, kinds, choices):
        self.folder, self.log = site.dir / name, site.home / f"{name}.log"
        self.folder.mkdir(exist_ok=True)
        self.expected, lines = [], []
        for number in range(BATCH_JOBS):
            words, expected = choices.choice(kinds)
            # A define that nothing reads makes a new request, with its own keys and history.
            fresh = [f"-DUNUSED={choices.getrandbits(32)}"] * (words[0] == "compile")
            lines.append(" ".join([*words, *fresh, *["--no-cache"] * (choices.random() < 0.1),
                                   "-o", f"{name}/{number}"]))
            self.expected.append(expected)
        with open(self.log, "wb") as log:
            self.client = site.start(site.program, "batch", site.write_batch(lines, f"{name}.txt"),
                                     stderr=log)

    def wait_for_job(self, number):
        while self.expected[number] is None:
            number += 1
        wait_until(lambda: (self.folder / str(number)).exists() or self.client.poll() is not None)

    def check(self):
        """Gives the number of jobs that ended, and of those whose process was killed."""
        status, errors = self.client.wait(), self.log.read_text()
        failed = {int(line) - 1 for line in re.findall(r":(\d+): note: this job failed", errors)}
        outputs = {path.name: path.read_bytes() for path in self.folder.iterdir()}
        for name in outputs:
            (self.folder / name).unlink()
            assert name.isdecimal() or status == -signal.SIGKILL
        written = {int(name): data for name, data in outputs.items() if name.isdecimal()}
        assert not [number for number, data in written.items() if data != self.expected[number]]
        killed = errors.count("compiler crashed (signal 9")
        if status != -signal.SIGKILL:
            assert failed == set(range(BATCH_JOBS)) - set(written)
            assert len(failed) == errors.count("'oops' : undeclared") + killed, errors[-3000:]
            assert status == (3 if killed else 1)
        return len(written) + len(failed), killed


def test_every_job_ends_rightly_while_processes_are_killed_at_random(site, request):
    programs, choices = site.install(), random.Random(6)
    site.program = programs / "shaderc-cli"
    kinds = kinds_of_job(site, DXC and request.getfixturevalue("dxc"))
    levels = ["daemon", "base worker", "template", "job"]
    tally, usage = dict.fromkeys([*levels, "client", "ended", "failed by a kill"], 0), []
    for number in range(ROUNDS):
        batches = [Batch(site, name, kinds, choices) for name in ("east", "west")]
        # The daemon lives through the second half, so that its growth would show.
        targets = [*levels[number >= ROUNDS // 2:], "client"]
        for turn, moment in enumerate(sorted(choices.sample(range(BATCH_JOBS * 3 // 4), 2))):
            batches[0].wait_for_job(moment)
            target, victims = targets[(2 * number + turn) % len(targets)], [site.status()["pid"]]
            for _ in range(levels.index(target) if target in levels else 0):
                victims = [child for each in victims for child in children(each)]
            if target == "client":
                batches[1].client.kill()
            else:
                signal_all(choices.sample(victims, (len(victims) + 1) // 2), signal.SIGKILL)
            tally[target] += 1
        for batch in batches:
            ended, killed = batch.check()
            tally["ended"] += ended
            tally["failed by a kill"] += killed
        site.started.clear()
        pid = site.status()["pid"]
        usage.append((resident_bytes(pid), len(os.listdir(f"/proc/{pid}/fd")),
                      len(descendants(pid))))

    memory, descriptors, processes = zip(*usage[ROUNDS // 2:])
    print(tally, "resident", memory[0], memory[-1], max(memory), "descriptors", min(descriptors),
          max(descriptors))
    assert tally["ended"] >= (1000000 if FULL_ROUNDS else 2000)
    assert SANITIZED or max(memory) < min(32 * MEBIBYTE, memory[0] + 8 * MEBIBYTE)
    assert max(descriptors) < 48 and max(processes) < 16
    site.stop()
    wait_until(lambda: not processes_of(programs), "every process to end")


@pytest.mark.skipif(SANITIZED, reason="ASan keeps freed memory")
def test_the_daemon_does_not_grow_with_the_distinct_jobs_that_it_has_compiled(site):
    site.write("a.frag", FRAGMENT % "V")
    pid, sizes, count = site.status()["pid"], [], 10000 if FULL_ROUNDS else 300
    for first in range(0, 10 * count, count):
        site.batch(f"glslc a.frag -DV={first + number} -o a{number}.spv" for number in range(count))
        sizes.append(resident_bytes(pid))
    print("resident", sizes)
    assert site.jobs()["compiled"] == 10 * count
    assert max(sizes) < min(32 * MEBIBYTE, max(sizes[:3]) + 4 * MEBIBYTE)
