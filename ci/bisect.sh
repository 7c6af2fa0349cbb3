#!/usr/bin/env bash
# For `git bisect run`, in a driver's repository: builds the commit, and checks its library with the clgate on PATH.
# Status 125 skips a commit, and 255 stops the search.
set -uo pipefail

if (($# < 2)) || ! command -v clgate >/dev/null; then
  echo "Usage: git bisect run bisect.sh 'BUILD COMMAND' LIBRARY [options of clgate run], with clgate on PATH" >&2
  exit 255
fi
bash -c "$1" || exit 125
# With nothing to compare traits and rates with, the contracts and limits alone decide.
[[ -d baselines || " ${*:3}" =~ \ --(against|baselines) || -n ${CLGATE_AGAINST:-}${CLGATE_AGAINST_RESULTS:-}${CLGATE_BASELINES:-} ]] ||
  export CLGATE_STRICT=${CLGATE_STRICT:-0}
clgate run --icd "$(realpath -ms -- "$2")" "${@:3}"
status=$?
# A run that could not start, or that judged nothing, says nothing about the commit.
case $status in
  0 | 1) exit "$status" ;;
  2 | 3) exit 125 ;;
  *) exit 255 ;;
esac
