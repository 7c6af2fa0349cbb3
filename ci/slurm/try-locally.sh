#!/usr/bin/env bash
# Usage, as root: ci/slurm/try-locally.sh
# Tries submit.sh on a real Slurm of three nodes, with the clgate on PATH. It needs Debian's slurmctld, slurmd,
# slurm-client, munge and iproute2. The cluster has only a loopback network, and its processes end with this script.
set -euo pipefail

if (($$ != 1)); then exec unshare --net --uts --pid --mount-proc --kill-child "$0"; fi
submit=$(dirname "$(realpath "$0")")/submit.sh
folder=$(mktemp -d)
trap '(($? == 0)) || tail -n 15 "$folder"/*.log; rm -rf "$folder"' EXIT
cd "$folder"
export SLURM_CONF=$folder/slurm.conf CLGATE_LOCK_DIR=$folder

hostname localhost
ip link set lo up
# Slurm resolves names only if there is an address other than 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
cat >slurm.conf <<CONF
ClusterName=clgate
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/%n.pid
SlurmdSpoolDir=$folder/spool-%n
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node[1-3] NodeHostname=node[1-3] NodeAddr=127.0.0.[11-13] Port=[17001-17003]
PartitionName=all Nodes=ALL Default=YES
CONF

chmod 755 .
mungekey --create --keyfile munge.key
munged --key-file="$folder/munge.key" --socket="$folder/munge.socket" --pid-file="$folder/munge.pid" \
  --log-file="$folder/munge.log" --seed-file="$folder/munge.seed"
slurmctld -D >slurmctld.log 2>&1 &
for node in node{1..3}; do
  unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" >"$node.log" 2>&1 &
done
# shellcheck disable=SC2016  # the inner shell expands it
timeout 60 sh -c 'until [ "$(sinfo -h -t idle -o %D 2>/dev/null)" = 3 ]; do sleep 1; done'

echo "== Every node passes"
"$submit" 'node[1-3]' green --filter 'Profiling.*' --profile quick
[[ $(echo green/hosts/*) == "green/hosts/node1 green/hosts/node2 green/hosts/node3" ]]
clgate compare green/hosts green/hosts

echo "== A drained node is reported"
scontrol update NodeName=node2 State=DRAIN Reason=trial
status=0
"$submit" 'node[1-3]' red --filter 'Profiling.*' --profile quick || status=$?
((status == 1))
[[ $(echo red/hosts/*) == "red/hosts/node1 red/hosts/node3" ]]
grep -q Fleet.HostReported red/merged/junit.xml

echo "== A rollout notices the vanished card"
status=0
clgate compare green/hosts red/hosts --out rollout || status=$?
((status == 1))
echo "== All went as expected"
