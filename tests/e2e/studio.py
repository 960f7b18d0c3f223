"""Several machines around one real server. Each machine is a site with a daemon of its own."""

import json
import re
import tempfile
from functools import cache
from pathlib import Path
from subprocess import run

from harness import DAEMON, INCLUDER, finish, wait_until
from redis_server import DelayingProxy, Server

# So that a busy test machine is never taken for a slow server.
PATIENT = {"wait_ms": 100000, "timeout_ms": 100000}


def tinted(number):
    return ["glslc", "lit.frag", f"-DVALUE={number}", "-o", f"{number}.spv"]


@cache
def real_outputs(count):
    """What glslc itself gives for the first jobs. Their sources differ only in one constant."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{number}.frag" for number in range(count)]
        for number, name in enumerate(names):
            Path(folder, name).write_text(INCLUDER % f"{number}.glsl")
            Path(folder, f"{number}.glsl").write_text(f"#define TINT {number}\n")
        run(["glslc", "-c", *names], cwd=folder, check=True)
        return [Path(folder, f"{name}.spv").read_bytes() for name in names]


def start_build(site, count):
    return site.start(site.program, "batch", site.write_batch(map(tinted, range(count))))


def finish_build(site, build, count):
    """Checks every byte, and gives what the build printed."""
    errors = finish(build)
    assert [site.read(f"{number}.spv") for number in range(count)] == real_outputs(24)[:count]
    return errors


def build(site, count):
    return finish_build(site, start_build(site, count), count)


def wait_for(site, **figures):
    """For figures of the status's "redis" section."""
    wait_until(lambda: site.status()["redis"].items() >= figures.items(), figures)


def warnings(site):
    return re.findall(r'event=redis-trouble cause="(.*)"', site.daemon.log.read_text())


class Studio:
    def __init__(self, make_site):
        self.make_site = make_site
        self.office = make_site()
        self.key, self.public_key = self.make_key("studio")
        self.closers = []
        self.server = None

    def make_key(self, name):
        self.office.run(DAEMON, "--make-key", name)
        return str(self.office.dir / f"{name}.key"), str(self.office.dir / f"{name}.pub")

    def start_server(self, *settings, **options):
        self.server = Server(self.office.home, *settings, **options)
        self.closers.append(self.server.close)
        return self.server

    def proxy(self):
        proxy = DelayingProxy(self.server or self.start_server())
        self.closers.append(proxy.close)
        return proxy

    def configure(self, site, config=None, **redis):
        settings = {"url": (self.server or self.start_server()).url, "key_file": self.key,
                    **PATIENT, **redis}
        site.configure(json.dumps({"workers": 1, **(config or {}), "redis": {
            name: value for name, value in settings.items() if value is not None}}))

    def site(self, config=None, dxc=False, **redis):
        site = self.make_site(**({} if dxc else {"SHADERCD_DXC": None}))
        site.write("lit.frag", INCLUDER % "tint.glsl")
        site.write("tint.glsl", "#define TINT VALUE\n")
        self.configure(site, config, **redis)
        return site

    def machine(self, *flags, hostile=False, **settings):
        site = self.site(**settings)
        site.daemon = site.serve_hostile(*flags) if hostile else site.serve(DAEMON, *flags)
        return site

    def sender(self, **settings):
        return self.machine(**{"send_source": True, "send_after_ms": 0, **settings})

    def farm(self, **settings):
        """Gives it once it waits for jobs."""
        def waiting():
            return self.server("CLIENT", "LIST").count(b"cmd=xreadgroup")

        before = waiting() if self.server else 0
        site = self.machine("--farm", **{"lease_ms": 400, **settings})
        wait_until(lambda: waiting() > before, "the farm daemon to join")
        return site

    def close(self):
        for close in reversed(self.closers):
            close()
