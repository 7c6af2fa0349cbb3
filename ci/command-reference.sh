#!/usr/bin/env bash
# Usage: ci/command-reference.sh [--check] [CLGATE]
# Prints docs/commands.md, made from the program's help. With --check, fails if that file is out of date.
set -euo pipefail

# for_each_help CLGATE FUNCTION: calls FUNCTION with the name of each command, and with its help on standard input.
# The program's own help comes first, under an empty name.
for_each_help() {
  local command
  "$1" --help | sed 's/ *$//' | "$2" ""
  "$1" --help | sed -nE 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p' | while read -ra command; do
    "$1" "${command[@]}" --help | sed 's/ *$//' | "$2" "${command[*]}"
  done
}

markdown_section() {
  printf '\n## clgate%s\n\n%s\n%s\n%s\n' "${1:+ $1}" '```' "$(cat)" '```'
}

reference() {
  cat <<'TEXT'
# Commands

Generated from `clgate --help` and the help of each command by `ci/command-reference.sh`. [Getting started](getting-started.md) explains verdicts, exit statuses and variables. Command names, options, exit statuses, check ids and JSON fields stay valid in later releases.
TEXT
  for_each_help "$1" markdown_section
}

main() {
  local root
  root=$(dirname "$0")/..
  if [[ ${1:-} != --check ]]; then
    reference "${1:-$root/build/bin/clgate}"
  elif ! reference "${2:-$root/build/bin/clgate}" | diff -u "$root/docs/commands.md" -; then
    echo "docs/commands.md is out of date; run: ci/command-reference.sh > docs/commands.md" >&2
    exit 1
  fi
}

# ci/package/man-page.sh sources this file for for_each_help.
if [[ ${BASH_SOURCE[0]} == "$0" ]]; then main "$@"; fi
