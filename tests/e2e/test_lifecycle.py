"""Starting, stopping, dying and being replaced."""

import json
import os
import signal
import socket
import stat

import pytest

from harness import (CLI, DAEMON, FRAGMENT, children, descendants, finish, linux_only, needs_root,
                     processes_of, signal_all, wait_for_exit, wait_until)
from wire import Wire

STRANGER = {"user": 54321, "group": 54321, "extra_groups": []}


@pytest.fixture
def spirv(site):
    """What a.frag must become."""
    return site.glslc(site.write("a.frag", FRAGMENT % 1))


def start_compile(site, output="a.spv"):
    return site.start(CLI, "compile", "a.frag", "--no-cache", "-o", output)


def test_exactly_one_daemon_wins_when_many_clients_start_one(site):
    programs = site.install()
    clients = [site.start(programs / "shaderc-cli", "status", "--json") for _ in range(16)]
    assert len({json.loads(client.communicate()[0])["pid"] for client in clients}) == 1
    pid = site.status()["pid"]
    assert set(processes_of(programs)) <= {pid, *descendants(pid)}


@linux_only("descriptors")
def test_a_started_daemon_holds_none_of_the_callers_descriptors(site, spirv):
    ours, theirs = os.pipe()
    site.compile("a.frag", pass_fds=[theirs])
    os.close(theirs)
    os.set_blocking(ours, False)
    assert os.read(ours, 1) == b""
    os.close(ours)
    pid = site.status()["pid"]
    assert os.getsid(pid) == pid and os.readlink(f"/proc/{pid}/cwd") == "/"


def test_a_started_daemon_exits_when_idle_but_not_while_a_client_stays(make_site):
    idle, busy = make_site(), make_site()
    for site in (idle, busy):
        site.configure("idle_seconds: 3\n")
    with Wire(busy) as wire:
        pid = idle.status()["pid"]
        for each in [*descendants(pid), pid]:
            wait_for_exit(each)
        assert not idle.socket.exists()
        wire.send("ping")
        assert wire.receive()[0]["type"] == "pong"


@linux_only("socket files")
def test_a_stale_socket_is_no_obstacle(site, spirv):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(site.socket))
    assert site.compile("a.frag") == spirv


@linux_only("socket files")
def test_a_socket_that_cannot_be_made_is_status_4_with_the_cause(site, spirv):
    site.socket.write_text("precious")
    assert "not a socket" in site.refuse(4, "compile", "a.frag")
    assert site.socket.read_text() == "precious"
    assert "107 bytes" in site.refuse(4, "compile", "a.frag",
                                      env={"SHADERCD_SOCKET": site.home / ("s" * 108)})


def test_a_second_daemon_leaves_the_first_alone(site):
    first = site.serve()
    assert "another daemon answers" in site.run(DAEMON, status=4).err
    assert site.status()["pid"] == first.pid


def test_a_started_daemon_of_another_build_is_replaced(site, spirv):
    other = site.install(another_build=True)
    site.program = other / "shaderc-cli"
    old = site.status()
    site.program = CLI
    assert site.compile("a.frag") == spirv
    wait_for_exit(old["pid"])
    assert site.status()["build"] != old["build"]


@linux_only("descriptors")
def test_a_piped_source_survives_being_sent_to_a_second_daemon(site, spirv):
    site.run(site.install(another_build=True) / "shaderc-cli", "status")
    assert site.compile("/dev/stdin", "--stage", "fragment", input=site.read("a.frag")) == spirv


def test_a_foreground_daemon_of_another_build_is_refused_by_name(site, spirv):
    daemon = site.serve(site.install(another_build=True) / "shadercd")
    assert "the daemon is build" in site.refuse(4, "compile", "a.frag")
    assert daemon.poll() is None


@linux_only("socket files")
def test_the_default_socket_is_private_and_follows_the_build_and_the_config(make_site):
    site = make_site(SHADERCD_SOCKET=None)
    first = site.status()["socket"]
    assert first.startswith(f"{site.home}/") and site.status()["socket"] == first
    for path in (first, os.path.dirname(first)):
        assert stat.S_IMODE(os.stat(path).st_mode) & 0o077 == 0
    other = site.install(another_build=True) / "shaderc-cli"
    second = json.loads(site.run(other, "status", "--json").out)["socket"]
    site.configure("workers: 1\n")
    assert len({first, second, site.status()["socket"]}) == 3


@linux_only("the right to execute")
def test_a_daemon_that_cannot_be_run_is_passed_over(site, spirv):
    site.program = site.install() / "shaderc-cli"
    site.program.with_name("shadercd").chmod(0o644)
    assert site.compile("a.frag", env={"PATH": os.path.dirname(DAEMON)}) == spirv


def test_stop_starts_no_daemon(site):
    assert site.cli("stop").out == "no daemon was running\n"
    assert not site.socket.exists()


@pytest.mark.parametrize("how", ["stop", "SIGTERM"])
@linux_only("signals and forked workers")
def test_stopping_finishes_running_jobs_and_sends_waiting_ones_to_a_new_daemon(site, spirv, how):
    site.configure("workers: 1\n")
    daemon = site.serve()
    with site.frozen_workers():
        running = start_compile(site)
        site.wait_for_jobs(running=1)
        waiting = start_compile(site, "b.spv")
        site.wait_for_jobs(running=1, waiting=1)
        stopper = site.start(CLI, "stop") if how == "stop" else daemon.terminate()
        finish(waiting)
        assert running.poll() is daemon.poll() is None and (not stopper or stopper.poll() is None)
    for process in filter(None, (running, stopper, daemon)):
        finish(process)
    assert site.read("a.spv") == site.read("b.spv") == spirv
    assert site.jobs()["compiled"] == 1


@linux_only("signals and forked workers")
def test_a_killed_daemon_leaves_no_worker_and_its_job_is_retried(site, spirv):
    site.compile("a.frag")
    with site.frozen_workers() as pid:
        client = start_compile(site)
        site.wait_for_jobs(running=1)
        workers = descendants(pid)
        os.kill(pid, signal.SIGKILL)
        for worker in workers:
            wait_for_exit(worker)
    finish(client)
    assert len(workers) >= 3 and site.read("a.spv") == spirv


@pytest.mark.parametrize("depth", [1, 2], ids=["base worker", "template"])
@linux_only("signals and forked workers")
def test_a_killed_forker_is_replaced_and_its_job_runs_again(site, spirv, depth):
    site.compile("a.frag")
    with site.frozen_workers() as pid:
        client = start_compile(site)
        site.wait_for_jobs(running=1)
        victims = [pid]
        for _ in range(depth):
            victims = [child for each in victims for child in children(each)]
        signal_all(victims, signal.SIGKILL)
    finish(client)
    assert victims and site.read("a.spv") == spirv and site.status()["pid"] == pid


@linux_only("signals and forked workers")
def test_a_spare_process_that_was_killed_costs_no_job(site, spirv):
    site.compile("a.frag")
    base, = children(site.status()["pid"])
    for spare in wait_until(lambda: [job for each in children(base) for job in children(each)]):
        signal_all([spare], signal.SIGKILL)
        wait_for_exit(spare)
    assert site.compile("a.frag", "--no-cache") == spirv


@linux_only("signals and forked workers")
def test_templates_are_bounded(site):
    site.configure("templates: 2\n")
    for version in (430, 440, 450):
        site.compile(site.write("a.frag", FRAGMENT.replace("450", str(version)) % 1))
    assert site.status()["templates"] == 2


@needs_root
@linux_only("Wine has one user")
def test_the_daemon_refuses_another_user_even_on_an_open_socket(site):
    cli = site.install() / "shaderc-cli"
    site.home.chmod(0o777)
    site.status()
    assert "Permission denied" in site.run(cli, "status", status=4, **STRANGER).err
    site.socket.chmod(0o666)
    assert "this daemon serves only" in site.run(cli, "status", status=4, **STRANGER).err


@needs_root
@linux_only("Wine has one user")
def test_the_client_sends_nothing_to_another_users_daemon(site, spirv):
    programs = site.install()
    site.home.chmod(0o777)
    site.serve(programs / "shadercd", **STRANGER)
    assert "served by another user (54321)" in site.refuse(4, "compile", "a.frag")
    status = site.run(programs / "shaderc-cli", "status", "--json", **STRANGER)
    assert not any(json.loads(status.out)["jobs"].values())
    trusting = {"SHADERCD_SOCKET_OWNER": 54321}
    assert "this daemon serves only" in site.refuse(4, "compile", "a.frag", env=trusting)
