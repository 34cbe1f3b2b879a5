#!/usr/bin/env bash
# Prints the path of PgBouncer, after installing it if there is none.
set -euo pipefail

# Debian puts it where only root's PATH looks.
find_pooler() { PATH=$PATH:/usr/sbin command -v pgbouncer; }

if find_pooler; then exit; fi

if [ "$(id -u)" -eq 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends pgbouncer >&2
else
  echo "The tests need PgBouncer: install it (Debian: sudo apt-get install pgbouncer)." >&2
  exit 1
fi
find_pooler
