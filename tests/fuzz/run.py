"""Runs the fuzz targets that ./dev fuzz has built. Corpora and findings stay beside them."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import TARGETS, dictionary

USUAL_SECONDS = 60


def prepare(build: Path, name: str) -> list[str]:
    """Writes the seeds and the dictionary, and returns the command that fuzzes without end."""
    home = build / name
    corpus = home / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[name].seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    (home / "words").write_text(dictionary(TARGETS[name]))
    return [str(build / f"fuzz-{name}"), str(corpus), f"-dict={home}/words", "-max_len=8192",
            f"-artifact_prefix={home}/", "-print_final_stats=1", "-verbosity=0",
            f"-seed={int(os.environ.get('SHADERCD_FUZZ_SEED', 0))}"]


def fuzz(build: Path, name: str, seconds: int) -> bool:
    done = subprocess.run(prepare(build, name) + [f"-max_total_time={seconds}"], cwd=build / name,
                          stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    count = re.search(r"number_of_executed_units: (\d+)", done.stderr)
    if done.returncode or not count:
        print(f"{done.stderr}{name}: FAILED; to repeat it: {build}/fuzz-{name} INPUT", flush=True)
        return False
    print(f"{name}: clean after {int(count[1]):,} inputs", flush=True)
    return True


def main(build: Path, words: list[str]) -> int:
    seconds = int(words.pop(0)) if words and words[0].isdecimal() else USUAL_SECONDS
    if not seconds or not set(words) <= set(TARGETS):
        print("Usage: ./dev fuzz [SECONDS, from 1] [TARGET...]\nTargets:", *TARGETS,
              file=sys.stderr)
        return 2
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda name: fuzz(build, name, seconds), words or TARGETS))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
