"""What converted shaders compute. The HLSL runs on lavapipe through DXC's SPIR-V back end; the DXIL
itself is never run, and is only read where DXC has folded it to constants."""

import collections
import itertools
import re
import struct

import pytest

import dxbc_differential as differential
import dxbc_programs as programs
import lavapipe
from dxbc_assembler import assemble, bits, stage_of, unpack, words
from dxbc_commands import convert, corpus_paths, disassemble, needs_dxc
from dxbc_model import CASES, FLOATS, clamp_to_integer, real
from harness import linux_only

pytestmark = [needs_dxc, linux_only("lavapipe")]

BUFFERS = "cs_5_0; dcl_global_flags(1); dcl_uav_raw u0; dcl_temps 8; dcl_input vThreadIndex;"
AGREEING = (differential.IDENTICAL, differential.CLOSE)

# Where the two runs differ, and what the Direct3D 11.3 functional specification says to it.
SETTLED = {
    **dict.fromkeys(["cs2", "cs4", "cs5"], "threads race on one word, so either result is right"),
    "if5": "an output that is never written is undefined",
    **dict.fromkeys(["indexableinput1", "indexableinput2"],
                    "an input's relative index counts, and vkd3d ignores it"),
    **dict.fromkeys(["cs_gdr_occlude_props", "cs_terrain_lod"],
                    "ftou clamps what is out of range, and vkd3d leaves it undefined"),
    "fs_shadowmaps_packdepth_vsm": "frc magnifies the last bit of a product that is not precise",
}


@pytest.fixture
def device(site):
    if not lavapipe.Lavapipe.is_installed():
        pytest.skip("mesa-vulkan-drivers or libvulkan-dev is not installed")
    site.cli("compile", site.write("feed.vert", lavapipe.VERTEX_SHADER), "-o", "feed.spv")
    return lavapipe.Lavapipe(site.dir, site.read("feed.spv"))


def our_spirv(site, dxbc):
    """None where DXC has no SPIR-V for something in the HLSL."""
    site.write("ours.hlsl", convert(site, dxbc, "hlsl"))
    done = site.cli("dxc", "-spirv", "-T", f"{stage_of(dxbc)}_6_0", "-HV", "2021",
                    "-fvk-use-dx-position-w", "-Fo", "ours.spv", "ours.hlsl", status=None)
    return site.read("ours.spv") if done.returncode == 0 else None


def run_compute(site, device, text, source=b""):
    """The words of u0 after a run with `source` in t0."""
    module = lavapipe.load(our_spirv(site, assemble(text)), [])
    after = device.run(module, {"t0": source.ljust(lavapipe.SLICE_BYTES, b"\0")})
    return memoryview(after["u0"]).cast("I").tolist()


def spelt(case, sources):
    text = case.text
    for letter, operand in zip("ABCED", [*sources, "r4.xyzw"]):
        text = text.replace(letter, operand)
    return text


def test_instructions_keep_their_meaning_on_every_pair_of_corner_values(site, device):
    source, text = b"", BUFFERS + "dcl_resource_raw t0; dcl_thread_group 64, 1, 1;"
    for sources, cases in itertools.groupby(enumerate(CASES), lambda each: each[1].sources):
        for register, column in enumerate(zip(*sources)):
            text += f"""imad r7.x, vThreadIndex, l(16), l({len(source)})
                ld_raw r{register}.xyzw, r7.x, t0.xyzw;"""
            source += words(*column)
        for number, case in cases:
            text += spelt(case, [f"r{register}.xyzw" for register in range(4)]) + f"""
                imad r7.x, vThreadIndex, l(16), l({1024 * number})
                store_raw u0.xyzw, r7.x, r4.xyzw;"""
    results = run_compute(site, device, text + "ret", source)
    assert [(case.text, [hex(each) for each in case.sources[at]], hex(results[256 * number + at]))
            for number, case in enumerate(CASES) for at in range(256)
            if not case.accepts(at, results[256 * number + at])] == []


def stored_in_dxil(site, dxc, text):
    """The body of the DXIL, and the value of each word that it stores by byte address."""
    listing = disassemble(site, dxc, convert(site, assemble(text), "dxil"))
    stores = re.findall(r"bufferStore\.i32\(i32 69, [^,]*, i32 (\d+), i32 undef, (.*), i8", listing)
    return listing, {int(address) + 4 * lane: value.split()[1] for address, values in stores
                     for lane, value in enumerate(values.split(", "))}


@pytest.mark.parametrize("place", ["literals", "registers"])
def test_dxc_folds_corner_values_to_what_direct3d_defines(site, dxc, place):
    """DXC's front end folds literals, and other code folds what has passed through a register."""
    text, checked = BUFFERS + "dcl_thread_group 1, 1, 1;", []
    for case in CASES:
        # Every first source and every second source, in 32 pairs.
        positions = [*range(0, 256, 17), *range(15, 255, 15)]
        for group in zip(*[iter(positions)] * 4):
            columns = zip(*(case.sources[at] for at in group))
            sources = [f"l({', '.join(map(str, each))})" for each in columns]
            if place == "registers":
                text += "".join(f"mov r{at}.xyzw, {each};" for at, each in enumerate(sources))
                sources = [f"r{at}.xyzw" for at in range(4)]
            text += spelt(case, sources)
            text += f"; store_raw u0.xyzw, l({4 * len(checked)}), r4.xyzw;"
            checked += [(case, at) for at in group]
    stored = stored_in_dxil(site, dxc, text + "ret")[1]
    folded = [(case, at, stored[4 * number]) for number, (case, at) in enumerate(checked)
              if not stored[4 * number].startswith("%")]
    assert len(folded) > 0.8 * len(checked)
    assert [(case.text, [hex(each) for each in case.sources[at]], value)
            for case, at, value in folded
            if value == "undef" or not case.accepts(at, bits(int(value)))] == []


@pytest.mark.parametrize("mask", ["x", "yw", "xyz", "xyzw"])
def test_every_instruction_reaches_dxil_at_every_width(site, dxc, mask):
    text = BUFFERS + "dcl_thread_group 1, 1, 1;"
    text += "".join(f"ld_raw r{at}.xyzw, l({16 * at}), u0.xyzw;" for at in range(5))
    for number, case in enumerate(CASES):
        code = spelt(case, [f"r{at}.xyzw" for at in range(4)])
        text += re.sub(r"(r[45])\.xyzw", rf"\1.{mask}", code)
        text += f"; store_raw u0.xyzw, l({16 * number}), r4.xyzw;"
    assert len(stored_in_dxil(site, dxc, text + "ret")[1]) == 4 * len(CASES)


@pytest.mark.parametrize("code, kept", [
    ("add precise r0.x, r0.x, l(12582912.0); add precise r0.x, r0.x, l(-12582912.0)",
     r"fadd float.*\n.*fadd float"),
    ("mul precise r0.x, r0.x, l(0.0)", "fmul float"),
    ("ne r0.x, r0.x, r0.x", "fcmp un[oe] float"),
    ("mov_sat r0.x, r0.x", "Saturate"),
])
def test_dxc_is_kept_from_simplifying_what_the_source_needs(site, dxc, code, kept):
    listing, _ = stored_in_dxil(site, dxc, BUFFERS + f"""dcl_thread_group 1, 1, 1
        ld_raw r0.x, l(0), u0.x; {code}; store_raw u0.x, l(0), r0.x; ret""")
    assert re.search(kept, listing)


def test_doubles_fill_pairs_of_components(site, device):
    results = run_compute(site, device, BUFFERS + programs.DOUBLES,
                          struct.pack("<4d", 1.5, -1e300, 4.0, 2.5))
    assert words(*results[:28]) == struct.pack(
        "<10d2I2f2i2I", 5.5, -1e300, 0.375, -4e299, 2.5, 1.0, 4.0, -1e300, -7.0, 2**32 - 7,
        0, 0xFFFFFFFF, 2.5, 4.0, 1, -2**31, 1, 0)


def test_doubles_convert_to_the_nearest_integer_in_range(site, device):
    values = [real(each) for each in FLOATS]
    results = run_compute(site, device, BUFFERS + """dcl_resource_raw t0; dcl_thread_group 16, 1, 1
        ishl r0.x, vThreadIndex, l(3); ld_raw r1.xy, r0.x, t0.xy
        dtoi r2.x, r1.xyxy; dtou r2.y, r1.xyxy; store_raw u0.xy, r0.x, r2.xy; ret""",
                          struct.pack("<16d", *values))
    assert results[:32] == [bits(clamp_to_integer(value, *limits)) for value in values
                            for limits in ((-2**31, 2**31 - 1), (0, 2**32 - 1))]


@pytest.mark.parametrize("name", programs.WITH_RESULTS)
def test_flow_and_memory_give_the_results_that_the_specification_does(site, device, name):
    text, expected = programs.WITH_RESULTS[name]
    assert run_compute(site, device, BUFFERS + text)[:len(expected)] == list(map(bits, expected))
    assert "DXIL" in unpack(convert(site, assemble(BUFFERS + text), "dxil"))


def compare_with_vkd3d(site, device, dxbc):
    site.write("theirs.dxbc", differential.at_full_precision(dxbc))
    done = site.cli("convert", "theirs.dxbc", "--to", "spirv", "-o", "theirs.spv", status=None)
    if done.returncode:
        return "not run: vkd3d cannot translate it"
    ours = our_spirv(site, dxbc)
    if not ours:
        return "not run: DXC has no SPIR-V for it"
    try:
        return differential.compare(device, dxbc, site.read("theirs.spv"), ours)
    except lavapipe.CannotRun as reason:
        return f"not run: {reason}"


@pytest.mark.parametrize("name", programs.FOR_COMPARISON)
def test_resources_are_read_and_written_as_through_vkd3d(site, device, name):
    dxbc = assemble(programs.FOR_COMPARISON[name])
    assert compare_with_vkd3d(site, device, dxbc) in AGREEING
    assert "DXIL" in unpack(convert(site, dxbc, "dxil"))


def test_the_comparison_notices_a_changed_swizzle(site, device):
    text = programs.FOR_COMPARISON["sampling"]
    theirs = convert(site, assemble(text), "spirv")
    ours = our_spirv(site, assemble(text.replace("t0.wzyx", "t0.wzxy")))
    assert "vkd3d gives" in differential.compare(device, assemble(text), theirs, ours)


def test_corpus_shaders_compute_what_they_do_through_vkd3d(site, device):
    verdicts, unsettled = collections.Counter(), {}
    for path in corpus_paths("dxbc"):
        dxbc, name = path.read_bytes(), path.stem
        if stage_of(dxbc) not in ("ps", "cs"):
            continue
        verdict = compare_with_vkd3d(site, device, dxbc)
        if verdict.startswith("round"):
            if name not in SETTLED:
                unsettled[path] = verdict
            verdict = f"differs: {SETTLED.get(name)}"
        print(f"{path}: {verdict}")
        verdicts[verdict] += 1
    print(*(f"{count:4} {verdict}" for verdict, count in verdicts.most_common()), sep="\n")
    assert unsettled == {} and any(verdicts[each] for each in AGREEING)
