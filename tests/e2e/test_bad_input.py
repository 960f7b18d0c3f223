"""Bad frames, files and outputs each give a clear error, leave nothing behind and harm nobody."""

import os
import random
import resource
import socket
import struct

import pytest

from harness import CLI, FRAGMENT, INCLUDER, linux_only, on_small_disk
from wire import Wire, shadercd

JOB = {"type": "job", "id": 1, "path": "a.frag", "to": "spirv"}


@pytest.fixture
def site(site):
    """With a.frag, which the same daemon must still compile after the test."""
    site.write("a.frag", FRAGMENT % 1)
    pid = site.status()["pid"]
    yield site
    assert site.compile("a.frag")[:4] == b"\x03\x02\x23\x07" and site.status()["pid"] == pid
    site.wait_for_jobs(running=0)
    assert not list(site.dir.rglob(".shadercd-*"))


def prefix(*numbers):
    return b"SCD1" + struct.pack(f"<{len(numbers)}I", *numbers)


def raw(header):
    return prefix(len(header), 0, 0) + header


def refusal(wire, data):
    wire.socket.sendall(data)
    wire.socket.shutdown(socket.SHUT_WR)
    while (header := wire.receive()[0])["type"] != "error":
        pass
    with pytest.raises(ConnectionError):
        wire.receive()
    return header["message"]


def test_a_frame_that_breaks_the_rules_gets_an_error_and_ends_its_connection(site):
    encode = shadercd.encode
    for data, message in [
        (b"GET / HTTP/1.1\r\n\r\n", "must start with SCD1"),
        (prefix(5), "cut short"),
        (encode(JOB, [b"source"])[:-1], "cut short"),
        (prefix((4 << 20) + 1, 0, 0), "limit of 4 MiB"),
        (prefix(2, 17, 0), "limit of 16 blobs"),
        (prefix(2, 1, 2 ** 32 - 1), "limit of 256 MiB"),
        (prefix(2, 1, 1, 9) + b"{}x", "do not add up"),
        (raw(b""), "not one JSON object"),
        (raw(b'{"type":"ping"} {}'), "not one JSON object"),
        (raw(b"[" * 100000), "not one JSON object"),
        (encode({**JOB, "path": "a\0.frag"}), "NUL"),
        (encode({"type": "jbo"}), "unknown message type 'jbo'"),
        (encode({"type": "hello", "version": 1}), "a second hello"),
        (encode({**JOB, "id": -1}), '"id" above 0'),
        (encode(JOB) * 2, "not in use"),
        (encode(JOB, [b"a", b"b"]), "at most one blob"),
        (encode({"type": "file", "id": 1, "path": "a.frag"}), "either one blob"),
        (encode({**JOB, "scope": 1}) + encode({"type": "release", "scope": 1}), "still uses it"),
        (b"".join(encode({**JOB, "id": i + 1}) for i in range(4097)), "limit of 4096 jobs"),
    ]:
        with Wire(site) as wire:
            assert message in refusal(wire, data)


def test_a_connection_starts_with_a_hello_of_our_version(site):
    for header, message in [(JOB, "must be a hello"),
                            ({"type": "hello", "version": 2}, "speaks protocol version 1")]:
        with Wire(site, greet=False) as wire:
            assert message in refusal(wire, shadercd.encode(header))


def test_a_malformed_job_fails_and_its_connection_goes_on(site):
    with Wire(site) as wire:
        for fields, message in [
            ({"path": ""}, "name is empty"), ({"to": 5}, 'needs "path" and "to"'),
            ({"to": "wgsl"}, "unknown format 'wgsl'"), ({"path": "a" * 4097}, "4096 bytes"),
            ({"defines": "A"}, "lists of strings"), ({"options": [["debug"]]}, "pairs"),
            ({"options": [["debgu", "true"]]}, "the nearest is 'debug'"),
        ]:
            wire.socket.sendall(shadercd.encode({**JOB, **fields}, [site.read("a.frag")]))
            header, _ = wire.receive()
            assert header["status"] == "bad-request" and message in header["message"]


def test_randomly_damaged_conversations_harm_nobody(site):
    choices = random.Random(1)
    whole = b"".join([
        shadercd.encode(JOB, [(INCLUDER % "t.glsl").encode()]),
        shadercd.encode({**JOB, "id": 2, "scope": 3, "options": [["debug", "true"]]}),
        shadercd.encode({"type": "file", "id": 1, "path": "t.glsl"}, [b"#define TINT 1\n"]),
        shadercd.encode({"type": "cancel", "id": 2}),
        shadercd.encode({"type": "release", "scope": 3})])
    for _ in range(60):
        data = bytearray(whole)
        data[choices.randrange(len(data))] = choices.choice(b'0123"{}[]\\\0\xff')
        with Wire(site) as wire:
            wire.socket.sendall(data[:choices.randrange(len(data) // 2, 2 * len(data))])


def test_clients_that_go_silent_hold_no_worker(site):
    with Wire(site) as half, Wire(site) as mute:
        half.socket.sendall(prefix(100, 0, 0))
        workers = site.status()["workers"]
        for i in range(workers):
            mute.send("job", (INCLUDER % "t.glsl").encode(), id=i + 1, path="a.frag", to="spirv",
                      no_cache=True)
        assert [mute.receive()[0]["type"] for _ in range(workers)] == ["read"] * workers
        assert site.compile("a.frag") == site.glslc("a.frag")


@linux_only("devices and links")
def test_a_source_that_cannot_be_used_is_named_with_the_cause(site):
    (site.dir / "folder.frag").mkdir()
    (site.dir / "loop.frag").symlink_to("loop.frag")
    site.write("picture.frag", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 9)
    site.write("wide.frag", (FRAGMENT % 1).encode("utf-16"))
    site.write("empty.frag", "")
    os.truncate(site.write("huge.frag", ""), (64 << 20) + 1)
    for name, status, message in [
        ("absent.frag", 1, "No such file"), ("folder.frag", 1, "Is a directory"),
        ("loop.frag", 1, "symbolic links"), ("picture.frag", 1, "a binary file"),
        ("wide.frag", 1, "save it as UTF-8"), ("empty.frag", 1, "error"),
        ("huge.frag", 3, "limit of 64 MiB"), ("/dev/zero", 3, "limit of 64 MiB"),
    ]:
        errors = site.refuse(status, "compile", name)
        assert errors.startswith(name) and message in errors


def test_an_include_that_is_too_large_fails_the_job(site):
    os.truncate(site.write("huge.glsl", ""), (64 << 20) + 1)
    errors = site.refuse(3, "compile", site.write("b.frag", INCLUDER % "huge.glsl").name)
    assert "'huge.glsl' is larger than the limit of 64 MiB" in errors


@linux_only("modes")
def test_permissions_on_the_source_and_the_output_are_respected(site):
    # Root obeys permissions only without these capabilities.
    cli = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0) + [CLI]
    site.write("secret.frag", FRAGMENT % 1).chmod(0)
    site.write("kept.spv", "old").chmod(0o444)
    (site.dir / "closed").mkdir(0o555)
    for source, output, named in [("secret.frag", "a.spv", "secret.frag: "),
                                  ("a.frag", "kept.spv", "'kept.spv'"),
                                  ("a.frag", "closed/a.spv", "'closed/a.spv'")]:
        errors = site.run(*cli, "compile", source, "-o", output, status=1).err
        assert named in errors and "Permission denied" in errors
    assert site.read("kept.spv") == b"old"


@linux_only("devices")
def test_an_unwritable_output_is_named_with_the_cause(site):
    for path, cause in [("absent/a.spv", "No such file"), (".", "Is a directory"),
                        ("a.frag/a.spv", "Not a directory"), ("/dev/full", "No space left")]:
        assert f"cannot write '{path}': {cause}" in site.cli("compile", "a.frag", "-o", path,
                                                             status=1).err
    assert "cannot write 'absent/a.d'" in site.refuse(1, "compile", "a.frag", "--depfile",
                                                      "absent/a.d")


def test_an_output_may_not_replace_the_source(site):
    for flags in (["-o", "./a.frag"], ["-o", "a.spv", "--depfile", "a.frag"]):
        assert "is the source" in site.cli("compile", "a.frag", *flags, status=2).err


@linux_only("Wine does not show symbolic links as such")
def test_an_output_may_not_replace_an_include_or_another_output(site):
    site.write("b.frag", INCLUDER % "tint.glsl")
    site.write("tint.glsl", "#define TINT 1\n")
    (site.dir / "link.glsl").symlink_to("tint.glsl")
    for flags, cause in [(["-o", "tint.glsl"], "is included by"),
                         (["-o", "x.spv", "--reflect", "link.glsl"], "is included by"),
                         (["-o", "x.spv", "--depfile", "./x.spv"], "would be written twice")]:
        assert cause in site.cli("compile", "b.frag", *flags, status=2).err
    assert site.read("tint.glsl") == b"#define TINT 1\n" and not (site.dir / "x.spv").exists()


@pytest.mark.parametrize("flag", ["-Fd", "-Fre", "-Frs", "-Fsh", "-Fe", "-Fo", "-MF"])
def test_a_dxc_argument_whose_file_would_not_be_written_is_refused(site, flag):
    errors = site.refuse(2, "compile", "a.hlsl", "--dxc-argument", flag, "--dxc-argument", "x")
    assert f"{flag} would write no file" in errors


def test_an_empty_file_name_is_named_as_such(site):
    assert site.cli("glslc", "-c", "", status=1).err == site.run("glslc", "-c", "", status=1).err


@linux_only("resource limits")
def test_a_failed_compile_or_write_leaves_the_old_output(site):
    site.write("a.spv", "old")
    site.cli("compile", site.write("b.frag", FRAGMENT % "oops"), "-o", "a.spv", status=1)
    done = site.cli("compile", "a.frag", "-o", "a.spv", status=1,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "cannot write 'a.spv': File too large" in done.err
    assert site.read("a.spv") == b"old"


@linux_only("a mount")
def test_a_full_disk_leaves_no_partial_output(site):
    site.write("long.frag", FRAGMENT % 1 + "// filler\n" * 2000)
    script = f"echo old >disk/a.spv; {CLI} compile -g long.frag -o disk/a.spv; echo $?; " \
             "ls -A disk; cat disk/a.spv"
    done = site.run(*on_small_disk(site.dir / "disk", 16), "sh", "-c", script)
    assert "No space left" in done.err and done.out.split() == ["1", "a.spv", "old"]
