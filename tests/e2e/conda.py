"""Programs from conda-forge that are newer than Debian's, installed once into a cache folder."""

import fcntl
import shutil
import subprocess

import pytest

from corpus import MEMORY


def environment(package):
    """The folder that holds the package's bin/ and lib/. Skips the test without micromamba."""
    prefix = MEMORY / "conda" / package.replace("=", "-")
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with open(prefix.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            if not shutil.which("micromamba"):
                pytest.skip(f"micromamba is not installed, so conda-forge's {package} is missing")
            shutil.rmtree(prefix, ignore_errors=True)
            done = subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
                                   "--channel", "conda-forge", package],
                                  capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            (prefix / "complete").touch()
    return prefix
