"""Writes the C file that holds the build's id, a hash of the product's sources."""

import hashlib
import sys
from pathlib import Path

PARTS = ("client", "daemon", "passes", "protocol", "support")


def main(root: Path, version: str, output: Path) -> None:
    digest = hashlib.sha256(version.encode())
    for path in sorted(p for part in PARTS for p in (root / part).rglob("*")):
        if path.suffix in (".c", ".cpp", ".h"):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    text = (
        '#include "support/build_id.h"\n'
        f'const char build_version[] = "{version}";\n'
        f'const char build_id[] = "{digest.hexdigest()[:16]}";\n'
    )
    if not output.exists() or output.read_text() != text:
        output.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
