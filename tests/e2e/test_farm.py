"""The farm, on a real server. Frozen workers hold a job at a known place while a test acts."""

import signal

import pytest

import corpus
from harness import FRAGMENT, PIXEL, finish, linux_only, needs_dxc, wait_until
from studio import build, finish_build, start_build, tinted, wait_for, warnings

pytestmark = linux_only("Redis")


def stream_of(studio):
    stream, = studio.server.keys("*:streams:jobs:*")
    return stream


def on_the_farm(sender, lines, status=0, returned=None):
    """Runs a batch while another job holds the only local worker: to its end, or until `returned`
    returns."""
    with sender.frozen_workers():
        holder = sender.start(sender.program, *tinted(99), env={"SHADERCD_NO_CACHE": 1})
        sender.wait_for_jobs(1)
        running = sender.start(sender.program, "batch", sender.write_batch(lines))
        if returned:
            returned()
        else:
            wait_until(lambda: running.poll() is not None, "the farm to finish")
    finish(holder)
    return finish(running, status)


def test_distinct_jobs_are_compiled_on_the_farm_and_each_file_is_sent_once(studio):
    farm, sender = studio.farm(), studio.sender()
    lines = [[*tinted(number)[:-1], f"{number}-{copy}.spv", f"-DUNUSED={copy}", "-MD"]
             for copy in range(3) for number in range(8)]
    errors = on_the_farm(sender, lines)
    assert "24 jobs: 0 compiled, 8 on the farm, 16 reused, 0 failed" in errors
    assert sender.read("5-2.spv") == sender.glslc("lit.frag", "-DVALUE=5")
    assert b"tint.glsl" in sender.read("5-0.spv.d")
    assert sender.jobs()["remote"] == farm.jobs()["compiled"] == 8
    assert "8 on the farm" in sender.cli("status").out
    wait_for(sender, jobs_sent=8, writes=0)
    wait_for(farm, jobs_taken=8, writes=8)

    # Another sender finds the files there too.
    assert "2 on the farm" in on_the_farm(studio.sender(), [tinted(20), tinted(21)])
    wait_for(farm, writes=10)
    assert len(studio.server.keys("*:sources:*")) == 2 and studio.server.calls("set") == 2 + 10
    wait_until(lambda: studio.server("XLEN", stream_of(studio)) == 0)
    assert all(studio.server("TTL", key) != -1 for key in studio.server.keys("*"))
    assert "0 compiled, 8 reused, 0" in build(sender, 8)
    assert not warnings(farm) and not warnings(sender)


def test_diagnostics_conversions_and_both_optimizer_steps(studio):
    studio.farm()
    sender = studio.sender()
    calls = " + ".join(f"f(gl_FragCoord.x + {i})" for i in range(40))
    sender.write("heavy.frag", (FRAGMENT % calls).replace(
        "void main", "float f(float x) { return x * x; }\nvoid main"))
    sender.write("bad.frag", FRAGMENT % "nothing")
    sender.write("in.spv", sender.glslc("heavy.frag"))
    errors = on_the_farm(sender, ["glslc -O heavy.frag -o heavy.spv", "glslc bad.frag -o bad.spv",
                                  "convert in.spv --to msl -o out.metal"], status=1)
    assert "0 compiled, 2 on the farm, 0 reused, 1 failed" in errors
    assert sender.run("glslc", "bad.frag", status=1).err in errors
    assert sender.read("heavy.spv") == sender.glslc("-O", "heavy.frag")
    assert b"fragment " in sender.read("out.metal")


@needs_dxc
def test_hlsl_goes_only_to_a_farm_with_the_same_compilers(studio, dxc):
    other, farm, sender = studio.farm(), studio.farm(dxc=True), studio.sender(dxc=True)
    sender.write("include/scale.hlsli", "#define SCALE 3\n")
    sender.write("a.hlsl", '#include "scale.hlsli"\n' + PIXEL % "SCALE")
    words = ["-T", "ps_6_0", "-I", "include", "a.hlsl", "-Fo"]
    assert "1 on the farm" in on_the_farm(sender, [["dxc", *words, "a.dxil"]])
    sender.run(dxc, *words, "real.dxil")
    assert sender.read("a.dxil") == sender.read("real.dxil")
    assert (farm.jobs()["compiled"], other.jobs()["compiled"]) == (1, 0)


@pytest.mark.parametrize("reason", ["not allowed", "not deep enough", "another group",
                                    "other compilers"])
def test_source_stays_at_home(studio, reason):
    farm = studio.farm(**{"another group": {"group": "other"}, "other compilers": {
        "config": {"toolchains": {"old": {"dxc": "absent"}}}}}.get(reason, {}))
    sender = studio.sender(**{"not allowed": {"send_source": False},
                              "not deep enough": {"send_after_ms": 600000}}.get(reason, {}))
    with sender.frozen_workers():
        running = start_build(sender, 4)
        sender.wait_for_jobs(1, 3)
        wait_for(sender, misses=4)
        if reason in ("another group", "other compilers"):
            wait_until(lambda: studio.server.calls("xinfo|groups"))
    assert "4 compiled" in finish_build(sender, running, 4)
    assert not studio.server.keys("*:sources:*") and not studio.server.calls("xadd")
    assert farm.jobs()["compiled"] == 0 and not warnings(sender)


def test_one_farm_daemon_keeps_its_groups_apart(studio):
    keys = {name: studio.make_key(name)[0] for name in ("east", "west")}
    farm = studio.farm(key_file=None, trust_groups={
        name: {"key_file": key} for name, key in keys.items()})
    for name, key in keys.items():
        assert "1 on the farm" in on_the_farm(studio.sender(group=name, key_file=key), [tinted(0)])
        wait_until(lambda: studio.server.keys(f"shadercd:{name}:results:*"))
    assert farm.jobs()["compiled"] == 2


def test_a_full_server_takes_no_jobs(studio):
    studio.farm()
    sender = studio.sender()
    studio.server("CONFIG", "SET", "maxmemory", 1)
    errors = on_the_farm(sender, [tinted(0)], returned=lambda: wait_until(lambda: warnings(sender)))
    assert "1 compiled" in errors and "it is full" in warnings(sender)[0]
    assert sender.read("0.spv") == sender.glslc("lit.frag", "-DVALUE=0")


def test_a_dead_daemons_jobs_are_reclaimed(studio):
    doomed, sender = studio.farm(), studio.sender()
    with sender.frozen_workers():
        with doomed.frozen_workers():
            running = start_build(sender, 8)
            doomed.wait_for_jobs(1, 1)
            doomed.daemon.kill()
        heir = studio.machine("--farm", lease_ms=400)
        sender.wait_for_jobs(1, 0)
    assert "1 compiled, 7 on the farm" in finish_build(sender, running, 8)
    assert heir.jobs()["compiled"] == 7


@pytest.mark.parametrize("blow", ["straggles", "dies", "stops", "server dies", "server freezes"])
def test_the_build_is_finished_locally(studio, blow):
    farm, sender = studio.farm(), studio.sender()
    with farm.frozen_workers():
        with sender.frozen_workers():
            running = start_build(sender, 8)
            farm.wait_for_jobs(1, 1)
            {"straggles": lambda: None, "dies": farm.daemon.kill, "stops": farm.stop,
             "server dies": studio.server.kill,
             "server freezes": lambda: studio.server.process.send_signal(signal.SIGSTOP)}[blow]()
        assert "8 compiled" in finish_build(sender, running, 8)
        if blow == "straggles":
            farm.wait_for_jobs(0, 0)


@pytest.mark.skipif(not corpus.CORPUS, reason="SHADERCD_CORPUS is not set")
@pytest.mark.parametrize("blow", ["farm dies", "server dies", "server freezes", "values rot"])
def test_real_shaders_are_right_whatever_happens_in_mid_build(studio, blow):
    """Nothing is held still here, and the waits are the usual ones."""
    jobs = [[*words, "-o", f"out/{i}.spv"] for i, words in enumerate(corpus.jobs("glslc-ggml"))]
    jobs = jobs[::5]
    expected = [each["files"].popitem()[1] for each in corpus.real_answers("glslc", jobs)]
    farm, sender = studio.farm(), studio.sender(wait_ms=None, timeout_ms=None)
    corpus.link_corpus(sender.dir)
    lines = [["glslc", *words[:-1], f"{number}.spv"] for number, words in enumerate(jobs)]
    running = sender.start(sender.program, "batch", sender.write_batch(lines))
    wait_until(lambda: studio.server.calls("rpush") or running.poll() is not None)

    def rot():
        while running.poll() is None:
            for key in studio.server.keys("*:results:*") + studio.server.keys("*:sources:*"):
                studio.server("SETRANGE", key, 80, "rot")

    {"farm dies": farm.daemon.kill, "server dies": studio.server.kill, "values rot": rot,
     "server freezes": lambda: studio.server.process.send_signal(signal.SIGSTOP)}[blow]()
    finish(running)
    assert [sender.read(words[-1]) for words in lines] == expected
    if blow == "values rot":
        sender.cli("cache", "clear")
        assert "damaged" in sender.batch(lines).err
        assert [sender.read(words[-1]) for words in lines] == expected


def test_the_farm_can_win_a_race(studio):
    farm, sender = studio.farm(), studio.sender()
    with sender.frozen_workers():
        with farm.frozen_workers():
            holder = sender.start(sender.program, *tinted(99), env={"SHADERCD_NO_CACHE": 1})
            sender.wait_for_jobs(1)
            running = start_build(sender, 1)
            farm.wait_for_jobs(1)
            polls = studio.server.calls("xinfo|groups")
            wait_until(lambda: studio.server.calls("xinfo|groups") > polls + 1)
            holder.kill()
            sender.wait_for_jobs(1, 0)
        assert "1 on the farm" in finish_build(sender, running, 1)
        sender.wait_for_jobs(0, 0)


def test_a_cancelled_builds_jobs_are_dropped(studio):
    farm, sender = studio.farm(), studio.sender()
    with sender.frozen_workers(), farm.frozen_workers():
        running = start_build(sender, 8)
        farm.wait_for_jobs(1, 1)
        running.send_signal(signal.SIGINT)
        finish(running, 130)
        wait_until(lambda: studio.server("XLEN", stream_of(studio)) == 0)
        farm.wait_for_jobs(0, 0)
    assert farm.jobs()["compiled"] == 0


@pytest.mark.parametrize("blow", ["flush", "restart"])
def test_the_farm_recovers_in_mid_build(studio, blow):
    def sent():
        return sender.status()["redis"]["jobs_sent"]

    farm, sender = studio.farm(), studio.sender()
    with sender.frozen_workers():
        with farm.frozen_workers():
            running = start_build(sender, 8)
            farm.wait_for_jobs(1, 1)
            wait_until(lambda: sent() >= 6, "the two that were taken, and the backlog")
            before = sent()
            if blow == "flush":
                studio.server("FLUSHALL")
            else:
                studio.server.kill()
                studio.server.start()
            wait_until(lambda: sent() > before, "jobs to be sent again")
        sender.wait_for_jobs(1, 0)
    assert "7 on the farm" in finish_build(sender, running, 8)


def test_a_crash_on_the_farm_is_handed_back(studio):
    farm, sender = studio.farm(hostile=True), studio.sender(hostile=True)
    sender.write("act.spvasm", "crash ")
    errors = on_the_farm(sender, ["convert act.spvasm --to spirv -o out"], status=3,
                         returned=lambda: wait_until(lambda: farm.jobs()["failed"] == 1))
    assert "shaderc-cli replay" in errors and "crashed" in sender.daemon.log.read_text()


def test_a_limit_on_the_farm_is_handed_back(studio):
    farm, sender = studio.farm(config={"limits": {"job_memory_mib": 16}}), studio.sender()
    sender.write("long.frag", FRAGMENT.replace("}", "colour *= gl_FragCoord;\n" * 20000 + "}") % 1)
    errors = on_the_farm(sender, ["glslc long.frag -o long.spv"],
                         returned=lambda: wait_until(lambda: farm.jobs()["failed"] == 1))
    assert "1 compiled" in errors and "limits.job_memory_mib" in farm.daemon.log.read_text()
    assert sender.read("long.spv") == sender.glslc("long.frag")


def test_a_damaged_source_is_replaced(studio):
    first, sender = studio.farm(), studio.sender()
    on_the_farm(sender, [tinted(0)])
    first.stop()
    farm = studio.farm()
    for key in studio.server.keys("*:sources:*"):
        studio.server("SETRANGE", key, 70, "damage")
    errors = on_the_farm(sender, [tinted(1)], returned=lambda: wait_until(
        lambda: studio.server.calls("rpush") == 2 and not studio.server.keys("*:replies:*")))
    assert "1 compiled" in errors and "damaged" in warnings(farm)[0]
    assert "1 on the farm" in on_the_farm(sender, [tinted(2)])
    build(sender, 3)


def test_jobs_and_replies_need_the_groups_key(studio):
    farm, stranger = studio.farm(), studio.sender(key_file=studio.make_key("stranger")[0])
    errors = on_the_farm(stranger, [tinted(0)], returned=lambda: wait_until(lambda: warnings(farm)))
    assert "1 compiled" in errors and farm.status()["redis"]["jobs_taken"] == 0
    stranger.stop()
    studio.server("DEL", *studio.server.keys("*:sources:*"), *studio.server.keys("*:results:*"))

    # A result of the group's own, but for another job, is put where the reply should come.
    sender = studio.sender()
    build(sender, 1)
    planted = studio.server("GET", *wait_until(lambda: studio.server.keys("*:results:*")))
    with sender.frozen_workers():
        with farm.frozen_workers():
            running = start_build(sender, 3)
            farm.wait_for_jobs(1)
            sender.daemon.send_signal(signal.SIGSTOP)
            wait_until(lambda: b"flags=b" not in b"".join(
                line for line in studio.server("CLIENT", "LIST").splitlines() if b"blmpop" in line))
        replies, = wait_until(lambda: studio.server.keys("*:replies:*"))
        studio.server("LSET", replies, 0, planted)
        sender.daemon.send_signal(signal.SIGCONT)
        wait_until(lambda: warnings(sender))
    assert "2 compiled" in finish_build(sender, running, 3)


@pytest.mark.parametrize("sandbox", [True, False], ids=["confined", "unconfined control"])
def test_farm_jobs_run_in_the_sandbox(studio, sandbox):
    farm = studio.farm(hostile=True, config={"sandbox": sandbox})
    sender = studio.sender(hostile=True)
    sender.write("act.spvasm", f"open {farm.write('secret', 'text')}")
    assert "1 on the farm" in on_the_farm(sender, ["convert act.spvasm --to spirv -o out"])
    assert sender.read("out").split()[0] == (b"EPERM" if sandbox else b"done")
