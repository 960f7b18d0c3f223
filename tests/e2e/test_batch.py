"""`shaderc-cli batch`: its file, the order between its lines, and what it shows."""

import os
import pty
import re
import signal
from contextlib import suppress

import pytest

from harness import CLI, FRAGMENT, INCLUDER, NOWHERE, WINDOWS, finish, linux_only


def test_quotes_comments_blank_lines_crlf_and_a_bom_are_read(site):
    site.write("é b.frag", FRAGMENT % "V")
    escaped, last = ('é" "b.frag', "$2.spv") if WINDOWS else (r"é\ b.frag", "$2*.spv")
    site.write("jobs.txt", "\ufeff" + "\r\n".join([
        'compile "é b.frag" "-DV=1, 2, 3, 4" -o 0.spv', "", " \t# it's a comment",
        "\tglslc 'é b.frag'\t-DV='1, 2, 3, 4' -o 1.spv  ",
        f"shaderc-cli compile {escaped} -DV=1,2,3,4 -o {last}"]))
    site.cli("batch", "jobs.txt")
    expected = site.glslc("é b.frag", "-DV=1,2,3,4")
    assert [site.read(name) for name in ("0.spv", "1.spv", last)] == [expected] * 3


def test_a_failure_names_its_line_and_does_not_stop_the_rest(site):
    site.write("a.frag", FRAGMENT % "V")
    done = site.cli("batch", "-", status=2, input=b"\n".join([
        b"compile a.frag -DV=1 -o 1.spv", b"compile a.frag -o 2.spv", b"compile 'a.frag", b"",
        b"stop", b"compile a.frag -DV=1 -o 6.spv"]))
    assert sorted(re.findall(r"-:(\d): note: this job failed", done.err)) == ["2", "3", "5"]
    assert "a quote is never closed" in done.err and "cannot hold 'stop'" in done.err
    assert re.fullmatch(r"5 jobs: 1 compiled, 1 reused, 3 failed in [\d.]+ s",
                        done.err.splitlines()[-1])
    assert sorted(path.name for path in site.dir.glob("*.spv")) == ["1.spv", "6.spv"]


def test_an_empty_missing_or_wide_batch_file_is_told_apart(site):
    assert site.batch([]).err.startswith("0 jobs")
    assert "cannot read 'absent.txt'" in site.cli("batch", "absent.txt", status=2).err
    site.write("wide.txt", "compile a.frag -o a.spv\n".encode("utf-16"))
    assert "save it as UTF-8" in site.cli("batch", "wide.txt", status=2).err


def test_a_line_whose_source_is_an_earlier_output_waits_for_it(site):
    site.write("a.frag", FRAGMENT % 1)
    site.write("a.spv", "left from an earlier run")
    site.batch(["compile a.frag -o a.spv", "convert ./a.spv --to spirv-asm -o a.spvasm",
                f"convert {site.dir}/a.spvasm --to spirv -o b.spv"])
    assert site.read("b.spv")[20:] == site.run("spirv-as", "a.spvasm", "-o", "-").stdout[20:]
    assert site.read("a.spvasm") == site.run("spirv-dis", "a.spv").stdout


def test_a_line_that_includes_an_earlier_output_sees_it(site):
    site.write("a.frag", INCLUDER % "made.glsl")
    site.write("recipe.frag", "const float TINT = V;\n")
    for value in (1, 2):  # first the header is missing, then it is stale
        site.batch([f"glslc -E -std=450 recipe.frag -DV={value}.0 -o made.glsl",
                    "compile a.frag -o a.spv"])
        assert f"{value}.0" in site.read("made.glsl").decode()
        assert site.read("a.spv") == site.glslc("a.frag")


def test_lines_that_reuse_one_output_path_take_turns(site):
    site.write("a.frag", FRAGMENT % "V")
    site.batch([line for i in range(4) for line in (
        f"compile a.frag -DV={i} -o scratch.spv", f"convert scratch.spv --to spirv -o {i}.spv")])
    assert [site.read(f"{i}.spv") for i in range(4)] == [site.glslc("a.frag", f"-DV={i}")
                                                         for i in range(4)]


@pytest.mark.parametrize("spelling", ["folder/made.spv", "file.spv"])
@linux_only("Wine does not show symbolic links as such")
def test_a_line_gets_an_earlier_output_through_a_link(site, spelling):
    site.write("a.frag", FRAGMENT % "V")
    site.write("real/made.spv", site.glslc("a.frag", "-DV=1"))
    (site.dir / "folder").symlink_to("real")
    (site.dir / "file.spv").symlink_to("real/made.spv")
    site.batch(["glslc a.frag -DV=2 -o real/made.spv", f"convert {spelling} -o copy.spv"])
    assert site.read("copy.spv") == site.glslc("a.frag", "-DV=2")


def test_a_line_fails_with_the_line_that_makes_its_input(site):
    site.write("a.frag", FRAGMENT % "V")
    site.write("made.spv", site.glslc("a.frag", "-DV=1"))
    done = site.batch(["glslc a.frag -o made.spv", "convert made.spv -o copy.spv"], status=1)
    assert "line that writes 'made.spv' failed" in done.err
    assert not (site.dir / "copy.spv").exists()


def test_a_line_does_not_see_what_a_later_line_writes(site):
    site.write("made.glsl", "#define TINT 1\n")
    site.write("recipe.frag", "const float TINT = 2.0;\n")
    site.write("a.frag", INCLUDER % "made.glsl")
    expected = site.glslc("a.frag")
    rewrite = "glslc -E -std=450 recipe.frag -o made.glsl"
    site.batch([rewrite.replace("made", "warm")])
    site.stop()
    # The reader waits for a template to warm, while the writer is a hit.
    site.batch(["compile a.frag --no-cache -o a.spv", rewrite])
    assert site.read("a.spv") == expected and b"2.0" in site.read("made.glsl")


def test_more_jobs_than_may_be_in_flight_all_finish(site):
    site.write("a.frag", FRAGMENT % 1)
    done = site.batch([f"compile a.frag -o {NOWHERE}"] * 5000)
    assert done.err.startswith("5000 jobs: 1 compiled, 4999 reused, 0 failed")


@linux_only("a terminal")
def test_the_progress_bar_shows_only_on_a_terminal_and_is_erased(site):
    site.write("a.frag", FRAGMENT % "V")
    lines = [f"compile a.frag -DV={i} -o {i}.spv" for i in range(3)]
    ours, theirs = pty.openpty()
    batch = site.start(CLI, "batch", site.write_batch(lines), stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while part := terminal.read(4096):
            shown += part
    finish(batch)
    assert re.fullmatch(rb"(\r\[[# ]+\] [0-3]/3)+\r\x1b\[K3 jobs: 3 compiled.*\r\n", shown)
    assert "\r" not in site.batch(lines, env={"TERM": "xterm"}).err


@linux_only("signals and forked workers")
def test_ctrl_c_cancels_running_and_waiting_jobs(site):
    site.configure("workers: 2\n")
    site.write("a.frag", FRAGMENT % "V")
    lines = [f"compile a.frag -DV={i} -o {i}.spv" for i in range(5)]
    with site.frozen_workers():
        batch = site.start(CLI, "batch", site.write_batch(lines))
        site.wait_for_jobs(running=2, waiting=3)
        batch.send_signal(signal.SIGINT)
        assert finish(batch, 130).startswith("interrupted after 0 jobs")
        site.wait_for_jobs(running=0)
    assert os.listdir(site.dir) == ["a.frag"]
    assert site.jobs()["compiled"] == 0
    site.batch(lines)


@linux_only("it goes through sh")
def test_a_closed_standard_error_does_not_disturb_the_connection(site):
    site.write("a.frag", FRAGMENT % "V")
    lines = ["compile a.frag -o bad.spv", "compile a.frag -DV=1 -o bad.spv"]
    site.run("sh", "-c", 'exec "$@" 2>&-', "sh", CLI, "batch", site.write_batch(lines), status=1)
    assert site.read("bad.spv") == site.glslc("a.frag", "-DV=1")
