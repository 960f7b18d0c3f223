"""Runs the built programs in a scratch folder, against a daemon of their own."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import wine

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHADERCD_BUILD", ROOT / "build")).resolve()
CLI = str(BUILD / "shaderc-cli")
DAEMON = str(BUILD / "shadercd")
DXC = os.environ.get("SHADERCD_DXC")
FULL_ROUNDS = os.environ.get("SHADERCD_FULL_ROUNDS") == "1"
WINDOWS = wine.is_windows_program(DAEMON)
SUFFIX = ".exe" if WINDOWS else ""
DRIVE = "Z:" if WINDOWS else ""  # before an absolute path
SYSTEM_USER = "S-1-5-18" if WINDOWS else "0"
NOWHERE = "NUL" if WINDOWS else "/dev/null"
SANITIZED = b"libasan" in Path(DAEMON + SUFFIX).read_bytes()
PATIENCE = 120

needs_dxc = pytest.mark.skipif(not DXC, reason="SHADERCD_DXC is not set")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
windows_only = pytest.mark.skipif(not WINDOWS, reason="it is about Windows")


def linux_only(what):
    return pytest.mark.skipif(WINDOWS, reason=f"on Linux only: {what}")


FRAGMENT = """#version 450
layout(location = 0) out vec4 colour;
void main() { colour = vec4(%s); }
"""
INCLUDER = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "%s"
layout(location = 0) out vec4 colour;
void main() { colour = vec4(TINT); }
"""
PIXEL = "float4 main(float4 tint : COLOR) : SV_Target { return tint * %s; }\n"


def wait_until(condition, what="the condition"):
    """For what gives no event to wait on. Returns the condition's value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        select.select([], [], [], 0.005)
    return value


def wait_for_exit(pid):
    try:
        handle = os.pidfd_open(pid)
    except ProcessLookupError:
        return
    ready, _, _ = select.select([handle], [], [], PATIENCE)
    os.close(handle)
    assert ready, f"process {pid} is still there"


def children(pid):
    try:
        return [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
                for child in (task / "children").read_text().split()]
    except OSError:
        return []


def descendants(pid):
    if WINDOWS:
        return wine.workers(pid)
    return [each for child in children(pid) for each in [child, *descendants(child)]]


def signal_all(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def is_still(pid):
    """Whether it is stopped, dead or gone."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in "TZX"
    return True


def processes_of(folder):
    """The living processes of the programs in a folder that Site.install made."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            line = (entry / "cmdline").read_bytes().replace(b"\\", b"/")
            if line.removeprefix(b"//?/").removeprefix(b"Z:").startswith(os.fsencode(f"{folder}/")):
                found.append(int(entry.name))
    return found


def launch(command, **options):
    if WINDOWS and wine.is_windows_program(command[0]):
        return wine.Process(wine.command(command), **options)
    return subprocess.Popen([str(word) for word in command], **options)


def join_words(words):
    """A line of a batch."""
    return shlex.join(map(wine.spell if WINDOWS else str, words))


def finish(process, status=0):
    """Waits for what Site.start started, and gives its standard error."""
    _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, (process.returncode, errors)
    return (errors or b"").decode(errors="replace")


def on_small_disk(folder, kibibytes):
    """Words that run a command with a small disk of its own at the folder."""
    folder.mkdir(exist_ok=True)
    words = ["unshare", "-rm", "sh", "-c",
             f'mount -t tmpfs -o size={kibibytes}k tmpfs "$0" && exec "$@"', str(folder)]
    if subprocess.run([*words, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot mount a tmpfs")
    return words


class Site:
    """`dir` is the working directory; `env` is the environment, and may be changed."""

    def __init__(self, home, **environment):
        self.home = home
        self.dir = home / "work"
        self.dir.mkdir()
        self.socket = home / "socket"
        self.cache = home / "cache"
        self.env = {name: value for name, value in os.environ.items()
                    if not name.startswith(("SHADERCD_", "XDG_", "VULKAN_"))}
        self.env.update(HOME=str(home), XDG_RUNTIME_DIR=str(home), SHADERCD_SOCKET=str(self.socket),
                        SHADERCD_CACHE_DIR=str(self.cache),
                        ASAN_OPTIONS=f"log_path={home}/sanitizer",
                        UBSAN_OPTIONS=f"log_path={home}/sanitizer")
        if DXC:
            self.env["SHADERCD_DXC"] = DXC
        if WINDOWS:
            self.env["WINEPATH"] = str(BUILD)  # for the client library
        self.env = self.environment(environment)
        self.started = []
        self.program, self.identity = CLI, {}

    def environment(self, changes=None):
        """A None value removes the variable."""
        merged = {**self.env, **(changes or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def become(self, user, groups=()):
        """From here on its commands run as that user, from a copy of the programs."""
        self.program = self.install() / "shaderc-cli"
        self.identity = {"user": user, "group": user, "extra_groups": list(groups)}
        for folder in (self.home, self.dir):
            os.chown(folder, user, user)

    def write(self, name, contents):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def read(self, name):
        return (self.dir / name).read_bytes()

    def configure(self, text):
        (self.home / "config.yaml").write_text(text)
        self.env["SHADERCD_CONFIG"] = str(self.home / "config.yaml")

    def run(self, *command, status=0, env=None, cwd=None, input=b"", timeout=PATIENCE, **more):
        """Asserts the exit status unless `status` is None. Adds `out` and `err` as text."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with launch(command, cwd=cwd or self.dir, env=self.environment(env),
                    **{**pipes, **self.identity, **more}) as process:
            try:
                outputs = process.communicate(input, timeout)
            finally:
                process.kill()
        done = subprocess.CompletedProcess(command, process.returncode, *outputs)
        done.out = done.stdout.decode(errors="replace")
        done.err = done.stderr.decode(errors="replace")
        assert status is None or done.returncode == status, (done.returncode, done.err[-3000:])
        return done

    def cli(self, *arguments, **options):
        return self.run(self.program, *arguments, **options)

    def start(self, *command, env=None, **more):
        """Starts a program in the background. It is killed at the end if it is still there."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "cwd": self.dir, **self.identity}
        self.started.append(launch(command, env=self.environment(env), **{**streams, **more}))
        return self.started[-1]

    def serve(self, program=DAEMON, *arguments, **options):
        """Starts a daemon in the foreground, and waits until it is ready. Its log is `log`."""
        log = self.home / f"daemon-{len(self.started)}.log"
        with open(log, "wb") as stream:
            daemon = self.start(program, *arguments, stderr=stream, **options)
        daemon.log = log
        wait_until(lambda: b"event=ready" in log.read_bytes() or daemon.poll() is not None)
        assert daemon.poll() is None, log.read_text()
        return daemon

    def serve_hostile(self, *arguments, **options):
        """As serve, with the worker of hostile_pass.c."""
        programs = self.install("hostile")
        shutil.copy(next(BUILD.glob(f"tests/**/shadercd-worker-hostile{SUFFIX}")),
                    programs / f"shadercd-worker{SUFFIX}")
        return self.serve(programs / "shadercd", *arguments, **options)

    def write_batch(self, lines, name="batch.txt"):
        """Each line is a string or a list of words."""
        path = self.home / name
        path.write_text("".join((line if isinstance(line, str) else join_words(line)) + "\n"
                                for line in lines))
        return path

    def batch(self, lines, *flags, **options):
        return self.cli("batch", self.write_batch(lines), *flags, **options)

    def produce(self, *arguments, **options):
        """The bytes that a command writes to its -o."""
        self.cli(*arguments, "-o", self.dir / "product", **options)
        return self.read("product")

    def compile(self, source, *flags, **options):
        return self.produce("compile", source, *flags, **options)

    def convert(self, source, target, *flags):
        return self.produce("convert", source, "--to", target, *flags)

    def refuse(self, status, *arguments, **options):
        """The messages of a command that must fail and write nothing."""
        done = self.cli(*arguments, "-o", "refused", status=status, **options)
        assert not (self.dir / "refused").exists()
        return done.err

    def refuse_to(self, status, source, target, *flags):
        return self.refuse(status, "convert", source, "--to", target, *flags)

    def produce_all(self, commands, status=None, **options):
        """Runs a batch whose commands each end with their output flag. A failed job gives None."""
        paths = [self.dir / f"product-{i}" for i in range(len(commands))]
        for path in paths:
            path.unlink(missing_ok=True)
        done = self.batch([[*words, path] for words, path in zip(commands, paths)], status=status,
                          **options)
        return done, [path.read_bytes() if path.exists() else None for path in paths]

    def convert_all(self, sources, target, *flags):
        return self.produce_all([["convert", path, "--to", target, *flags, "-o"]
                                 for path in sources])

    def install(self, name="programs", another_build=False):
        """Copies the programs to a folder, and gives it. Another build differs in its id."""
        folder = self.home / name
        folder.mkdir()
        build = self.cli("--version").stdout.split()[-1].rstrip(b")")
        for program in ("shaderc-cli", "shadercd", "shadercd-worker"):
            copy = Path(shutil.copy(BUILD / (program + SUFFIX), folder))
            if another_build:
                copy.write_bytes(copy.read_bytes().replace(build, build[::-1]))
        return folder

    @contextmanager
    def frozen_workers(self):
        """Jobs that start inside stay running until it ends. Gives the daemon's pid."""
        pid, frozen = self.status()["pid"], set()
        while fresh := set(descendants(pid)) - frozen:
            signal_all(fresh, signal.SIGSTOP)
            # One that is forking stops only when it has one more child.
            wait_until(lambda: all(map(is_still, fresh)), "the workers to stop")
            frozen |= fresh
        try:
            yield pid
        finally:
            signal_all(frozen, signal.SIGCONT)

    def wait_for_jobs(self, running, waiting=0):
        def counts():
            status = self.status()
            return len(status["running"]), status["jobs"]["waiting"]

        wait_until(lambda: counts() == (running, waiting), f"{running} running, {waiting} waiting")

    def status(self):
        status = json.loads(self.cli("status", "--json").out)
        return {**status, "pid": wine.daemon(self.home)} if WINDOWS else status

    def jobs(self):
        """The daemon's counters: compiled, reused, remote, failed."""
        return self.status()["jobs"]

    def glslc(self, *arguments, **options):
        """The bytes that the real glslc gives."""
        return self.run("glslc", *arguments, "-o", "-", **options).stdout

    def stop(self):
        self.cli("stop")

    def close(self):
        for process in self.started:
            process.kill()
            process.communicate()
        for socket in [self.socket, *self.home.glob("shadercd/*.sock")]:
            if socket.is_socket():
                self.cli("stop", env={"SHADERCD_SOCKET": socket}, cwd=self.home, status=None)
        if WINDOWS:
            signal_all(wine.processes(self.home, [b"shadercd"]), signal.SIGKILL)
        reports = [path.read_text() for path in self.home.glob("sanitizer.*")]
        assert not reports, reports[0]
