#!/usr/bin/env bash
# Makes sure that the browser tests have a Chromium: the one that $CHROMIUM names, or `chromium` on PATH.
set -euo pipefail

if command -v "${CHROMIUM:-chromium}" >/dev/null; then exit; fi

if [ -z "${CHROMIUM:-}" ] && [ "$(id -u)" -eq 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium
else
  echo "The browser tests need Chromium: install it (Debian: sudo apt-get install chromium)," >&2
  echo "or set CHROMIUM to the path of a Chromium or Chrome program." >&2
  exit 1
fi
