#!/usr/bin/env bash
# Usage: ci/test.sh [options of ctest]
# Installs what is missing, builds everything, and runs the harness's own tests and the gate on every device.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

install_packages product tests
configure -DBUILD_TESTING=ON
cmake --build "$root/build"
exec ctest --test-dir "$root/build" --output-on-failure --no-tests=error --parallel "${CTEST_PARALLEL_LEVEL:-$(nproc)}" "$@"
