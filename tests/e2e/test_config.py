"""The daemon's YAML config."""

import os

import pytest

from harness import DAEMON, DRIVE, FRAGMENT, SYSTEM_USER, linux_only


@pytest.mark.parametrize("text, line, message", [
    ("workers: 2\nwrokers: 2\n", 2, "unknown key 'wrokers'; did you mean 'workers'?"),
    ("limits:\n\n  job_second: 5\n", 3, "did you mean 'limits.job_seconds'?"),
    ("limit:\n  job_seconds: 5\n", 1, "did you mean 'limits'?"),
    ("job_seconds: 5\n", 1, "did you mean 'limits.job_seconds'?"),
    ("Workers: 2\n", 1, "did you mean 'workers'?"),
    ("workers: many\n", 1, "a whole number from 1 to 1024, not 'many'"),
    ("workers: 0\n", 1, "not '0'"),
    ("workers: 99999999999999999999\n", 1, "a whole number"),
    ("workers: [1]\n", 1, "not 'a list'"),
    ("limits:\n  job_seconds: 1.5\n", 2, "not '1.5'"),
    ("sandbox: perhaps\n", 1, "true or false"),
    ("limits: 5\n", 1, "key: value"),
    ("- workers\n", 1, "key: value"),
    ("workers: 1\nworkers: 2\n", 2, "workers"),
    ("limits:\n\tjob_seconds: 5\n", 2, "error"),
    ("toolchains:\n  new:\n    dcx: /x\n", 3, "did you mean 'dxc'?"),
    ("metrics:\n  address: localhost\n", 2, "takes an IP address"),
    ("tenants:\n  a: {socket: /r/a, users: U}\n  b: {socket: /r/b/c, users: U}\n", 3,
     "need a directory each"),
    ("admin_socket: /r/admin\ntenants:\n  a: {socket: /r/a, users: U}\n", 1,
     "in the directory of tenant 'a'"),
    ("toolchains:\n  new: /x\n", 2, "needs 'dxc: PATH'"),
])
def test_a_mistake_is_named_with_its_line(site, text, line, message):
    config = site.write("c.yaml", text.replace("users: U", f"users: {SYSTEM_USER}"))
    errors = site.run(DAEMON, "--config", config, status=2).err
    assert f"c.yaml:{line}:" in errors and message in errors


def test_a_missing_config_is_an_error(site):
    assert "No such file" in site.run(DAEMON, "--config", "absent.yaml", status=2).err


@pytest.mark.parametrize("text", ["", "# nothing\n", "limits:\ncache:\ntoolchains:\n"])
def test_every_key_has_a_default(site, text):
    assert site.run(DAEMON, "--check", "--config", site.write("c.yaml", text)).err == ""


def test_a_client_shows_why_its_daemon_cannot_start(site):
    site.configure("wrokers: 2\n")
    errors = site.refuse(4, "compile", site.write("a.frag", FRAGMENT % 1))
    assert "config.yaml:1:" in errors and "did you mean 'workers'?" in errors


def test_a_config_with_a_bom_and_crlf_applies_and_so_does_an_edit(site):
    site.configure("\ufeffworkers: 3\r\nlimits:\r\n  job_seconds: 9\r\n")
    assert site.status()["workers"] == 3
    site.configure("workers: 5\n")
    assert site.status()["workers"] == 5


def test_a_relative_path_starts_at_the_config(site):
    site.configure("cache:\n  directory: kept\n")
    stats = site.cli("cache", "stats", env={"SHADERCD_CACHE_DIR": None}).out
    assert f"in {DRIVE}{site.home}/kept" in stats


@linux_only("Wine does not pass the affinity on")
def test_workers_follow_the_affinity(site):
    core = min(os.sched_getaffinity(0))
    site.serve(preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert site.status()["workers"] == 1
