#!/usr/bin/env bash
# Installs PoCL 7.1 from conda-forge into build-pocl/. The tests use it for what Debian's PoCL lacks, such as USM.
set -euo pipefail
prefix=$(cd "$(dirname "$0")/.." && pwd)/build-pocl

[[ ! -f $prefix/etc/OpenCL/vendors/pocl.icd ]] || exit 0
if ! command -v micromamba >/dev/null; then
  echo "micromamba is not on PATH, so PoCL 7.1 is not installed, and the tests that need it are skipped." >&2
  exit 0
fi
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge pocl-cpu=7.1
