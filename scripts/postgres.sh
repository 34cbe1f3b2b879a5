#!/usr/bin/env bash
# Prints the folder of a PostgreSQL server's programs, after installing them if there are none.
set -euo pipefail

# Root runs the server as another user, who cannot read root's home.
if [ "$(id -u)" -eq 0 ]; then cache=/var/cache; else cache=${XDG_CACHE_HOME:-$HOME/.cache}; fi
readonly conda=$cache/kalends/postgres

find_server() {
  for program in /usr/lib/postgresql/*/bin/postgres "$conda/bin/postgres" "$(command -v postgres)"; do
    if [ -x "$program" ]; then
      dirname "$(realpath "$program")"
      return
    fi
  done
  return 1
}

if find_server; then exit; fi

if [ "$(id -u)" -eq 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql >&2
elif command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$conda" --override-channels --channel conda-forge postgresql >&2
else
  echo "The tests need a PostgreSQL server: install it (Debian: sudo apt-get install postgresql)," >&2
  echo "or install micromamba and this script will fetch it." >&2
  exit 1
fi
find_server
