#!/usr/bin/env bash
# Usage: ci/known-bugs.sh [--check]
# Prints docs/known-bugs.md from the lists in baselines/drivers. With --check, fails if that file is out of date.
set -euo pipefail
root=$(dirname "$0")/..

page() {
  cat <<'END'
# Known bugs

Generated from the built-in lists in `baselines/drivers/` by `ci/known-bugs.sh`. The releases are those in which a bug was seen. They excuse nothing: a bug [counts only while its probe shows it](baselines.md#known-bugs). Each [program](baselines.md#programs-that-show-the-built-in-bugs) shows its bug without clgate.
END
  jq --raw-output '
    def code: "`\(.)`";
    def each(member): map(member) | flatten | map(values) | unique;
    def releases($all): (.from // $all[0]) as $first | (.to // $all[-1]) as $last
      | if $first == $last then $first else "\($first) to \($last)" end;
    def remarks:
      [if any(.skip) then "**It can harm the device**, so it is never run" else empty end,
       if any(.stops_checks) then "Its checks are left out" else empty end,
       if all(.flaky) then "It is a race" else empty end,
       (each(.devices) | select(length > 0) | "It is looked for only on \(map(code) | join(", "))"),
       (each(.avoid) | select(length > 0) | "It is set off by \(map(code) | join(", "))"),
       (each(.note)[] | (.[:1] | ascii_upcase) + .[1:])]
      | map(. + ".") | join(" ");
    .releases as $all
    | "\n## \(.platform)\n\nThese releases were tried: \($all | join(", ")).\n",
      "| Bug | Releases | Rule | Probe | Program | Remarks |\n|---|---|---|---|---|---|",
      (.deviations | group_by(.reason)[]
       | [(.[0].reason | if test("^cl[A-Z]") then . else (.[:1] | ascii_upcase) + .[1:] end),
          (each(releases($all)) | join(", ")), (each(.rule) | join("; ")),
          (each(.probe) | map(code) | join(", ")), (each(.evidence) | map(code) | join(", ")), remarks]
       | "| \(join(" | ")) |")' "$root"/baselines/drivers/*.json
}

if [[ ${1-} != --check ]]; then
  page
elif ! page | diff "$root/docs/known-bugs.md" -; then
  echo "docs/known-bugs.md is out of date: run ci/known-bugs.sh > docs/known-bugs.md" >&2
  exit 1
fi
