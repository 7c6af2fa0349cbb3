#!/usr/bin/env bash
# Usage: test.sh BUILD_FOLDER CASE
# Uses the packages and the scripts in ci/ as their users do, on PoCL, in a folder of its own.
set -euo pipefail

build=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(mktemp -d "${TMPDIR:-/tmp}/clgate test.XXXXXX")
trap 'rm -rf "$folder"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace
cd "$folder"

unset "${!CLGATE_@}" "${!GITHUB_@}" "${!GIT_@}" "${!CTEST_@}" "${!OCL_ICD_@}" OPENCL_LAYERS
trait=Visibility.MapCopies/Default
contract=Visibility.MapShowsKernelWrites/Default_Whole_64KiB
key=portable-computing-language_cpu
export PATH=$build/bin:$PATH OCL_ICD_VENDORS=libpocl.so.2 CLGATE_LOCK_DIR=$folder CLGATE_FILTER=$trait:$contract
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=test

# Runs a command, keeps what it prints in `log`, and requires its exit status.
exits() {
  local status=0
  "${@:2}" >"$folder/log" 2>&1 || status=$?
  cat "$folder/log"
  ((status == $1))
}
said() { grep -qE -- "$1" "$folder/log"; }
count() { xmllint --xpath "count($1)" "$2"; }
build_driver() { cc -shared -fPIC -o "$1" "$root/tests/packaging/driver.c" "${@:2}" -Wl,--no-as-needed -l:libpocl.so.2; }
readonly ctest_failed=8

# A project like clgate's own, which calls clgate_add_tests with these arguments.
configure_project() {
  cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.25)
project(trial NONE)
enable_testing()
add_executable(clgate::clgate IMPORTED)
set_target_properties(clgate::clgate PROPERTIES IMPORTED_LOCATION "$build/bin/clgate")
include("$root/ci/ctest/AddTests.cmake")
clgate_add_tests($*)
CMAKE
  cmake -G Ninja -B out
}

test_example() {
  cmake --install "$build" --prefix "$folder/installed" >/dev/null
  mv installed moved
  grep -q 'CLGATE BASELINE UPDATE' moved/share/man/man1/clgate.1
  cp -r "$root/examples/ctest" project
  cmake -G Ninja -S project -B out -DCMAKE_PREFIX_PATH="$folder/moved"
  moved/bin/clgate baseline update --baselines project/baselines
  CLGATE_STRICT=1 CLGATE_EXPECT_DEVICES=1 exits 0 ctest --test-dir out -R Visibility
  said "clgate.$key.Visibility .* Passed"
  [[ $(count '//testcase[not(skipped)]' out/clgate-results/junit.xml) == 2 ]]
}

test_ctest_own_checks() {
  configure_project BASELINES baselines
  mkdir mine
  printf '#!/bin/sh\nexit 1\n' >mine/broken
  chmod +x mine/broken
  CLGATE_CHECKS=$folder/mine CLGATE_FILTER=Own exits $ctest_failed ctest --test-dir out
  said "clgate.$key.Own .*Failed"
}

test_ctest_failures() {
  configure_project BASELINES baselines
  build_driver broken.so -DBROKEN
  CLGATE_ICD=$folder/broken.so exits $ctest_failed ctest --test-dir out -L Visibility
  [[ $(count "//testcase[@name='$contract']/failure" out/clgate-results/junit.xml) == 1 ]]

  mkdir no-drivers
  OCL_ICD_VENDORS=$folder/no-drivers exits $ctest_failed ctest --test-dir out --output-on-failure
  said 'no OpenCL device was found'
  [[ $(count //failure out/clgate-results/junit.xml) == 0 ]]
  [[ $(count //error out/clgate-results/junit.xml) == 1 ]]

  CLGATE_EXPECT_DEVICES=2 exits $ctest_failed ctest --test-dir out --output-on-failure
  said 'a card has vanished'

  CLGATE_FILTER='Visibility.*:BusLimit.*' exits 0 ctest --test-dir out -N -L timed
  said "$key.BusLimit"
  said 'Total Tests: 3'
}

test_references() {
  export CLGATE_FILTER=$trait
  configure_project REFERENCES reference
  clgate baseline update --baselines reference/ours
  exits 0 ctest --test-dir out

  sed -i 's/"driver": *"/&other /' "reference/ours/$key.json"
  exits $ctest_failed ctest --test-dir out
  said 'Visibility .*Skipped'
  said 'clgate.report .*Failed'
}

test_ctest_inconclusive() {
  export CLGATE_FILTER=$trait CLGATE_STRICT=1
  configure_project BASELINES baselines
  clgate baseline update
  sed -i 's/"evidence": *"/&other /' "baselines/$key.json"
  exits $ctest_failed ctest --test-dir out
  said 'Visibility .*Skipped'
  said 'clgate.report .*Failed'

  # The same exit status, from a run that cannot start.
  CLGATE_TOLERANCE=much exits $ctest_failed ctest --test-dir out
  said 'Visibility .*Failed'
}

test_deb() {
  cpack --config "$build/CPackConfig.cmake" -B "$folder"
  dpkg-deb --field clgate_*.deb Depends | grep libopencl
  dpkg-deb --extract clgate_*.deb unpacked
  CLGATE_FILTER=$contract exits 0 unpacked/usr/bin/clgate run
}

test_first_baseline() {
  exits 0 "$root/ci/record-missing.sh" --strict --tolerance 5 --out results --device=cpu --baselines 'my baselines'
  grep -q "$trait" "my baselines/$key.json"
  exits 0 "$root/ci/record-missing.sh" --baselines 'my baselines'
  [[ ! -s log ]]
  exits 2 "$root/ci/record-missing.sh" --device 'no such card'
}

test_job_gate() {
  export GITHUB_STEP_SUMMARY=$folder/step.md
  exits 1 "$root/ci/job.sh" gate --no-timing
  grep -q 'requires a baseline' step.md
  exits 0 "$root/ci/job.sh" record --no-timing
  exits 0 "$root/ci/job.sh" gate --no-timing
  exits 2 "$root/ci/job.sh" unknown
}

test_job_compare() {
  build_driver broken.so -DBROKEN
  exits 0 "$root/ci/job.sh" compare libpocl.so.2 libpocl.so.2
  exits 1 "$root/ci/job.sh" compare libpocl.so.2 ./broken.so
  grep -q "$contract" clgate-results/summary.md
  exits 2 "$root/ci/job.sh" compare libpocl.so.2 ./absent.so
  [[ $(count //error clgate-results/junit.xml) == 1 ]]
}

test_job_propose() {
  mkdir mock
  printf '#!/bin/sh\necho "gh $*"\ncat\n' >mock/gh
  chmod +x mock/gh
  PATH=$folder/mock:$PATH
  git init -q --bare origin
  git clone -q origin clone
  cd clone
  git commit -q --allow-empty -m start
  "$root/ci/job.sh" record
  exits 0 "$root/ci/job.sh" propose
  said '^gh pr create --head clgate-baselines-'
  said "^ +\+ $trait"
  [[ $(git -C ../origin ls-tree -r --name-only "$(git branch --show-current)") == "baselines/$key.json" ]]
  exits 0 "$root/ci/job.sh" propose
  said 'have not changed'
}

test_bisect() {
  git init -q driver
  cd driver
  cp "$root/tests/packaging/driver.c" .
  local step
  for step in good:'' unbuildable:-no-such-flag still-good:-O1 culprit:-DBROKEN later:'-DBROKEN -O1'; do
    echo "cc ${step#*:} -shared -fPIC -o driver.so driver.c -Wl,--no-as-needed -l:libpocl.so.2" >build.sh
    git add .
    git commit -qm "${step%%:*}"
  done
  git bisect start HEAD HEAD~4
  exits 0 git bisect run "$root/ci/bisect.sh" 'sh build.sh' driver.so
  [[ $(git log -1 --format=%s bisect/bad) == culprit ]]
  git checkout -q ':/culprit'
  exits 1 "$root/ci/bisect.sh" 'sh build.sh' driver.so --against libpocl.so.2
  said 'broke 1 thing'
  git checkout -q ':/unbuildable'
  exits 125 "$root/ci/bisect.sh" 'sh build.sh' driver.so
}

"test_$2"
