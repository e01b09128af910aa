# Functions that install what is missing, with apt. Sourced by ./dev and .ci/run.
# shellcheck shell=bash

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

have() {
    command -v "$1" >/dev/null
}

# Debian packages, by name. Elsewhere it can only say what is needed.
need_packages() {
    local package missing=()
    if ! have apt-get; then
        echo "dev: no apt here; this needs what Debian calls: $*" >&2
        return
    fi
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "dev: installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Unicorn is built from source, which takes cmake and libclang.
need_rust() {
    need_packages build-essential cmake libclang-dev pkg-config
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    if ! have cargo; then
        need_packages ca-certificates curl
        echo "dev: installing Rust with rustup, because Debian's is too old" >&2
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
    fi
}

# The pinball program links it, so every build of the whole workspace needs it.
need_alsa() {
    need_packages libasound2-dev
}

# The pinball program loads these when it opens its window.
need_window_libraries() {
    need_packages libx11-6 libxi6 libxkbcommon0 libgl1 libgl1-mesa-dri
}

need_xvfb() {
    need_window_libraries
    need_packages xvfb xdotool
}

need_wine() {
    if [ -n "${PARITY16_WINE:-}" ]; then return; fi
    if have dpkg && ! dpkg --print-foreign-architectures | grep -qx i386; then
        as_root dpkg --add-architecture i386
    fi
    need_packages wine wine32:i386
}

need_bcc() {
    need_packages bcc bin86 gcc python3
}

need_venv() {
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
}

need_python_linters() {
    local venv=target/linters
    if [ ! -x $venv/bin/mypy ]; then
        need_venv
        python3 -m venv $venv
        $venv/bin/pip install --quiet ruff mypy
    fi
    PATH=$PATH:$PWD/$venv/bin
}

need_cargo_fuzz() {
    PATH=$PATH:$PWD/target/tools/bin
    have cargo-fuzz || cargo install --quiet --locked --debug --root target/tools cargo-fuzz
}

need_node() {
    have npm || need_packages nodejs npm
    need_node_modules
}

need_node_modules() {
    [ tests/node_modules/.package-lock.json -nt tests/package-lock.json ] ||
        npm --prefix tests ci --ignore-scripts --no-audit --no-fund >&2
}

need_browsers() {
    have chromium || need_packages chromium fonts-dejavu-core
    have firefox-esr || have firefox || need_packages firefox-esr
    need_xvfb
    need_packages xauth libegl1
}
