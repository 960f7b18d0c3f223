"""The HLSL passes: options, outputs, toolchains, and which jobs share a compile."""

import pytest

from dxc_cases import FILES, PIXEL
from harness import DXC, FRAGMENT, linux_only

ANONYMOUS = """template<typename T> struct Box { T item; };
struct { float4 value; } unnamed;
Box<__decltype(unnamed)> box;
float4 main() : SV_Target { return box.item.value; }
"""

# A stand-in for DXC before 1.7.2212, whose IUnknown had a virtual destructor.
OLD_LIBRARY = """struct Version {
    virtual int QueryInterface(void *, void **) { return -1; }
    virtual long AddRef() { return 1; }
    virtual long Release() { return 1; }
    virtual ~Version() {}
    virtual int GetVersion(unsigned *major, unsigned *minor) { *major = 1; *minor = 7; return 0; }
};
extern "C" int DxcCreateInstance(void *, void *, void **out) { *out = new Version; return 0; }
"""


@pytest.fixture
def site(site):
    for name, contents in FILES.items():
        site.write(name, contents)
    return site


@pytest.mark.parametrize("ours, theirs", [
    ("--target dxil --stage frag -DSCALE=3", "-T ps_6_0 -DSCALE=3"),
    ("--target dxil --stage vertex --entry other -O0", "-T vs_6_0 -E other -Od"),
    ("--target dxil --profile ps_6_6 -Os", "-T ps_6_6"),
    ("--target spirv --profile ps_6_0 -Os", "-T ps_6_0 -spirv -Oconfig=-Os"),
    ("--target spirv --profile ps_6_0 --target-env vulkan1.2",
     "-T ps_6_0 -spirv -fspv-target-env=vulkan1.2"),
])
def test_options_mean_what_dxc_means(site, dxc, ours, theirs):
    site.cli("compile", "a.hlsl", "-Iinc", *ours.split(), "-o", "ours")
    site.run(dxc, "a.hlsl", "-Iinc", *theirs.split(), "-Fo", "theirs")
    assert site.read("ours") == site.read("theirs")


def test_debug_info_is_embedded_unless_a_pdb_is_wanted(site, dxc):
    command = "compile plain.hlsl --target dxil --profile ps_6_0 -g -o o".split()
    site.cli(*command)
    assert b"ILDB" in site.read("o")
    site.cli(*command, "--also", "pdb=pdb")
    assert b"ILDB" not in site.read("o") and b"ILDB" in site.read("pdb")


def test_a_job_without_a_profile_is_told_so(site, dxc):
    assert "needs a profile" in site.cli("compile", "plain.hlsl", "-o", "o.dxil", status=2).err


def test_without_dxc_glsl_works_and_hlsl_says_where_to_get_it(site):
    site.env["SHADERCD_DXC"] = str(site.home / "nowhere")
    site.write("a.frag", FRAGMENT % 1)
    site.cli("compile", "a.frag", "-o", "o.spv")
    for arguments in (["-T", "ps_6_0", "plain.hlsl"], ["--version"]):
        message = site.cli("dxc", *arguments, status=2).err
        assert "nowhere" in message and "https://" in message and "SHADERCD_DXC" in message


@linux_only("its stand-in is a Linux library")
def test_a_library_with_the_old_method_tables_is_refused_by_name(site):
    site.write("old.cpp", OLD_LIBRARY)
    site.run("c++", "-shared", "-fPIC", "old.cpp", "-o", "libdxcompiler.so")
    site.env["SHADERCD_DXC"] = str(site.dir)
    message = site.cli("dxc", "-T", "ps_6_0", "plain.hlsl", status=2).err
    assert f"{site.dir}/libdxcompiler.so is older than DXC 1.7.2212" in message


def test_a_request_chooses_a_toolchain_by_name(site, dxc):
    site.configure(f"toolchains:\n  good: {{dxc: {DXC}}}\n  gone: {{dxc: {site.home}/gone}}\n")
    site.env["SHADERCD_DXC"] = str(site.home / "nowhere")
    command = "compile plain.hlsl --profile ps_6_0 -o o.dxil --toolchain".split()
    site.cli(*command, "good")
    site.run(dxc, "-T", "ps_6_0", "plain.hlsl", "-Fo", "theirs", env={"SHADERCD_DXC": DXC})
    assert site.read("o.dxil") == site.read("theirs")
    for name in ("gone", "unheard-of"):
        assert name in site.cli(*command, name, status=2).err


def test_a_crash_in_dxc_fails_that_job_alone(site, dxc):
    site.write("deep.hlsl", "float main() : SV_Target { return " + "!" * 2000000 + "1; }")
    site.batch(["dxc -T ps_6_0 deep.hlsl -Fo no", "dxc -T ps_6_0 plain.hlsl -Fo yes"], status=3)
    assert site.read("yes").startswith(b"DXBC") and not (site.dir / "no").exists()


def test_spirv_debug_info_follows_an_edit_to_a_comment_in_an_include(site, dxc):
    for comment in ("first thought", "second thought"):
        site.write("near.hlsli", f"// {comment}\nstatic const int NEAR = 1;\n")
        site.cli("dxc", *"-T ps_6_0 -Iinc a.hlsl -spirv -Fo o".split(),
                 "-fspv-debug=vulkan-with-source", "-E", "other", "-T", "vs_6_0")
        assert comment.encode() in site.read("o")


def test_jobs_share_across_unused_defines_and_output_names(site, dxc):
    site.batch([f"dxc -T ps_6_0 -Iinc a.hlsl -DUNUSED={n} -Fo o{n} -Fe e{n}" for n in range(4)])
    assert site.jobs()["compiled"] == 1


@pytest.mark.parametrize("source, flags, first, second", [
    (FILES["callee.hlsl"], "-T lib_6_3", "x.hlsl", "y.hlsl"),
    (ANONYMOUS, "-T ps_6_0 -no-warnings", "x.hlsl", "y.hlsl"),
    pytest.param(PIXEL, "-T ps_6_0 -Zi -Qembed_debug x.hlsl", "-DUNUSED=1", "-DUNUSED=2",
                 marks=linux_only("debug info holds the arguments as the dxc program spells them")),
    (PIXEL, "-T ps_6_0 -rootsig-define R x.hlsl", '-DR="CBV(b0)"', '-DR="CBV(b1)"'),
    (PIXEL, "-T rootsig_1_1 -E R x.hlsl", '-DR="CBV(b0)"', '-DR="CBV(b1)"'),
], ids=["library", "anonymous", "debug", "rootsig-define", "rootsig"])
def test_jobs_with_equal_tokens_and_other_bytes_do_not_share(site, dxc, source, flags, first,
                                                             second):
    site.write("x.hlsl", source)
    site.write("y.hlsl", source)
    objects = set()
    for variant in (first, second):
        words = [*flags.split(), variant, "-Fo", "o"]
        site.run(dxc, *words)
        theirs = site.read("o")
        site.cli("dxc", *words)
        assert site.read("o") == theirs
        objects.add(theirs)
    assert len(objects) == 2


@pytest.mark.parametrize("text, compiles", [
    ('printf(__TIME__);', 2), ('printf(__DATE__);', 2), ('\n#if 0\n__TIME__\n#endif\n', 1)])
def test_only_a_job_that_read_the_clock_is_compiled_again(site, dxc, text, compiles):
    site.write("x.hlsl", f"[numthreads(1, 1, 1)] void main() {{ {text} }}")
    for _ in range(2):
        site.cli("dxc", "-spirv", "-T", "cs_6_0", "x.hlsl", "-Fo", "o")
    assert site.jobs()["compiled"] == compiles
