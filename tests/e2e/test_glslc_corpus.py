"""Every job of the corpus's glslc lists gives glslc's bytes and diagnostics, by every route."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import corpus


@pytest.mark.parametrize("name", corpus.list_names("glslc"))
def test_a_list_gives_what_glslc_gives(site, name):
    commands = [["glslc", *words, "-o", f"out/{i}.spv"]
                for i, words in enumerate(corpus.jobs(name))]
    real = corpus.real_answers("glslc", [words[1:] for words in commands])
    expected = {path: data for answer in real for path, data in answer["files"].items()}
    status = max(answer["status"] for answer in real)
    corpus.link_corpus(site.dir)

    def wrong_outputs():
        ours = {f"out/{path}": data for path, data in corpus.files_under(site.dir / "out").items()}
        shutil.rmtree(site.dir / "out")
        return [path for path in {*ours, *expected} if ours.get(path) != expected.get(path)]

    def check_batch(*flags):
        (site.dir / "out").mkdir()
        *lines, _ = site.batch(commands, *flags, status=status, timeout=None).err.splitlines()
        assert sorted(line for line in lines if not re.search(r"note: this job failed$", line)) == \
            sorted(line for answer in real for line in answer["stderr"].decode().splitlines())
        assert not wrong_outputs()

    def check_single_commands():
        (site.dir / "out").mkdir()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            ours = pool.map(lambda words: site.cli(*words, status=None, timeout=None), commands)
            for words, done, answer in zip(commands, ours, real):
                assert (done.returncode, done.stderr) == (answer["status"], answer["stderr"]), words
        assert not wrong_outputs()

    check_batch("--no-cache")
    check_batch()
    compiled = site.jobs()["compiled"]
    check_batch()
    check_single_commands()
    assert site.jobs()["compiled"] == compiled
    site.cli("cache", "clear")
    check_single_commands()
