"""A real server on loopback, for the tests and the benchmark, and a proxy that only adds delay.

The program is SHADERCD_REDIS_SERVER, or else redis-server.
"""

import os
import queue
import select
import socket
import subprocess
import threading
import time
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import Any

PROGRAM = os.environ.get("SHADERCD_REDIS_SERVER", "redis-server")
PATIENCE = 120


class Refusal(Exception):
    """The server answered with an error."""


def read_reply(stream: BufferedReader) -> Any:
    line = stream.readline()
    kind, rest = line[:1], line[1:-2]
    if not line:
        raise ConnectionResetError("the server closed the connection")
    if kind == b"-":
        raise Refusal(rest.decode())
    if kind == b"+":
        return rest.decode()
    number = int(rest)
    if kind == b":" or number < 0:
        return number if kind == b":" else None
    if kind == b"$":
        return stream.read(number + 2)[:-2]
    return [read_reply(stream) for _ in range(number)]


def reserve_port() -> socket.socket:
    """While this is open no other program is given the port, but a server can listen on it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class Server:
    """Calling it runs one command, as the user that `login` names."""

    def __init__(self, folder: Path, *settings: object, login: tuple[str, ...] = ()) -> None:
        self.holder = reserve_port()
        self.port: int = self.holder.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}"
        self.folder, self.settings, self.login = folder, settings, login
        self.start()

    def start(self) -> None:
        words = [PROGRAM, "--bind", "127.0.0.1", "--port", self.port, "--save", "", *self.settings]
        self.process = subprocess.Popen([str(word) for word in words], cwd=self.folder,
                                        stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionError):
                self("PING")
                return
            select.select([], [], [], 0.005)
        self.close()
        raise OSError(f"{PROGRAM} did not start")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.kill()
        self.holder.close()

    def __call__(self, *command: object, login: tuple[str, ...] = ()) -> Any:
        login = login or self.login
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            with connection.makefile("rb") as stream:
                for words in [("AUTH", *login), command] if login else [command]:
                    parts = [each if isinstance(each, bytes) else str(each).encode()
                             for each in words]
                    connection.sendall(b"*%d\r\n" % len(parts) + b"".join(
                        b"$%d\r\n%s\r\n" % (len(part), part) for part in parts))
                    reply = read_reply(stream)
        return reply

    def keys(self, pattern: str) -> list[str]:
        return sorted(key.decode() for key in self("KEYS", pattern))

    def info(self, section: str) -> dict[str, str]:
        lines = self("INFO", section).decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def calls(self, command: str) -> int:
        stats = self.info("commandstats").get(f"cmdstat_{command}", "calls=0,")
        return int(stats.removeprefix("calls=").partition(",")[0])


class DelayingProxy:
    """Adds a round-trip time, and holds everything back while `flowing` is clear."""

    def __init__(self, server: Server, round_trip_seconds: float = 0) -> None:
        self.server, self.delay = server, round_trip_seconds / 2
        self.flowing = threading.Event()
        self.flowing.set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self.server.port))
                for source, target in (client, server), (server, client):
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
                    for work, end in (self.receive, source), (self.deliver, target):
                        threading.Thread(target=work, args=(end, under_way), daemon=True).start()

    def receive(self, source: socket.socket,
                under_way: queue.SimpleQueue[tuple[float, bytes]]) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 20):
                under_way.put((time.monotonic() + self.delay, data))
        under_way.put((0, b""))

    def deliver(self, target: socket.socket,
                under_way: queue.SimpleQueue[tuple[float, bytes]]) -> None:
        with suppress(OSError), target:
            for due, data in iter(under_way.get, (0, b"")):
                time.sleep(max(0, due - time.monotonic()))
                self.flowing.wait()
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.flowing.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
