"""raw_socket.py JOBS: compiles through the example Python client, pipelined, in one scope.
The job file is the one that library.c reads."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "docs/examples/python"))

from shadercd import Client, Job  # noqa: E402


def job_of(fields: list[str]) -> Job:
    source, _, source_format, target, *settings = fields
    options = [word.partition("=") for word in settings if not word.startswith("-")]
    return Job(source, target, source_format=source_format,
               defines=[word[2:] for word in settings if word.startswith("-D")],
               include_dirs=[word[2:] for word in settings if word.startswith("-I")],
               options=[(name, value) for name, _, value in options])


def main(path: str) -> None:
    jobs = [line.split("\t") for line in Path(path).read_text(encoding="utf-8").splitlines()]
    with Client() as client, client.scope():
        outputs = {client.submit(job_of(fields)): fields[1] for fields in jobs}
        for result in client.results():
            print(result.diagnostics + result.message, end="", file=sys.stderr)
            if result.status == "ok":
                Path(outputs[result.id]).write_bytes(result.outputs["object"])


if __name__ == "__main__":
    main(sys.argv[1])
