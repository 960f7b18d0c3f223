"""raw_socket.py JOBS: compiles over the daemon's socket with no library, pipelined, in one scope.
The job file is the one that library.c reads."""

import json
import os
import socket
import struct
import sys
from typing import Any, BinaryIO

PREFIX = struct.Struct("<4s3I")
MAGIC = b"SCD1"
WINDOW = 64


def frame(header: dict[str, Any], *blobs: bytes) -> bytes:
    text, sizes = json.dumps(header).encode(), [len(blob) for blob in blobs]
    return b"".join([PREFIX.pack(MAGIC, len(text), len(sizes), sum(sizes)),
                     struct.pack(f"<{len(sizes)}I", *sizes), text, *blobs])


def receive(stream: BinaryIO) -> tuple[dict[str, Any], list[bytes]]:
    _, text_size, count, _ = PREFIX.unpack(stream.read(PREFIX.size))
    sizes = struct.unpack(f"<{count}I", stream.read(4 * count))
    return json.loads(stream.read(text_size)), [stream.read(size) for size in sizes]


def job_frame(number: int, fields: list[str]) -> bytes:
    source, _, source_format, target, *settings = fields
    return frame({
        "type": "job", "id": number, "scope": 1, "path": source, "from": source_format,
        "to": target, "no_cache": os.environ.get("SHADERCD_NO_CACHE") == "1",
        "defines": [word[2:] for word in settings if word.startswith("-D")],
        "include_dirs": [word[2:] for word in settings if word.startswith("-I")],
        "options": [word.split("=", 1) for word in settings if not word.startswith("-")]})


def file_frame(question: dict[str, Any]) -> bytes:
    try:
        with open(question["path"], "rb") as file:
            return frame(question | {"type": "file"}, file.read())
    except OSError as error:
        return frame(question | {"type": "file", "error": "missing", "message": error.strerror})


def run(daemon: socket.socket, jobs: list[list[str]]) -> None:
    stream = daemon.makefile("rb")
    sent = finished = 0
    daemon.sendall(frame({"type": "hello", "version": 1}))
    while finished < len(jobs):
        while sent < min(len(jobs), finished + WINDOW):
            daemon.sendall(job_frame(sent + 1, jobs[sent]))
            sent += 1
        header, blobs = receive(stream)
        if header["type"] == "error":
            sys.exit(header["message"])
        elif header["type"] == "read":
            daemon.sendall(file_frame(header))
        elif header["type"] == "result":
            finished += 1
            print(blobs[0].decode() + header.get("message", ""), end="", file=sys.stderr)
            if header["status"] == "ok":
                names = [output["name"] for output in header["outputs"]]
                with open(jobs[header["id"] - 1][1], "wb") as file:
                    file.write(blobs[1 + names.index("object")])


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as lines, socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["SHADERCD_SOCKET"])
        run(connection, [line.rstrip("\n").split("\t") for line in lines])
