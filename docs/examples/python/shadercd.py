#!/usr/bin/env python3
"""A shadercd client on the standard library alone, written from docs/protocol.md.

    with Client() as client:
        spirv = client.compile(Job("sky.frag", defines=["CLOUDS=1"])).outputs["object"]

As a script: shadercd.py [--to FORMAT] [-D MACRO] [-I DIR] SOURCE... writes SOURCE.FORMAT for each.
"""

from __future__ import annotations

import argparse
import errno
import io
import itertools
import json
import os
import pwd
import select
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, BinaryIO

Header = dict[str, Any]

PREFIX = struct.Struct("<4sIII")
LARGEST_FILE = 64 << 20
MOST_IN_FLIGHT = 1024
MOST_RECONNECTS = 20
BUSY_SECONDS = 600
SILENT_SECONDS = 60
MISSING = {errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EACCES, errno.ELOOP, errno.ENAMETOOLONG}


class DaemonError(Exception):
    """No daemon can be reached or trusted, or it refused the connection."""


@dataclass(frozen=True)
class Job:
    path: str
    to: str = "spirv"
    defines: Sequence[str] = ()
    include_dirs: Sequence[str] = ()
    options: Sequence[tuple[str, str]] = ()
    outputs: Sequence[str] = ()
    toolchain: str | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)  # by path; they hide those on disk
    source_format: str | None = None  # where the contents and the path do not tell


@dataclass(frozen=True)
class Result:
    id: int
    status: str
    message: str
    diagnostics: str
    outputs: dict[str, bytes]
    reads: list[str]
    reused: bool


def encode(header: Header, blobs: Sequence[bytes] = ()) -> bytes:
    spelt = json.dumps(header, ensure_ascii=False, default=os.fspath)
    text = spelt.encode(errors="surrogateescape")
    sizes = [len(blob) for blob in blobs]
    return b"".join([PREFIX.pack(b"SCD1", len(text), len(sizes), sum(sizes)),
                     struct.pack(f"<{len(sizes)}I", *sizes), text, *blobs])


def decode(stream: BinaryIO) -> tuple[Header, list[bytes]]:
    def take(size: int) -> bytes:
        data = stream.read(size)
        if len(data) < size:
            raise ConnectionResetError("the daemon closed the connection")
        return data

    magic, header_size, count, _ = PREFIX.unpack(take(PREFIX.size))
    if magic != b"SCD1":
        raise DaemonError("the peer is not a shadercd daemon")
    sizes = struct.unpack(f"<{count}I", take(4 * count))
    header = json.loads(take(header_size).decode(errors="surrogateescape"))
    return header, [take(size) for size in sizes]


def start_daemon(path: str | None) -> str:
    """Has shaderc-cli start a daemon unless one answers, and returns its socket's path."""
    environment = {**os.environ, "SHADERCD_SOCKET": path or ""}
    done = subprocess.run(["shaderc-cli", "status", "--json"], env=environment, capture_output=True)
    if done.returncode:
        raise DaemonError(done.stderr.decode(errors="replace").strip())
    return str(json.loads(os.fsdecode(done.stdout))["socket"])


def is_trusted(user: int) -> bool:
    named = os.environ.get("SHADERCD_SOCKET_OWNER")
    with suppress(KeyError):
        return user in (0, os.geteuid()) or named == str(user) or named == pwd.getpwuid(user)[0]
    return False


def connect(path: str | None) -> socket.socket:
    peer = socket.socket(socket.AF_UNIX)
    try:
        if not path or peer.connect_ex(path):
            peer.connect(start_daemon(path))
        credentials = peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        _, user, _ = struct.unpack("iII", credentials)
        if not is_trusted(user):
            raise DaemonError(f"the socket is served by another user ({user})")
    except BaseException:
        peer.close()
        raise
    return peer


class Incoming(io.RawIOBase):
    """Reads a socket, and tells a long job from a frozen daemon by a ping."""

    def __init__(self, peer: socket.socket) -> None:
        self._peer = peer
        self._poller = select.poll()
        self._poller.register(peer, select.POLLIN)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._poller.poll(SILENT_SECONDS * 1000 / 2):
            self._peer.sendall(encode({"type": "ping"}), socket.MSG_NOSIGNAL)
            if not self._poller.poll(SILENT_SECONDS * 1000 / 2):
                raise TimeoutError
        return self._peer.recv_into(buffer)


def read_file(path: str, job: Job | None) -> tuple[Header, list[bytes]]:
    """The fields and blobs that answer a `read`."""
    in_memory = {os.path.normpath(name): data for name, data in job.files.items()} if job else {}
    data = in_memory.get(os.path.normpath(path))
    if data is None:
        try:
            with open(path, "rb") as file:
                data = file.read(LARGEST_FILE + 1)
        except OSError as error:
            kind = "missing" if error.errno in MISSING else "failed"
            return {"error": kind, "message": error.strerror}, []
    return ({"error": "too-large"}, []) if len(data) > LARGEST_FILE else ({}, [data])


class Client:
    """Connects on first use, and resends unanswered jobs if the daemon goes away."""

    def __init__(self, socket_path: str | None = None) -> None:
        self._path = socket_path or os.environ.get("SHADERCD_SOCKET")
        self._link: tuple[socket.socket, BinaryIO] | None = None
        self._ids = itertools.count(1)
        self._scope = 0
        self._unanswered: dict[int, tuple[Header, Job | None]] = {}
        self._results: dict[int, Result] = {}

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._link:
            self._link[1].close()
            self._link[0].close()
        self._link = None

    def compile(self, job: Job) -> Result:
        job_id = self.submit(job)
        try:
            return self.wait(job_id)
        finally:
            self._results.pop(job_id, None)

    def submit(self, job: Job) -> int:
        """Sends a job without waiting for it, and returns the id that its result will carry."""
        return self._call(job, {
            "type": "job", "path": job.path, "to": job.to, "defines": list(job.defines),
            "include_dirs": list(job.include_dirs), "options": list(job.options),
            "outputs": list(job.outputs), "toolchain": job.toolchain, "from": job.source_format,
            "scope": 0 if job.files else self._scope,
            "no_cache": os.environ.get("SHADERCD_NO_CACHE", "") not in ("", "0")})

    def wait(self, job_id: int) -> Result:
        while job_id in self._unanswered:
            self._step()
        return self._results.pop(job_id)

    def results(self) -> Iterator[Result]:
        """Yields the result of every submitted job, as each finishes."""
        while self._results or self._unanswered:
            if self._results:
                yield self._results.popitem()[1]
            else:
                self._step()

    def cancel(self, job_id: int) -> None:
        if self._unanswered.pop(job_id, None):
            self._send({"type": "cancel", "id": job_id})
            self._results[job_id] = Result(job_id, "cancelled", "", "", {}, [], False)

    def command(self, name: str) -> Any:
        result = self.wait(self._call(None, {"type": "command", "name": name}))
        if result.status != "ok":
            raise DaemonError(result.message)
        return json.loads(os.fsdecode(result.outputs["object"]))

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Jobs submitted inside share one snapshot of the disk. Leaving waits for them."""
        outer, scope = self._scope, next(self._ids)
        self._scope = scope
        try:
            yield
        finally:
            self._scope = outer
        while any(header.get("scope") == scope for header, _ in self._unanswered.values()):
            self._step()
        self._send({"type": "release", "scope": scope})

    def _call(self, job: Job | None, header: Header) -> int:
        encode(header)  # so that a job which cannot be sent is never waited for
        while len(self._unanswered) >= MOST_IN_FLIGHT:
            self._step()
        self._open()
        call_id = header["id"] = next(self._ids)
        self._unanswered[call_id] = header, job
        self._send(header)
        return call_id

    def _open(self) -> BinaryIO:
        if not self._link:
            peer = connect(self._path)
            peer.settimeout(BUSY_SECONDS)
            self._link = peer, io.BufferedReader(Incoming(peer))
            self._send({"type": "hello", "version": 1})
            for header, _ in self._unanswered.values():
                self._send(header)
        return self._link[1]

    def _send(self, header: Header, blobs: Sequence[bytes] = ()) -> None:
        # A broken connection shows when reading, after whatever the daemon had still sent.
        try:
            with suppress(ConnectionError):
                if self._link:
                    self._link[0].sendall(encode(header, blobs), socket.MSG_NOSIGNAL)
        except TimeoutError:
            raise self._give_up(f"the daemon read nothing for {BUSY_SECONDS} s") from None

    def _give_up(self, cause: str) -> DaemonError:
        """Fails the unanswered jobs, since resending them could fail in the same way."""
        self.close()
        for call_id in self._unanswered:
            self._results[call_id] = Result(call_id, "unavailable", cause, "", {}, [], False)
        self._unanswered.clear()
        return DaemonError(cause)

    def _step(self) -> None:
        """Handles messages until a result has come."""
        losses, deadline = 0, time.monotonic() + BUSY_SECONDS
        while losses < MOST_RECONNECTS:
            try:
                header, blobs = decode(self._open())
            except ConnectionError:
                self.close()
                losses += 1
                continue
            except TimeoutError:
                raise self._give_up(f"the daemon was silent for {SILENT_SECONDS} s") from None
            if header["type"] == "busy":
                self.close()
                if time.monotonic() > deadline:
                    raise DaemonError("the daemon had no room for another connection")
                time.sleep(0.1)
            elif self._handle(header, blobs):
                return
        raise DaemonError("each daemon that was reached went away before it answered")

    def _handle(self, header: Header, blobs: list[bytes]) -> bool:
        if header["type"] == "error":
            raise self._give_up(header["message"])
        if header["type"] == "read":
            _, job = self._unanswered.get(header.get("id", 0), ({}, None))
            fields, contents = read_file(header["path"], job)
            self._send({**header, "type": "file", **fields}, contents)
        if header["type"] != "result" or not self._unanswered.pop(header["id"], None):
            return False
        self._results[header["id"]] = Result(
            header["id"], header["status"], header.get("message", ""),
            blobs[0].decode(errors="replace"),
            {entry["name"]: blob for entry, blob in zip(header["outputs"], blobs[1:])},
            header.get("reads", []), header.get("reused", False))
        return True


def main() -> int:
    parser = argparse.ArgumentParser(description="Compiles each SOURCE to SOURCE.FORMAT.")
    parser.add_argument("sources", metavar="SOURCE", nargs="+")
    parser.add_argument("--to", metavar="FORMAT", default="spirv")
    parser.add_argument("-D", metavar="MACRO", dest="defines", action="append", default=[])
    parser.add_argument("-I", metavar="DIR", dest="directories", action="append", default=[])
    given = parser.parse_args()
    failed = False

    with Client() as client, client.scope():
        paths = {client.submit(Job(path, given.to, given.defines, given.directories)): path
                 for path in given.sources}
        for result in client.results():
            sys.stderr.write(result.diagnostics)
            if result.message:
                print(f"{paths[result.id]}: error: {result.message}", file=sys.stderr)
            if result.status == "ok":
                with open(f"{paths[result.id]}.{given.to}", "wb") as output:
                    output.write(result.outputs["object"])
            failed |= result.status != "ok"
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (DaemonError, OSError) as problem:
        sys.exit(f"shadercd.py: error: {problem}")
