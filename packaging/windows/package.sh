#!/usr/bin/env bash
# Packs a Windows build into a zip that runs from any folder.
set -euo pipefail

if (($# != 3)); then
    echo "Usage: $0 BUILD LIBRARIES DESTINATION" >&2
    exit 2
fi
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$1 libraries=$2
mkdir -p "$3"
destination=$(cd "$3" && pwd)
version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" "$root/meson.build")
name=shadercd-$version-windows-x86_64
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
top=$scratch/$name

mkdir -p "$top"/{bin,drop-in,include,lib,licenses}
for file in shadercd.exe shadercd-worker.exe shaderc-cli.exe shaderc-client.dll; do
    llvm-strip-22 -o "$top/bin/$file" "$build/$file"
done
# Copies, since a zip holds no links.
for program in glslc dxc ShaderMake; do
    cp "$top/bin/shaderc-cli.exe" "$top/drop-in/$program.exe"
done
cp "$root"/client/include/*.h "$top/include"
cp "$build/shaderc-client.dll.a" "$top/lib/shaderc-client.lib"
cp -r "$root"/{README.md,CHANGELOG.md,LICENSE,docs} "$top"
find "$top/docs" -name __pycache__ -prune -exec rm -r {} +
cp "$libraries"/licenses/* "$top/licenses"
rm "$top/licenses/cmocka.txt" # only in the tests
(cd "$scratch" && python3 -m zipfile -c "$destination/$name.zip" "$name")
echo "$destination/$name.zip"
