#!/usr/bin/env bash
# Time and memory of `baseline check` and `report` on files of the usual size and of ten times that.
# The usual file has an entry for each check of the standard profile; the large one has ten host classes or cards.
# Usage: bench/file_size.sh. It needs jq and GNU time, and no driver.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
clgate=$(realpath "${CLGATE:-$root/build/bin/clgate}")
fixture=$root/tests/fixtures/format-1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$clgate" list --profile standard --json >catalogue.json

# Prints the least processor time and peak memory of five runs.
measure() {
  local name=$1 file=$2 status
  shift 2
  for _ in {1..5}; do
    status=0
    /usr/bin/time -q -a -o times -f '%U %S %M' "$clgate" "$@" >log 2>&1 || status=$?
    ((status < 2)) || { cat log >&2; exit 2; }
  done
  awk '{ print $1 + $2, $3 / 1024 }' times | sort -n | head -1 | {
    read -r seconds memory
    printf '%-20s %7d KiB %6.2f s %6.0f MiB\n' "$name" $(($(stat -c %s "$file") / 1024)) "$seconds" "$memory"
  }
  rm times
}

baseline=("$fixture"/baselines/*.json)
mkdir baselines
for times in 1 10; do
  file=baselines/${baseline[0]##*/}
  jq --slurpfile list catalogue.json --argjson times "$times" '
    first(.hosts[].rates[]) as $rate
    | ($list[0].checks | map({key: .id, value: $rate}) | from_entries) as $rates
    | .hosts = ([range($times) | {key: "class-\(.)", value: {rates: $rates}}] | from_entries)' "${baseline[0]}" >"$file"
  measure "baseline check x$times" "$file" baseline check

  jq -c --slurpfile list catalogue.json --argjson times "$times" '
    .runs[0].devices[0] as $card
    | ($card.checks | map({key: .kind, value: .}) | from_entries) as $by_kind
    | ($list[0].checks | map($by_kind[.kind] + .)) as $checks
    | .runs[0].devices = [range($times) | $card + {selector: "card-\(.)", checks: $checks}]' \
    "$fixture/results.json" >results.json
  measure "report x$times" results.json report results.json --out reports
done
