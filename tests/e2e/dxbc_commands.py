"""The commands that the DXBC tests run on a site."""

import pytest

import corpus
from harness import DXC

needs_dxc = pytest.mark.skipif(not DXC, reason="SHADERCD_DXC is not set")


def convert(site, container, target):
    site.cli("convert", site.write("in.dxbc", container), "--to", target, "-o", "converted")
    return site.read("converted")


def refusal(site, container, target, status=1):
    done = site.cli("convert", site.write("in.dxbc", container), "--to", target, "-o", "refused",
                    status=status)
    assert not (site.dir / "refused").exists()
    return done.err


def disassemble(site, dxc, dxil):
    return site.run(dxc, "-dumpbin", site.write("listed.dxil", dxil)).out


def corpus_paths(name):
    if not corpus.CORPUS or not (corpus.CORPUS / f"jobs-{name}.txt").exists():
        pytest.skip(f"SHADERCD_CORPUS has no jobs-{name}.txt")
    return [corpus.CORPUS / path for (path,) in corpus.jobs(name)]
