"""Times shadercd beside its peers at equal parallelism, and checks that all give the same bytes.

The lists are the jobs-*.txt in SHADERCD_CORPUS, or else shaders of our own. HLSL lists need
SHADERCD_DXC. A table goes to standard output and progress to standard error. The exit status is 1
when outputs differ or something could not be measured.
"""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

import chart
import contenders
import latency
import load
import own_shaders
import remote
import report
import workloads
from measure import MOST_ROUNDS, Race, Settings
from rig import ROOT, Failure, Rig
from tools import DXC, Unsupported

CASES = {"hit": latency.cache_hit, "watch": latency.watch, "fairness": load.fairness,
         "scale": load.scale, "shared-cache": remote.shared_cache, "farm": remote.farm,
         "server-cost": remote.server_cost}


def parse_arguments() -> argparse.Namespace:
    modes = "".join(f"\n  {name:5} {meaning}" for name, meaning in contenders.MODES.items())
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog=f"peers: {', '.join(contenders.PEERS)}\n"
               f"ours, as INTERFACE:MODE: {', '.join(contenders.INTERFACES)}{modes}")
    add = parser.add_argument
    add("lists", nargs="*", metavar="LIST", help="names or patterns; by default, all")
    add("--names", action="store_true", help="print the lists' names, and run nothing")
    add("-c", "--contenders", metavar="A,B", default="",
        help="names or patterns, such as pool,batch:*; by default, all on quick lists and the "
             "peers and batch on slow ones")
    add("-r", "--repeats", type=int, default=0, metavar="N",
        help=f"interleaved runs of each; by default up to {MOST_ROUNDS} where runs are short")
    add("-s", "--seconds", type=float, default=10, metavar="S",
        help="sample a list that would take the pool longer than this (10); 0 for whole lists")
    add("--max-jobs", type=int, default=sys.maxsize, metavar="N",
        help="cut each list to an even sample, for a quick look")
    add("-j", "--parallel", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    add("--json", type=Path, metavar="FILE",
        help="save the figures; those of other lists that the file holds are kept")
    add("--chart", type=Path, metavar="FILE", help="draw the headline ratios as SVG")
    add("--no-run", action="store_true", help="only print and draw what --json holds")
    arguments = parser.parse_args()
    if min(arguments.parallel, arguments.max_jobs) < 1:
        parser.error("--parallel and --max-jobs must be at least 1")
    if min(arguments.repeats, arguments.seconds) < 0:
        parser.error("--repeats and --seconds cannot be negative")
    if arguments.no_run and not arguments.json:
        parser.error("--no-run needs --json")
    return arguments


def select(names: Iterable[str], patterns: list[str]) -> list[str]:
    names = list(names)
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise Failure(f"'{pattern}' is none of: {', '.join(names)}")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def lay_out_corpus(folder: Path) -> str:
    corpus = os.environ.get("SHADERCD_CORPUS")
    if not corpus:
        own_shaders.write(folder, own_shaders.GLSL)
        own_shaders.write(folder, own_shaders.HLSL)
        return "generated shaders"
    if not any(Path(corpus).glob("jobs-*.txt")):
        raise Failure(f"SHADERCD_CORPUS: there is no jobs-*.txt in {corpus}")
    shutil.copytree(corpus, folder, ignore=shutil.ignore_patterns(".git"))
    for directory, _, _ in os.walk(folder):
        os.chmod(directory, 0o700)  # the corpus may be read-only
    return "the shaders of SHADERCD_CORPUS"


def run(rig: Rig, arguments: argparse.Namespace, figures: report.Figures) -> None:
    lists = {each.name: each for each in workloads.load(rig.checkout, arguments.max_jobs)}
    names = select([*lists, *CASES], arguments.lists or ["*"])
    patterns = [pattern for pattern in arguments.contenders.split(",") if pattern]
    settings = Settings(select(contenders.ALL, patterns), arguments.seconds, arguments.repeats)
    for name in names:
        try:
            if arguments.names:
                print(name)
            elif name in CASES:
                figures.readings |= CASES[name](rig, settings.repeats or MOST_ROUNDS,
                                                arguments.max_jobs)
            elif lists[name].tool is DXC and not os.environ.get("SHADERCD_DXC"):
                raise Unsupported("SHADERCD_DXC is not set")
            else:
                figures.rows += Race(rig, lists[name], settings).rows()
        except Unsupported as reason:
            print(f"{name}: skipped: {reason}", file=sys.stderr)
        except Failure as failure:
            figures.failures.append(f"{name}: {failure}")


def measure(arguments: argparse.Namespace) -> report.Figures:
    build = Path(os.environ.get("SHADERCD_BUILD", ROOT / "build")).resolve()
    earlier = report.load(arguments.json) if arguments.json and arguments.json.exists() else None
    with tempfile.TemporaryDirectory(prefix="shadercd-bench-") as scratch:
        rig = Rig(build, Path(scratch), arguments.parallel)
        figures = report.Figures(machine(), rig.parallel, lay_out_corpus(rig.checkout))
        if earlier and earlier.conditions() != figures.conditions():
            raise Failure(f"{arguments.json} was measured on {earlier.conditions()}")
        try:
            run(rig, arguments, figures)
        finally:
            rig.stop_daemon()
            # Also after a failure or Ctrl-C, which should not cost the lists that are done.
            if arguments.json:
                figures.with_earlier(earlier).save(arguments.json)
    return figures


def main() -> int:
    arguments = parse_arguments()
    try:
        figures = report.load(arguments.json) if arguments.no_run else measure(arguments)
        if not arguments.names:
            print(report.markdown(figures))
        if arguments.chart:
            saved = report.load(arguments.json) if arguments.json else figures
            arguments.chart.write_text(chart.draw(saved))
    except (Failure, OSError) as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return 2
    return int(bool(figures.failures) or any(row.differing for row in figures.rows))


if __name__ == "__main__":
    sys.exit(main())
