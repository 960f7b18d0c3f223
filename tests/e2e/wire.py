"""The example Python client, and a bare connection for frames that it would never send."""

import socket
import sys

from harness import PATIENCE, ROOT

EXAMPLES = ROOT / "docs/examples/python"
sys.path.insert(0, str(EXAMPLES))
import shadercd  # noqa: E402


class Wire:
    def __init__(self, site, greet=True):
        site.status()
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(site.socket))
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

    def receive(self):
        return shadercd.decode(self.stream)
