"""A folder in which to compile and convert, with a daemon of its own.

PYTEST_DONT_REWRITE: tests import it before they name it as a plugin.
"""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

CLI = os.environ.get("SHADERC_CLI", Path(__file__).parents[2] / "build" / "shaderc-cli")
CORPUS = Path(os.environ.get("SHADERCD_CORPUS", ""))
needs_corpus = pytest.mark.skipif(not CORPUS.name, reason="SHADERCD_CORPUS is not set")
needs_dxc = pytest.mark.skipif("SHADERCD_DXC" not in os.environ, reason="SHADERCD_DXC is not set")


def corpus_lines(pattern):
    lists = sorted(CORPUS.glob(f"jobs-{pattern}.txt"))
    if not lists:
        pytest.skip(f"the corpus has no jobs-{pattern}.txt")
    return [line for path in lists for line in path.read_text().splitlines() if line]


class Shop:
    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"SHADERCD_SOCKET": str(folder / "socket"),
                                         "SHADERCD_CACHE_DIR": str(folder / "cache")}

    def write(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def read(self, name):
        return (self.folder / name).read_bytes()

    def run(self, *arguments, cwd=None):
        return subprocess.run([CLI, *arguments], cwd=cwd or self.folder, env=self.environment,
                              capture_output=True, text=True, errors="replace")

    def produce(self, *arguments):
        done = self.run(*arguments, "-o", "product")
        assert done.returncode == 0, done.stderr
        return self.read("product")

    def compile(self, source, *options):
        return self.produce("compile", source, *options)

    def convert(self, source, target, *options):
        return self.produce("convert", source, "--to", target, *options)

    def refuse(self, status, source, target, *options):
        """Gives the messages of a conversion that must fail."""
        done = self.run("convert", source, "--to", target, *options, "-o", "refused")
        assert done.returncode == status and not (self.folder / "refused").exists(), done.stderr
        return done.stderr

    def batch(self, commands, cwd=None):
        """Each command ends with its output flag. A job that fails gives None."""
        paths = [self.folder / f"product-{i}" for i in range(len(commands))]
        for path in paths:
            path.unlink(missing_ok=True)
        lines = [shlex.join(map(str, [*words, path])) for words, path in zip(commands, paths)]
        done = self.run("batch", self.write("batch.txt", "\n".join(lines) + "\n"), cwd=cwd)
        return done, [path.read_bytes() if path.exists() else None for path in paths]

    def convert_all(self, sources, target, *options):
        return self.batch([["convert", path, "--to", target, *options, "-o"] for path in sources])


@pytest.fixture
def shop(tmp_path_factory):
    opened = Shop(tmp_path_factory.mktemp("shop"))
    yield opened
    opened.run("stop")
