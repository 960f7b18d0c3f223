"""What an operator relies on: systemd, logs, metrics, reloading, status and doctor."""

import json
import re
import select
import signal
import socket
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness import (CLI, DAEMON, FRAGMENT, PATIENCE, ROOT, children, finish, linux_only,
                     wait_for_exit, wait_until)
from redis_server import reserve_port
from wire import Wire


@pytest.fixture
def site(site):
    site.write("a.frag", FRAGMENT % 1)
    return site


def start_compile(site):
    return site.start(CLI, "compile", "a.frag", "--no-cache", "-o", "a.spv")


@linux_only("systemd")
def test_systemd_starts_it_for_the_first_client_and_hears_how_it_is(site):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(site.home / "notify"))
        manager.settimeout(PATIENCE)
        passed_on = [f"--setenv={name}" for name in site.env if name != "SHADERCD_SOCKET"]
        daemon = site.start("systemd-socket-activate", "--listen", site.socket, *passed_on,
                            f"--setenv=NOTIFY_SOCKET={site.home}/notify", DAEMON)
        assert daemon.stderr.readline().startswith(b"Listening")
        assert site.compile("a.frag") == site.glslc("a.frag")
        assert site.status()["pid"] == daemon.pid
        site.cli("reload")
        daemon.terminate()
        assert [manager.recv(99) for _ in range(4)] == [
            b"READY=1", b"RELOADING=1", b"READY=1", b"STOPPING=1"]
    finish(daemon)
    assert site.socket.is_socket()


def test_a_failed_job_is_one_log_line_whatever_its_name(site):
    daemon = site.serve()
    name = 'a" level=info\ntime=0 \x1b[2J\\\u0085\u2028é'
    with Wire(site) as wire:
        wire.submit(1, FRAGMENT % 1)
        wire.submit(2, FRAGMENT % "oops", name + "\udcff.frag")
        assert {wire.result()[0]["status"] for _ in range(2)} == {"ok", "compile-error"}
    site.stop()
    _, line = daemon.log.read_text().splitlines()
    fields = dict(re.findall(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)', line))
    assert list(fields) == ["time", "level", "event", "tenant", "path", "status"]
    assert json.loads(fields["path"]) == name + "\ufffd.frag" and line.isprintable()


@linux_only("raw sockets")
def test_a_failure_is_in_the_log_before_its_client_hears_of_it(site):
    log = site.start(DAEMON).stderr
    assert b"event=ready" in log.readline()
    with Wire(site) as wire, select.epoll() as arrivals:
        arrivals.register(log, select.EPOLLIN)
        arrivals.register(wire.socket, select.EPOLLIN)
        wire.submit(1, FRAGMENT % "oops")
        wait_until(lambda: len(select.select([log, wire.socket], [], [], 0)[0]) == 2)
        # epoll lists descriptors in the order in which they became readable.
        assert [number for number, _ in arrivals.poll()] == [log.fileno(), wire.socket.fileno()]
        assert b"event=job-failed" in log.readline()
        assert wire.result()[0]["status"] == "compile-error"


def listening_addresses(pid):
    inodes = {link.readlink().name for link in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for table in ("tcp", "tcp6") if Path(f"/proc/net/{table}").exists()
            for line in Path(f"/proc/net/{table}").read_text().splitlines()[1:]]
    return [row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in inodes]


def test_metrics_are_off_unless_configured(site):
    assert listening_addresses(site.serve().pid) == []


@linux_only("signals and forked workers")
def test_metrics_count_the_queue_latency_reuse_and_crashes(site):
    def fetch(path="metrics"):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{port}/{path}") as page:
            return list(text_string_to_metric_families(page.read().decode()))

    def value(name, **labels):
        return next(sample.value for family in fetch() for sample in family.samples
                    if (sample.name, sample.labels) == (f"shadercd_{name}", labels))

    with reserve_port() as holder:
        port = holder.getsockname()[1]
        site.configure(f"workers: 1\nmetrics:\n  port: {port}\n")
        with socket.create_server(("127.0.0.1", port)):
            assert "address already in use" in site.run(DAEMON, status=4).err
        assert listening_addresses(site.serve_hostile().pid) == ["0100007F"]
    for _ in range(3):
        site.compile("a.frag")
    site.refuse_to(3, site.write("act.spvasm", "crash now"), "spirv")
    assert [value("jobs_reused_total"), value("crashes_total"), value("jobs_total", status="ok"),
            value("job_seconds_bucket", le="+Inf"), value("job_seconds_count")] == [2, 1, 3, 4, 4]
    with site.frozen_workers():
        for _ in range(3):
            start_compile(site)
        site.wait_for_jobs(running=1, waiting=2)
        assert [value("queue_depth"), value("jobs_running")] == [2, 1]
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert not [family.name for family in fetch() if family.name not in manual]
    with pytest.raises(urllib.error.HTTPError, match="404"):
        fetch("other")


@linux_only("signals and forked workers")
def test_sighup_brings_a_new_base_worker_while_running_jobs_finish(site):
    site.configure("workers: 1\n")
    daemon = site.serve()
    site.compile("a.frag")
    old_base, = children(daemon.pid)
    with site.frozen_workers():
        client = start_compile(site)
        site.wait_for_jobs(running=1)
        site.configure("workers: 2\n")
        daemon.send_signal(signal.SIGHUP)
        wait_until(lambda: site.status()["workers"] == 2)
        assert site.compile("a.frag", "-O") == site.glslc("a.frag", "-O")
        assert client.poll() is None
    assert finish(client) == "" and site.read("a.spv") == site.glslc("a.frag")
    wait_for_exit(old_base)


@pytest.mark.parametrize("text, cause", [
    ("wrokers: 5\n", "did you mean 'workers'?"),
    ("workers: 5\ncache:\n  enabled: false\n", "'cache.enabled' takes a restart"),
    ("workers: 5\nshaderc: nowhere\n", "cannot use shaderc at"),
    ("workers: 5\ntoolchains: {next: {dxc: nowhere}}\n", "DXC was not found at"),
    pytest.param("workers: 5\ntenants:\n  a: {socket: config.yaml, users: 0}\n", "is in the way",
                 marks=linux_only("socket files")),
])
def test_a_bad_config_keeps_the_old_one(site, text, cause):
    site.configure("workers: 3\n")
    daemon = site.serve()
    site.configure(text)
    assert cause in site.cli("reload", status=2).err
    assert cause in daemon.log.read_text() and site.status()["workers"] == 3
    assert site.compile("a.frag") == site.glslc("a.frag")


def test_a_compiler_that_was_missing_from_the_start_does_not_stop_a_reload(site):
    site.configure("toolchains: {next: {dxc: nowhere}}\n")
    site.serve()
    site.configure("toolchains: {next: {dxc: nowhere}}\nworkers: 5\n")
    site.cli("reload")
    assert site.status()["workers"] == 5


@linux_only("signals and forked workers")
def test_status_shows_who_runs_what_and_watch_follows_it(site):
    site.serve()
    with site.frozen_workers():
        watcher = site.start(CLI, "status", "--watch")
        assert watcher.stdout.readline().startswith(b"shadercd ")
        source = site.write("b\x1b[2J.frag", FRAGMENT % 2)
        client = site.start(CLI, "compile", source.name, "-o", "b.spv")
        line = next(line for line in watcher.stdout if b".frag" in line).decode()
    assert re.fullmatch(rf" +\d+\.\d s  owner  pid {client.pid}  b\\u001b\[2J\.frag\n", line)
    watcher.send_signal(signal.SIGINT)
    finish(watcher)


def test_doctor_finds_nothing_wrong_with_the_defaults(site):
    findings = site.cli("doctor").out
    assert re.findall(r"^\w+ +(\w+)", findings, re.M) == [
        "socket", "sandbox", "shaderc", "dxc", "cache"]
    assert "PROBLEM" not in findings


@pytest.mark.parametrize("config, environment, status, subject, remedy", [
    ("sandbox: false\n", {}, 1, "sandbox", "remove 'sandbox: false'"),
    ("", {"SHADERCD_DXC": "/absent.so"}, 1, "dxc", "SHADERCD_DXC"),
    ("", {"SHADERCD_CACHE_DIR": "../config.yaml/cache"}, 1, "cache", "the right to write"),
    ("wrokers: 1\n", {}, 4, "socket", "did you mean 'workers'?"),
])
def test_doctor_says_how_to_mend_what_it_finds(site, config, environment, status, subject, remedy):
    site.configure(config)
    findings = site.cli("doctor", env=environment, status=status).out
    assert re.search(rf"^PROBLEM +{subject} .*{re.escape(remedy)}", findings, re.M), findings
