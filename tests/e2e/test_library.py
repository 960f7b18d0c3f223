"""libshaderc-client from C: the example in the docs, and the scenarios of library_user.c."""

import pytest

from harness import BUILD, FRAGMENT, INCLUDER, SANITIZED, linux_only

LIBRARY = BUILD / "libshaderc-client.so"


@pytest.mark.parametrize("scenario", [
    "a_blocking_call_compiles", "pipelined_results_carry_their_tags", "files_come_from_memory",
    "a_scope_is_a_snapshot", "each_cancelled_job_gives_one_result", "failures_are_results",
    "a_vanished_daemon_raises_no_sigpipe", "threads_each_have_a_client",
])
def test_the_library_prints_and_leaks_nothing_while(site, scenario):
    site.write("a.frag", INCLUDER % "t.glsl")
    site.write("t.glsl", "#define TINT V\n")
    for value in range(2):
        site.write(f"{value}.spv", site.glslc("a.frag", f"-DV={value}"))
    done = site.run(BUILD / "tests/library_user", scenario)
    assert done.out == done.err == ""


@linux_only("poll()")
def test_the_example_compiles_what_it_can_and_reports_the_rest(site):
    names = [site.write(f"{value}.frag", FRAGMENT % value).name for value in (1, "oops", 2)]
    done = site.run(BUILD / "tests/compile_all", *names, status=1)
    assert done.err.startswith("oops.frag:3: error:")
    for name in ("1.frag", "2.frag"):
        assert site.read(f"{name}.spv") == site.glslc(name, "-O")


@pytest.mark.skipif(SANITIZED, reason="the sanitizers add their own libraries and symbols")
@linux_only("ELF")
def test_the_library_exports_only_its_api_and_needs_only_libc_and_cjson(site):
    symbols = site.run("nm", "-D", "--defined-only", "-j", LIBRARY).out.split()
    assert symbols and all(name.startswith("scd_") for name in symbols)
    assert sorted(line.split()[1].split(".")[0] for line in site.run("objdump", "-p", LIBRARY).out
                  .splitlines() if "NEEDED" in line) == ["libc", "libcjson"]
