"""DXBC to DXIL: the result is signed, and an application could swap it in for its source."""

import collections
import dataclasses
from pathlib import Path

import pytest

import dxbc_samples as samples
import dxil_metadata as dxil
from dxbc_assembler import assemble, read_signature, sign, unpack
from dxbc_commands import convert, corpus_paths, disassemble, needs_dxc, refusal

pytestmark = needs_dxc

FIRST_PIXEL_OUTPUT, FIRST_NARROW_TYPE = 64, 4
FEATURE_MANY_UAVS = 8  # follows from the bindings, though FXC does not say so for ranges
STRUCTURED, RAW = 12, 11

STATE = {
    "gs": {dxil.GEOMETRY: [6, 5, 3, 1, 3]},
    "hs": {dxil.HULL: [3, 3, 2, 3, 4, "float 9.000000e+00"]},
    "ds": {dxil.DOMAIN: [2, 3]},
    "cs": {dxil.THREADS: [4, 3, 2]},
}


def comparable(element):
    """Leaves out what DXIL has to spell otherwise; docs/dxbc.md lists it."""
    changes = {"name": element.name.lower()}
    if element.system >= FIRST_PIXEL_OUTPUT:
        changes["system"] = 0
    if element.system == samples.SAMPLE_INDEX:
        changes |= {"row": None, "mask": None}
    if element.type >= FIRST_NARROW_TYPE:
        changes["type"] = element.type - FIRST_NARROW_TYPE + 1
    return dataclasses.replace(element, **changes)


def signatures(container):
    return [set(map(comparable, read_signature(container, part)))
            for part in ("ISGN", "OSGN", "PCSG")]


def assert_swappable(source, converted):
    assert "DXIL" in unpack(converted) and sign(converted) == converted
    assert signatures(converted) == signatures(source)
    assert unpack(converted).get("RTS0") == unpack(source).get("RTS0")


def converted_interface(site, dxc, source):
    converted = convert(site, source, "dxil")
    assert_swappable(source, converted)
    return dxil.read_interface(disassemble(site, dxc, converted))


@pytest.mark.parametrize("stage", samples.STAGES)
def test_each_stage_keeps_its_signatures_and_its_state(site, dxc, stage):
    interface = converted_interface(site, dxc, assemble(samples.STAGES[stage]))
    assert (interface.stage, interface.state) == (stage, STATE.get(stage, {}))
    assert interface.early_depth == (stage == "ps")


@pytest.mark.parametrize("name", samples.RARITIES)
def test_rare_system_values_and_empty_signatures_are_kept(site, name):
    source = assemble(samples.RARITIES[name])
    assert_swappable(source, convert(site, source, "dxil"))


def test_pixel_inputs_keep_their_interpolation(site, dxc):
    modes = converted_interface(site, dxc, assemble(samples.PIXEL)).interpolation
    assert [modes[name, 0] for name in ("sv_position", "uv", "edge", "tint")] == [5, 3, 7, 2]


def test_ranges_keep_their_space_first_register_and_count(site, dxc):
    assert converted_interface(site, dxc, assemble(samples.COMPUTE)).bindings == {
        (dxil.CBV, 1, 2, 4): (64,),
        (dxil.SRV, 3, 10, -1): (STRUCTURED, 12),
        (dxil.UAV, 2, 1, 1): (RAW, "i1 true", "i1 false", None)}


def test_bindings_that_the_code_does_not_need_stay_bound(site, dxc):
    assert set(converted_interface(site, dxc, assemble(samples.UNUSED_BINDINGS)).bindings) == {
        (dxil.CBV, 0, 0, 1), (dxil.SRV, 0, 1, 1), (dxil.SRV, 0, 4, 1), (dxil.UAV, 0, 2, 1),
        (dxil.SAMPLER, 0, 3, 1)}


def test_a_root_signature_is_kept_byte_for_byte(site):
    source = assemble(samples.VERTEX, RTS0=samples.root_signature(3))
    assert_swappable(source, convert(site, source, "dxil"))


@pytest.mark.parametrize("source, reason", [
    (assemble(samples.VERTEX, RTS0=samples.root_signature(4)), "Root Signature"),
    (assemble(samples.DOMAIN.replace("4.yzw", "0.yzw")), "element CENTER"),
    (assemble("vs_5_0; .input SV_VertexID 0.x uint; .output A 0.x float; ret"),
     "the system value of input SV_VertexID0"),
    (assemble("cs_5_0; dcl_thread_group 2000, 1, 1; ret"), "numthreads"),
    (assemble(samples.GEOMETRY.replace("count 3", "count 40")), "GS instance count"),
], ids=["root signature", "layout", "system value", "thread group", "instances"])
def test_a_shader_that_dxil_cannot_equal_is_refused_with_the_reason(site, source, reason):
    lines = refusal(site, source, "dxil").splitlines()
    assert any("cannot convert" in line and reason in line for line in lines), lines


def test_the_cache_serves_a_conversion_again(site):
    source = assemble(samples.VERTEX)
    assert convert(site, source, "dxil") == convert(site, source, "dxil")
    assert (site.jobs()["compiled"], site.jobs()["reused"]) == (1, 1)


def convert_all(site, paths):
    """Maps each path to its DXIL file, leaving out those that were refused by name."""
    outputs = {path: site.dir / f"{number}.dxil" for number, path in enumerate(paths)}
    done = site.batch([["convert", path, "--to", "dxil", "-o", output]
                       for path, output in outputs.items()], status=None)
    assert done.returncode <= 1, done.err
    for path, output in outputs.items():
        assert output.exists() or any(str(path) in line and "cannot convert" in line
                                      for line in done.err.splitlines()), path
    return {path: output for path, output in outputs.items() if output.exists()}


def features(container):
    return int.from_bytes(unpack(container).get("SFI0", b""), "little")


def test_nine_tenths_of_the_corpus_convert_and_the_rest_is_refused_by_name(site, dxc):
    paths, validator = corpus_paths("dxbc"), Path(dxc).with_name("dxv")
    converted = convert_all(site, paths)
    for path, output in converted.items():
        source, result = path.read_bytes(), output.read_bytes()
        assert_swappable(source, result)
        assert features(result) & ~features(source) in (0, FEATURE_MANY_UAVS), path
        if validator.exists():
            site.run(validator, output)
    done = collections.Counter(path.parent.name for path in converted)
    for source, count in collections.Counter(path.parent.name for path in paths).items():
        print(f"{source}: {done[source]} of {count}")
    assert len(converted) >= 0.9 * len(paths)


def test_interfaces_and_resource_operations_agree_with_microsofts_converter(site, dxc):
    paths = [path for path in corpus_paths("dxbc") if path.with_suffix(".ref").exists()]
    if not paths:
        pytest.skip("the corpus has no .ref files")
    converted = convert_all(site, paths)
    for path, output in converted.items():
        listings = path.with_suffix(".ref").read_text(), disassemble(site, dxc, output.read_bytes())
        their_operations, our_operations = map(dxil.resource_operations, listings)
        assert our_operations == their_operations, path
        theirs, ours = map(dxil.read_interface, listings)
        # Where the source declares neither, Microsoft writes 0 and DXC its default.
        ours.interpolation = {key: ours.interpolation.get(key) for key in theirs.interpolation}
        if theirs.stage == "hs" and theirs.state[dxil.HULL][-1] == "float 0.000000e+00":
            theirs.state[dxil.HULL][-1] = "float 6.400000e+01"
        assert ours == theirs, path
    print(f"{len(converted)} of {len(paths)} converted, and agree")
    assert converted
