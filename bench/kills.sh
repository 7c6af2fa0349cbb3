#!/usr/bin/env bash
# Kills `baseline update` and `run` at seeded random moments, and looks for damaged files, green reports of a run that
# did not finish, and surviving processes. Usage: bench/kills.sh [KILLS [SEED]]. It needs jq and xmllint.
set -euo pipefail
kills=${1:-200}
RANDOM=${2:-1}
clgate=$(realpath "${CLGATE:-$(dirname "$0")/../build/bin/clgate}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir tmp
export TMPDIR=$work/tmp

contract=Visibility.MapShowsKernelWrites/Default_Whole_251B
commands=(
  "run --filter $contract"
  "baseline update --filter $contract"
  "baseline update --from recorded" # short, so that kills land in the write
)
signals=(KILL KILL TERM INT)

now_ms() { echo $((${EPOCHREALTIME/[.,]/} / 1000)); }

# Puts back a baseline that each update will change, and the reports of an earlier green run.
reset() {
  rm -rf baselines clgate-results
  cp -r before baselines
  cp -r earlier clgate-results
}

survivors() { grep -lzsxF "KILLS_MARK=$work" /proc/[0-9]*/environ || true; }

no_process_is_left() {
  for _ in {1..100}; do
    [[ -z $(survivors) ]] && return 0
    sleep 0.05
  done
  return 1
}

baseline_is_old_or_new() { diff -r -x '.clgate-*' baselines before || diff -r -x '.clgate-*' baselines after; }

# A green report is right only if it is this run's and holds the check.
reports_are_sound() {
  local out=clgate-results file
  for file in "$out"/*; do
    [[ -e $file ]] || continue
    if cmp -s "$file" "earlier/${file##*/}"; then
      # Killed before it could clear the folder: then nothing there may be from this run.
      ! diff -rq "$out" earlier | grep -qv '^Only in earlier' || return 1
      early=1
      return 0
    fi
  done
  [[ ! -e $out/results.json ]] || jq -e --arg id "$contract" \
    '.status == "failed" or ([.runs[].devices[].checks[].id] == [$id] and .runs[0].problems == null)' \
    "$out/results.json" || return 1
  [[ ! -e $out/junit.xml ]] ||
    xmllint --xpath "//testcase[error or @name='$contract']" "$out/junit.xml" || return 1
  [[ ! -e $out/summary.md ]] || grep -qE 'FAILED|PASSED' "$out/summary.md" || return 1
  [[ ! -e $out/report.html ]] || grep -q '</html>' "$out/report.html"
}

{
  "$clgate" run --filter "$contract" --out recorded
  "$clgate" run --filter Process:Lifetime.DestructorsRunInReverse --out earlier
  "$clgate" baseline update --from earlier --baselines before
  cp -r before after
  "$clgate" baseline update --from recorded --baselines after
} >log 2>&1 || { cat log; exit 2; }

durations=()
for command in "${commands[@]}"; do
  reset
  start=$(now_ms)
  read -ra words <<<"$command"
  "$clgate" "${words[@]}" >log 2>&1
  durations+=($(($(now_ms) - start + 1)))
done

landed=0 late=0 before_start=0 damaged=0 survived=0
while ((landed < kills)); do
  index=$((landed % ${#commands[@]}))
  signal=${signals[landed % ${#signals[@]}]}
  delay=$(((RANDOM * 32768 + RANDOM) % (durations[index] * 1000) + 1))
  printf -v delay '%d.%06d' $((delay / 1000000)) $((delay % 1000000))
  read -ra words <<<"${commands[index]}"
  reset
  status=0
  # --foreground: the signal goes to clgate alone, and not to its process group.
  KILLS_MARK=$work timeout --foreground --preserve-status -s "$signal" "$delay" "$clgate" "${words[@]}" >log 2>&1 ||
    status=$?
  if ((status == 0)); then late=$((late + 1)); else landed=$((landed + 1)); fi

  what="SIG$signal after $delay s of '${commands[index]}'"
  early=0
  if ! no_process_is_left; then
    survived=$((survived + 1))
    echo "a process survived $what: $(survivors)"
  fi
  if ! { baseline_is_old_or_new && { ((index > 0)) || reports_are_sound; }; } >log 2>&1; then
    damaged=$((damaged + 1))
    echo "a file is damaged or wrongly green after $what"
  fi
  before_start=$((before_start + early))
done

echo "$landed kills landed, and $late came after the end; $before_start hit a run before it had cleared its folder"
echo "damaged or wrongly green: $damaged; surviving processes: $survived"
((damaged + survived == 0))
