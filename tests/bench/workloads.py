"""What is timed: the corpus's lists, their variants, and conversions of their outputs."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tools import DXC, GLSLC, SPIRV_AS, SPIRV_DIS, SPIRV_READERS, VKD3D, VKD3D_UNCHECKED, Job, Tool

REPETITIONS = 20
PERMUTATIONS_PER_SOURCE = 20  # from here on, a list counts as a permutation build
SMALL_SHADER_LISTS = ("glslc-samples", "glslc-small")


@dataclass(frozen=True)
class Workload:
    name: str
    tool: Tool
    jobs: list[Job]
    # Jobs share work, so that a run with reuse is right only for the whole list.
    shares: bool = False
    # Where not empty, the contenders to run unless others are asked for.
    contenders: tuple[str, ...] = ()
    # The outputs of this workload's real program are the sources.
    made_by: "Workload | None" = None
    may_sample: bool = True


def even_sample(jobs: list[Job], count: int) -> list[Job]:
    """One job from each of `count` equal stretches. A fixed stride would fall in step with a
    matrix of defines, and see one value of each."""
    if count >= len(jobs):
        return jobs
    rng = random.Random(1)
    return [jobs[rng.randrange(i * len(jobs) // count, (i + 1) * len(jobs) // count)]
            for i in range(count)]


def read_jobs(path: Path, tool: Tool) -> list[Job]:
    lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    words = [[line] if tool is VKD3D else line.split() for line in lines]
    return [Job(number, tuple(each[:-1]), each[-1]) for number, each in enumerate(words)]


def conversion(name: str, tool: Tool, maker: Workload) -> Workload:
    extension = "spvasm" if maker.tool is SPIRV_DIS else "spv"
    jobs = [Job(job.number, (), f"bench-in/{job.number}.{extension}") for job in maker.jobs]
    return Workload(name, tool, jobs, made_by=maker)


def variants(plain: Workload) -> Iterator[Workload]:
    if plain.shares:
        jobs = [replace(job, flags=job.flags + plain.tool.debug_flags) for job in plain.jobs]
        # DXC records every define in debug information, which leaves nothing to share.
        yield Workload(f"{plain.name}-debug", plain.tool, jobs, plain.tool is GLSLC,
                       ("pool", "batch:cold", "batch:warm"))
    if plain.tool is VKD3D:
        yield Workload(f"{plain.name}-unchecked", VKD3D_UNCHECKED, plain.jobs)
    if plain.name in SMALL_SHADER_LISTS:
        jobs = [replace(job, number=i) for i, job in enumerate(plain.jobs * REPETITIONS)]
        yield Workload(f"{plain.name}-x{REPETITIONS}", plain.tool, jobs, may_sample=False,
                       contenders=("pool", "pool-mimalloc", "batch:off"))
        for name, tool in SPIRV_READERS.items():
            yield conversion(name, tool, plain)
        yield conversion("spirv-as", SPIRV_AS, conversion("", SPIRV_DIS, plain))


def load(folder: Path, most_jobs: int) -> Iterator[Workload]:
    for prefix, tool in ("glslc-", GLSLC), ("dxc-", DXC), ("dxbc", VKD3D):
        for path in sorted(folder.glob(f"jobs-{prefix}*.txt")):
            jobs = read_jobs(path, tool)
            shares = len(jobs) >= PERMUTATIONS_PER_SOURCE * len({job.source for job in jobs})
            if jobs:
                plain = Workload(path.stem.removeprefix("jobs-"), tool,
                                 even_sample(jobs, most_jobs), shares)
                yield plain
                yield from variants(plain)
