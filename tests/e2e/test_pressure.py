"""Limits make clients wait, and a shortage passes without harm."""

import os
import resource
import signal
import sys
import threading
from contextlib import ExitStack, suppress

import pytest

from harness import (FRAGMENT, INCLUDER, SANITIZED, descendants, finish, linux_only, needs_root,
                     signal_all, wait_until)
from shared_host import KINDS, Host
from wire import EXAMPLES, Wire

pytestmark = linux_only("raw sockets and resource limits")

MEBIBYTE = 1 << 20
PADDED = FRAGMENT % 1 + "//" + "x" * MEBIBYTE + "\n"


@pytest.fixture(params=KINDS)
def host(make_site, request):
    host = Host(make_site, request.param)
    for site in (host.ann, host.bob):
        site.write("a.frag", FRAGMENT % 1)
    return host


def assert_is_served(site):
    assert site.compile("a.frag", "--no-cache") == site.glslc("a.frag")


def flood(wire, source, count, **fields):
    """Sends from a thread, since the daemon may stop reading."""
    def send():
        with suppress(OSError):
            for number in range(1, count + 1):
                wire.submit(number, source, **{"no_cache": True, **fields})

    threading.Thread(target=send, daemon=True).start()


def test_a_tenant_runs_no_more_jobs_at_once_than_its_quota(host):
    host.serve(workers=3, tenant={"quota": {"workers": 1}})
    with Wire(host.ann) as ann, Wire(host.bob) as bob, host.admin.frozen_workers():
        flood(ann, FRAGMENT % 1, 5)
        flood(bob, FRAGMENT % 1, 5)
        host.admin.wait_for_jobs(running=2, waiting=8)


def test_a_tenant_past_its_connections_waits_and_others_do_not(host):
    host.serve(tenant={"quota": {"connections": 1}})
    with Wire(host.ann, start=False):
        with Wire(host.ann, greet=False, start=False) as extra:
            assert extra.receive()[0]["type"] == "busy"
        waiting = host.ann.start(host.ann.program, "compile", "a.frag", "-o", "a.spv")
        assert_is_served(host.bob)
        assert waiting.poll() is None
    finish(waiting)


def test_the_python_client_waits_for_a_connection_too(site):
    site.configure("limits:\n  connections: 1\n")
    site.write("a.frag", FRAGMENT % 1)
    site.serve()
    with Wire(site, start=False):
        clients = [site.start(sys.executable, EXAMPLES / "shadercd.py", "a.frag") for _ in range(8)]
    assert [finish(client) for client in clients] == [""] * 8
    assert site.read("a.frag.spirv") == site.glslc("a.frag")


def test_the_operator_gets_in_when_tenants_hold_every_connection(host):
    host.serve(limits={"connections": 1})
    with Wire(host.ann, start=False), Wire(host.bob, greet=False, start=False) as extra:
        assert extra.receive()[0]["type"] == "busy"
        assert host.admin.status()["connections"] == 2


@pytest.mark.parametrize("settings", [{"tenant": {"quota": {"jobs": 10}}},
                                      {"limits": {"jobs": 10}}], ids=["tenant", "in all"])
def test_jobs_past_the_limit_stay_unread_and_are_served_later(host, settings):
    host.serve(workers=1, **settings)
    with Wire(host.ann) as ann, Wire(host.bob) as bob:
        with host.admin.frozen_workers():
            flood(ann, FRAGMENT % 1, 200)
            assert ann.receive()[0]["type"] == "pong"
            host.admin.wait_for_jobs(running=1, waiting=9)
            flood(bob, FRAGMENT % 1, 1)
            host.admin.wait_for_jobs(running=1, waiting=10)
        assert [ann.result()[0]["status"] for _ in range(200)] == ["ok"] * 200


@pytest.mark.parametrize("settings", [{"tenant": {"quota": {"buffer_mib": 4}}},
                                      {"limits": {"buffer_mib": 4}}], ids=["tenant", "in all"])
def test_bytes_past_the_limit_stay_unread_and_are_served_later(host, settings):
    host.serve(workers=1, **settings)
    with Wire(host.ann) as ann:
        with host.admin.frozen_workers():
            flood(ann, PADDED, 16)
            assert ann.receive()[0]["type"] == "pong"
            assert 4 * MEBIBYTE <= host.admin.status()["buffered_bytes"] < 7 * MEBIBYTE
        assert [ann.result()[0]["status"] for _ in range(16)] == ["ok"] * 16
    wait_until(lambda: host.admin.status()["buffered_bytes"] < 1000, "the bytes to be given back")


def test_a_batch_larger_than_every_limit_still_ends(host):
    host.serve(tenant={"quota": {"jobs": 3, "buffer_mib": 1}})
    for number in range(8):
        host.ann.write(f"{number}.glsl", f"#define TINT {number}\n//" + "x" * MEBIBYTE)
        host.ann.write(f"{number}.frag", INCLUDER % f"{number}.glsl")
    _, outputs = host.ann.produce_all([["glslc", f"{number % 8}.frag", f"-DUNUSED={number}", "-o"]
                                       for number in range(64)], status=0)
    assert outputs[56:] == outputs[:8] and outputs[7] == host.ann.glslc("7.frag")


def test_clients_that_stall_hold_no_worker_and_are_dropped(host):
    host.serve(workers=1, limits={"client_seconds": 1})
    with Wire(host.ann) as half, Wire(host.ann) as mute, Wire(host.ann) as deaf:
        half.socket.sendall(b"SCD1")
        flood(mute, INCLUDER % "never.glsl", 20)
        flood(deaf, PADDED, 30, options=[["debug", "true"]])
        assert mute.receive()[0]["type"] == "read"
        assert_is_served(host.bob)
        wait_until(lambda: host.daemon.log.read_text().count("event=client-dropped") == 3)
        host.admin.wait_for_jobs(running=0)
    assert host.admin.jobs()["compiled"] < 25


@pytest.mark.skipif(SANITIZED, reason="ASan's own memory would count")
def test_large_jobs_take_turns_when_there_is_memory_for_only_one(site):
    site.configure("workers: 4\nlimits:\n  memory_mib: 128\n")
    site.serve_hostile()
    site.write("large.spvasm", "hold 80")
    _, reports = site.convert_all(["large.spvasm"] * 6, "spirv", "--no-cache")
    spans = sorted([int(time) for time in report.split()[1:]] for report in reports)
    assert all(earlier[1] <= later[0] for earlier, later in zip(spans, spans[1:]))
    assert "128 MiB of memory (limits.memory_mib)" in site.refuse_to(
        3, site.write("huge.spvasm", "hold 200"), "spirv")


def test_1000_connections_at_once_are_served(site):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    expected = [site.glslc(site.write("a.frag", FRAGMENT % value)) for value in range(4)]
    site.status()
    with ExitStack() as stack:
        wires = [stack.enter_context(Wire(site, start=False)) for _ in range(1000)]
        assert site.status()["connections"] == 1001
        for number, wire in enumerate(wires):
            wire.submit(1, FRAGMENT % (number % 4), no_cache=number % 5 == 0)
        assert [wire.result()[1][1] for wire in wires] == expected * 250


def lower_limit(pids, kind, most):
    """Gives the function that puts it back."""
    old = {pid: resource.prlimit(pid, kind) for pid in pids}
    for pid in pids:
        resource.prlimit(pid, kind, (most, old[pid][1]))
    return lambda: [resource.prlimit(pid, kind, old[pid]) for pid in pids]


def test_with_few_descriptors_a_crowd_is_served_in_turns(site):
    site.write("a.frag", FRAGMENT % 1)
    site.serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)))
    clients = [site.start(site.program, "compile", "a.frag", "--no-cache", "-o", f"{number}.spv")
               for number in range(64)]
    assert [finish(client) for client in clients] == [""] * 64
    assert {site.read(f"{number}.spv") for number in range(64)} == {site.glslc("a.frag")}


def test_with_no_descriptors_left_work_waits_until_there_are_some(site):
    site.write("a.frag", FRAGMENT % 1)
    daemon = site.serve()
    with Wire(site) as wire:
        restore = lower_limit([daemon.pid], resource.RLIMIT_NOFILE, 3)
        wire.submit(1, FRAGMENT % 1, no_cache=True)
        newcomer = site.start(site.program, "compile", "a.frag", "-o", "a.spv")
        wait_until(lambda: wire.send("ping") or wire.receive()[0]["type"] == "pong"
                   and "event=starved" in daemon.log.read_text())
        restore()
        assert wire.result()[1][1] == site.glslc("a.frag")
    assert finish(newcomer) == "" and daemon.poll() is None


@needs_root
def test_with_no_processes_left_work_waits_until_there_are_some(site):
    site.write("a.frag", FRAGMENT % 1)
    site.become(54350)
    daemon = site.serve(site.program.with_name("shadercd"),
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NPROC, (32, 32)))
    wait_until(lambda: len(descendants(daemon.pid)) == 1)
    # Its limit counts every process of its user.
    hogs = [site.start("sleep", "600") for _ in range(32)]
    client = site.start(site.program, "compile", "a.frag", "-o", "a.spv")
    wait_until(lambda: "event=starved" in daemon.log.read_text())
    signal_all([hog.pid for hog in hogs], signal.SIGKILL)
    for hog in hogs:
        hog.wait()
    assert finish(client) == "" and site.read("a.spv") == site.glslc("a.frag")
    assert os.path.exists(f"/proc/{daemon.pid}")
