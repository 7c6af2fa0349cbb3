#!/usr/bin/env bash
# For `git bisect run`, in a driver's repository: builds the commit, and checks its library with the clgate on PATH.
# Status 125 skips a commit, and 255 stops the search.
set -uo pipefail

if (($# < 2)) || ! command -v clgate >/dev/null; then
  echo "Usage: git bisect run bisect.sh 'BUILD COMMAND' LIBRARY [options of clgate run], with clgate on PATH" >&2
  exit 255
fi
bash -c "$1" || exit 125
# With --against, a rate that is too noisy to judge must skip the commit, and not count as good.
[[ " ${*:3}" != *" --against"* && -z ${CLGATE_AGAINST:-} ]] || export CLGATE_STRICT=${CLGATE_STRICT:-1}
clgate run --icd "$(realpath -ms -- "$2")" "${@:3}"
status=$?
# A run that could not start, or that judged nothing, says nothing about the commit.
case $status in
  0 | 1) exit "$status" ;;
  2 | 3) exit 125 ;;
  *) exit 255 ;;
esac
