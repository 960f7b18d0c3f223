"""Compares what a job gives through the cache with what it gives when it really compiles."""

import os

PROFILE = ["--target", "dxil", "--profile", "ps_6_0"]


def save(site, files, folder="."):
    """Makes the folder hold just these files, all with one time stamp."""
    for old in (site.dir / folder).glob("*/*.*"):
        old.unlink()
    for path, contents in files.items():
        os.utime(site.write(f"{folder}/{path}", contents), (1_000_000_000, 1_000_000_000))


def outcome(site, arguments, **environment):
    """Everything that a user can see of one command."""
    outputs = [site.dir / "out", site.dir / "out.d"]
    for output in outputs:
        output.unlink(missing_ok=True)
    done = site.cli(*arguments, status=None, env=environment)
    assert done.returncode in (0, 1), done.err
    return done.returncode, done.err, *[path.exists() and path.read_bytes() for path in outputs]


def cached_and_fresh(site, arguments):
    return outcome(site, arguments), outcome(site, arguments, SHADERCD_NO_CACHE="1")
