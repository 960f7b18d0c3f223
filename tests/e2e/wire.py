"""The example Python client, and a bare connection for frames that it would never send."""

import os
import socket
import sys

import pytest

from harness import PATIENCE, ROOT, WINDOWS

EXAMPLES = ROOT / "docs/examples/python"
sys.path.insert(0, str(EXAMPLES))
import shadercd  # noqa: E402


class Wire:
    def __init__(self, site, greet=True, start=True):
        if WINDOWS:
            pytest.skip("on Linux only: raw sockets")
        if start:
            site.status()
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        own_user = os.geteuid()
        os.seteuid(site.identity.get("user", own_user))
        try:
            self.socket.connect(site.env["SHADERCD_SOCKET"])
        finally:
            os.seteuid(own_user)
        self.stream = self.socket.makefile("rb")
        if greet:
            self.send("hello", version=1)
            assert self.receive()[0]["type"] == "hello"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()
        self.socket.close()

    def send(self, kind, *blobs, **fields):
        self.socket.sendall(shadercd.encode({"type": kind, **fields}, blobs))

    def submit(self, number, source, path="a.frag", **fields):
        self.send("job", source.encode(), id=number, path=path, **{"to": "spirv", **fields})

    def receive(self):
        return shadercd.decode(self.stream)

    def result(self):
        """The next result's header and blobs."""
        while (frame := self.receive())[0]["type"] == "pong":
            pass
        assert frame[0]["type"] == "result", frame[0]
        return frame
