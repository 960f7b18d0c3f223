"""What only Windows has: its pipe, its paths, its workers that serve again, and dxilconv.dll."""

import json
import os
import re
import shutil
import signal

import pytest

import dxbc_samples as samples
from dxbc_assembler import assemble
from harness import (BUILD, CLI, DAEMON, FRAGMENT, INCLUDER, PIXEL, ROOT, descendants, finish,
                     signal_all, wait_for_exit, wait_until, windows_only)

pytestmark = windows_only

PROBE = BUILD / "tests/windows/pipe-probe"
DXIL = ["--profile", "ps_6_0", "--target", "dxil"]


def act(site, order, **options):
    """What the pass of hostile_pass.c reports."""
    site.write("order.spvasm", order)
    report = site.produce("convert", "order.spvasm", "--to", "spirv", "--no-cache", **options)
    return report.decode()


def own_user(site):
    site.status()
    return site.run(PROBE, "show", site.socket).out.split()[0]


def test_the_pipe_belongs_to_its_user_alone(site):
    site.status()
    user, security = site.run(PROBE, "show", site.socket).out.split()
    assert re.fullmatch(rf"O:{user}D:P?\(A;;\w+;;;{user}\)", security)


def test_a_pipe_can_be_named_outright_and_a_path_spelt_any_way(site):
    name = rf"\\.\pipe\{site.home.name}"
    site.serve(DAEMON, "--socket", name)
    first = json.loads(site.cli("status", "--json", env={"SHADERCD_SOCKET": name.upper()}).out)
    assert "another daemon answers" in site.run(DAEMON, "--socket", name, status=4).err
    pids = {json.loads(site.cli("status", "--json", env={"SHADERCD_SOCKET": path}).out)["pid"]
            for path in (site.socket, r"..\SOCKET", f"z:{site.socket}")}
    assert len(pids) == 1 and first["pid"] not in pids


def test_the_client_sends_nothing_to_a_pipe_that_another_user_owns(site):
    stranger = "S-1-5-21-1-2-3-4321"
    squatter = site.start(PROBE, "squat", site.socket, stranger)
    assert squatter.stdout.readline().startswith(b"listening")
    errors = site.refuse(4, "compile", site.write("a.frag", FRAGMENT % 1))
    assert f"served by another user ({stranger})" in errors
    assert squatter.communicate()[0] == b"1"  # the byte that opens every connection


def test_system_mode_admits_only_the_configured_accounts(site):
    user = own_user(site)
    site.stop()
    site.configure(f"tenants:\n  named: {{socket: a/s, users: {user}}}\n"
                   "  members: {socket: b/s, groups: Everyone}\n"
                   "  others: {socket: c/s, users: S-1-5-18, groups: S-1-5-21-1-2-3-4321}\n")
    site.serve()
    for folder, tenant in (("a", "named"), ("b", "members")):
        status = site.cli("status", "--json", env={"SHADERCD_SOCKET": site.home / folder / "s"})
        assert json.loads(status.out)["tenant"] == f"{tenant}/{user}"
    assert "does not admit this user" in site.cli(
        "status", env={"SHADERCD_SOCKET": site.home / "c/s"}, status=4).err
    rights = re.search(r"\(A;;(\w+);;;AU\)", site.run(PROBE, "show", site.home / "a/s").out)[1]
    assert not int(rights, 16) & 4  # the right to serve the pipe


def test_a_worker_that_serves_again_starts_from_the_same_memory(site):
    site.configure("workers: 1\n")
    site.serve_hostile()
    for size in (64, 1 << 20, 200 << 20):
        reports = [act(site, f"scribble {size}") for _ in range(3)]
        assert len(set(reports)) == 1 and reports[0].endswith(" 0 0 0 0")


def test_no_worker_serves_two_tenants_and_all_start_alike(site):
    user = own_user(site)
    site.stop()
    site.configure(f"tenants:\n  a: {{socket: a/s, users: {user}}}\n"
                   f"  b: {{socket: b/s, users: {user}}}\n")
    site.serve_hostile()
    reports = [act(site, "scribble 64", env={"SHADERCD_SOCKET": site.home / name / "s"}).split()
               for name in "abab"]
    assert reports[0] == reports[2] and reports[1] == reports[3]
    assert reports[0][0] != reports[1][0] and reports[0][1:] == reports[1][1:]


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_worker_is_in_a_job_object_without_privileges_or_our_environment(site, sandbox):
    site.configure(f"sandbox: {sandbox}\n")
    site.serve_hostile(env={"SECRET": "1"})
    found = dict(pair.split("=") for pair in act(site, "look around").split())
    assert (found["job"], found["secret"]) == ("1", "0")
    assert (int(found["privileges"]) <= 1) == sandbox


@pytest.mark.parametrize("order, message", [
    ("crash now", "compiler crashed"), ("fault now", "compiler crashed (exception 0xc0000005)"),
    ("hang now", "after 4 s (limits.job_seconds)")])
def test_a_crashing_or_hanging_job_fails_alone(site, order, message):
    site.configure("limits:\n  job_seconds: 4\n")
    site.serve_hostile()
    good = ["compile", site.write("a.frag", FRAGMENT % 1), "--no-cache", "-o"]
    bad = ["convert", site.write("bad.spvasm", order), "--to", "spirv", "-o"]
    done, outputs = site.produce_all([good, good, bad, good, good], status=3)
    assert outputs == [*[site.glslc("a.frag")] * 2, None, *[site.glslc("a.frag")] * 2]
    assert message in done.err


def start_hanging_job(site):
    daemon = site.serve_hostile()
    client = site.start(CLI, "batch", site.write_batch([
        ["convert", site.write("bad.spvasm", "hang now"), "--to", "spirv", "-o", "o"]]))
    site.wait_for_jobs(running=1)
    return daemon, client


def test_workers_die_with_the_daemon(site):
    daemon, client = start_hanging_job(site)
    workers = wait_until(lambda: len(found := descendants(daemon.pid)) > 1 and found)
    client.send_signal(signal.SIGSTOP)
    daemon.kill()
    for worker in workers:
        wait_for_exit(worker)


def test_a_new_daemon_starts_while_a_stopped_one_finishes_its_job(site):
    daemon, _ = start_hanging_job(site)
    site.start(CLI, "stop")
    wait_until(lambda: not site.status()["running"])
    assert site.compile(site.write("a.frag", FRAGMENT % 1)) == site.glslc("a.frag")
    assert daemon.poll() is None


def test_ctrl_c_cancels_a_running_job(site):
    _, client = start_hanging_job(site)
    client.send_signal(signal.SIGINT)
    assert finish(client, 130).startswith("interrupted after 0 jobs")
    site.wait_for_jobs(running=0)


def test_idle_workers_that_were_killed_cost_no_job(site):
    expected = site.compile(site.write("a.frag", FRAGMENT % 1))
    workers = descendants(site.status()["pid"])
    signal_all(workers, signal.SIGKILL)
    for worker in workers:
        wait_for_exit(worker)
    assert workers and site.compile("a.frag", "--no-cache") == expected


def test_idle_workers_are_bounded(site):
    site.configure("workers: 1\ntemplates: 2\n")
    for version in (430, 440, 450):
        site.compile(site.write("a.frag", FRAGMENT.replace("450", str(version)) % 1))
    assert site.status()["templates"] == 2


def test_paths_may_be_unicode_long_in_any_case_and_with_backslashes(site):
    deep = "/".join(["Überlang 日本語 " + "x" * 40] * 6)
    site.write(f"{deep}/inc/Tint.glsl", "#define TINT 0.5\n")
    source = site.write(f"{deep}/a.frag", INCLUDER % "Tint.glsl")
    expected = site.glslc(source, "-I", source.parent / "inc")
    site.env["SHADERCD_CACHE_DIR"] = f"Z:{source.parent}/cache"
    for folder in (deep, deep.upper().replace("/", "\\"), f"z:{source.parent}",
                   "\\\\?\\Z:" + str(source.parent).replace("/", "\\")):
        (source.parent / "a.spv").unlink(missing_ok=True)
        site.cli("compile", f"{folder}\\a.frag", f"-I{folder}\\INC", "-o", f"{folder}\\a.spv")
        assert site.read(f"{deep}/a.spv") == expected
    assert site.jobs()["compiled"] == 1


@pytest.mark.parametrize("folder", ["Ünï 日本", "/".join(["x" * 50] * 6)], ids=["unicode", "long"])
@pytest.mark.parametrize("is_absolute", [False, True])
def test_hlsl_finds_its_includes_on_any_path(site, dxc, folder, is_absolute):
    site.write("plain.hlsl", PIXEL % 3)
    site.run(dxc, "-T", "ps_6_0", "plain.hlsl", "-Fo", "real")
    site.write(f"{folder}/near.hlsli", "#define NEAR 1\n")
    site.write(f"{folder}/inc/sub/far.hlsli", "#define FAR 2\n")
    site.write(f"{folder}/a.hlsl",
               '#include "NEAR.hlsli"\n#include <sub\\far.hlsli>\n' + PIXEL % "(NEAR + FAR)")
    spelt = (f"Z:{site.dir}/{folder}" if is_absolute else folder).replace("/", "\\")
    assert site.compile(f"{spelt}\\a.hlsl", f"-I{spelt}\\inc", *DXIL) == site.read("real")


def test_hlsl_permutations_share_on_windows_paths_and_under_pragma_once(site, dxc):
    site.write("src/once.hlsli", "#pragma once\nstatic const int ONCE = 1;\n")
    site.write("src/again.hlsli", '#include "once.hlsli"\n')
    site.write("inc/far.hlsli", "\n")
    site.write("src/a.hlsl", '#include "once.hlsli"\n#include "again.hlsli"\n'
               "#include <far.hlsli>\n" + PIXEL % "ONCE")
    folder = f"Z:{site.dir}".replace("/", "\\")
    site.batch([rf"dxc -T ps_6_0 {start}src\a.hlsl -I {start}inc -DUNUSED={n} -Fo o{n}"
                for n, start in enumerate(["", "", ".\\", folder + "\\"])])
    assert site.jobs()["compiled"] == 1


@pytest.mark.parametrize("first, second", [("inc/once.h", r"inc\once.h"), ("once.h", "inc/once.h")])
def test_a_header_that_dxc_reads_twice_under_two_spellings_is_not_shared(site, dxc, first, second):
    site.write("inc/once.h", "#pragma once\n#ifdef SEEN\n#undef V\n#define V W\n#endif\n"
               "#define SEEN\n")
    site.write("a.hlsl", f'#include "{first}"\n#include "{second}"\n' + PIXEL % "V")
    objects = set()
    for value in (2, 3):
        words = ["-T", "ps_6_0", "-Iinc", "a.hlsl", "-DV=1", f"-DW={value}", "-Fo"]
        site.run(dxc, *words, "real")
        site.cli("dxc", *words, "ours")
        assert site.read("ours") == site.read("real")
        objects.add(site.read("real"))
    assert len(objects) == 2


def test_a_manifest_takes_backslashes_and_any_case_and_sees_two_spellings_of_one_output(site):
    site.write("Shaders/sub/A.Frag", FRAGMENT % 1)
    site.write("b.frag", FRAGMENT % 1)
    site.write("shaders.yaml", r"shaders: [{source: 'shaders\**\[a-c].frag', output: a.spv}]")
    site.cli("build")
    assert site.read("out/a.spv") == site.glslc("b.frag")
    site.write("shaders.yaml", "shaders: [{source: ['*.frag', B.FRAG, 'shaders/*/*'], "
               "ignore: SHADERS/SUB/a.frag}]")
    assert len(site.cli("build", "--dry-run").out.splitlines()) == 1
    site.write("shaders.yaml",
               "shaders: [{source: b.frag, output: é.spv}, {source: b.frag, output: É.SPV}]")
    assert "would be written twice" in site.cli("build", status=2).err


def test_an_output_may_not_replace_its_source_or_a_read_only_file(site):
    site.write("a.frag", FRAGMENT % 1)
    assert "is the source" in site.cli("compile", "a.frag", "-o", r".\A.FRAG", status=2).err
    site.write("kept.spv", "old").chmod(0o444)
    assert "Permission denied" in site.cli("compile", "a.frag", "-o", "kept.spv", status=1).err
    assert "Is a directory" in site.cli("compile", "a.frag", "-o", ".", status=1).err
    assert sorted(os.listdir(site.dir)) == ["a.frag", "kept.spv"]


def test_a_printed_command_is_quoted_for_cmd(site):
    site.cache = site.env["SHADERCD_CACHE_DIR"] = site.home / "a & b %OS%"
    site.serve_hostile()
    errors = site.refuse_to(3, site.write("bad.spvasm", "crash now"), "spirv")
    assert re.search(r'replay "Z:[^"]*/a & b "\^%"OS"\^%"/replays/\w+.replay"$', errors, re.M)


def test_dxilconv_is_warm_before_the_first_job_and_serves_where_it_is(site):
    programs = site.install()
    shutil.copy(BUILD / "tests/windows/dxilconv.dll", programs)
    site.program = programs / "shaderc-cli"
    assert "dxilconv.dll" in site.cli("passes").out
    sources = [assemble(samples.tinted_pixel_shader(number)) for number in range(3)]
    paths = [site.write(f"{number}.dxbc", data) for number, data in enumerate(sources)]
    assert site.convert_all(paths, "dxil")[1] == [b"\x01" + data for data in sources]
    errors = site.refuse_to(1, site.write("cut.dxbc", sources[0][:-4]), "dxil")
    assert "the double finds it damaged" in errors and "dxilconv.dll cannot convert" in errors


def test_the_zip_runs_from_any_folder(site, dxc):
    site.run(ROOT / "packaging/windows/package.sh", BUILD, f"{BUILD}-libraries", site.home)
    archive, = site.home.glob("shadercd-*-windows-x86_64.zip")
    shutil.unpack_archive(archive, site.home / "Prögram Files")
    top, = (site.home / "Prögram Files").iterdir()
    site.env.update(WINEPATH="", SHADERCD_SOCKET="")
    site.write("a.frag", FRAGMENT % 1)
    site.write("a.hlsl", PIXEL % 2)
    site.run(top / "drop-in/glslc", "a.frag", "-o", "a.spv")
    site.run(top / "drop-in/dxc", "/T", "ps_6_0", "a.hlsl", "/Fo", "ours")
    site.run(dxc, "-T", "ps_6_0", "a.hlsl", "-Fo", "real")
    assert (site.read("a.spv"), site.read("ours")) == (site.glslc("a.frag"), site.read("real"))
    assert site.run(top / "bin/shaderc-cli", "stop").out == ""
    assert not list(top.rglob("dxcompiler*")) and (top / "licenses/glslang.txt").exists()
    exports = site.run("llvm-readobj-22", "--coff-exports", top / "bin/shaderc-client.dll").out
    names = re.findall(r"Name: (\w+)", exports)
    assert "scd_compile" in names and all(name.startswith("scd_") for name in names)
