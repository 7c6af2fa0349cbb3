#!/usr/bin/env bash
# Usage, as root on Debian: ci/try/arm64.sh
# Cross-compiles for arm64, and runs the tests that need no driver under qemu. It adds that architecture to the system's
# packages.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../common.sh"

install_packages product tests
dpkg --add-architecture arm64
apt-get update -q
apt-get install -qy --no-install-recommends --no-remove g++-aarch64-linux-gnu qemu-user \
  {ocl-icd-opencl,libgtest,libgmock,libboost-program-options,libtinyxml2,libfmt,libdw,librapidcheck}-dev:arm64

build=$root/build-arm64
cmake -S "$root" -B "$build" --preset ci --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
cmake --build "$build" --target clgate "${tests_without_driver[@]}" -- -k 0
qemu-aarch64 "$build/bin/clgate" --version
# One test builds and runs a program of the host's.
for program in "${tests_without_driver[@]}"; do qemu-aarch64 "$build/tests/bin/$program" --gtest_brief=1 --gtest_filter='-Reproducer.*'; done
