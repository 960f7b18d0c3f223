"""shaderc-cli build with manifests: outputs, errors, reports and --watch."""
import json
import shutil
import signal

import pytest

from harness import CLI, FRAGMENT, PATIENCE, PIXEL, ROOT, linux_only, wait_until

INCLUDE = ROOT / "client/include"
INCLUDES_TINT = FRAGMENT.replace("layout", '#include "tint.glsl"\nlayout') % "TINT"


def manifest(site, *shaders):
    return site.write("shaders.yaml", "shaders:\n" + "".join(f"- {{{s}}}\n" for s in shaders))


def reported(site):
    return json.loads(site.read("report.json"))["jobs"]


def becomes(site, name, expected):
    wait_until(lambda: (site.dir / name).exists() and site.read(name) == expected, name)


@pytest.fixture
def example(site):
    shutil.copytree(ROOT / "docs/examples/manifest", site.dir, dirs_exist_ok=True)
    site.cli("build")
    return site


def test_the_reader_finds_what_glslc_gives_and_nothing_else(example):
    example.run("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-I", INCLUDE, "lookup.c")
    archive = example.read("out/lit.scda")
    for quality, shadows in [(0, 0), (1, 0), (2, 0), (1, 1), (2, 1)]:
        defines = [f"SHADOWS={shadows}", f"QUALITY={quality}"]
        code = example.run("./a.out", *defines, input=archive).stdout
        assert code == example.glslc("-O", "-Iinclude", "shaders/lit.frag",
                                     *["-D" + each for each in defines])
        assert archive.count(code) == 1
    example.run("./a.out", "QUALITY=0", "SHADOWS=1", input=archive, status=1)
    example.run("./a.out", "QUALITY=0", input=archive, status=1)
    example.run("./a.out", "QUALITY=2", "SHADOWS=1", input=archive[:-9], status=1)


def test_unchanged_outputs_are_not_touched(example):
    def stamps():
        return {path.name: path.stat().st_ctime_ns for path in (example.dir / "out").iterdir()}

    before = stamps()
    example.write("include/light.glsl", "#define AMBIENT 0.5\n")
    example.cli("build")
    assert [name for name, stamp in stamps().items() if stamp != before[name]] == ["lit.scda"]


def test_a_failed_permutation_leaves_the_old_archive(example):
    old = example.read("out/lit.scda")
    example.write("include/light.glsl", "#if QUALITY < 2\n#define AMBIENT 0.5\n#endif\n")
    example.cli("build", status=1)
    assert example.read("out/lit.scda") == old


@pytest.mark.parametrize("name, symbol", [("3d é-x", "shader_3d____x"), ("float", "float_")])
def test_headers_compile_whatever_the_source_is_called(site, name, symbol):
    site.write(f"{name}.frag", FRAGMENT % 1)
    manifest(site, "source: '*.frag', header: a.h, symbol: '{name}'")
    site.cli("build")
    site.write("main.c", '#include <stdio.h>\n#include "out/a.h"\n'
               f"int main(void) {{ return !fwrite({symbol}, {symbol}_size, 1, stdout); }}")
    site.run("cc", "-Wall", "-Werror", "main.c")
    assert site.run("./a.out").stdout == site.glslc(f"{name}.frag")


def test_globs_variants_and_undefined_values_give_these_jobs(site):
    for name in ["s/a.frag", "s/deep/b.vert", "s/old.frag", "s/c.txt", "out/d.frag"]:
        site.write(name, "")
    manifest(site, "source: '**/*.{frag,vert}', ignore: s/old.*, matrix: {A: [~, x/y]}")
    lines = site.cli("build", "--dry-run").out.splitlines()
    assert [line.split(" -> ")[1] for line in lines] == [
        "out/s/a.frag.spv", "out/s/a.frag.A-x_y.spv",
        "out/s/deep/b.vert.spv", "out/s/deep/b.vert.A-x_y.spv"]


def test_entry_points_and_targets_take_their_own_settings(site, dxc):
    site.write("a.hlsl", "float4 vs() : SV_Position { return V; }\n"
                         "float4 ps() : SV_Target { return V; }\n")
    manifest(site, "source: a.hlsl, defines: {V: 1}, target: {dxil: {defines: [V=2]}, spirv: ~},"
                   "entry: {vs: {profile: vs_6_0}, ps: {profile: ps_6_0}}")
    site.cli("build")
    site.run(dxc, "-T", "ps_6_0", "-E", "ps", "-DV=2", "a.hlsl", "-Fo", "real")
    assert site.read("out/a.hlsl.ps.dxil") == site.read("real")
    assert len(list((site.dir / "out").iterdir())) == 4


def test_reflection_is_written_beside_the_code(site):
    site.write("a.frag", FRAGMENT % 1)
    manifest(site, "source: a.frag, reflection: true")
    site.cli("build")
    assert "colour" in json.dumps(json.loads(site.read("out/a.frag.spv.json")))
    assert site.read("out/a.frag.spv") == site.glslc("a.frag")


@pytest.mark.parametrize("settings, message", [
    ("matirx: {A: 1}", "shaders.yaml:2:20: unknown key 'matirx'; did you mean 'matrix'?"),
    ("target: spriv", "shaders.yaml:2:28: unknown target 'spriv'"),
    ("output: '{nmae}'", "did you mean {name}?"),
    ("output: {name}", "quote text that starts with '{'"),
    ("matrix: {A: [0, 1]}, output: x", "out/x would be written twice"),
    ("matrix: {A: [0, 0]}, archive: x", "two shaders with the same defines"),
    ("output: ../a.frag", "is an input"),
    ("matrix: {A: [0, 1]}, exclude: [{A: 2}]", "never gives A the value '2'"),
    ("matrix: {%s}" % ", ".join(f"A{i}: [0, 1]" for i in range(70)), "limit of 1000000 jobs"),
])
def test_a_bad_manifest_is_refused_before_anything_runs(site, settings, message):
    site.write("a.frag", FRAGMENT % 1)
    manifest(site, "source: a.frag, " + settings)
    assert message in site.cli("build", status=2).err
    assert not site.socket.exists()


@pytest.mark.parametrize("shaders, flags", [
    (["source: a.frag, output: ../tint.glsl"], []),
    (["source: 0.frag, target: glsl, output: ../tint.glsl", "source: a.frag"], []),
    (["source: 0.frag, header: ../link/tint.glsl", "source: a.frag"], []),
    (["source: a.frag"], ["--report", "shaders.yaml"]),
    (["source: a.frag"], ["--report", "a.frag"]),
    (["source: a.frag"], ["--trace", "tint.glsl"]),
])
def test_no_output_replaces_what_any_job_reads(site, shaders, flags):
    site.configure("workers: 1\n")
    (site.dir / "link").symlink_to(".")
    inputs = [site.write("a.frag", INCLUDES_TINT), site.write("0.frag", FRAGMENT % 1),
              site.write("tint.glsl", "#define TINT 1\n"), manifest(site, *shaders)]
    before = [path.read_bytes() for path in inputs]
    assert "is an input, and would be overwritten" in site.cli("build", *flags, status=2).err
    assert [path.read_bytes() for path in inputs] == before


def test_a_text_output_follows_an_edit(site):
    manifest(site, "source: a.frag, target: glsl, output: a.glsl, header: a.h")
    headers = set()
    for value in ("0.25", "0.75"):
        site.write("a.frag", FRAGMENT % value)
        site.cli("build")
        assert value.encode() in site.read("out/a.glsl")
        headers.add(site.read("out/a.h"))
    assert len(headers) == 2


@pytest.mark.parametrize("ignored", ["s/old", "s/old/", "**/old"])
def test_ignore_takes_a_directory(site, ignored):
    for name in ["s/a.frag", "s/old/b.frag", "s/old/deep/c.frag"]:
        site.write(name, "")
    manifest(site, f"source: 's/**/*.frag', ignore: '{ignored}'")
    assert site.cli("build", "--dry-run").out == "s/a.frag (spirv) -> out/s/a.frag.spv\n"


@pytest.mark.parametrize("settings, message", [
    ("stage: fragmnt", "not 'fragmnt'"),
    ("options: {foo: 1}", "no option 'foo'"),
    ("target: dxil, dxc-arguments: [-Fd, pdb/]", "-Fd would write no file"),
])
def test_an_option_that_a_job_refuses_is_traced_to_its_shader(site, settings, message):
    site.write("a.frag", FRAGMENT % 1)
    manifest(site, "source: a.frag, " + settings)
    errors = site.cli("build", status=2).err
    assert message in errors and "shaders.yaml:2:3: note" in errors


@pytest.mark.parametrize("line, start", [("source: *.frag", "*"), ("output: {name}.spv", "{")])
def test_text_that_yaml_takes_for_syntax_gets_a_hint(site, line, start):
    site.write("shaders.yaml", f"shaders:\n  - {line}\n")
    assert f"quote text that starts with '{start}'" in site.cli("build", status=2).err


@linux_only("the dxc program")
def test_dxc_settings_leave_glsl_alone_and_pdbs_are_those_of_dxc(site, dxc):
    site.write("a.frag", FRAGMENT % 1)
    site.write("b.hlsl", PIXEL % 2)
    site.write("shaders.yaml", "defaults: {dxc-arguments: [-Zsb], pdb: symbols}\nshaders:\n"
               "- {source: a.frag}\n- {source: b.hlsl, profile: ps_6_0, target: dxil}\n")
    site.cli("build")
    assert site.read("out/a.frag.spv") == site.glslc("a.frag")
    (site.dir / "real").mkdir()
    site.run(dxc, "-T", "ps_6_0", "-Zi", "-Zsb", "b.hlsl", "-Fd", "real/", "-Fo", "real.dxil")
    assert site.read("out/b.hlsl.dxil") == site.read("real.dxil")
    [ours], [real] = (site.dir / "out/symbols").iterdir(), (site.dir / "real").iterdir()
    assert ours.name == real.name
    assert "define void @main" in site.run(dxc, "-dumpbin", ours).out


def test_an_error_in_500_permutations_is_printed_once(site):
    site.write("a.frag", FRAGMENT % "missing")
    manifest(site, f"source: a.frag, matrix: {{A: {list(range(500))}}}")
    err = site.cli("build", status=1).err
    assert err.count("'missing' : undeclared identifier") == 1
    assert "in 500 jobs, such as a.frag (spirv) A=0\n" in err


@linux_only("names that Windows does not allow")
def test_reports_and_traces_hold_any_name(site):
    site.write("a\udcff\t.frag", FRAGMENT % 1)
    manifest(site, """source: '*.frag', matrix: {A: ['"x\\n"', 2]}""")
    site.cli("build", "--report", "report.json", "--trace", "trace.json")
    assert sorted((job["source"], job["defines"], job["status"]) for job in reported(site)) == [
        ("a\ufffd\t.frag", [define], "ok") for define in ['A="x\\n"', "A=2"]]
    assert len(json.loads(site.read("trace.json"))["traceEvents"]) == 2


def test_the_schema_describes_each_documented_key(site):
    schema = json.loads(site.cli("build", "--schema").out)
    manual = (ROOT / "docs/manifest.md").read_text()
    keys = [*schema["properties"], *schema["definitions"]["shader"]["properties"]]
    assert "matrix" in keys and [key for key in keys if f"`{key}`" not in manual] == []


def test_the_longest_job_starts_first_and_damaged_times_cost_nothing(site):
    site.configure("workers: 1\n")
    site.write("a.frag", FRAGMENT % 1)
    site.write("z.frag", FRAGMENT.replace("main() {", "main() {" + "colour += 1.0;" * 40000) % 1)
    manifest(site, "source: '*.frag'")
    site.cli("build", "--report", "report.json")
    took = {job["source"]: job["microseconds"] for job in reported(site)}
    assert list(took) == ["a.frag", "z.frag"] and took["z.frag"] > 20000
    site.cli("build", "--no-cache", "--report", "report.json")
    assert [job["source"] for job in reported(site)] == sorted(took, key=took.get, reverse=True)
    [times] = (site.cache / "times").iterdir()
    times.write_bytes(b"\xff" * 13)
    site.cli("build")


def test_watch_sees_renames_shadowing_headers_new_files_and_manifest_edits(site):
    site.write("s/a.frag", INCLUDES_TINT)
    site.write("far/tint.glsl", "#define TINT 1\n")
    settings = "source: 's/**/*.frag', include-dirs: [near, far], output: '{name}'"
    manifest(site, settings)
    watcher = site.start(CLI, "build", "--watch", "--report", "report.json")

    def expect(name, *more):
        becomes(site, "out/" + name[-1], site.glslc("-Inear", "-Ifar", f"s/{name}.frag", *more))

    expect("a")
    site.write("far/saving", "#define TINT 2\n").rename(site.dir / "far/tint.glsl")
    expect("a")
    site.write("near/tint.glsl", "#define TINT 3\n")
    expect("a")
    site.write("s/new/b.frag", FRAGMENT % 4)
    expect("new/b")
    site.write("s/new/b.frag", FRAGMENT % 5)
    wait_until(lambda: [job["source"] for job in reported(site)] == ["s/new/b.frag"])
    expect("new/b")
    manifest(site, "sorce: x")
    manifest(site, settings + ", optimize: size")
    expect("a", "-Os")
    watcher.send_signal(signal.SIGINT)
    assert watcher.wait(PATIENCE) in (130, -signal.SIGINT)


@linux_only("gdb")
def test_watch_heeds_ctrl_c_in_the_last_moment_of_a_round(site):
    site.write("a.frag", FRAGMENT % 1)
    manifest(site, "source: a.frag")
    site.status()
    steps = ["set disable-randomization off", "tbreak interrupt_release", "run", "signal SIGINT",
             "quit $_exitcode"]
    # LeakSanitizer cannot run under a debugger.
    site.run("gdb", "-nx", "-batch", *[f"-ex={step}" for step in steps], "--args", CLI, "build",
             "--watch", status=130, env={"LSAN_OPTIONS": "detect_leaks=0"})


@linux_only("Wine does not show symbolic links as such")
def test_watch_follows_a_dangling_link_and_restores_lost_outputs(site):
    site.write("a.frag", INCLUDES_TINT)
    site.write("b.frag", FRAGMENT % 1)
    (site.dir / "tint.glsl").symlink_to("made/tint.glsl")
    manifest(site, "source: '*.frag'")
    site.start(CLI, "build", "--watch", "--report", "report.json")
    wait_until((site.dir / "report.json").exists)
    (site.dir / "out").rename(site.home / "gone")
    site.write("made/tint.glsl", "#define TINT 2\n")
    for name in ("a.frag", "b.frag"):
        becomes(site, f"out/{name}.spv", site.glslc(name))
