"""A job whose compiler has been taken over can reach nothing but its own channel."""

import errno
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest
import seccomp

from harness import DAEMON, FRAGMENT, PATIENCE, SANITIZED, children, linux_only, wait_until

pytestmark = linux_only("seccomp and Landlock")

ADDR_NO_RANDOMIZE = 0x40000


def awaits_a_job(pid):
    read = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "read")
    with suppress(OSError):
        return Path(f"/proc/{pid}/syscall").read_text().startswith(f"{read} 0x3 ")


def attempt(site, act, argument=""):
    source = site.write("act.spvasm", f"{act} {argument}")
    return site.convert(source, "spirv", "--no-cache").split()[0].decode()


def refusing(*rules):
    """For preexec_fn: what a container's profile does. A rule is a call, an error and tests."""
    def confine():
        profile = seccomp.SyscallFilter(seccomp.ALLOW)
        for call, error, *tests in rules:
            profile.add_rule(seccomp.ERRNO(error), call, *tests)
        profile.load()
    return confine


@pytest.mark.parametrize("sandbox", [True, False], ids=["confined", "unconfined control"])
def test_a_job_cannot_open_files_make_sockets_run_programs_or_signal(site, sandbox):
    site.configure(f"sandbox: {sandbox}\n")
    daemon = site.serve_hostile()
    neighbours = [site.start("sleep", "600") for _ in range(2)]
    acts = {"open": site.write("secret", "text"), "create": site.dir / "planted", "socket": "",
            "run": "/bin/true", "signal": neighbours[0].pid, "signal-thread": neighbours[1].pid}
    assert {act: attempt(site, act, argument) for act, argument in acts.items()} == dict.fromkeys(
        acts, "EPERM" if sandbox else "done")
    assert (site.dir / "planted").exists() != sandbox
    if sandbox:
        assert attempt(site, "peek") == "EPERM"
        assert [each.poll() for each in neighbours] == [None, None]
    else:
        assert [each.wait(PATIENCE) for each in neighbours] == [-signal.SIGTERM] * 2
    assert ("event=no-sandbox" in daemon.log.read_text()) != sandbox


def test_a_job_holds_no_environment_and_no_descriptor_but_its_own(site):
    daemon = site.serve(env={"CI_TOKEN": "hunter2"})
    site.compile(site.write("a.frag", FRAGMENT % 1))
    base, = children(daemon.pid)
    template, = children(base)
    spare, = wait_until(lambda: list(filter(awaits_a_job, children(template))))
    assert b"hunter2" not in Path(f"/proc/{spare}/environ").read_bytes()
    held = [os.readlink(link) for link in Path(f"/proc/{spare}/fd").iterdir()]
    assert not [name for name in held
                if not name.startswith(("/dev/null", "/memfd:job-stderr", "socket:"))]


def test_a_job_that_sends_nonsense_fails_alone_and_is_not_stored(site):
    site.serve_hostile()
    site.write("act.spvasm", "send " + "nonsense" * 8)
    assert "crashed" in site.refuse_to(3, "act.spvasm", "spirv")
    assert site.cli("cache", "stats").out.startswith("0 entries")
    assert site.compile(site.write("a.frag", FRAGMENT % 1)) == site.glslc("a.frag")


def test_a_daemon_that_cannot_confine_its_jobs_says_so_and_does_not_serve(site):
    errors = site.run(DAEMON, status=4, preexec_fn=refusing(("seccomp", errno.EPERM))).err
    assert "cannot set up the sandbox" in errors and "sandbox: false" in errors
    assert not site.socket.exists()


@pytest.mark.skipif(SANITIZED, reason="ASan needs calls that the profile refuses")
def test_jobs_are_confined_without_the_calls_that_docker_refuses(site):
    site.serve_hostile(preexec_fn=refusing(
        ("personality", errno.EPERM,
         seccomp.Arg(0, seccomp.MASKED_EQ, ADDR_NO_RANDOMIZE, ADDR_NO_RANDOMIZE)),
        ("clone3", errno.ENOSYS), ("landlock_create_ruleset", errno.ENOSYS),
        *[(call, errno.EPERM) for call in ("unshare", "setns", "mount", "userfaultfd", "bpf")]))
    assert site.compile(site.write("a.frag", FRAGMENT % 1), "-O") == site.glslc("a.frag", "-O")
    assert attempt(site, "open", site.dir / "a.frag") == "EPERM"
    assert "seccomp alone" in site.cli("doctor", status=None).out
