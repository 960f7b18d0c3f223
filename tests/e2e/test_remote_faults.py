"""A server in trouble costs a warning, and never a build."""

import signal
import socket
import threading

import pytest

from harness import PATIENCE, linux_only, wait_for_exit, wait_until
from studio import build, finish_build, start_build, tinted, wait_for, warnings

pytestmark = linux_only("Redis")


def assert_warned_once(site, errors, cause):
    line, = [line for line in errors.splitlines() if "warning" in line]
    logged, = warnings(site)
    assert cause in line and cause in logged, (line, logged)


def test_a_server_that_is_down_is_used_once_it_is_up(studio):
    studio.start_server().kill()
    site = studio.machine()
    assert_warned_once(site, build(site, 4), "connection refused")
    assert "connection refused" in site.cli("status").out
    assert "connection refused" in site.cli("doctor", status=1).out
    studio.server.start()
    wait_for(site, connected=True)
    assert "warning" not in build(site, 6)
    wait_for(site, writes=2)
    assert len(warnings(site)) == 1 and "event=redis-connected" in site.daemon.log.read_text()


def test_only_the_first_of_many_commands_warns(studio):
    studio.start_server().kill()
    site = studio.machine()
    assert ["warning" in site.cli(*tinted(number)).err for number in range(3)] == [
        True, False, False]


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_a_server_that_dies_or_freezes_in_mid_build(studio, blow):
    proxy = studio.proxy()
    site = studio.machine(url=proxy.url, wait_ms=100000 if blow == signal.SIGKILL else 3000)
    build(site, 2)
    proxy.flowing.clear()
    running = start_build(site, 8)
    wait_until(lambda: site.jobs()["reused"] == 2)
    studio.server.process.send_signal(blow)
    proxy.flowing.set()
    assert_warned_once(site, finish_build(site, running, 8), proxy.url)


def test_a_frozen_server_is_given_up_and_does_not_hold_up_a_stop(studio):
    site = studio.machine(timeout_ms=2000)
    wait_for(site, connected=True)
    studio.server.process.send_signal(signal.SIGSTOP)
    assert_warned_once(site, build(site, 4), "did not answer within 2000 ms")
    studio.server.process.send_signal(signal.SIGCONT)
    wait_for(site, connected=True)
    studio.server("CLIENT", "PAUSE", 100000, "WRITE")
    build(site, 6)
    site.stop()
    assert site.daemon.wait(PATIENCE) == 0


def test_a_slow_servers_late_answers_are_still_used(studio):
    first = studio.machine()
    build(first, 6)
    first.stop()
    proxy = studio.proxy()
    site = studio.machine(url=proxy.url, wait_ms=20)
    wait_for(site, connected=True)
    proxy.flowing.clear()
    with site.frozen_workers():
        running = start_build(site, 6)
        site.wait_for_jobs(1, 5)
        proxy.flowing.set()
        site.wait_for_jobs(1, 0)
    errors = finish_build(site, running, 6)
    assert "1 compiled, 5 reused" in errors
    assert_warned_once(site, errors, "(redis.wait_ms)")


def test_a_full_server_is_still_read(studio):
    first = studio.machine()
    build(first, 2)
    first.stop()
    studio.server("CONFIG", "SET", "maxmemory", 1)
    site = studio.machine()
    errors = build(site, 4)
    wait_for(site, errors=2, hits=2, writes=0)
    assert_warned_once(site, errors if "warning" in errors else build(site, 4), "it is full")


def test_a_flush_or_a_closed_connection_is_mended(studio):
    site = studio.machine()
    build(site, 2)
    wait_for(site, writes=2)
    studio.server("FLUSHALL")
    studio.server("CLIENT", "KILL", "TYPE", "normal")
    wait_until(lambda: studio.server("CLIENT", "LIST").count(b"cmd=ping") == 2)
    wait_for(site, connected=True)
    build(site, 4)
    site.stop()
    assert len(studio.server.keys("*")) == 2


def test_reconnecting_does_not_keep_an_idle_daemon_alive(studio):
    server = studio.start_server("--timeout", 1)
    wait_for_exit(studio.site(config={"idle_seconds": 5}).status()["pid"])
    assert server.calls("ping") > 3  # ours, and the daemon's first two


@pytest.mark.parametrize("answer", [b"HTTP/1.1 400 Bad Request\r\n\r\n", b"*2000000000\r\n",
                                    b"+PONG\r\n" + b"*1\r\n" * 100])
def test_something_else_on_the_port(studio, answer):
    """The stand-in only gives that answer."""
    def serve():
        connections.append(listener.accept()[0])
        connections[0].sendall(answer)

    connections = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        site = studio.machine(url=f"redis://127.0.0.1:{listener.getsockname()[1]}", read_only=True)
        assert_warned_once(site, build(site, 1), "is it a Redis server?")
        site.stop()
    connections[0].close()
