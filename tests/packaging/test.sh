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

# An installed clgate finds its layer.
captures_and_audits() {
  exits 0 "$1" capture --to captured/app.seq -- "$build/tests/bin/captured-program" frames 3
  CLGATE_FILTER=Own exits 0 "$1" run --checks captured --no-timing
  exits 0 "$1" audit -- "$build/tests/bin/captured-program" frames 3
}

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
  captures_and_audits moved/bin/clgate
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
  configure_project BASELINES baselines
  exits $ctest_failed ctest --test-dir out --output-on-failure
  said 'there is no baseline'
  CLGATE_STRICT=0 exits 0 ctest --test-dir out

  export CLGATE_FILTER=$trait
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
  # A package can be made only of the system's own libraries.
  dpkg-query -S "$(realpath "$(ldd "$build/bin/clgate" | awk '/libfmt/ { print $3 }')")" ||
    { echo "clgate is not built on the system's own libraries" && exit 77; }
  cpack --config "$build/CPackConfig.cmake" -B "$folder"
  dpkg-deb --field clgate_*.deb Depends | grep libopencl
  dpkg-deb --extract clgate_*.deb unpacked
  CLGATE_FILTER=$contract exits 0 unpacked/usr/bin/clgate run
  captures_and_audits unpacked/usr/bin/clgate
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
  CLGATE_STRICT=0 exits 2 "$root/ci/job.sh" gate --no-timing
  grep -q 'there is no baseline' step.md
  exits 0 "$root/ci/job.sh" record --no-timing
  exits 0 "$root/ci/job.sh" gate --no-timing
  exits 2 "$root/ci/job.sh" unknown
}

test_job_compare() {
  build_driver broken.so -DBROKEN
  build_driver sound.so
  exits 0 "$root/ci/job.sh" compare libpocl.so.2 ./sound.so
  exits 2 "$root/ci/job.sh" compare libpocl.so.2 libpocl.so.2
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

# Prints what bash would offer at the end of these words.
offers() {
  COMP_WORDS=(clgate "$@") COMP_CWORD=$#
  _clgate clgate "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
  echo "${COMPREPLY[*]}"
}

test_completion() {
  unset CLGATE_FILTER
  trap - ERR
  # shellcheck source=ci/package/clgate.bash
  source "$root/ci/package/clgate.bash"
  diff - <(
    set +e
    offers he
    offers baseline ''
    offers run --sh
    offers baseline update --strict --fr
    offers run --filter Readb
    offers run --filter = Upload : Readback.R
    offers list --exclude Readback.RateHolds/Pinned_512MiB_
    offers export --format b
    offers run --out --
  ) <<TEXT
health
check show update
--shard
--from
Readback
Readback.RateHolds
Readback.RateHolds/Pinned_512MiB_NonBlocking
bencher benchmark-action

TEXT
}

# Which way the set-up goes, with stand-ins for the programs that install.
test_set_up() {
  mkdir -p checkout/ci mock
  cp "$root"/ci/{common.sh,environment.yml} checkout/ci
  ln -s "$(type -P bash)" "$(type -P xargs)" "$(type -P echo)" "$(type -P env)" "$(type -P dirname)" "$(type -P grep)" mock
  ln -s "$(type -P cmp)" "$(type -P cp)" "$(type -P rm)" "$(type -P mkdir)" mock
  stand_in() { printf '#!/bin/sh\n%s\n' "$2" >"mock/$1" && chmod +x "mock/$1"; }
  # shellcheck disable=SC2317  # exits() calls it
  set_up_on() {
    printf 'ID=%s\nVERSION_ID="%s"\n' "$1" "$2" >os-release
    # shellcheck disable=SC2016  # the inner shell expands it
    OS_RELEASE=os-release PATH=$folder/mock bash -ec 'source checkout/ci/common.sh; install_packages $0
      echo "CXX=${CXX:-} driver=${OCL_ICD_FILENAMES:-}"' "${3:-product tests}"
  }
  stand_in apt-get 'echo "apt-get $*"'
  stand_in sudo 'exec "$@"'

  exits 0 set_up_on ubuntu 24.04
  said '^apt-get install .*libfmt-dev'
  exits 1 grep chromium <<<"$(<log)"
  exits 0 set_up_on rhel 8.10
  said 'Put micromamba, mamba or conda on PATH'
  # shellcheck disable=SC2016  # the stand-in expands it
  stand_in conda 'echo "conda $*"; [ "$1" != env ] || mkdir "$6"'
  exits 0 set_up_on ubuntu 22.04
  said '^conda env create .*environment.yml'
  said '^CXX=.*build-env/bin/g\+\+'
  exits 0 set_up_on rhel 8.10
  exits 1 grep '^conda' <<<"$(<log)"

  unset OCL_ICD_VENDORS OCL_ICD_FILENAMES
  export OPENCL_VENDOR_PATH=$folder/mock
  exits 0 set_up_on rhel 8.10
  said 'driver=.*build-env/'
  exits 0 set_up_on rhel 8.10 product
  said '^conda create .*pocl-cpu'
  said 'driver=.*build-pocl/'
  touch mock/gpu.icd
  exits 0 set_up_on rhel 8.10 product
  said 'driver=$'
}

# Each command of clgate 1.0.0 with each of its options, and its stored files.
test_release_1_0() {
  local old=$root/tests/fixtures/format-1 checks=$CLGATE_FILTER
  local driver=(--icd libpocl.so.2 --device cpu --timeout 120)
  local selection=(--filter "$checks" --exclude Link --profile standard --no-timing)
  local running=("${driver[@]}" "${selection[@]}" --bus-limit 1000 --seed 2 --exhaust-memory)
  local place=(--baselines stored --host-class lab)
  unset CLGATE_FILTER
  exits 0 clgate --version
  exits 0 clgate --help
  clgate devices --json "${driver[@]}" "${place[@]}" | jq -e '.devices[0] | .key and .selector and .baseline_found == false'
  clgate list --json "${selection[@]}" | jq -e '.checks | length == 2'
  exits 0 clgate describe "${running[@]}" --out described
  exits 0 clgate baseline update "${running[@]}" "${place[@]}" --dry-run --prune
  exits 0 clgate baseline update "${running[@]}" "${place[@]}" --accept-failures 'a reason'
  exits 0 clgate run "${running[@]}" "${place[@]}" --strict --tolerance 5 --expect-devices 1 --expect-driver '*' --out now
  exits 1 clgate run "${running[@]}" --expect-devices 2
  exits 2 clgate run --filter Nothing
  exits 3 clgate run --filter Link
  exits 0 clgate explore "${driver[@]}" --minutes 0.01 --seed 1 --baselines stored --out explored
  exits 0 clgate compare now/results.json now --strict --tolerance 5 --out compared
  jq -r '.runs[0].host' now/results.json >hosts
  exits 0 clgate report now --out merged --expect-hosts hosts
  exits 0 clgate-suites --gtest_filter="$contract"

  cp -r "$old/baselines" old
  exits 0 clgate baseline check --baselines old
  exits 0 clgate baseline show --baselines old
  exits 0 clgate baseline update --baselines old --from "$old/results.json" --accept-failures 'a reason'
  exits 0 clgate compare --no-strict "$old/results.json" "$old/results.json"
}

# What 1.1.0 added: each command and option, and the files that it stored.
test_release_1_1() {
  local old=$root/tests/fixtures/release-1.1.0
  local running=(--env ANY=1 --jobs 2 --lock-timeout 60 --no-built-in --retry-avoided)
  build_driver sound.so
  exits 0 clgate devices --env ANY=1
  exits 0 clgate list --checks "$old/checks"
  exits 0 clgate describe "${running[@]}"
  exits 0 clgate explore --minutes 0.01 --seed 1 --lock-timeout 60 --out explored
  exits 0 clgate baseline update "${running[@]}" --checks "$old/checks" --host-changed --verbose
  exits 0 clgate run "${running[@]}" --overhead-tolerance 60 --trace --resume --verbose --out now
  exits 0 clgate run --icd ./sound.so --against libpocl.so.2
  exits 0 clgate run --against-results now
  exits 0 clgate run --shard 1/1 --out shard
  exits 0 clgate compare now shard --overhead-tolerance 60 --no-built-in --verbose
  exits 0 clgate report now --out merged --verbose
  for format in csv bencher benchmark-action; do exits 0 clgate export "$old/results.json" --format $format; done
  exits 0 clgate health --icd libpocl.so.2 --device cpu --env ANY=1 --timeout 60 --deadline 120 --expect-devices 1 \
    --host-class lab --prometheus metrics.prom --out state

  cp -r "$old/baselines" old
  exits 0 clgate baseline check --baselines old
  exits 0 clgate baseline show --baselines old
  exits 0 clgate report "$old/results.json" --out reported
  exits 0 clgate compare --no-strict "$old/results.json" "$old/results.json"
  CLGATE_FILTER=$contract:Own exits 0 clgate run --strict --host-class lab --baselines old --checks "$old/checks"
}

"test_$2"
