#!/usr/bin/env bash
# Makes the source tarball from the files that git tracks, as they are now, and then the Debian
# packages from that tarball. Usage: package.sh OUTPUT_DIRECTORY
set -euo pipefail
umask 022

mkdir -p "$1"
output=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)
name=shadercd-$version
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git ls-files -z | tar --create --gzip --null --files-from=- --transform="s,^,$name/,S" \
    --owner=0 --group=0 --numeric-owner --mode=go-w,a+rX --file="$work/$name.tar.gz"
cd "$work"
tar --extract --file="$name.tar.gz"
cd "$name"

cp -r packaging/debian .
cat >debian/changelog <<END
shadercd ($version) unstable; urgency=medium

  * Release $version; see NEWS.md.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -uR ${SOURCE_DATE_EPOCH:+-d "@$SOURCE_DATE_EPOCH"})
END
{
    cat LICENSE
    echo
    echo "shadercd-worker has shaderc, glslang, SPIRV-Tools and SPIRV-Cross linked in. Their terms are"
    echo "in the copyright files of the source packages that this package's Built-Using names."
} >debian/copyright
# No package takes the debug symbols, so the compiler need not make them.
DEB_CFLAGS_STRIP=-g DEB_CXXFLAGS_STRIP=-g DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS:-}" \
    dpkg-buildpackage --build=binary --no-sign

mv ../"$name.tar.gz" ../*.deb "$output"
