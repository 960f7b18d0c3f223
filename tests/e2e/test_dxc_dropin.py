"""The dxc drop-in, through a link of that name, beside the real program."""

import re
import shlex
import shutil

import pytest

from corpus import files_under
from dxc_cases import A, COMMANDS, FILES, PLAIN
from harness import CLI, PIXEL, linux_only

pytestmark = linux_only("the dxc program")


def lay_out(site):
    shutil.rmtree(site.dir)
    for name, contents in FILES.items():
        site.write(name, contents)


def outcome(site, real, program, command):
    *preparations, words = map(shlex.split, command.split("&&"))
    lay_out(site)
    for preparation in preparations:
        site.run(real, *preparation)
    done = site.run(program, *words, status=None)
    return {"status": min(done.returncode, 1) if program == real else done.returncode,
            "stdout": re.sub(rb"0x[0-9a-f]{8,}\b(?!\.)", b"ADDRESS", done.stdout)
            if "-ast-dump" in words else done.stdout,
            "stderr": done.stderr, **files_under(site.dir)}


def test_every_command_gives_the_files_and_messages_of_dxc(site, dxc):
    link = site.home / "dxc"
    link.symlink_to(CLI)
    differences = []
    for command in COMMANDS:
        real, ours = outcome(site, dxc, dxc, command), outcome(site, dxc, link, command)
        differences += [f"{command}: {key}: {real.get(key)!r:.300} != {ours.get(key)!r:.300}"
                        for key in {*real, *ours} if real.get(key) != ours.get(key)]
    if differences:
        pytest.fail("\n".join(differences))


def test_help_lists_every_flag_that_dxc_documents(site, dxc):
    def flags(text):
        return set(re.findall(r"^  (--?[\w-]+)", text, re.MULTILINE))

    documented = flags(site.run(dxc, "-help").out)
    assert len(documented) > 100
    # Its help also lists the flags of another program, the rewriter.
    for flag in documented - flags(site.cli("dxc", "-help").out) - {"-fspv-print-all"}:
        assert "Unknown argument" in site.run(dxc, flag, status=1).err, flag


@pytest.mark.parametrize("command, theirs", [("-T ps_6_0 broken.hlsl", 5), ("-P lost.hlsl", 0)])
def test_an_error_in_the_shader_exits_with_1(site, dxc, command, theirs):
    lay_out(site)
    real = site.run(dxc, *command.split(), status=theirs)
    assert site.cli("dxc", *command.split(), status=1).err == real.err


def test_no_daemon_exits_with_4(site):
    lay_out(site)
    site.cli("dxc", *PLAIN.split(), env={"SHADERCD_SOCKET": site.dir / "plain.hlsl/socket"},
             status=4)


def test_a_response_file_stands_for_its_words(site, dxc):
    lay_out(site)
    site.write("words", '-T ps_6_0\r\n"café noir/é.hlsl"\r\n')
    real = site.run(dxc, "-T", "ps_6_0", "café noir/é.hlsl")
    assert site.cli("dxc", "@words").out == real.out


def test_a_value_that_starts_like_the_profile_flag_is_kept(site, dxc):
    lay_out(site)
    assert site.cli("dxc", "-I", "/Tools", *A.split()).out == site.run(dxc, *A.split()).out


@pytest.mark.parametrize("flag", ["-external lib.so", "-external-fn make", "-fspv-print-all"])
def test_a_flag_that_cannot_be_served_is_refused_by_name(site, flag):
    assert flag.split()[0] in site.cli("dxc", *PLAIN.split(), *flag.split(), status=2).err


def test_an_outside_validator_is_refused_by_name(site):
    done = site.cli("dxc", *PLAIN.split(), env={"DXC_DXIL_DLL_PATH": "/libdxil.so"}, status=2)
    assert "DXC_DXIL_DLL_PATH" in done.err


def test_timers_are_reported_and_never_reused(site, dxc):
    lay_out(site)
    for _ in range(2):
        done = site.cli("dxc", *PLAIN.split(), "-Fo", "o", "-ftime-report", "-ftime-trace=trace")
        assert "Pass execution timing report" in done.out
        assert b"traceEvents" in site.read("trace")
    assert site.jobs()["reused"] == 0


def test_a_depfile_is_escaped_for_make(site, dxc):
    site.write("my dir/a.hlsl", '#include "#$.h"\n' + PIXEL % 1)
    site.write("my dir/#$.h", "")
    site.cli("dxc", "-T", "ps_6_0", "my dir/a.hlsl", "-MF", "rule", "-Fo", "an object")
    assert site.read("rule") == b"an\\ object: my\\ dir/a.hlsl \\\n my\\ dir/\\#$$.h\n"


def test_an_explanation_names_its_source(site, dxc):
    site.write("a.hlsl", PIXEL % 1)
    assert "a.hlsl: note: " in site.batch(["dxc -T ps_6_0 a.hlsl -Fo o"], "--explain").err
