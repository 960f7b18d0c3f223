"""What an install holds, and the two ways to one: the Debian packages, and a clone."""

import os
import pwd
import re
import shlex
import shutil
import tarfile

import pytest

from harness import FRAGMENT, ROOT, SANITIZED, linux_only

pytestmark = linux_only("packages")

BUILD_PATIENCE = 1200

builds_from_git = pytest.mark.skipif(
    SANITIZED or not (ROOT / ".git").exists(), reason="needs a git checkout and the release run")


def ordinary_user(site):
    """Options for site.run. Under root, they switch to nobody, who is given the site."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    site.run("chown", "-R", f"{nobody.pw_uid}:{nobody.pw_gid}", site.home)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def check_main_job(site, prefix):
    """From nothing but the install: the default socket and cache, and a daemon of its own."""
    site.write("a.frag", FRAGMENT % "LEVEL")
    site.write("jobs", "".join(f"glslc -O -DLEVEL={n % 2} a.frag -o {n}.spv\n" for n in range(4)))
    options = {**ordinary_user(site), "env": {
        "PATH": "/nowhere", **{name: None for name in site.env if name.startswith("SHADERCD_")}}}
    try:
        done = site.run(prefix / "bin/shaderc-cli", "batch", "jobs", **options)
        site.run(prefix / "lib/shadercd/glslc", "-DLEVEL=2", "a.frag", **options)
    finally:
        site.run(prefix / "bin/shaderc-cli", "stop", **options)

    assert "2 compiled, 2 reused" in done.err
    assert site.read("3.spv") == site.glslc("-O", "-DLEVEL=1", "a.frag")
    assert site.read("a.spv") == site.glslc("-DLEVEL=2", "a.frag")
    assert (site.dir / "a.spv").stat().st_uid != 0


def check_c_program(site, prefix, **environment):
    folder = next(prefix.glob("lib*/**/pkgconfig"))
    flags = site.run("pkg-config", "--cflags", "--libs", "shaderc-client",
                     env={"PKG_CONFIG_PATH": folder, **environment}).out
    site.run("cc", "-Wall", "-Werror", ROOT / "docs/examples/library/from_memory.c",
             *shlex.split(flags), "-o", "from_memory")
    done = site.run("./from_memory", env={"LD_LIBRARY_PATH": folder.parent, "PATH": "/nowhere"})
    site.write("grey.frag", FRAGMENT % "0.5")

    assert done.stdout == site.glslc("grey.frag")


@builds_from_git
def test_the_debian_packages_pass_lintian_and_work_for_an_ordinary_user(site):
    dist, root = site.home / "dist", site.home / "root"
    site.run(ROOT / "packaging/package.sh", dist, timeout=BUILD_PATIENCE)
    packages = sorted(dist.glob("*.deb"))

    assert [path.name.split("_")[0] for path in packages] == [
        "libshaderc-client-dev", "libshaderc-client0", "shadercd"]
    assert site.run("lintian", "--fail-on", "error,warning", *packages, status=None).out == ""
    with tarfile.open(next(dist.glob("shadercd-*.tar.gz"))) as source:
        assert {"meson.build", "LICENSE"} <= {name.partition("/")[2] for name in source.getnames()}
    for package in packages:
        site.run("dpkg-deb", "--extract", package, root)
    check_units(site, root / "usr", root / "lib/systemd/system", root / "usr/lib/systemd/user")
    assert len(list(root.glob("usr/share/shadercd/*.schema.json"))) == 2
    check_c_program(site, root / "usr", PKG_CONFIG_SYSROOT_DIR=root)
    site.run(root / "usr/bin/shaderc-cli", "stop")
    check_main_job(site, root / "usr")


@builds_from_git
def test_an_ordinary_user_builds_and_installs_a_clone(site):
    site.run("git", "clone", "--quiet", f"file://{ROOT}", "clone")
    options = {**ordinary_user(site), "cwd": site.dir / "clone", "timeout": BUILD_PATIENCE,
               "env": {"PATH": "/usr/local/bin:/usr/bin:/bin", "CC": "cc", "CXX": "c++",
                       "CCACHE_DIR": None}}
    # Without optimization only to save time.
    site.run("meson", "setup", "build", f"--prefix={site.home}/.local", "-Dtests=false",
             "--optimization=0", **options)
    site.run("meson", "install", "-C", "build", **options)
    shutil.rmtree(site.dir / "clone")

    check_main_job(site, site.home / ".local")


def test_a_c_program_builds_against_a_moved_install_with_pkg_config(site, prefix):
    check_c_program(site, prefix)


def test_the_library_has_a_soname_and_exports_just_its_header(site, prefix):
    library = next(prefix.glob("lib*/**/libshaderc-client.so"))
    exported = site.run("nm", "--dynamic", "--defined-only", "--just-symbols", library).out
    header = (prefix / "include/shaderc-client.h").read_text()

    assert set(exported.split()) == set(re.findall(r"^SCD_API .*?\b(scd_\w+)\(", header, re.M))
    assert re.search(r"SONAME +libshaderc-client\.so\.0\n", site.run("objdump", "-p", library).out)


def test_the_drop_ins_shadow_nothing_until_their_folder_is_on_path(site, prefix):
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == ["shaderc-cli", "shadercd"]
    for name in ("glslc", "dxc", "ShaderMake"):
        done = site.run(name, "--help", env={"PATH": prefix / "lib/shadercd"})
        assert re.search("shadercd|shaderc-cli", done.out)


def check_units(site, prefix, system, user):
    """Systemd itself reads them, with the program's path set to where it lies now."""
    for kind, folder in [("system", system), ("user", user)]:
        for name in ("shadercd.service", "shadercd.socket"):
            site.write(f"{kind}/{name}", re.sub(r"(?m)^ExecStart=/\S*bin/shadercd",
                                                f'ExecStart="{prefix}/bin/shadercd"',
                                                (folder / name).read_text()))
        assert site.run("systemd-analyze", f"--{kind}", "verify", "--man=no",
                        *(site.dir / kind).iterdir()).err == ""


def test_systemd_accepts_the_installed_units(site, prefix):
    check_units(site, prefix, prefix / "lib/systemd/system", prefix / "share/systemd/user")


def test_the_man_pages_hold_every_option_and_render_cleanly(site, prefix):
    commands = re.findall(r"^  (\w+) ", site.cli("--help").out, re.M)
    for name, helps in [("shaderc-cli", [[each, "--help"] for each in commands]),
                        ("shadercd", [["--help"]])]:
        page = site.run("man", "--warnings", "--local-file", prefix / f"share/man/man1/{name}.1")
        text = "".join(site.run(prefix / "bin" / name, *words).out for words in helps)
        listed = set(re.findall(r"^  (\S+)", text, re.M))

        assert not page.err
        assert len(listed) > 10 and listed <= set(page.out.split())


def offers_of_bash(site, prefix, line):
    name = line.split()[0]
    script = ('source "$1"; COMP_LINE=$2; COMP_POINT=${#2}; COMP_WORDBREAKS=" "; '
              f'_{name.replace("-", "_")}; echo "${{COMPREPLY[@]}}"')
    return site.run("bash", "-c", script, "bash",
                    prefix / "share/bash-completion/completions" / name, line).out.split()


def offers_of_fish(site, prefix, line):
    script = prefix / f"share/fish/vendor_completions.d/{line.split()[0]}.fish"
    done = site.run("fish", "--no-config", "-c", "source $argv[1]; complete -C $argv[2]",
                    script, line)
    return [each.split("\t")[0] for each in done.out.splitlines()]


def offers_of_zsh(site, prefix, line):
    """Zsh completes only at a terminal, so one gets the line, a tab, and a key that saves it."""
    site.write(site.home / ".zshrc", """
        fpath=($FUNCTIONS $fpath); autoload -U compinit; compinit -u -D
        show() { print -r -- ${BUFFER% } >| offered; exit }
        zle -N show; bindkey '^T' show; PS1='ready> '""")
    site.run("zsh", "-f", "-c", r"""zmodload zsh/zpty; zpty shell zsh -d -i
        zpty -r shell text '*ready> *'; zpty -w -n shell "$1"$'\t\C-t'; zpty -r shell >/dev/null
        true""", "zsh", line,
             env={"FUNCTIONS": prefix / "share/zsh/site-functions", "TERM": "vt100"})
    return site.read("offered").decode().split()[-1:]


@pytest.mark.parametrize("offers_of", [offers_of_bash, offers_of_fish, offers_of_zsh])
def test_each_shell_completes_commands_options_and_values(site, prefix, offers_of):
    for line, word in [
        ("shaderc-cli conv", "convert"),
        ("shaderc-cli compile a.frag --depf", "--depfile"),
        ("shaderc-cli compile --target ms", "msl"),
        ("shaderc-cli glslc -fauto-bi", "-fauto-bind-uniforms"),
        ("shaderc-cli glslc --target-env=opengl4", "--target-env=opengl4.5"),
        ("shaderc-cli dxc -all-res", "-all-resources-bound"),
        ("shaderc-cli cache cl", "clear"),
        ("shadercd --det", "--detach"),
    ]:
        assert offers_of(site, prefix, line) == [word], line
