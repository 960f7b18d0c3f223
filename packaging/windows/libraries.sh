#!/usr/bin/env bash
# Builds Debian's source packages of our libraries for Windows, as static libraries in DIR.
set -euo pipefail

if (($# != 1)); then
    echo "Usage: $0 DIR" >&2
    exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
directory=$(cd "$1" && pwd)

packages=(libuv1 cjson libyaml libsodium sqlite3 cmocka spirv-tools glslang shaderc spirv-cross vkd3d)

# With lists of its own, apt needs no root and no deb-src line in the system's configuration.
download() {
    local apt=$directory/apt package
    local options=(
        -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o Acquire::Retries=3
    )
    rm -rf "$apt"
    mkdir -p "$apt/lists/partial" "$apt/sources"
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' |
        grep -E ' bookworm(-updates|-security)? main$' | sort -u >"$apt/sources.list"
    apt-get "${options[@]}" update
    (cd "$apt" && apt-get "${options[@]}" source --download-only --only-source "${packages[@]}")
    for package in "${packages[@]}"; do
        dpkg-source --no-copy -x "$apt/$package"_*.dsc "$apt/sources/$package"
    done
    mv "$apt/sources" "$directory/sources"
    rm -rf "$apt"
}

build() {
    [[ -d $directory/sources ]] || download
    # As in Debian's build, SPIRV-Tools' version holds the changelog's date and no commit.
    SOURCE_DATE_EPOCH=$(dpkg-parsechangelog -l "$directory/sources/spirv-tools/debian/changelog" -S Timestamp)
    export SOURCE_DATE_EPOCH GIT_DIR=/dev/null
    unset CFLAGS CXXFLAGS LDFLAGS
    [[ -f $directory/objects/build.ninja ]] ||
        cmake -G Ninja -S "$here" -B "$directory/objects" --install-prefix "$directory"
    cmake --build "$directory/objects" --parallel "$(nproc)"
}

exec 9>"$directory/lock"
flock 9
log=$directory/log
trap '(($? == 0)) || tail -n 100 "$log" >&2' EXIT
(build) >"$log" 2>&1 </dev/null
