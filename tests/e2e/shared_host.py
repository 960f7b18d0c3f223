"""A daemon in system mode, with two tenants: Ann and Bob."""

import json
import os
import re

import pytest

from harness import needs_root

ANN, BOB = 54331, 54332
KINDS = [pytest.param("two users", marks=needs_root), "two sockets"]


class Host:
    """`admin`, `ann` and `bob` are sites. The two share a socket, or else a user."""

    def __init__(self, make_site, kind):
        self.admin = make_site(SHADERCD_DXC=None)
        self.admin.home.chmod(0o755)
        self.ann, self.bob = (make_site(SHADERCD_DXC=None) for _ in range(2))
        self.users = {"east": [os.geteuid()], "west": [os.geteuid()]}
        if kind == "two users":
            self.ann.become(ANN)
            self.bob.become(BOB)
            self.users = {"east": [ANN, BOB]}
        self.ann.env["SHADERCD_SOCKET"] = self.socket_of("east")
        self.bob.env["SHADERCD_SOCKET"] = self.socket_of(list(self.users)[-1])

    def socket_of(self, name):
        return str(self.admin.home / name / "socket")

    def configure(self, tenant=None, **settings):
        self.admin.configure(json.dumps({**settings, "tenants": {
            name: {"socket": self.socket_of(name), "users": users, **(tenant or {})}
            for name, users in self.users.items()}}))

    def serve(self, hostile=False, **settings):
        self.configure(**settings)
        self.daemon = self.admin.serve_hostile() if hostile else self.admin.serve()

    def failed_paths(self):
        """In the order in which their jobs ended."""
        return re.findall(r'event=job-failed .* path="(.*?)"', self.daemon.log.read_text())
