# shellcheck shell=bash
# What the other scripts share. Sourcing it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export LSAN_OPTIONS="suppressions=$PWD/tests/leaks.supp print_suppressions=0"

# install_packages LIST...: installs the Debian packages in these files that are missing.
install_packages() {
    local package missing=() as_root=()
    while read -r package; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done < <(grep -hv '^#' "$@")
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ! command -v apt-get >/dev/null; then
        echo "This script needs Debian's apt-get. Install what $* lists, then run CMake." >&2
        exit 1
    fi
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo. Have root run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_from_conda_forge PROGRAM PACKAGE: puts a program that Debian lacks on PATH, in build/PROGRAM.
install_from_conda_forge() {
    PATH=$PATH:$PWD/build/$1/bin
    if ! command -v "$1" >/dev/null; then
        micromamba create --yes --quiet --prefix "$PWD/build/$1" --channel conda-forge "$2"
    fi
}

# build FOLDER TARGET [CMAKE OPTION...]
build() {
    cmake -B "$1" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF "${@:3}"
    cmake --build "$1" --target "$2" --parallel "$(nproc)"
}
