#!/usr/bin/env bash
# Usage: ci/health/try-nhc.sh NHC_FOLDER
# Has NHC itself, from a copy of its sources, run check_clgate with the clgate on PATH. Scripts stand in for those with
# which NHC drains and resumes a node.
set -euo pipefail

nhc=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/scripts"
cp "$nhc/scripts/common.nhc" "$(dirname "$0")/clgate.nhc" "$folder/scripts"
cd "$folder"
printf '#!/bin/sh\necho "drain: $*" >%s/marked\n' "$folder" >drain
printf '#!/bin/sh\necho resume >%s/marked\n' "$folder" >resume
chmod +x drain resume

# expect GLOB FOLDER_OF_CLGATE OPTION...
expect() {
  printf '%s\n' "* || export PATH=\$PATH:$2" "* || check_clgate --out $folder/state ${*:3}" >nhc.conf
  rm -f marked
  env -i bash "$nhc/nhc" -c "$folder/nhc.conf" -l - INCDIR="$folder/scripts" NHC_RM=slurm \
    OFFLINE_NODE="$folder/drain" ONLINE_NODE="$folder/resume" || true
  cat marked
  # shellcheck disable=SC2053  # it is a glob
  [[ $(<marked) == $1 ]]
}

bin=$(dirname "$(command -v clgate)")
expect resume "$bin"
expect resume "$bin" --device absent
expect 'drain: *clgate sick: found ? of 99 cards; reboot' "$bin" --expect-devices 99
expect 'drain: *clgate did not run: *' "$bin" --no-such-option
echo "All went as expected"
