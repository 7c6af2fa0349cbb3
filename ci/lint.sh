#!/usr/bin/env bash
# Usage: ci/lint.sh [FILE]...
# Runs clang-format, shellcheck, ruff, mypy and clang-tidy on the files, by default on all code and scripts.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

install_packages product tests lint
if (($#)); then
  paths=$(realpath -e -- "$@")
  unity=OFF
else
  paths=$(find "$root"/{.ci,baselines/drivers,bench,ci,examples,harness,suites,tests,tools} -type f | sort)
  unity=ON
fi
cd "$root"
mapfile -t code < <(grep -E '\.[ch](pp)?$' <<<"$paths")
mapfile -t sources < <(grep -E '\.cpp$' <<<"$paths")
mapfile -t scripts < <(grep -E '\.(sh|sbatch|nhc|bash)$|/\.ci/run$' <<<"$paths")
# These scripts are not held to ruff and mypy.
unchecked='/(bench/(fault_matrix|fleet|harness|rates|releases|replay|sequences)|catalogue|validate|(layers|replay)_test)\.py$'
mapfile -t python < <(grep -E '\.py$' <<<"$paths" | grep -vE "$unchecked")
mapfile -t typed < <(printf '%s\n' "${python[@]}" | grep -E '\.py$' | grep -v "^$root/tests/")

status=0
if ((${#python[@]})); then
  install_python_linters
  "$python_linters/bin/ruff" check --no-cache --select E,F,B,I,UP --line-length 120 "${python[@]}" || status=1
fi
if ((${#typed[@]})); then
  "$python_linters/bin/mypy" --strict --follow-imports silent --cache-dir build/mypy "${typed[@]}" || status=1
fi
if ((${#code[@]})); then clang-format --dry-run --Werror "${code[@]}" || status=1; fi
if ((${#scripts[@]})); then shellcheck --external-sources "${scripts[@]}" || status=1; fi
if ((${#sources[@]})); then
  # A folder of its own, never built: clang cannot read g++'s precompiled headers.
  cmake --preset default -B build/lint -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DCLGATE_UNITY_BUILD="$unity" >/dev/null
  # clang-tidy spends its time in the headers, so a whole run reads each unity source in place of those that it includes.
  mapfile -t unities < <(jq -r '.[].file | select(test("/Unity/.*[.]cxx$"))' build/lint/compile_commands.json)
  if ((${#unities[@]})); then
    mapfile -t sources < <(printf '%s\n' "${unities[@]}" "${sources[@]}" |
      grep -vxFf <(sed -n 's/^#include "\(.*\)"$/\1/p' "${unities[@]}"))
  fi
  # shellcheck disable=SC2016  # the inner shell expands these
  printf '%s\0' "${sources[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c \
    'found=$(clang-tidy --quiet -p build/lint "$1" 2>&1) || { echo "$found"; exit 1; }' tidy || status=1
fi
exit "$status"
