"""What tenants of one daemon can and cannot do, as two users and as one user on two sockets."""

import os
import shutil
import stat

import pytest

from harness import DAEMON, FRAGMENT, INCLUDER, PATIENCE, finish, linux_only, needs_root, wait_until
from shared_host import KINDS, Host
from wire import Wire

pytestmark = linux_only("Wine has one user")


@pytest.fixture(params=KINDS)
def host(make_site, request):
    host = Host(make_site, request.param)
    for site in (host.ann, host.bob):
        site.write("a.frag", FRAGMENT % 1)
    return host


def explanation(site):
    done = site.cli("compile", "a.frag", "-o", "a.spv", "--explain")
    assert site.read("a.spv") == site.glslc("a.frag")
    return done.err


def start_compile(site):
    return site.start(site.program, "compile", "a.frag", "-o", "a.spv")


@needs_root
def test_only_the_configured_users_and_groups_are_admitted(make_site):
    host, member, stranger = Host(make_site, "two users"), make_site(), make_site()
    member.become(54333, groups=[54340])
    stranger.become(54334, groups=[54341])
    host.serve(tenant={"groups": [54340]})
    for site in (member, stranger):
        site.env["SHADERCD_SOCKET"] = host.socket_of("east")
    assert [site.status()["tenant"] for site in (host.ann, member)] == ["east/54331", "east/54333"]
    assert "does not admit this user" in stranger.cli("status", status=4).err
    admin_socket = {"SHADERCD_SOCKET": host.admin.socket}
    assert "Permission denied" in host.ann.cli("stop", status=4, env=admin_socket).err

    host.configure()
    host.admin.cli("reload")
    assert "does not admit this user" in member.cli("status", status=4).err


def test_stop_reload_and_clear_are_accepted_only_on_the_admin_socket(host):
    host.serve()
    explanation(host.ann)
    for command in (["stop"], ["reload"], ["cache", "clear"]):
        assert "only on the admin socket" in host.ann.cli(*command, status=2).err
    assert "reused" in explanation(host.ann)
    for command in (["reload"], ["cache", "clear"]):
        host.admin.cli(*command)
    assert "compiled" in explanation(host.ann)
    host.admin.stop()
    assert host.daemon.wait(PATIENCE) == 0


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_a_socket_directory_outlives_a_restart_and_clients_wait_for_it(host, end):
    host.serve()
    folder = os.path.dirname(host.socket_of("east"))
    inode = os.stat(folder).st_ino
    getattr(host.daemon, end)()
    host.daemon.wait(PATIENCE)
    client = start_compile(host.ann)
    host.serve()
    finish(client)
    assert os.stat(folder).st_ino == inode and host.admin.jobs()["compiled"] == 1


def test_a_socket_admits_other_users_from_the_moment_that_it_exists(host):
    host.configure()
    path = host.socket_of("east")
    for _ in range(10):
        daemon = host.admin.start(DAEMON)
        while not os.path.exists(path):
            assert daemon.poll() is None
        assert stat.S_IMODE(os.stat(path).st_mode) == 0o666
        host.admin.stop()
        assert daemon.wait(PATIENCE) == 0


def test_doctor_finds_a_socket_that_was_removed_and_a_reload_restores_it(host):
    host.serve()
    assert "lost_sockets" not in host.ann.status()
    shutil.rmtree(os.path.dirname(host.socket_of("east")))
    assert f"{host.socket_of('east')} was removed" in host.admin.cli("doctor", status=1).out
    host.admin.cli("reload")
    host.admin.cli("doctor")
    finish(start_compile(host.ann))


def test_a_tenant_neither_gets_nor_learns_of_anothers_results(host):
    host.serve()
    for site in (host.ann, host.bob, host.admin):
        site.write("a.frag", FRAGMENT % 1)
        assert "has not been compiled before" in explanation(site)
        assert "reused" in explanation(site)


def test_equal_jobs_in_flight_do_not_cross_tenants(host):
    host.serve(workers=2)
    with host.admin.frozen_workers():
        clients = [start_compile(site) for site in (host.ann, host.bob)]
        host.admin.wait_for_jobs(running=2)
    for client in clients:
        finish(client)
    assert host.admin.jobs()["compiled"] == 2


def test_one_trust_group_shares_results_until_a_reload_parts_it(host):
    host.serve(tenant={"trust_group": "studio"})
    assert "compiled" in explanation(host.ann) and "reused" in explanation(host.bob)
    with Wire(host.bob) as wire:
        host.configure()
        host.admin.cli("reload")
        assert wire.stream.read() == b""
    assert "compiled" in explanation(host.bob)


def test_a_tenant_sees_only_its_own_jobs_and_counts(host):
    host.serve()
    explanation(host.ann)
    with Wire(host.ann) as wire, host.admin.frozen_workers():
        wire.submit(1, FRAGMENT % 2, "unannounced.frag")
        host.admin.wait_for_jobs(running=1)
        seen = [site.cli("status").out + site.cli("status", "--json").out
                for site in (host.admin, host.ann, host.bob)]
    assert ["unannounced.frag" in text for text in seen] == [True, True, False]
    assert not any(host.bob.jobs().values())


def test_an_include_comes_from_the_tenant_who_asks_never_from_another(host):
    host.serve(tenant={"trust_group": "studio"})
    host.ann.write("tint.glsl", "#define TINT 1\n")
    source = host.ann.write("b.frag", INCLUDER % "tint.glsl")
    host.ann.compile(source)
    with Wire(host.bob) as wire:
        wire.submit(1, source.read_text(), str(source))
        while (frame := wire.receive())[0]["type"] == "read":
            wire.send("file", id=1, path=frame[0]["path"], error="missing")
    assert frame[0]["status"] == "compile-error"


def test_a_replay_bundle_is_kept_by_its_client_alone(host):
    host.serve(hostile=True)
    host.ann.refuse_to(3, host.ann.write("act.spvasm", "crash unannounced"), "spirv")
    bundle, = host.ann.cache.glob("replays/*")
    assert stat.S_IMODE(bundle.parent.stat().st_mode) == 0o700
    host.admin.stop()
    for path in [*host.admin.cache.rglob("*"), host.daemon.log]:
        assert b"unannounced" not in path.read_bytes()
    assert stat.S_IMODE(host.admin.cache.stat().st_mode) == 0o700


def queue_failing_jobs(wire, name, count):
    for number in range(1, count + 1):
        wire.submit(number, FRAGMENT % "oops", f"{name}.frag", no_cache=True)


def test_turns_go_evenly_to_tenants_and_then_to_their_connections(host):
    host.serve(workers=1)
    explanation(host.ann)
    with Wire(host.ann) as first, Wire(host.ann) as second, Wire(host.bob) as only:
        with host.admin.frozen_workers():
            for wire, name in ((first, "first"), (second, "second"), (only, "only")):
                queue_failing_jobs(wire, name, 20)
            host.admin.wait_for_jobs(running=1, waiting=59)
        order = wait_until(lambda: len(paths := host.failed_paths()) == 60 and paths)[:40]
    assert [order.count(f"{name}.frag") for name in ("first", "second", "only")] == [10, 10, 20]


def test_a_single_compile_overtakes_its_own_tenants_batch(host):
    host.serve(workers=1)
    explanation(host.ann)
    with Wire(host.ann) as batch, Wire(host.ann) as single:
        with host.admin.frozen_workers():
            queue_failing_jobs(batch, "batch", 50)
            host.admin.wait_for_jobs(running=1, waiting=49)
            queue_failing_jobs(single, "single", 1)
            host.admin.wait_for_jobs(running=1, waiting=50)
        order = wait_until(lambda: len(paths := host.failed_paths()) == 51 and paths)
    assert order.index("single.frag") == 1
