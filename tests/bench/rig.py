"""The place where a benchmark runs: a scratch copy of the corpus, and a daemon of its own."""

import hashlib
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tools import Job, Unsupported

ROOT = Path(__file__).resolve().parents[2]


class Failure(Exception):
    """The benchmark cannot go on, or its figures would mean nothing."""


@dataclass
class Invocation:
    """One program to time, which runs a whole list."""
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)


class Rig:
    def __init__(self, build: Path, scratch: Path, parallel: int) -> None:
        self.build, self.scratch, self.parallel = build, scratch, parallel
        self.is_windows = (build / "shadercd.exe").exists()
        self.cli = self.built("shaderc-cli")
        self.checkout = scratch / "checkout-0"
        self.moves = 0
        self.has_daemon = False
        self.config = scratch / "config.yaml"
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("SHADERCD_", "VULKAN_SDK"))
                            or name == "SHADERCD_DXC"}
        self.environment.update(SHADERCD_SOCKET=str(scratch / "socket"),
                                SHADERCD_CACHE_DIR=str(scratch / "cache"),
                                SHADERCD_CONFIG=str(self.config), WINEPATH=str(build))

    def built(self, name: str) -> str:
        file = name + ".exe" * self.is_windows
        for path in self.build / file, self.build / "tests/bench" / file:
            if path.is_file():
                return str(path)
        if self.is_windows:
            raise Unsupported(f"{name} is not built for Windows")
        raise Failure(f"{self.build} holds no {name}; run ./dev build")

    def real(self, name: str) -> str:
        """A peer's program. DXC's must be of the library's own build."""
        folders = self.environment.get("PATH", "").split(os.pathsep)
        if name == "dxc":
            library = Path(self.environment["SHADERCD_DXC"]).parent
            folders = [str(library.parent / "bin"), str(library)]
        for folder in folders:
            path = shutil.which(name, path=folder)
            if path and Path(path).resolve().name != "shaderc-cli":
                return path
        raise Unsupported(f"{name} is not installed")

    def execute(self, command: list[str], environment: dict[str, str]) -> int:
        """Its output goes to a file: under Wine, a daemon that it starts would hold a pipe open."""
        if self.is_windows and not command[0].endswith(".exe"):
            raise Unsupported("it does not run under Wine")
        with open(self.scratch / "log", "wb") as log:
            return subprocess.run(["wine64"] * self.is_windows + command, cwd=self.checkout,
                                  env=environment, stdin=subprocess.DEVNULL, stdout=log,
                                  stderr=log).returncode

    def write(self, name: str, lines: Iterable[str]) -> str:
        path = self.checkout / name
        path.write_text("".join(line + "\n" for line in lines))
        return name

    def job_file(self, jobs: Iterable[Sequence[str]]) -> str:
        return self.write("bench-jobs.tsv", ("\t".join(fields) for fields in jobs))

    def launcher(self, commands: Iterable[Sequence[str]], parallel: int = 0) -> Invocation:
        return Invocation([self.built("launch"), str(parallel or self.parallel),
                           self.job_file(commands)])

    def run(self, invocation: Invocation) -> float:
        """Seconds from start to exit, with no outputs there beforehand."""
        shutil.rmtree(self.checkout / "bench-out", ignore_errors=True)
        (self.checkout / "bench-out").mkdir()
        environment = self.environment | invocation.environment
        start = time.perf_counter()
        self.execute(invocation.command, environment)
        return time.perf_counter() - start

    def last_words(self) -> str:
        return (self.scratch / "log").read_text(errors="replace")[-1000:].strip()

    def digest(self, job: Job) -> bytes | None:
        """None where the job failed. Some peers leave an empty file then."""
        path = self.checkout / job.output
        contents = path.read_bytes() if path.exists() else b""
        return hashlib.sha256(contents).digest() if contents else None

    def move_checkout(self) -> None:
        """Copies the corpus to a directory that the daemon has never heard of."""
        self.moves += 1
        old, self.checkout = self.checkout, self.scratch / f"checkout-{self.moves}"
        shutil.copytree(old, self.checkout, copy_function=shutil.copyfile,
                        ignore=shutil.ignore_patterns("bench-out"))
        shutil.rmtree(old)

    def status(self) -> Any:
        if self.execute([self.cli, "status", "--json"], self.environment):
            raise Failure(f"status failed: {self.last_words()}")
        return json.loads((self.scratch / "log").read_bytes())

    def forget_daemon(self, **settings: object) -> None:
        """The next command starts a new one, on an empty cache."""
        self.stop_daemon()
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        self.config.write_text(json.dumps({"workers": self.parallel, **settings}))
        self.has_daemon = True

    def restart_daemon(self, **settings: object) -> None:
        """A new daemon, so that nothing is remembered in memory either, on an empty cache."""
        self.forget_daemon(**settings)
        if self.execute([self.cli, "passes"], self.environment):
            raise Failure(f"the daemon did not start: {self.last_words()}")

    def stop_daemon(self) -> None:
        if self.has_daemon:
            self.execute([self.cli, "stop"], self.environment)
        self.has_daemon = False
