"""The two waits that a person notices: one cache hit, and a save under `build --watch`."""

import ctypes
import os
import select
import signal
import statistics
import subprocess
import time

import contenders
from rig import Failure, Rig
from tools import GLSLC, Job

IN_CLOSE_WRITE, IN_MOVED_TO = 0x08, 0x80
JOB = Job(0, (), "bench-latency.frag")


def save_shader(rig: Rig, version: int) -> None:
    rig.write(JOB.source, ["#version 450", "layout(location = 0) out vec4 color;",
                           f"void main() {{ color = vec4({version}.0); }}"])


def cache_hit(rig: Rig, rounds: int, most_jobs: int) -> dict[str, float]:
    """Each is run many times in a row by the launcher, which adds the same little to both."""
    hits = 40
    save_shader(rig, 0)
    rig.write("bench-small.c", ["int twice(int x) { return 2 * x; }"])
    commands = {
        "a cache hit through `shaderc-cli glslc`": [rig.cli, *GLSLC.our_command(JOB)],
        "a ccache hit on a small C file":
            [rig.real("ccache"), rig.real("cc"), "-c", "bench-small.c", "-o", JOB.output],
    }
    # ccache will not trust a file that is as new as the compile.
    os.utime(rig.checkout / "bench-small.c", (0, 0))
    times: dict[str, list[float]] = {name: [] for name in commands}
    rig.restart_daemon()
    for _ in range(rounds + 1):
        for name, command in commands.items():
            invocation = rig.launcher([command] * hits, parallel=1)
            invocation.environment["CCACHE_DIR"] = str(rig.scratch / "ccache")
            times[name].append(rig.run(invocation) * 1000 / hits)
            if not rig.digest(JOB):
                raise Failure(f"{name} wrote no output:\n{rig.last_words()}")

    if rig.status()["jobs"]["compiled"] != 1:
        raise Failure("the daemon compiled again what should have been a cache hit")
    # The first round holds the miss.
    return {f"{name}, ms": statistics.median(each[1:]) for name, each in times.items()}


def wait_for_new_output(rig: Rig, events: int, old: bytes | None) -> bytes:
    while not (digest := rig.digest(JOB)) or digest == old:
        if not select.select([events], [], [], 20)[0]:
            raise Failure("build --watch wrote no new output")
        os.read(events, 65536)
    return digest


def watch(rig: Rig, rounds: int, most_jobs: int) -> dict[str, float]:
    """Every save is new text, so each one really compiles."""
    libc = ctypes.CDLL(None)
    outputs = rig.checkout / "bench-out"
    save_shader(rig, 0)
    outputs.mkdir(exist_ok=True)
    (rig.checkout / JOB.output).unlink(missing_ok=True)
    rig.restart_daemon()
    events = libc.inotify_init1(os.O_CLOEXEC)
    if libc.inotify_add_watch(events, bytes(outputs), IN_CLOSE_WRITE | IN_MOVED_TO) < 0:
        raise Failure(f"cannot watch {outputs}")

    times = []
    with subprocess.Popen([*contenders.build(rig, GLSLC, [JOB]).command, "--watch"],
                          cwd=rig.checkout, env=rig.environment, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as watcher:
        try:
            digest = wait_for_new_output(rig, events, None)
            for version in range(1, 4 * rounds + 1):
                time.sleep(0.05)  # a person saves into an idle watcher
                start = time.perf_counter()
                save_shader(rig, version)
                digest = wait_for_new_output(rig, events, digest)
                times.append((time.perf_counter() - start) * 1000)
        finally:
            watcher.send_signal(signal.SIGTERM)
            os.close(events)
    return {"from a save to its output under `build --watch`, ms": statistics.median(times)}
