"""Passwords, TLS, keys and the manual's ACL."""

import re
import stat
from pathlib import Path

import pytest

from harness import DAEMON, ROOT, descendants, linux_only, wait_until
from redis_server import Refusal, reserve_port
from studio import build, finish_build, start_build, wait_for, warnings

pytestmark = linux_only("Redis")

PASSWORD = "s3cr@t/é word:%zz"


def all_that_shows(site, *more):
    pids = [site.daemon.pid, *descendants(site.daemon.pid)]
    listings = [Path(f"/proc/{pid}/{name}").read_bytes().decode(errors="replace")
                for pid in pids[:2] for name in ("cmdline", "environ")]
    return "".join([*more, *listings, site.daemon.log.read_text(), site.cli("status").out,
                    site.cli("status", "--json").out, site.cli("doctor", status=None).out])


@pytest.mark.parametrize("login", [":" + PASSWORD, "default:s3cr%40t%2F%C3%A9%20word%3A%25zz",
                                   "s3cr%40t%2F%C3%A9%20word%3A%25zz"],
                         ids=["as it is", "with a user", "alone"])
def test_a_password_in_the_url_works_and_shows_nowhere(studio, login):
    server = studio.start_server("--requirepass", PASSWORD, login=(PASSWORD,))
    site = studio.site(url=None, key_file=None)
    secret = Path(studio.key).read_text()
    site.daemon = site.serve(env={"SHADERCD_REDIS": f"redis://{login}@127.0.0.1:{server.port}/3",
                                  "SHADERCD_REDIS_KEY": secret})
    errors = build(site, 1)
    wait_for(site, writes=1)
    assert list(server.info("keyspace")) == ["db3"]
    shown = all_that_shows(site, errors)
    assert server.url in shown and "s3cr" not in shown and secret.strip()[-20:] not in shown


@pytest.mark.parametrize("login, settings, cause", [
    (":s3cr-wrong@", [], "wrong user or password"),
    ("", [], "it needs a password"),
    (":s3cr-wrong@", ["--rename-command", "AUTH", "LOGIN"], "refused the login"),
], ids=["wrong", "missing", "quoted in the reply"])
def test_a_refused_login_is_a_warning(studio, login, settings, cause):
    server = studio.start_server(*settings)
    server("CONFIG", "SET", "requirepass", PASSWORD)
    site = studio.machine(url=f"redis://{login}127.0.0.1:{server.port}")
    errors = build(site, 1)
    assert cause in errors and "s3cr" not in all_that_shows(site, errors)


def as_saved_on_windows(site, name, text):
    return str(site.write(f"clés et secrets/{name}", "\ufeff" + text.replace("\n", "\r\n")))


def make_certificate(site, name, subject, signer=None):
    signing = ["-CA", f"{signer}.pem", "-CAkey", f"{signer}.key"] if signer else []
    site.run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", f"/CN={name}",
             "-addext", f"subjectAltName={subject}", "-keyout", f"{name}.key", "-out",
             f"{name}.pem", *signing)
    return site.dir / f"{name}.pem"


def test_tls_verifies_the_chain_and_the_name(studio):
    office = studio.office
    authority = make_certificate(office, "authority", "DNS:authority.test")
    stranger = make_certificate(office, "stranger", "DNS:authority.test")
    certificate = make_certificate(office, "server", "IP:127.0.0.1", "authority")
    with reserve_port() as holder:
        port = holder.getsockname()[1]
        studio.start_server("--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file",
                            office.dir / "server.key", "--tls-auth-clients", "no",
                            "--user", "ci", "on", f">{PASSWORD}", "~*", "+@all")
    settings = {
        "url": f"rediss://ci@127.0.0.1:{port}",
        "ca_file": as_saved_on_windows(office, "ca.pem", authority.read_text()),
        "password_file": as_saved_on_windows(office, "password.txt", PASSWORD + "\n"),
        "key_file": as_saved_on_windows(office, "key.txt", Path(studio.key).read_text()),
    }
    first, second = studio.machine(**settings), studio.machine(**settings)
    noise = "".join(f"// {number ** 7:x}\n" for number in range(30000))
    for site in first, second:
        site.write("large.frag", site.read("lit.frag").decode() + noise)
    output = first.compile("large.frag", "-g", "-DVALUE=1")
    first.stop()
    assert second.compile("large.frag", "-g", "-DVALUE=1") == output
    assert second.jobs()["remote_hits"] == 1 and not warnings(second)

    for change, cause in [({"ca_file": str(stranger)}, "unable to get local issuer"),
                          ({"ca_file": None}, "unable to get local issuer"),
                          ({"url": f"rediss://ci@localhost:{port}"}, "hostname mismatch")]:
        assert f"TLS failed: {cause}" in build(studio.machine(**settings | change), 1)


def start_with_the_manuals_acl(studio):
    text, = re.findall(r"^```acl\n(.*?)^```", (ROOT / "docs/remote.md").read_text(), re.M | re.S)
    others = text.replace("studio", "rival").replace("user ", "user rival-")
    acl = studio.office.write("users.acl", text + others + "user admin on >PASSWORD ~* +@all\n")
    return studio.start_server("--aclfile", acl, login=("admin", "PASSWORD"))


def as_user(studio, user, **more):
    return {"url": f"redis://{user}:PASSWORD@127.0.0.1:{studio.server.port}", "group": "studio",
            **more}


def test_the_manuals_acl_lets_each_role_do_its_work_and_no_more(studio):
    server = start_with_the_manuals_acl(studio)
    farm, sender = studio.farm(**as_user(studio, "farm")), studio.sender(**as_user(studio, "ci"))
    with sender.frozen_workers():
        with farm.frozen_workers():
            running = start_build(sender, 4)
            wait_until(lambda: server.calls("xclaim") and server.calls("xautoclaim"))
        sender.wait_for_jobs(1, 0)
    assert "3 on the farm" in finish_build(sender, running, 4)
    stream, = server.keys("shadercd:studio:streams:jobs:*")
    for site in sender, farm:
        site.stop()
    reader = studio.machine(**as_user(studio, "reader", key_file=studio.public_key))
    assert "0 compiled" in build(reader, 4)
    assert server("ACL", "LOG") == []

    result, source = server.keys("*:results:*")[0], server.keys("*:sources:*")[0]
    writes = [("SET", result, "x"), ("DEL", result), ("EXPIRE", result, 0), ("FLUSHALL",)]
    prying = [("MGET", source), ("XRANGE", stream, "-", "+"), ("KEYS", "*"),
              ("XREADGROUP", "GROUP", "farm", "me", "STREAMS", stream, ">")]
    posting = [("XADD", stream, "*", "order", "x"), ("SET", source, "x")]
    for user, commands in {"reader": writes + prying + posting, "ci": prying,
                           "rival-farm": writes + prying + posting + [("MGET", result)]}.items():
        for command in commands:
            with pytest.raises(Refusal, match="NOPERM"):
                server(*command, login=(user, "PASSWORD"))


def test_the_server_stops_a_client_that_ignores_its_mode(studio):
    """It has a reader's login, but holds the secret key and is not told to read only."""
    server = start_with_the_manuals_acl(studio)
    studio.farm(**as_user(studio, "farm"))
    before = server.keys("*")
    site = studio.sender(**as_user(studio, "reader"))
    build(site, 4)
    site.stop()
    warning, = warnings(site)
    assert "NOPERM" in warning and server.keys("*") == before

    rival = studio.machine(**as_user(studio, "rival-ci"))
    assert "NOPERM" in build(rival, 1)
    rival.stop()
    assert server.keys("*") == before


def test_a_key_is_private_and_never_overwritten(studio):
    before = Path(studio.key).read_text()
    assert stat.S_IMODE(Path(studio.key).stat().st_mode) == 0o600
    assert "already exists" in studio.office.run(DAEMON, "--make-key", "studio", status=2).err
    assert Path(studio.key).read_text() == before != Path(studio.make_key("new")[0]).read_text()


URL = "redis://:s3cr@127.0.0.1:1"


@pytest.mark.parametrize("config, flags, message", [
    ("redis: {url: 'http://:s3cr@host'}", [], "'redis.url' is not a server's URL: it must start"),
    ("redis: {url: 'redis://user:s3cr'}", [], "its port is not a number"),
    ("redis: {url: 'redis://:s3cr@host/cache'}", [], "not the number of a database"),
    ("redis: {url: 'redis://host?password=s3cr'}", [], "may follow its host"),
    (f"redis: {URL}", [], "not 'a URL'"),
    ("redis: {url: URL}", [], "shadercd --make-key"),
    ("redis: {url: URL, key_file: absent}", [], "cannot read the key file"),
    ("redis: {url: URL, key_file: shadercd-secret-s3cr}", [], "not the key"),
    ("redis: {url: URL, key_file: short}", [], "is not a key file"),
    ("redis: {url: URL, key_file: wide}", [], "is UTF-16"),
    ("redis: {url: URL, key_file: studio.key, group: 'a:b'}", [], "a group's name takes"),
    ("redis: {url: URL, key_file: studio.key, ca_file: short}", [], "does not start with rediss"),
    ("redis: {url: 'rediss://127.0.0.1:1', ca_file: short}", [], "cannot read PEM certificates"),
    ("redis: {url: URL, trust_groups: {a: {read_only: true}}}", [], "'a' needs a 'key_file'"),
    ("redis: {url: URL}\ncache: {enabled: false}", [], "behind the local one"),
    ("redis: {url: URL, key_file: studio.pub}", ["--farm"], "its secret key"),
    ("workers: 1", ["--farm"], "--farm needs a server"),
])
def test_a_mistake_is_named_without_the_password(studio, config, flags, message):
    site = studio.office
    site.write("short", "shadercd-secret-s3cr\n")
    site.write("wide", Path(studio.key).read_text().encode("utf-16"))
    path = site.write("c.yaml", config.replace("url: URL", f"url: '{URL}'"))
    errors = site.run(DAEMON, "--check", "--config", path, *flags, status=2).err
    assert message in errors and "s3cr" not in errors
