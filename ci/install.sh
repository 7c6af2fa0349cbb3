#!/usr/bin/env bash
# Usage: ci/install.sh PREFIX
# Installs what is missing, builds clgate and installs it there. A clgate that is there and works, as one from a cache
# does, is kept.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

prefix=${1:?Usage: ci/install.sh PREFIX}
install_packages product
[[ ! -x $prefix/bin/clgate ]] || ! "$prefix/bin/clgate" list --filter Process >/dev/null || exit 0
# A newer compiler's warning is no reason to fail a driver's job.
CI='' build_product
cmake --install "$root/build" --prefix "$prefix" >/dev/null
