#!/usr/bin/env bash
# Usage: ci/try/compilers.sh [g++|clang++]...
# Builds everything with the newest compilers and libraries of conda-forge, with warnings as errors, and runs the tests
# that need no driver. Each compiler takes some ten minutes on two cores.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../common.sh"

work=$root/build-compilers
mkdir -p "$work"
# PoCL 3.1 and RapidCheck would hold other packages back.
sed -e 's/- pocl.*/- clangxx/' -e '/- rapidcheck/d' "$root/ci/environment.yml" >"$work/environment.yml"
enter_environment "$work/env" "$work/environment.yml"
"$(conda_program)" install --quiet --yes --prefix "$work/env" --override-channels --channel conda-forge --no-deps rapidcheck

(($#)) || set -- g++ clang++
for compiler; do
  "$compiler" --version | head -n 1
  CXX=$compiler cmake -S "$root" -B "$work/$compiler" --preset ci --log-level=WARNING -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath,$work/env/lib"
  cmake --build "$work/$compiler" -- -k 0
  for program in "${tests_without_driver[@]}"; do "$work/$compiler/tests/bin/$program" --gtest_brief=1; done
done
