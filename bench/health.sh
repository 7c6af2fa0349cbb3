#!/usr/bin/env bash
# Usage: bench/health.sh BUILD_FOLDER [RUNS [COMMAND]...]
# Counts the green runs of `clgate health` on this node's cards and times them, half of them beside 8 programs that
# hog the host's memory, and then gives it faults to find.
# COMMAND is a program that uses a card for some seconds, beside which the card must be called busy.
set -euo pipefail

build=$(realpath "$1")
runs=${2:-50}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export PATH=$build/bin:$PATH

# Prints the status, the time and the first line.
check() {
  local status=0 start=$EPOCHREALTIME
  clgate health --out "${state:-state}" >log || status=$?
  awk -v status="$status" -v start="$start" -v end="$EPOCHREALTIME" \
    'NR == 1 { printf "status %d, %.2f s: %s\n", status, end - start, $0 }' log
}

# Wrong data is latched, so each fault has a state of its own.
with_fault() { state=$1 OPENCL_LAYERS=$build/tests/bin/libclgate-faults.so FAULT_LAYER_MODES=$1 check; }

echo "with no baseline: $(check)"
cat log
clgate baseline update --filter '*.RateHolds/Pinned_16MiB' >/dev/null
for ((run = 0; run < runs / 2; ++run)); do check; done >runs
hogs=()
for _ in {1..8}; do
  dd if=/dev/zero of=/dev/null bs=256M &
  hogs+=($!)
done
for (( ; run < runs; ++run)); do check; done >>runs
kill "${hogs[@]}"
sort -k 3 -n -o runs runs
echo "green in $(grep -c '^status 0' runs) of $runs; the median, the slowest, and any other:"
sed -n "$(((runs + 1) / 2))p;\$p;/^status [^0]/p" runs
echo "reads lose their data: $(with_fault empty-read)"
echo "writes lose their data: $(with_fault empty-write)"
echo "reads at half speed: $(with_fault slow-read:percent=50)"
echo "the driver hangs: $(with_fault hang:call=clGetDeviceIDs)"
echo "reads hang: $(with_fault hang:call=clEnqueueReadBuffer)"
if (($# > 2)); then
  "${@:3}" &
  sleep 6
  echo "beside another process: $(check)"
  wait $!
fi
