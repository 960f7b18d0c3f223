"""Bazel's worker protocol, spoken by the test. test_build_systems.py runs the real Bazel."""

import json
import select
import subprocess

import pytest

from harness import CLI, FRAGMENT, NOWHERE, PATIENCE, WINDOWS, wait_until

# The optimizer unrolls these loops for minutes.
ENDLESS = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Sum { float sum; };
void main() {
    [[unroll]] for (int i = 0; i < 2000; i++)
        [[unroll]] for (int k = 0; k < 2000; k++)
            sum = sin(sum) + float(i * k);
}
"""


class Worker:
    def __init__(self, site):
        self.process = site.start(CLI, "bazel", "--persistent_worker", stdin=subprocess.PIPE,
                                  bufsize=0)

    def send(self, *arguments, **fields):
        self.process.stdin.write(json.dumps({"arguments": arguments, **fields}).encode())

    def receive(self):
        assert select.select([self.process.stdout], [], [], PATIENCE)[0]
        return json.loads(self.process.stdout.readline())

    def ask(self, *arguments, **fields):
        self.send(*arguments, **fields)
        return self.receive()

    def end(self):
        """Whatever it still wrote, and its exit status."""
        out, _ = self.process.communicate(timeout=PATIENCE)
        self.process.stdin = self.process.stdout = self.process.stderr = None
        return out, self.process.returncode


@pytest.fixture
def worker(site):
    site.write("a.frag", FRAGMENT % "LEVEL")
    return Worker(site)


def serve(site, text, **options):
    done = site.cli("bazel", "--persistent_worker", input=text.encode(), **options)
    return [json.loads(line) for line in done.out.splitlines()], done.err


def test_each_of_many_requests_is_answered_once_under_its_id(site):
    site.write("a.frag", FRAGMENT % "LEVEL")
    requests = [{"arguments": ["glslc", f"-DLEVEL={n % 5}", "a.frag", "-o", f"{n}.spv"],
                 "inputs": [{"path": 'a "}{\\', "digest": "AA=="}], "requestId": n, "novel": {}}
                for n in range(1, 301)]
    responses, _ = serve(site, "".join(json.dumps(each, indent=each["requestId"] % 2 or None)
                                       for each in requests))

    assert sorted(responses, key=lambda each: each["requestId"]) == [
        {"requestId": n, "exitCode": 0, "output": ""} for n in range(1, 301)]
    expected = [site.glslc(f"-DLEVEL={n}", "a.frag") for n in range(5)]
    assert all(site.read(f"{n}.spv") == expected[n % 5] for n in range(1, 301))


def test_a_request_may_arrive_a_byte_at_a_time(site, worker):
    words = ["compile", "a.frag", "-DLEVEL=1", "-o", 'é {.spv' if WINDOWS else 'é "{\\.spv']
    for byte in json.dumps({"arguments": words}, ensure_ascii=False).encode():
        worker.process.stdin.write(bytes([byte]))

    assert worker.receive() == {"requestId": 0, "exitCode": 0, "output": ""}
    assert site.read(words[-1]) == site.glslc("-DLEVEL=1", "a.frag")


def test_each_request_sees_the_files_afresh_even_after_the_daemon_stops(site, worker):
    for value in ("0.25", "0.5", "0.75"):
        site.write("a.frag", FRAGMENT % value)
        assert worker.ask("compile", "a.frag", "-o", "a.spv")["exitCode"] == 0
        assert site.read("a.spv") == site.glslc("a.frag")
        if value == "0.5":
            site.stop()


def test_a_cancelled_request_is_answered_once_and_writes_nothing(site):
    site.write("a.frag", FRAGMENT % "LEVEL")
    site.configure("workers: 2\n")
    site.serve()
    site.write("endless.comp", ENDLESS)
    worker = Worker(site)
    worker.send("glslc", "-O", "-MD", "endless.comp", "-o", "endless.spv", requestId=1)
    wait_until(lambda: site.status()["running"])
    assert worker.ask("glslc", "-DLEVEL=1", "a.frag", requestId=2)["requestId"] == 2

    response = worker.ask(requestId=1, cancel=True)
    assert (response["requestId"], response["wasCancelled"]) == (1, True)
    wait_until(lambda: not site.status()["running"])
    worker.send(requestId=1, cancel=True)
    worker.send(requestId=2, cancel=True)
    assert worker.end() == (b"", 0)
    assert not list(site.dir.glob("endless.spv*"))


def test_a_failed_request_has_its_message_and_the_worker_goes_on(site, worker):
    site.write("latin.frag", b'#version 450\n#error "caf\xe9"\n')
    for words, fields, status, text in [
        (["glslc", "a.frag"], {}, 1, "'LEVEL' : undeclared identifier"),
        (["glslc", "latin.frag"], {}, 1, "caf\ufffd"),
        (["compile", "-", "--stage", "frag", "-o", "a.spv"], {}, 1, "<stdin>"),
        (["glslc", "-DLEVEL=1", "a.frag", "-o", "-"], {}, 0, "bytes of binary output"),
        (["glslc", "-DLEVEL=1", "a.frag", "-o", NOWHERE if WINDOWS else "/dev/stdout"], {}, 0, ""),
        (["stop"], {}, 2, "cannot hold 'stop'"),
        ([], {}, 2, "no command"),
        ([1], {}, 2, "must be strings"),
        (["glslc", "a.frag"], {"sandboxDir": "box"}, 2, "supports-multiplex-sandboxing"),
    ]:
        response = worker.ask(*words, requestId=7, **fields)
        assert response["exitCode"] == status and text in response["output"], response
    assert worker.end() == (b"", 0)


@pytest.mark.parametrize("text, cause", [
    ("\x12\n\x07compile", "requires-worker-protocol"),
    ('{"arguments": [', "ends in the middle"),
    ('{"arguments": ]}', "malformed"),
    ('{"a": "' + "x" * (65 << 20), "limit of 64 MiB"),
], ids=["protobuf", "cut-short", "malformed", "huge"])
def test_a_broken_stream_ends_the_worker_with_its_cause(site, text, cause):
    responses, message = serve(site, text, status=2)

    assert not responses and cause in message


def test_without_a_worker_the_flag_file_is_one_command(site):
    site.write("my shader.frag", FRAGMENT % "LEVEL")
    site.write("flags", "compile\r\nmy shader.frag\r\n-DLEVEL=1 + 2\r\n-o\r\na.spv\r\n")
    site.cli("bazel", "@flags")

    assert site.read("a.spv") == site.glslc("-DLEVEL=1 + 2", "my shader.frag")
    assert "cannot read 'absent'" in site.cli("bazel", "@absent", status=2).err
