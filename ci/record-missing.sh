#!/usr/bin/env bash
# Usage: ci/record-missing.sh [options of clgate run]
# Records a baseline for each selected device that has none. An existing baseline is never touched.
set -euo pipefail

# Each command gets those of the options that it knows. The recording names its own devices.
for_devices=()
for_update=()
while (($#)); do
  option=("$1")
  case $1 in
    -h | --help) exit ;;
    --*=* | --strict | --no-strict | --no-timing | --exhaust-memory | --verbose | --trace | --resume | --no-built-in | \
      --retry-avoided) ;;
    *) option=("${@:1:2}") ;;
  esac
  shift ${#option[@]}
  case ${option[0]%%=*} in
    --device) for_devices+=("${option[@]}") ;;
    --icd | --env | --timeout | --baselines | --host-class) for_devices+=("${option[@]}") for_update+=("${option[@]}") ;;
    --filter | --exclude | --profile | --no-timing | --bus-limit | --seed | --exhaust-memory | --verbose | \
      --checks | --jobs | --lock-timeout | --no-built-in | --retry-avoided)
      for_update+=("${option[@]}")
      ;;
  esac
done

# Status 1 is a broken driver or a failed check, which the run that follows reports in full.
devices=$(clgate devices --json "${for_devices[@]}") || (($? == 1)) || exit 2
mapfile -t new < <(grep -oE '"selector":"[^"]*"|"baseline_found":[a-z]+' <<<"$devices" | paste - - |
  sed -n 's/"selector":"\(.*\)"\t.*:false/--device=\1/p')
if ((${#new[@]})); then
  echo "Recording a first baseline"
  clgate baseline update "${new[@]}" "${for_update[@]}" || (($? == 1)) || exit 2
fi
