#!/usr/bin/env bash
# Installs PoCL 7.1 from conda-forge into build-pocl/. The tests use it for what Debian's PoCL lacks, such as USM.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

if conda_program >/dev/null; then
  install_new_pocl
else
  echo "None of micromamba, mamba and conda is on PATH. Without PoCL 7.1, the tests that need it are skipped." >&2
fi
