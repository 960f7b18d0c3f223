"""The job lists in SHADERCD_CORPUS, and what the real compilers make of them."""

import hashlib
import os
import pickle
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import launch

CORPUS = Path(os.environ["SHADERCD_CORPUS"]) if os.environ.get("SHADERCD_CORPUS") else None
MEMORY = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "shadercd-tests"


def list_names(kind):
    """For parametrize: names such as glslc-samples, or one skipped case without a corpus."""
    lists = sorted(CORPUS.glob(f"jobs-{kind}*.txt")) if CORPUS else []
    skipped = pytest.param(None, marks=pytest.mark.skip(reason="SHADERCD_CORPUS is not set"))
    return [path.stem.removeprefix("jobs-") for path in lists] or [skipped]


def jobs(name):
    """Each job as its list of words. SHADERCD_CORPUS_STRIDE=N takes every Nth."""
    lines = (CORPUS / f"jobs-{name}.txt").read_text().splitlines()
    stride = int(os.environ.get("SHADERCD_CORPUS_STRIDE", "1"))
    return [line.split() for line in lines if line.strip()][::stride]


def link_corpus(folder):
    """Makes the corpus's relative paths work from this folder, where outputs can be written."""
    for entry in CORPUS.iterdir():
        if not (folder / entry.name).exists():
            (folder / entry.name).symlink_to(entry)


def files_under(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def _run_real(program, words):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        link_corpus(folder)
        for word in words:
            if word.startswith("out/"):
                (folder / os.path.dirname(word)).mkdir(parents=True, exist_ok=True)
        done = launch([program, *words], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = done.communicate()
        files = {f"out/{name}": data for name, data in files_under(folder / "out").items()}
        return {"status": done.returncode, "stdout": stdout, "stderr": stderr, "files": files}


def real_answers(program, commands):
    """Runs the real program on each list of words, whose outputs must lie under out/.

    Gives a dict for each, with status, stdout, stderr and files (from path to bytes). Answers are
    kept on disk until the program or the corpus changes, since a whole list takes minutes.
    """
    file = shutil.which(program) or f"{program}.exe"
    newest = max(path.stat().st_mtime_ns for path in CORPUS.rglob("*"))
    setting = (os.path.realpath(file), os.stat(file).st_mtime_ns, str(CORPUS), newest)
    MEMORY.mkdir(parents=True, exist_ok=True)

    def answer(words):
        path = MEMORY / hashlib.sha256(repr((setting, words)).encode()).hexdigest()
        if not path.exists():
            with tempfile.NamedTemporaryFile(dir=MEMORY, delete=False) as fresh:
                pickle.dump(_run_real(program, words), fresh)
            os.replace(fresh.name, path)
        return pickle.loads(path.read_bytes())

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(answer, [list(map(str, words)) for words in commands]))
