"""The dxilconv race: many first conversions at once, of which some failed in Microsoft's converter.

With the corpus and SHADERCD_FULL_ROUNDS=1 this runs 20 rounds on real pixel shaders.
"""

import os

import dxbc_samples as samples
from corpus import CORPUS
from dxbc_assembler import assemble
from dxbc_commands import corpus_paths, needs_dxc
from harness import CLI, FULL_ROUNDS, PATIENCE, SANITIZED, linux_only

pytestmark = linux_only("it starts its clients through sh")

CLIENTS = 32 if SANITIZED else 256


def pixel_shaders(site):
    if FULL_ROUNDS and CORPUS:
        return corpus_paths("dxbc-pixel")
    return [site.write(f"{number}.dxbc", assemble(samples.tinted_pixel_shader(number)))
            for number in range(CLIENTS)]


def convert_alone(site, sources):
    """The bytes of the first CLIENTS shaders that convert, one after another."""
    alone = {}
    for source in sources:
        done = site.cli("convert", source, "--to", "dxil", "-o", "alone", status=None)
        if done.returncode == 0 and len(alone) < CLIENTS:
            alone[source] = site.read("alone")
    return alone


def convert_at_once(site, sources):
    """Each client waits at a pipe, so that closing it starts them all together."""
    gate, opener = os.pipe()
    clients = [site.start("sh", "-c", 'read -r _; exec "$@"', "sh", CLI, "convert", source,
                          "--to", "dxil", "-o", f"{number}.dxil", stdin=gate, stdout=None)
               for number, source in enumerate(sources)]
    os.close(gate)
    os.close(opener)
    outcomes = [(client.communicate(timeout=PATIENCE)[1], client.returncode) for client in clients]
    assert outcomes == [(b"", 0)] * len(clients)
    converted = {source: site.read(f"{number}.dxil") for number, source in enumerate(sources)}
    for output in site.dir.glob("*.dxil"):
        output.unlink()
    return converted


@needs_dxc
def test_dxilconv_race_many_first_conversions_at_once_give_the_bytes_of_lone_runs(make_site):
    site = make_site(SHADERCD_NO_CACHE=1)
    alone = convert_alone(site, pixel_shaders(site))
    assert len(alone) == CLIENTS
    for _ in range(20 if FULL_ROUNDS else 2):
        site.stop()
        assert convert_at_once(site, list(alone)) == alone
        assert site.jobs()["compiled"] == CLIENTS  # one new daemon converted them all
