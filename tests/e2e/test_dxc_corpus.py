"""Real shaders: every job gives the bytes and the diagnostics of the dxc program."""

import warnings

import pytest

import corpus
from harness import WINDOWS

VARIANTS = {
    "plain": "",
    "embedded": "-Zi -Qembed_debug",
    "pdb": "-Zi -Zsb -Fd out/{}/",
    "spirv-source": "-spirv -fspv-debug=vulkan-with-source",
}

HEAP_LAYOUTS = ["tcache_count=7", "tcache_count=0", "tcache_count=2", "mxfast=0",
                "mmap_threshold=0"]


def dxc_can_give(site, dxc, words, path, contents):
    """For a few shaders, the bytes that dxc gives depend on its heap's addresses."""
    for layout in HEAP_LAYOUTS * 20:
        site.run(dxc, *words, env={"GLIBC_TUNABLES": f"glibc.malloc.{layout}"})
        if site.read(path) == contents:
            warnings.warn(f"dxc is not deterministic on: {' '.join(words)}")
            return True
    return False


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", corpus.list_names("dxc"))
def test_every_job_matches_dxc(site, dxc, name, variant):
    if WINDOWS and variant != "plain":
        pytest.skip("on Linux only: the dxc program")
    # dxc refuses -Fd with -spirv, so those jobs make DXIL in that variant.
    commands = [[word for word in words if variant != "pdb" or word != "-spirv"]
                + VARIANTS[variant].format(number).split() + ["-Fo", f"out/{number}/object"]
                for number, words in enumerate(corpus.jobs(name))]
    answers = corpus.real_answers(dxc, commands)
    corpus.link_corpus(site.dir)
    for number in range(len(commands)):
        (site.dir / f"out/{number}").mkdir(parents=True)

    done = site.batch([["dxc", *words] for words in commands], status=None, timeout=3600)

    ours = {f"out/{path}": data for path, data in corpus.files_under(site.dir / "out").items()}
    theirs = {path: data for answer in answers for path, data in answer["files"].items()}
    assert theirs
    assert ours.keys() == theirs.keys()
    for path in (path for path in ours if ours[path] != theirs[path]):
        assert dxc_can_give(site, dxc, commands[int(path.split("/")[1])], path, ours[path]), path
    assert (done.returncode == 0) == all(answer["status"] == 0 for answer in answers)
    # Jobs finish in any order. Take each one's text away; the summary is what remains.
    rest = done.stderr
    texts = [answer["stderr"] for answer in answers if answer["status"] >= 0]
    for text in sorted(texts, key=len, reverse=True):
        assert text in rest
        rest = rest.replace(text, b"", 1)
    assert b"warning:" not in rest
