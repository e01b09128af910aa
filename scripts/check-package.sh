#!/usr/bin/env bash
# Packages the published crates, and uses them as a stranger would: from the .crate files alone, far from the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

crates=(borland borland-c pinball pinball-scores parity16-port parity16-support parity16 pinball-app)
crates_io_limit=$((10 * 1024 * 1024))
# The checkout's, so that Unicorn and the other dependencies are not compiled again.
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
far=$(mktemp -d)
trap 'rm -rf -- "$far"' EXIT

fail() {
    echo "check-package: $*" >&2
    exit 1
}

unpack_crates() {
    local crate file
    cargo package --quiet --allow-dirty --no-verify --target-dir "$far/packaged" "${crates[@]/#/--package=}"
    for crate in "${crates[@]}"; do
        file=$(echo "$far/packaged/package/$crate"-[0-9]*.crate)
        [ "$(stat -c %s "$file")" -lt $crates_io_limit ] || fail "$crate is too large for crates.io"
        mkdir "$far/$crate"
        tar -xzf "$file" -C "$far/$crate" --strip-components=1
        [ -s "$far/$crate/LICENSE-MIT" ] && [ -s "$far/$crate/LICENSE-APACHE" ] || fail "$crate lacks a licence"
        echo "$crate: $(stat -c %s "$file") bytes"
    done
}

# Runs cargo in an unpacked crate, with the other unpacked crates in place of the registry's.
cargo_in() {
    local crate=$1 other patches=()
    for other in $2; do patches+=(--config "patch.crates-io.$other.path='$far/$other'"); done
    shift 2
    (cd "$far/$crate" && CARGO_TARGET_DIR=$target CARGO_INCREMENTAL=0 cargo "$@" "${patches[@]}")
}

run_example() {
    local needed
    # This points the lock file at the patches and keeps all other versions.
    needed=$(cargo_in parity16 "borland pinball parity16-port parity16-support" tree --quiet --edges no-dev --prefix none)
    ! grep -E '^(alsa|cpal|macroquad|miniquad|x11)' <<<"$needed" || fail "parity16 needs sound or graphics"
    cargo_in parity16 "borland pinball parity16-port parity16-support" install --debug --locked --path . --root "$far/installed"
    (
        PATH=$far/installed/bin:$PATH
        cd "$far"
        parity16 example demo && cd demo && parity16 replay >"$far/verdict"
    ) || fail "the example does not pass: $(tail "$far/verdict")"
    tail -n 3 "$far/verdict"
    grep -q '^emulator: equal' "$far/verdict" && grep -q '^port: equal' "$far/verdict" || fail "an engine was left out"
    diff --recursive --brief traces "$far/demo/traces"
}

use_kit_without_c() {
    local kit="borland parity16-port"
    mkdir -p "$far/user/src"
    cat >"$far/user/Cargo.toml" <<'TOML'
[package]
name = "user"
edition = "2024"

[dependencies]
borland = "*"
parity16-port = "*"
TOML
    echo 'fn main() { println!("{}", parity16_port::Value::from((borland::real!(0.5) * 3).value().unwrap())); }' >"$far/user/src/main.rs"
    mkdir "$far/no-c"
    for tool in cmake make gcc g++ c++ clang; do ln -s "$(type -P false)" "$far/no-c/$tool"; done
    (
        # `cc` stays, because rustc links through it.
        export CC=false CXX=false CMAKE=false PATH=$far/no-c:$PATH
        target=$far/user/target
        [ "$(cargo_in user "$kit" tree --quiet --all-features --prefix none | cut -d' ' -f1 | sort -u | xargs)" = "$kit user" ] ||
            fail "borland or parity16-port has other dependencies"
        [ "$(cargo_in user "$kit" run --quiet)" = 1.5 ] || fail "a crate cannot use borland and parity16-port"
    )
    echo "borland and parity16-port: build with no other dependency and no C compiler"
}

check_borland_c() {
    cargo_in borland-c borland check --quiet
    [ -s "$far/borland-c/include/borland.h" ] || fail "borland-c lacks its header"
}

check_game_and_server() {
    cargo_in pinball-scores "borland pinball" check --quiet
    cargo_in pinball-app "borland pinball pinball-scores parity16-port parity16-support parity16" check --quiet
}

unpack_crates
use_kit_without_c
check_borland_c
run_example
check_game_and_server
