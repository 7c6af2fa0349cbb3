#!/usr/bin/env bash
# Usage: test.sh SAMPLE_REPORTS [TEST]...
# Writes sample reports with that program, and tries them in Chromium.
set -euo pipefail

if ! command -v chromium >/dev/null; then
  echo "chromium is not on PATH" >&2
  exit 77
fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$1" "$folder"
REPORTS=$folder python3 -B "$(dirname "$0")/page_test.py" "${@:2}"
