#!/usr/bin/env bash
# Runs clgate on each node as a job array, and waits for a dependent job that merges the results. Its status is the
# merge's. clgate and FOLDER must have the same paths on all nodes. SBATCH_* variables choose partition and GPUs.
set -euo pipefail

if (($# < 2)) || ! clgate=$(command -v clgate); then
  echo "Usage: submit.sh NODELIST FOLDER [options of clgate run], with clgate on PATH" >&2
  exit 2
fi
out=$(realpath -m -- "$2")
if [[ -e $out ]]; then
  echo "$out exists. Name a new folder, so that old results cannot stand in for a silent node" >&2
  exit 2
fi
expected=$(scontrol show hostnames "$1")
# A task that cannot start holds up the rest of its array. So nodes that are out of service get none, and the merge
# reports them as missing.
unusable=$(sinfo --noheader --Node --states=down,drain,fail --format=%N)
mapfile -t nodes < <(grep -vxF "$unusable" <<<"$expected")
if ((${#nodes[@]} == 0)); then
  echo "No node of $1 is in service" >&2
  exit 2
fi
shift 2
# With no baselines, the merge judges each card's rates by its peers.
[[ -d baselines || " $*" =~ \ --(against|baselines) || -n ${CLGATE_AGAINST:-}${CLGATE_AGAINST_RESULTS:-}${CLGATE_BASELINES:-} ]] ||
  export CLGATE_STRICT=${CLGATE_STRICT:-0}
mkdir -p "$out"/{hosts,logs}
echo "$expected" >"$out/hosts.txt"

# An array cannot name a node for each task, so it is held until each has been given its own. The deadline ends the
# tasks that never get their node.
array=$(
  sbatch --parsable --hold --job-name=clgate --array="0-$((${#nodes[@]} - 1))" --nodes=1 --exclusive \
    --time="${SBATCH_TIMELIMIT:-60}" --deadline="${DEADLINE:-now+12hours}" --output="$out/logs/%N.log" \
    /dev/stdin "$clgate" "$out" "$@" <<'JOB'
#!/bin/bash
exec "$1" run --out "$2/hosts/$SLURMD_NODENAME" "${@:3}"
JOB
)
array=${array%%;*}
trap 'scancel "$array"' ERR
for index in "${!nodes[@]}"; do scontrol update "JobId=${array}_$index" "ReqNodeList=${nodes[index]}"; done
scontrol release "$array"
trap - ERR
echo "Submitted job array $array"

status=0
sbatch --wait --job-name=clgate-merge --dependency="afterany:$array" --output="$out/logs/merge.log" \
  /dev/stdin "$clgate" "$out" <<'JOB' || status=$?
#!/bin/bash
exec "$1" report "$2/hosts" --out "$2/merged" --expect-hosts "$2/hosts.txt"
JOB
cat "$out/logs/merge.log"
exit "$status"
