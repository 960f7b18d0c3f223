import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from harness import BUILD, DXC, SANITIZED, WINDOWS, Site
from studio import Studio

# A shell ignores SIGINT in a background job, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def make_site():
    """Makes sites, each with its own folder, socket and cache, and stops their daemons after."""
    sites = []

    def make(**environment):
        # Under /tmp and short, because a socket's path is limited to 107 bytes.
        sites.append(Site(Path(tempfile.mkdtemp(prefix="scd-", dir="/tmp")), **environment))
        return sites[-1]

    yield make
    try:
        for site in sites:
            site.close()
    finally:
        for site in sites:
            shutil.rmtree(site.home, ignore_errors=True)


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def studio(make_site):
    if WINDOWS:
        pytest.skip("Windows has no shared cache or farm")
    with closing(Studio(make_site)) as made:
        yield made


@pytest.fixture
def dxc():
    """The real dxc program that belongs to the library in SHADERCD_DXC. For Windows there is
    none to be had, so a program of ours calls the DLL directly."""
    if not DXC:
        pytest.skip("SHADERCD_DXC is not set")
    if WINDOWS:
        return str(BUILD / "tests/windows/direct-dxc")
    library = Path(DXC) if os.path.isdir(DXC) else Path(DXC).parent
    for program in (library / "dxc", library / "bin/dxc", library.parent / "bin/dxc"):
        if program.exists():
            return str(program)
    pytest.skip("there is no dxc program beside SHADERCD_DXC")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The build under test, installed and then moved to a folder with a space in its name."""
    if SANITIZED or WINDOWS:
        pytest.skip("installs are tested in the release run on Linux")
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir",
                    folder / "staged"], check=True)
    return next(folder.glob("staged/**/bin/shadercd")).parents[1].rename(folder / "moved here")
