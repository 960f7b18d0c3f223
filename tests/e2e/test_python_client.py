"""The Python client in docs/examples, which is written from docs/protocol.md."""

import os
import re
import signal
import sys

import pytest

from harness import BUILD, FRAGMENT, INCLUDER, ROOT, linux_only, needs_root
from wire import EXAMPLES, Wire, shadercd

pytestmark = linux_only("the example client")

Job = shadercd.Job


@pytest.fixture
def client(site, monkeypatch):
    site.env["PATH"] = f"{BUILD}:{site.env['PATH']}"
    monkeypatch.setattr(os, "environ", site.env)
    monkeypatch.chdir(site.dir)
    site.write("a.frag", INCLUDER % "t.glsl")
    site.write("t.glsl", "#define TINT V\n")
    with shadercd.Client() as opened:
        yield opened


def test_the_script_finds_the_default_socket_and_reports_failures(site, client):
    done = site.run(sys.executable, EXAMPLES / "shadercd.py", "-DV=2", "a.frag", "absent.frag",
                    status=1, env={"SHADERCD_SOCKET": None})
    assert site.read("a.frag.spirv") == site.glslc("a.frag", "-DV=2")
    assert done.err.startswith("absent.frag: error: cannot open input file")


def test_pipelined_results_match_their_jobs(site, client):
    expected = [site.glslc("a.frag", f"-DV={i}") for i in range(3)]
    wanted = {client.submit(Job("a.frag", defines=[f"V={i % 3}"])): expected[i % 3]
              for i in range(1100)}
    assert {result.id: result.outputs["object"] for result in client.results()} == wanted


def test_files_from_memory_hide_those_on_disk(site, client):
    files = {"./b.frag": site.read("a.frag"), "t.glsl": b"#define TINT 5\n"}
    result = client.compile(Job("b.frag", files=files, outputs=["reflection"]))
    assert result.outputs["object"] == site.glslc("a.frag", "-DV=5")
    assert result.reads == ["b.frag", "t.glsl"] and b"colour" in result.outputs["reflection"]


def test_a_scope_is_one_snapshot_misses_included(site, client):
    site.write("b.frag", INCLUDER % "late.glsl")
    with client.scope():
        assert client.compile(Job("b.frag")).status == "compile-error"
        site.write("late.glsl", "#define TINT 1\n")
        assert client.compile(Job("b.frag")).status == "compile-error"
    assert client.compile(Job("b.frag")).status == "ok"


def test_a_job_that_cannot_be_sent_leaves_the_client_usable(site, client):
    with pytest.raises(TypeError):
        client.submit(Job("a.frag", defines=[object()]))
    with pytest.raises(shadercd.DaemonError):
        client.compile(Job("a.frag", defines=["V=\0"]))
    client.submit(Job(site.dir / "a.frag", defines=["V=1"]))
    assert [result.status for result in client.results()] == ["ok"]


def test_a_frozen_daemon_is_given_up_on(site, client, monkeypatch):
    pid = client.command("status")["pid"]
    monkeypatch.setattr(shadercd, "SILENT_SECONDS", 0.2)
    os.kill(pid, signal.SIGSTOP)
    try:
        with pytest.raises(shadercd.DaemonError, match="silent"):
            client.compile(Job("a.frag", defines=["V=1"]))
    finally:
        os.kill(pid, signal.SIGCONT)


def test_a_cancel_and_a_restart_leave_the_client_usable(site, client):
    with site.frozen_workers() as pid:
        job = client.submit(Job("a.frag", defines=["V=1"]))
        client.cancel(job)
        assert client.wait(job).status == "cancelled"
    site.stop()
    assert client.compile(Job("a.frag", defines=["V=1"])).status == "ok"
    assert client.command("status")["pid"] != pid


@needs_root
def test_another_users_socket_is_refused(site, client):
    programs = site.install()
    site.home.chmod(0o777)
    site.serve(programs / "shadercd", user=54321)
    with pytest.raises(shadercd.DaemonError, match="another user"):
        client.command("status")


def test_the_daemon_asks_once_in_a_scope_and_never_opens_the_path_itself(site):
    path = str(site.write("a.frag", "not what the client sends"))
    with Wire(site) as wire:
        for number in (1, 2):
            wire.send("job", id=number, scope=9, path=path, to="spirv", no_cache=True)
        assert wire.receive() == ({"type": "read", "id": 1, "scope": 9, "path": path}, [])
        wire.send("file", (FRAGMENT % 1).encode(), id=1, scope=9, path=path)
        assert [wire.receive()[0]["status"] for _ in range(2)] == ["ok", "ok"]


def test_the_document_states_every_limit_and_status():
    document = (ROOT / "docs/protocol.md").read_text()
    limits = re.findall(r"LIMIT_\w+ = (\d+),", (ROOT / "protocol/limits.h").read_text())
    statuses = re.findall(r'= \{"([\w-]+)"', (ROOT / "protocol/status.c").read_text())
    assert sorted(re.findall(r"\| (\d+)", document.split("## Limits")[1])) == sorted(limits)
    assert statuses and all(f"| `{name}` |" in document for name in statuses)
