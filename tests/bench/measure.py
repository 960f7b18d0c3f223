"""Times the contenders on one workload, in interleaved rounds, and compares their outputs."""

import re
import statistics
import sys
from dataclasses import dataclass, field

import contenders
from report import Row
from rig import Failure, Rig
from tools import Job, Unsupported
from workloads import Workload, even_sample

PROBE_JOBS_PER_CORE = 6
QUICK_SECONDS = 3  # a list that the pool ends this soon is run through every interface
MOST_ROUNDS = 5
FEWEST_WARM_RUNS = 3
ON_SLOW_LISTS = ("process", "pool", "pool-mimalloc", "batch:off", "batch:cold", "batch:warm")
ON_PERMUTATIONS = ("cli:cold", "cli:warm")
ON_CONVERSIONS = ("process", "batch:off", "cli:off")


@dataclass(frozen=True)
class Settings:
    contenders: list[str]  # empty: those that suit each list
    seconds: float  # what one contender may take on one list; 0 for no limit
    repeats: int  # 0: as many as fit in `seconds`


@dataclass
class Entry:
    name: str
    jobs: list[Job]
    times: list[float] = field(default_factory=list)
    outputs: int = 0
    differing: set[str] = field(default_factory=set)
    skipped: str = ""


def make_sources(rig: Rig, workload: Workload) -> list[Job]:
    """Returns the jobs that have a source, having made those that are another's outputs."""
    maker = workload.made_by
    if maker:
        (rig.checkout / "bench-in").mkdir(exist_ok=True)
        if not any((rig.checkout / job.source).exists() for job in workload.jobs):
            prepare = contenders.pool if maker.tool.pool else contenders.process
            rig.run(prepare(rig, maker.tool, make_sources(rig, maker)))
            for job in filter(rig.digest, workload.jobs):
                (rig.checkout / job.output).rename(rig.checkout / job.source)
        return [job for job in workload.jobs if (rig.checkout / job.source).exists()]
    return workload.jobs


class Race:
    def __init__(self, rig: Rig, workload: Workload, settings: Settings) -> None:
        self.rig, self.workload, self.settings = rig, workload, settings
        self.jobs = make_sources(rig, workload)
        self.expected: dict[int, bytes | None] = {}  # the first contender's digest of each job
        self.daemon_is_warm = False
        self.cache_filled_by = ""
        if not self.jobs:
            raise Failure(f"{workload.name}: no source could be made:\n{rig.last_words()}")

    def estimate(self, prepare: contenders.Prepare) -> float:
        """Roughly the seconds that a peer needs for the whole list; 0 where it cannot run."""
        probe = even_sample(self.jobs, PROBE_JOBS_PER_CORE * self.rig.parallel)
        try:
            while True:
                seconds = self.rig.run(prepare(self.rig, self.workload.tool, probe))
                # A short probe is mostly the compiler's start-up.
                if seconds > 0.5 or len(probe) == len(self.jobs):
                    return seconds * len(self.jobs) / len(probe)
                probe = even_sample(self.jobs, 4 * len(probe))
        except Unsupported:
            return 0

    def sample(self, jobs: list[Job], whole_seconds: float, limit: float) -> list[Job]:
        if not limit or whole_seconds <= limit:
            return jobs
        return even_sample(jobs, max(int(len(self.jobs) * limit / whole_seconds),
                                     PROBE_JOBS_PER_CORE * self.rig.parallel))

    def choose(self, pool_seconds: float) -> list[str]:
        names = self.settings.contenders or self.workload.contenders
        if self.workload.tool.converts_to:
            return [name for name in names or ON_CONVERSIONS
                    if name.partition(":")[0] in ("process", "batch", "cli")]
        if not names and pool_seconds > QUICK_SECONDS:
            names = ON_SLOW_LISTS + (ON_PERMUTATIONS if self.workload.shares else ())
        return [name for name in contenders.ALL if name in names or not names]

    def entries(self) -> list[Entry]:
        """All contenders get the same jobs, but for two cases that the report marks: a process per
        job may get fewer, and reuse on a permutation build gets the whole list."""
        limit = self.settings.seconds
        pool_seconds = self.estimate(contenders.pool) if self.workload.may_sample else 0
        common = self.sample(self.jobs, pool_seconds, limit)
        entries = []
        for name in self.choose(pool_seconds):
            jobs = common
            if name == "process" and limit:
                jobs = self.sample(common, self.estimate(contenders.process), 2 * limit)
            elif self.workload.shares and name.endswith((":cold", ":warm")):
                jobs = self.jobs
            entries.append(Entry(name, jobs))
        return entries

    def kind(self, job: Job) -> tuple[object, ...]:
        source = self.rig.checkout / job.source
        versions = re.findall(rb"#version.*", source.read_bytes()) if source.is_file() else []
        return (source.suffix, *versions, *(flag for flag in job.flags if flag[:2] != "-D"))

    def restart_daemon(self) -> None:
        """Leaves the cache empty, and the templates warm for each kind of job in the list."""
        kinds = {self.kind(job): job for job in reversed(self.jobs)}
        self.rig.restart_daemon()
        warm_up = contenders.batch(self.rig, self.workload.tool, list(kinds.values()))
        warm_up.environment["SHADERCD_NO_CACHE"] = "1"
        self.rig.run(warm_up)
        self.daemon_is_warm, self.cache_filled_by = True, ""

    def run(self, name: str, jobs: list[Job]) -> float:
        interface, _, mode = name.partition(":")
        if mode == "warm":
            if self.cache_filled_by != interface:
                self.run(f"{interface}:cold", jobs)
            self.rig.move_checkout()
        elif mode and (not self.daemon_is_warm or (mode == "cold" and self.cache_filled_by)):
            self.restart_daemon()

        prepare = (contenders.PEERS | contenders.INTERFACES)[interface]
        invocation = prepare(self.rig, self.workload.tool, jobs)
        if mode == "off":
            invocation.environment["SHADERCD_NO_CACHE"] = "1"
        elif mode:
            self.cache_filled_by = interface
        return self.rig.run(invocation)

    def time(self, entry: Entry) -> None:
        try:
            seconds = self.run(entry.name, entry.jobs)
        except Unsupported as reason:
            entry.skipped = str(reason)
            return
        digests = [self.rig.digest(job) for job in entry.jobs]
        if not any(digests):
            print(f"{self.workload.name} {entry.name}: {self.rig.last_words()}", file=sys.stderr)
            entry.skipped, entry.differing = "**it wrote no output**", {"every job"}
            return
        entry.times.append(seconds)
        entry.outputs = sum(digest is not None for digest in digests)
        entry.differing |= {f"job {job.number + 1} ({job.source})"
                            for job, digest in zip(entry.jobs, digests)
                            if self.expected.setdefault(job.number, digest) != digest}
        print(f"{self.workload.name} {entry.name}: {seconds:.3f} s for {len(entry.jobs)} jobs",
              file=sys.stderr)

    def has_time_for(self, entry: Entry) -> bool:
        """A quarter of the limit goes to repeats. A warm run is repeated only while its cache is
        there."""
        interface, _, mode = entry.name.partition(":")
        if mode == "warm" and self.cache_filled_by != interface:
            return False
        return sum(entry.times) < (self.settings.seconds or 10) / 4

    def rows(self) -> list[Row]:
        entries = self.entries()
        for turn in range(self.settings.repeats or MOST_ROUNDS):
            for entry in entries:
                if not entry.skipped and (turn == 0 or self.settings.repeats
                                          or self.has_time_for(entry)):
                    self.time(entry)
                # Another interface's cold run is about to take this cache away.
                while (entry.name.endswith(":warm") and not self.settings.repeats
                       and 0 < len(entry.times) < FEWEST_WARM_RUNS and not entry.skipped
                       and self.has_time_for(entry)):
                    self.time(entry)
        return [Row(self.workload.name, entry.name, len(self.jobs), len(entry.jobs), entry.outputs,
                    statistics.median(entry.times or [0]) * len(self.jobs) / len(entry.jobs),
                    entry.times, sorted(entry.differing), entry.skipped) for entry in entries]
