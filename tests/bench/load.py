"""The daemon under much work: a lone compile beside a flood, and builds of growing size."""

import json
import math
import os
import re
import statistics
import subprocess
import time
from pathlib import Path

import contenders
from latency import JOB, save_shader
from rig import Failure, Rig
from tools import GLSLC, Job

FLOOD_JOBS, BUILD_JOBS = 50000, 100000
PAUSE_SECONDS = 0.02


def fairness(rig: Rig, rounds: int, most_jobs: int) -> dict[str, float]:
    """Two tenants, with reuse off. One sends a batch; the other compiles now and then."""
    def environment(tenant: str) -> dict[str, str]:
        return rig.environment | {"SHADERCD_SOCKET": str(rig.scratch / tenant / "socket"),
                                  "SHADERCD_NO_CACHE": "1"}

    def compile_alone() -> float:
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        if subprocess.run([rig.cli, *GLSLC.our_command(JOB)], cwd=rig.checkout,
                          env=environment("lone")).returncode:
            raise Failure("the lone compile failed")
        return (time.perf_counter() - start) * 1000

    count = min(FLOOD_JOBS, most_jobs)
    save_shader(rig, 0)
    (rig.checkout / "bench-out").mkdir(exist_ok=True)
    flood = contenders.batch(rig, GLSLC, [Job(1 + i, (), JOB.source) for i in range(count)])
    rig.restart_daemon(tenants={name: {"socket": f"{name}/socket", "users": os.geteuid()}
                                for name in ("flood", "lone")})
    idle = [compile_alone() for _ in range(20 * rounds)][1:]
    start = time.perf_counter()
    with subprocess.Popen(flood.command, cwd=rig.checkout, env=environment("flood"),
                          stderr=subprocess.DEVNULL) as batch:
        busy = [compile_alone()]
        while batch.poll() is None:
            busy.append(compile_alone())
    if batch.returncode:
        raise Failure("the flood failed")
    beside = f"beside another tenant's {count:,} jobs"
    return {
        "a small compile on an idle daemon, ms": statistics.median(idle),
        f"the same {beside}, ms": statistics.median(busy),
        f"its 99th percentile {beside}, ms": sorted(busy)[math.ceil(0.99 * len(busy)) - 1],
        "one of those jobs, ms": (time.perf_counter() - start) * 1000 * rig.parallel / count,
    }


def build_once(rig: Rig, count: int) -> dict[str, float]:
    rig.write("bench-scale.frag", ["#version 450", "layout(location = 0) out vec4 color;",
                                   "void main() { color = vec4(ROW, COLUMN, 0, 1); }"])
    matrix = {"ROW": list(range(math.ceil(count / 100))), "COLUMN": list(range(min(count, 100)))}
    manifest = rig.write("bench-scale.yaml", [json.dumps({
        "output-dir": f"bench-scale-{count}",
        "shaders": [{"source": "bench-scale.frag", "matrix": matrix, "archive": True}]})])
    rig.restart_daemon()
    start = time.perf_counter()
    # A child of ours would start with the interpreter's memory in its count.
    done = subprocess.run([rig.real("time"), "--format=%M", rig.cli, "build", manifest],
                          cwd=rig.checkout, env=rig.environment, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise Failure(done.stderr)
    daemon = Path(f"/proc/{rig.status()['pid']}/status").read_text()
    return {
        f"a build of {count:,} distinct jobs, s": seconds,
        f"the client's peak in {count:,} jobs, MiB": int(done.stderr.split()[-1]) / 1024,
        f"the daemon's peak in {count:,} jobs, MiB":
            int(re.findall(r"VmHWM:\s*(\d+)", daemon)[0]) / 1024,
    }


def scale(rig: Rig, rounds: int, most_jobs: int) -> dict[str, float]:
    count = min(BUILD_JOBS, most_jobs)
    return build_once(rig, math.ceil(count / 10)) | build_once(rig, count)
