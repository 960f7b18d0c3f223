"""The shared cache and the farm, on a real server on loopback, and what they cost that server."""

import json
import shutil
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

import contenders
import workloads
from redis_server import PROGRAM, DelayingProxy, Server
from rig import Failure, Invocation, Rig
from tools import Unsupported

ADDED_MILLISECONDS = 20
WARM_UP_JOBS = 12
Settings = dict[str, object]
Cost = dict[str, float]


class Setup:
    """One list, a server, and a key."""

    def __init__(self, rig: Rig, most_jobs: int, *names: str) -> None:
        lists = {each.name: each for each in workloads.load(rig.checkout, most_jobs)}
        found = [lists[name] for name in names if name in lists]
        if not found or not shutil.which(PROGRAM):
            raise Unsupported(f"it needs {PROGRAM}, and the list {names[0]}")
        self.rig, self.list = rig, found[0]
        self.expected: list[bytes | None] = []
        self.key = rig.scratch / "bench.key"
        if not self.key.exists():
            subprocess.run([rig.built("shadercd"), "--make-key", "bench"], cwd=rig.scratch,
                           check=True, stdout=subprocess.DEVNULL)
        self.server = Server(rig.scratch)

    def close(self) -> None:
        self.rig.stop_daemon()
        self.server.close()

    def redis(self, **more: object) -> Settings:
        # A stall must show in the time, not turn a hit into a compile.
        return {"url": self.server.url, "key_file": str(self.key), "wait_ms": 100000,
                "timeout_ms": 100000, **more}

    def time(self, prepare: contenders.Prepare = contenders.batch) -> float:
        seconds = self.rig.run(prepare(self.rig, self.list.tool, self.list.jobs))
        digests = [self.rig.digest(job) for job in self.list.jobs]
        self.expected = self.expected or digests
        if digests != self.expected or not any(digests):
            raise Failure(f"the outputs differ between runs:\n{self.rig.last_words()}")
        return seconds

    def warm_up(self, **environment: str) -> None:
        sample = workloads.even_sample(self.list.jobs, WARM_UP_JOBS)
        self.rig.run(Invocation(contenders.batch(self.rig, self.list.tool, sample).command,
                                {"SHADERCD_NO_CACHE": "1", **environment}))

    def time_workers(self, workers: int, **settings: object) -> float:
        self.rig.restart_daemon(workers=workers, **settings)
        self.warm_up()
        return self.time()

    @contextmanager
    def farm_daemon(self) -> Iterator[None]:
        """With one worker, an empty cache, and warm templates."""
        home = self.rig.scratch / "farm"
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        (home / "config").write_text(json.dumps({"workers": 1, "redis": self.redis()}))
        places = {"SHADERCD_SOCKET": str(home / "socket"),
                  "SHADERCD_CACHE_DIR": str(home / "cache"),
                  "SHADERCD_CONFIG": str(home / "config")}
        self.server("FLUSHALL")
        with subprocess.Popen([self.rig.built("shadercd"), "--farm"], stderr=subprocess.DEVNULL,
                              env=self.rig.environment | places) as daemon:
            try:
                while not self.server.keys("*:streams:*"):
                    if daemon.poll() is not None:
                        raise Failure("the farm daemon did not start")
                    time.sleep(0.01)
                self.warm_up(**places)
                yield
            finally:
                daemon.terminate()

    def spent(self) -> Counter[str]:
        stats, cpu = self.server.info("stats"), self.server.info("cpu")
        seconds = float(cpu["used_cpu_user"]) + float(cpu["used_cpu_sys"])
        return Counter({"commands": int(stats["total_commands_processed"]),
                        "bytes in": int(stats["total_net_input_bytes"]),
                        "bytes out": int(stats["total_net_output_bytes"]),
                        "CPU microseconds": int(seconds * 1e6)})

    def cost(self, **more: object) -> tuple[Counter[str], dict[str, int], float]:
        """What one build spends on the server, how its jobs ended, and how long it took."""
        self.rig.restart_daemon(workers=1, redis=self.redis(**more))
        self.warm_up()
        before, warm_up_jobs = self.spent(), self.rig.status()["jobs"]
        seconds = self.time()
        jobs = {name: count - warm_up_jobs[name]
                for name, count in self.rig.status()["jobs"].items()}
        self.rig.stop_daemon()
        return self.spent() - before, jobs, seconds


def shared_cache(rig: Rig, rounds: int, most_jobs: int) -> dict[str, float]:
    """The second daemon's time includes its own start, as on a new CI runner."""
    with closing(Setup(rig, most_jobs, "glslc-fsr2", "glslc-permutations")) as setup, closing(
            DelayingProxy(setup.server, ADDED_MILLISECONDS / 1000)) as proxy:
        def time_new_daemon(url: str) -> float:
            rig.move_checkout()
            rig.forget_daemon(redis=setup.redis(url=url))
            seconds = setup.time()
            if rig.status()["jobs"]["compiled"]:
                raise Failure(f"the second daemon compiled: {rig.last_words()}")
            return seconds

        name, pool = setup.list.name, setup.time(contenders.pool)
        rig.forget_daemon(redis=setup.redis())
        readings = {f"{name} on the pool, s": pool,
                    f"{name} into an empty shared cache, s": setup.time()}
        for where, url in ("", setup.server.url), (f" {ADDED_MILLISECONDS} ms away", proxy.url):
            seconds = statistics.median(time_new_daemon(url) for _ in range(rounds))
            readings[f"{name} from the shared cache{where}, ms"] = seconds * 1000
            readings[f"{name} from the shared cache{where}, times the pool"] = pool / seconds
        return readings


def farm(rig: Rig, rounds: int, most_jobs: int) -> dict[str, float]:
    """A second local worker shows the most that this machine can give."""
    with closing(Setup(rig, most_jobs, "glslc-ggml", "glslc-heavy")) as setup:
        alone, with_farm, with_local = [], [], []
        for _ in range(rounds):
            alone.append(setup.time_workers(1))
            with setup.farm_daemon():
                with_farm.append(setup.time_workers(1, redis=setup.redis(send_source=True)))
            with_local.append(setup.time_workers(2))
        readings = {f"{setup.list.name} on one worker, s": statistics.median(alone)}
        for kind, times in ("farm", with_farm), ("local", with_local):
            name = f"{setup.list.name} with a {kind} worker too"
            ratios = [one / two for one, two in zip(alone, times)]
            readings |= {f"{name}, s": statistics.median(times),
                         f"{name}, times faster": statistics.median(ratios),
                         f"{name}, in the worst round, times faster": min(ratios),
                         f"{name}, in the best round, times faster": max(ratios)}
        return readings


def server_cost(rig: Rig, rounds: int, most_jobs: int) -> dict[str, float]:
    """A farm job's cost is that of a build with a farm, less that of its local jobs."""
    with closing(Setup(rig, most_jobs, "glslc-ggml", "glslc-heavy")) as setup:
        empty = int(setup.server.info("memory")["used_memory"])
        spent, jobs, seconds = setup.cost()
        count = jobs["compiled"]
        costs: dict[str, Cost] = {"a miss": {unit: spent[unit] / count for unit in spent}}
        stored = int(setup.server.info("memory")["used_memory"]) - empty
        costs["a miss"] |= {"bytes stored": stored / count, "worker's ms": seconds * 1000 / count}
        spent, jobs, _ = setup.cost()
        costs["a hit"] = {unit: spent[unit] / jobs["remote_hits"] for unit in spent}
        with setup.farm_daemon():
            spent, jobs, _ = setup.cost(send_source=True)
        if jobs["remote"]:
            costs["a farm job"] = {
                unit: (spent[unit] - jobs["compiled"] * costs["a miss"][unit]) / jobs["remote"]
                for unit in spent}
        return {f"{kind} of {setup.list.name}, {unit}": value
                for kind, cost in costs.items() for unit, value in cost.items()}
