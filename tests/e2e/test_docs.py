"""The manual: its examples run, its links lead somewhere, and its config page is complete."""

import os
import re
import shutil

import pytest
import yaml

from harness import BUILD, DAEMON, DXC, PIXEL, ROOT, linux_only

pytestmark = linux_only("the manual's shell examples")

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("tests/*/README.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(),
                      re.MULTILINE | re.DOTALL)


def run_examples(site, page):
    scripts = blocks(page, "sh")
    assert scripts
    for script in scripts:
        site.run("bash", "-e", "-c", script, env={"PATH": f"{BUILD}:{os.environ['PATH']}"})


def test_the_guides_commands_run(site):
    shutil.copy(ROOT / "docs/examples/triangle.frag", site.dir)
    run_examples(site, "guide.md")
    assert site.read("mode-2.spv") == site.glslc("triangle.frag")
    assert b"fragment " in site.read("triangle.metal")


@pytest.mark.skipif(not DXC, reason="SHADERCD_DXC is not set")
def test_the_conversions_run(site):
    site.write("blur.comp", "#version 450\nlayout(local_size_x = 8) in;\nvoid main() {}\n")
    site.write("blur.spv", site.glslc("blur.comp"))
    site.write("sky.hlsl", PIXEL.replace("main", "Sky") % 2)
    run_examples(site, "conversions.md")
    assert site.read("blur.dxil").startswith(b"DXBC") and b"fragment " in site.read("sky.metal")


@pytest.mark.parametrize("page", ["config.md", "operating.md"])
def test_the_configs_are_accepted(site, page):
    text, *_ = blocks(page, "yaml")
    assert site.run(DAEMON, "--check", "--config", site.write("c.yaml", text)).err == ""


def test_the_manifest_gives_the_jobs_that_it_describes(site):
    text, = blocks("manifest.md", "yaml")
    for name in ("shaders/fx/a.vert", "lit.hlsl"):
        site.write(name, "")
    jobs = site.cli("build", site.write("shaders.yaml", text), "--dry-run").out.splitlines()
    assert len(jobs) == len(yaml.safe_load(text)["shaders"][0]["target"]) + 1 + 3 * 2


def test_the_config_page_has_every_key_with_its_default(site):
    page = (ROOT / "docs/config.md").read_text()
    keys = site.run(DAEMON, "--help").out.partition("their defaults:\n")[2].splitlines()
    assert len(keys) > 20
    for line in keys:
        row, = re.findall(rf"^\| [^|]*`{re.escape(line.split()[0])}`.*", page, re.MULTILINE)
        default = re.search(r"\((\d+|true|false)\)$", line)
        assert not default or f"| {default[1]} |" in row


def anchors(page):
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)}


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES
             for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text())]
    assert links
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, link)
