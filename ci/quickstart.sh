#!/usr/bin/env bash
# Usage: ci/quickstart.sh [options of clgate run]
# Installs what is missing, builds clgate, records a baseline for each device that has none, and runs against it.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

build_product
export PATH=$root/build/bin:$PATH CLGATE_BASELINES=${CLGATE_BASELINES:-$root/build/baselines}
"$root/ci/record-missing.sh" "$@"
exec clgate run "$@"
