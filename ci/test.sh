#!/usr/bin/env bash
# Usage: ci/test.sh [options of ctest]
# Installs what is missing, builds everything, and runs the harness's own tests and the gate on every device. It ends by
# saying how many tests were skipped, and why.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

install_packages product tests
# The tests use PoCL 7.1 for what Debian's PoCL lacks, such as USM.
if conda_program >/dev/null; then install_new_pocl; fi
configure -DBUILD_TESTING=ON
cmake --build "$root/build"

log=$root/build/tests.xml
rm -f "$log"
status=0
ctest --test-dir "$root/build" --output-on-failure --no-tests=error --parallel "${CTEST_PARALLEL_LEVEL:-$(nproc)}" \
  --output-junit "$log" --test-output-truncation head "$@" || status=$?
[[ ! -f $log ]] || awk -f "$root/ci/skipped.awk" "$log"
exit "$status"
