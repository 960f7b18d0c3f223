"""Runs the Windows build under Wine, so that the same tests serve it."""

import os
import select
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

LOADER = "/usr/lib/wine/wine64"


def spell(word):
    """Wine shows this machine's files as drive Z."""
    return f"Z:{word}" if isinstance(word, Path) and word.is_absolute() else str(word)


def is_windows_program(path):
    return os.path.exists(f"{path}.exe")


def command(words):
    return [LOADER, f"{words[0]}.exe", *map(spell, words[1:])]


def processes(home, name):
    """This machine's ids for a site's programs, oldest first. Wine's own ids are other numbers."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            program = (entry / "cmdline").read_bytes().split(b".exe")[0].replace(b"\\", b"/")
            if (program.rpartition(b"/")[2] in name
                    and f"\0HOME={home}\0".encode() in b"\0" + (entry / "environ").read_bytes()):
                started = (entry / "stat").read_text().rpartition(")")[2].split()[19]
                found.append((int(started), int(entry.name)))
    return [pid for _, pid in sorted(found)]


def daemon(home):
    return processes(home, [b"shadercd", b"shadercd-weakened"])[-1]


def workers(pid):
    with suppress(OSError, StopIteration):
        variables = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
        home = next(each[5:] for each in variables if each.startswith(b"HOME="))
        return processes(os.fsdecode(home), [b"shadercd-worker"])
    return []


class Process(subprocess.Popen):
    """Wine leaves a program's standard error open in every process that it starts, a daemon too.
    So the output is taken to end when the program does."""

    def communicate(self, input=None, timeout=None):
        if self.stdin and not self.stdin.closed:
            threading.Thread(target=self._stdin_write, args=[input], daemon=True).start()
        texts = {each: b"" for each in (self.stdout, self.stderr) if each and not each.closed}
        if self.poll() is None:
            self.collect(texts, timeout)
        self.wait()
        for stream in texts:
            os.set_blocking(stream.fileno(), False)
            texts[stream] += stream.read() or b""
            stream.close()
        return texts.get(self.stdout), texts.get(self.stderr)

    def collect(self, texts, timeout):
        with open(os.pidfd_open(self.pid), "rb") as ended:
            watched = [ended, *texts]
            while ended not in (ready := select.select(watched, [], [], timeout)[0]):
                if not ready:
                    raise subprocess.TimeoutExpired(self.args, timeout)
                for stream in ready:
                    texts[stream] += (part := getattr(stream, "read1", stream.read)(1 << 20))
                    if not part:
                        watched.remove(stream)
