"""The shared cache, on a real server."""

import json
import os
import re
import signal
import urllib.request

import pytest

from harness import DAEMON, FRAGMENT, INCLUDER, PATIENCE, PIXEL, linux_only, needs_dxc, wait_until
from redis_server import reserve_port
from studio import build, finish_build, start_build, tinted, wait_for, warnings

pytestmark = linux_only("Redis")

RESULTS = "shadercd:default:results:*"


def fill(studio, count, **settings):
    first = studio.machine(**settings)
    build(first, count)
    first.stop()
    return first


def test_another_install_builds_with_nothing_compiled(studio):
    fill(studio, 6)
    holder = reserve_port()
    port = holder.getsockname()[1]
    second = studio.site(config={"metrics": {"port": port}})
    second.serve(second.install() / "shadercd")
    holder.close()
    assert "6 jobs: 0 compiled, 6 reused (6 from the shared cache), 0 failed" in build(second, 6)
    assert second.jobs().items() >= {"compiled": 0, "reused": 6, "remote_hits": 6}.items()
    assert "6 reused (6 from the shared cache)" in second.cli("status").out
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    metrics = opener.open(f"http://127.0.0.1:{port}/metrics").read().decode()
    assert "shadercd_jobs_remote_hits_total 6\n" in metrics
    assert "shadercd_redis_connected 1\n" in metrics

    # They are now in its own cache.
    lookups = studio.server.calls("mget")
    assert "0 compiled, 6 reused, 0 failed" in build(second, 6)
    assert studio.server.calls("mget") == lookups


def test_entries_are_compressed_and_expire(studio):
    first = studio.machine(expire_hours=2)
    first.write("long.frag", FRAGMENT % 1 + "// the same words\n" * 5000)
    output = first.compile("long.frag", "-g")
    first.stop()
    key, = studio.server.keys(RESULTS)
    assert studio.server("STRLEN", key) < len(output) / 10
    assert 3600 < studio.server("TTL", key) <= 7200


def test_permutations_are_shared_across_machines(studio):
    fill(studio, 2)
    second = studio.machine()
    second.write("elsewhere/other.frag", INCLUDER % "tint.glsl")
    second.write("elsewhere/tint.glsl", "// edited\n#define TINT VALUE\n")
    words = ["elsewhere/other.frag", "-DVALUE=1", "-DUNUSED=7"]
    done = second.batch([["glslc", *words, "-o", "a.spv", "-MD"]], "--explain")
    assert "reused: the shared cache holds" in done.err
    assert second.read("a.spv") == second.glslc(*words)
    assert b"elsewhere/tint.glsl" in second.read("a.spv.d")


def test_errors_and_reads_that_no_scan_foresees_are_shared(studio):
    first, second = studio.machine(), studio.machine()
    for site in first, second:
        site.write("bad.frag", FRAGMENT % "nothing")
        site.write("odd.frag", INCLUDER.replace('#include "%s"', '#inc\\\nlude "tint.glsl"\n'
                                                "#if __LINE__\n#endif"))
    errors = first.refuse(1, "compile", "bad.frag")
    output = first.compile("odd.frag", "-DVALUE=1")
    first.stop()
    assert len(studio.server.keys(RESULTS)) == 3  # one of them is a decision
    assert second.refuse(1, "compile", "bad.frag") == errors
    assert second.compile("odd.frag", "-DVALUE=1") == output
    assert second.status()["redis"]["hits"] == 3 and second.jobs()["compiled"] == 0
    second.write("tint.glsl", "#define TINT 5\n")
    assert second.compile("odd.frag", "-DVALUE=1") == second.glslc("odd.frag") != output


def test_the_optimizers_step_is_shared(studio):
    source = FRAGMENT.replace("void main", "float f(float x) { return x * x; }\n%s\nvoid main")
    calls = " + ".join(f"f(gl_FragCoord.x + {i})" for i in range(40))
    first, second = studio.machine(), studio.machine()
    first.compile(first.write("a.frag", source % ("float unused() { return 1; }", calls)), "-O")
    first.stop()
    second.write("a.frag", source % ("float unused() { return 2; }", calls))
    assert second.compile("a.frag", "-O") == second.glslc("a.frag", "-O")
    assert second.status()["redis"].items() >= {"misses": 1, "hits": 1}.items()


@needs_dxc
def test_hlsl_is_shared_between_daemons_with_the_same_compilers(studio, dxc):
    first, second, without = studio.machine(dxc=True), studio.machine(dxc=True), studio.machine()
    for site in first, second:
        site.write("a.hlsl", PIXEL % 2)
    first.run(dxc, "-T", "ps_6_0", "a.hlsl", "-Fo", "real.dxil")
    first.cli("dxc", "-T", "ps_6_0", "a.hlsl", "-Fo", "a.dxil")
    build(first, 1)
    first.stop()
    second.cli("dxc", "-T", "ps_6_0", "a.hlsl", "-Fo", "a.dxil")
    assert second.read("a.dxil") == first.read("real.dxil") and second.jobs()["remote_hits"] == 1
    assert "1 compiled" in build(without, 1)


def test_look_ups_are_pipelined_and_jobs_do_not_wait_for_writes(studio):
    site = studio.machine()
    wait_for(site, connected=True)
    studio.server("CLIENT", "PAUSE", 100000, "WRITE")
    build(site, 4)
    assert site.status()["redis"]["writes"] == 0

    # A runner that is about to be thrown away still delivers them.
    stop = site.start(site.program, "stop")
    wait_until(lambda: not site.socket.exists())
    assert stop.poll() is None
    studio.server("CLIENT", "UNPAUSE")
    assert stop.wait(PATIENCE) == 0 and len(studio.server.keys(RESULTS)) == 4

    second = studio.machine()
    wait_for(second, connected=True)
    studio.server.process.send_signal(signal.SIGSTOP)
    running = start_build(second, 4)
    wait_until(lambda: unread_bytes(studio.server.port) > 1000, "four look-ups of 300 bytes")
    studio.server.process.send_signal(signal.SIGCONT)
    assert "0 compiled" in finish_build(second, running, 4)


def unread_bytes(port):
    rows = [line.split() for line in open("/proc/net/tcp").readlines()[1:]]
    return sum(int(row[4].split(":")[1], 16) for row in rows if row[1].endswith(f":{port:04X}"))


@pytest.mark.parametrize("way", ["read_only", "public key"])
def test_a_reader_writes_nothing(studio, way):
    fill(studio, 2)
    mode = {"read_only": True} if way == "read_only" else {"key_file": studio.public_key}
    reader = studio.machine(send_source=True, **mode)
    assert "2 compiled, 2 reused" in build(reader, 4)
    assert reader.status()["redis"]["read_only"]
    reader.stop()
    assert len(studio.server.keys("*")) == 2 and not warnings(reader)


def test_damaged_moved_and_foreign_values_are_compiled_again(studio):
    server = studio.start_server()
    fill(studio, 6, key_file=studio.make_key("stranger")[0])
    foreign = {key: server("GET", key) for key in server.keys(RESULTS)}
    fill(studio, 6)
    keys = server.keys(RESULTS)
    values = [server("GET", key) for key in keys]
    assert list(foreign) == keys

    site = studio.machine(url=(proxy := studio.proxy()).url)
    wait_for(site, connected=True)
    proxy.flowing.clear()
    running = start_build(site, 6)
    site.wait_for_jobs(0, 6)
    flipped = values[0][:-9] + bytes([values[0][-9] ^ 1]) + values[0][-8:]
    for key, value in zip(keys, [flipped, values[1][:40], values[3], b"", foreign[keys[4]]]):
        server("SET", key, value)
    proxy.flowing.set()
    errors = finish_build(site, running, 6)
    assert "5 compiled, 1 reused" in errors and errors.count("warning") == 1
    assert "damaged, or not signed with the key of group 'default'" in errors
    assert len(warnings(site)) == 1
    site.stop()
    assert "0 compiled" in build(studio.machine(), 6)


def test_only_listed_trust_groups_use_the_server(studio):
    fill(studio, 2, group="studio")
    host = studio.site()
    tenants = {name: {"socket": f"{name}/socket", "users": os.geteuid(), "trust_group": name}
               for name in ("studio", "requests", "private")}
    tenants["alone"] = {"socket": "alone/socket", "users": os.geteuid()}
    studio.configure(host, {"tenants": tenants}, key_file=None, trust_groups={
        "studio": {"key_file": studio.key},
        "requests": {"group": "studio", "key_file": studio.public_key}})
    host.serve()

    def summary(tenant, count):
        return host.batch(map(tinted, range(count)),
                          env={"SHADERCD_SOCKET": host.home / tenant / "socket"}).err

    assert "2 compiled, 2 reused" in summary("requests", 4)
    assert "1 compiled, 2 reused" in summary("studio", 3)
    assert "2 compiled" in summary("private", 2) and "2 compiled" in summary("alone", 2)
    assert "2 compiled" in build(host, 2)
    host.stop()
    assert len(studio.server.keys("shadercd:studio:*")) == len(studio.server.keys("*")) == 3


def test_a_reader_can_use_a_replica(studio):
    fill(studio, 2)
    primary = studio.server
    primary("CONFIG", "SET", "repl-diskless-sync-delay", 0)
    replica = studio.start_server("--replicaof", "127.0.0.1", primary.port)
    wait_until(lambda: replica.info("replication")["master_link_status"] == "up")
    assert "0 compiled" in build(studio.machine(key_file=studio.public_key), 2)


def test_verify_and_no_cache_really_compile(studio):
    fill(studio, 1)
    site = studio.machine()
    assert "1 compiled" in site.batch([tinted(0)], "--no-cache").err
    assert studio.server.calls("mget") == 1
    assert "(1 from the shared cache)" in site.batch([tinted(0)], "--verify").err


def test_the_report_marks_remote_results(studio):
    first, site = studio.machine(), studio.machine()
    first.write("shaders.yaml", "shaders:\n  - {source: lit.frag, matrix: {VALUE: [0]}}\n")
    site.write("shaders.yaml", "shaders:\n  - {source: lit.frag, matrix: {VALUE: [0, 1]}}\n")
    first.cli("build")
    first.stop()
    assert "(1 from the shared cache)" in site.cli("build", "--report", "report.json").err
    jobs = json.loads(site.read("report.json"))["jobs"]
    assert {job["defines"][0]: job["remote"] for job in jobs} == {"VALUE=0": True, "VALUE=1": False}


def test_the_environment_alone_turns_it_on_and_picks_its_own_daemon(studio):
    fill(studio, 1, group="nightly")
    site = studio.site()
    site.configure("workers: 1\n")
    del site.env["SHADERCD_SOCKET"]
    plain = site.status()
    assert "redis" not in plain and "remote_hits" not in plain["jobs"]
    site.env.update(SHADERCD_REDIS=studio.server.url, SHADERCD_REDIS_GROUP="nightly",
                    SHADERCD_REDIS_KEY=open(studio.public_key).read())
    site.configure("workers: 1\nredis: {wait_ms: 100000}\n")
    assert "0 compiled" in build(site, 1)
    pids = {site.status()["pid"]}
    for name, value in [("SHADERCD_REDIS_GROUP", "other"), ("SHADERCD_REDIS", ""),
                        ("SHADERCD_REDIS_KEY", open(studio.key).read())]:
        pids.add(json.loads(site.cli("status", "--json", env={name: value}).out)["pid"])
    assert len(pids) == 4


def test_a_new_key_takes_effect(studio):
    site = studio.site(key_file=studio.public_key)
    assert site.status()["redis"]["read_only"]
    os.replace(studio.key, studio.public_key)
    assert not site.status()["redis"]["read_only"]


def test_a_reload_keeps_the_server_and_refuses_another(studio):
    site = studio.machine()
    studio.configure(site, {"workers": 2})
    site.cli("reload")
    build(site, 2)
    wait_for(site, writes=2)
    studio.configure(site, read_only=True)
    assert "'redis.read_only' takes a restart" in site.cli("reload", status=2).err
    assert re.search(r"^ok +redis +redis://127", site.run(site.program, "doctor").out, re.M)
    assert site.run(DAEMON, "--check").err == ""
