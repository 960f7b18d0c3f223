"""The bundle that a crash or a limit leaves, and jobs that take the daemon or workers with them."""

import re
import shlex
import shutil
import signal

import pytest

from harness import (CLI, DRIVE, FRAGMENT, children, finish, linux_only, processes_of, signal_all,
                     wait_for_exit, wait_until)
from test_faults import DEEP

SOURCE = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "../common/deep's.glsl"
"""


@pytest.fixture
def bundle(site):
    """Of a job that overflows a small stack. Its files are gone."""
    site.configure("limits:\n  job_stack_mib: 1\n")
    site.cache = site.env["SHADERCD_CACHE_DIR"] = site.home / "Ann's cache"
    site.write("shaders/a.frag", SOURCE)
    site.write("common/deep's.glsl", DEEP.replace("M17)", "LEVEL)").removeprefix("#version 450"))
    errors = site.refuse(3, "compile", "a.frag", "-DLEVEL=M14", "-DNOTE=$(touch x) y",
                         cwd=site.dir / "shaders")
    for folder in ("shaders", "common"):
        shutil.rmtree(site.dir / folder)
    return shlex.split(re.search(r"replay with: (.*)", errors)[1])[-1]


def test_extracting_says_where_an_absolute_include_belongs(site):
    site.configure("limits:\n  job_stack_mib: 1\n")
    header = site.write("deep.glsl", DEEP.removeprefix("#version 450"))
    site.write("a.frag", SOURCE.replace("../common/deep's.glsl", str(header)))
    bundle = site.refuse(3, "compile", "a.frag").split()[-1]
    assert f"names {header} in full" in site.cli("replay", bundle, "--extract", "report").err


@linux_only("it runs the printed command with sh")
def test_a_bundle_fails_again_and_succeeds_under_a_higher_limit(site, bundle):
    assert "limits.job_stack_mib" in site.cli("replay", bundle, status=3).err
    assert len(list(site.cache.glob("replays/*"))) == 1
    site.configure("limits:\n  job_stack_mib: 64\n")
    replayed = site.produce("replay", bundle)

    folder, command = re.fullmatch(r"In (.*), run:\n(.*)\n",
                                   site.cli("replay", bundle, "--extract", "report").out).groups()
    assert command.startswith("glslc ")
    site.run("sh", "-c", f"ulimit -s 65536; {command} -o real.spv", cwd=site.dir / folder)
    assert replayed == site.read(f"{folder}/real.spv")
    assert not site.dir.joinpath(folder, "x").exists()


def test_a_bundle_shows_its_failure_compiler_command_and_files(site, bundle):
    shown = site.cli("replay", bundle, "--show").out
    for part in ("failure: compiler crashed", "compiler: shaderc", "command: glslc", "-DLEVEL=M14",
                 "file: a.frag", "common/deep's.glsl"):
        assert part in shown


@linux_only("gdb")
def test_a_bundle_runs_without_a_daemon_under_a_debugger(site, bundle):
    site.stop()
    debugger = "gdb -nx -batch -ex 'set disable-randomization off' -ex run -ex 'bt 3' --args"
    done = site.run("sh", "-c", 'ulimit -s 1024; exec "$@"', "sh", CLI, "replay", bundle,
                    "--debugger", debugger)
    assert "SIGSEGV" in done.out and "glslang::" in done.out and not site.socket.exists()


def test_a_build_leaves_bundles_for_its_first_few_crashes(site):
    site.configure("limits:\n  job_stack_mib: 1\n")
    site.write("a.frag", DEEP)
    site.write("shaders.yaml", "shaders: [{source: a.frag, matrix: {A: [1, 2, 3], B: [1, 2]}}]")
    errors = site.cli("build", status=3).err
    commands = re.findall(r"replay with: shaderc-cli (.*)", errors)
    assert len(commands) == 4 and errors.count("compiler crashed") == 1
    assert "compiler crashed" in site.cli(*shlex.split(commands[0]), status=3).err


def test_a_damaged_bundle_is_refused(site, bundle):
    with open(bundle.removeprefix(DRIVE), "rb") as whole:
        site.write("cut.replay", whole.read()[:-1])
    assert "cut short" in site.cli("replay", "cut.replay", status=2).err


def test_only_the_newest_32_bundles_are_kept(site):
    site.serve_hostile()
    site.convert_all([site.write("old.spvasm", "crash now")] * 40, "spirv", "--no-cache")
    errors = site.refuse_to(3, site.write("new.spvasm", "crash now"), "spirv")
    kept = sorted(site.cache.glob("replays/*"))
    assert len(kept) == 32 and str(kept[-1]) in errors


def kill_whenever_it_runs(site, client, choose_victims):
    """Gives how many kills it took for the client to give up."""
    kills = 0
    while wait_until(lambda: client.poll() is not None or site.status()["running"]) is not True:
        victims = choose_victims(site.status()["pid"])
        signal_all(victims, signal.SIGKILL)
        for victim in victims:
            wait_for_exit(victim)
        kills += bool(victims)
    return kills


ENDLESS = FRAGMENT.replace("void", "#define M0 1\n" + "".join(
    f"#define M{i + 1} M{i} + M{i}\n" for i in range(60)) + "#if M60\n#endif\nvoid") % 1


def test_a_job_whose_daemon_dies_each_time_is_not_resent_for_ever(make_site):
    site = make_site(SHADERCD_DXC=None)
    programs = site.install()
    site.program = programs / "shaderc-cli"
    client = site.start(site.program, "compile", site.write("a.frag", ENDLESS), "-o", "a.spv")
    assert kill_whenever_it_runs(site, client, lambda daemon: [daemon]) == 6
    assert "died again and again" in finish(client, status=4)
    site.stop()
    wait_until(lambda: not processes_of(programs), "every process to end")


@linux_only("signals and forked workers")
def test_a_job_whose_template_dies_each_time_is_not_retried_for_ever(site):
    def warm_templates(daemon):
        return [template for base in children(daemon) for template in children(base)
                if children(template)]

    client = site.start(CLI, "compile", site.write("a.frag", ENDLESS), "-o", "a.spv")
    assert kill_whenever_it_runs(site, client, warm_templates) == 9
    assert "lost 9 times in a row" in finish(client, status=3)
