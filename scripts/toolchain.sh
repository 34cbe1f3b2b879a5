#!/usr/bin/env bash
# Finds or installs Rust with its wasm32 target, and Node.
# With arguments, runs them as a command with those tools; without, prints the PATH that has them.
set -euo pipefail

readonly target=wasm32-unknown-unknown
readonly conda=${XDG_CACHE_HOME:-$HOME/.cache}/kalends/conda

at_least() { printf '%s\n' "$1" "$2" | sort --check=quiet --version-sort; }

has_rust() {
  command -v rustc >/dev/null &&
    at_least 1.89 "$(rustc --version | cut -d' ' -f2)" &&
    [ -d "$(rustc --print target-libdir --target $target)" ]
}

# Without the standard library's source the package still builds, but its wasm for browsers is larger.
has_rust_source() { [ -d "$(rustc --print sysroot)/lib/rustlib/src" ]; }

has_node() { command -v node >/dev/null && at_least "v$1" "$(node --version)"; }

# The package itself builds and runs on Node 20; the tests' workerd needs 22.19.
has_tools() { has_rust && has_rust_source && has_node 22.19; }

if has_tools; then
  :
elif PATH=$conda/bin:$PATH has_tools; then
  PATH=$conda/bin:$PATH
elif command -v micromamba >/dev/null; then
  echo "Installing Rust and Node in $conda" >&2
  micromamba create --yes --quiet --prefix "$conda" --override-channels --channel conda-forge \
    rust=1.96.0 rust-src=1.96.0 rust-std-$target=1.96.0 nodejs=24 >&2
  PATH=$conda/bin:$PATH
else
  if command -v rustup >/dev/null; then
    has_rust || rustup target add $target >&2
    has_rust_source || rustup component add rust-src >&2
  fi
  if ! has_rust || ! has_node 20; then
    echo "Kalends needs Rust 1.89+ with the $target target, and Node 20+ (22.19+ for the tests)." >&2
    echo "Install them, or install micromamba and this script will fetch them." >&2
    exit 1
  fi
fi

if [ $# -eq 0 ]; then echo "$PATH"; else exec "$@"; fi
