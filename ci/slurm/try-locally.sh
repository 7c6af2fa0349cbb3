#!/usr/bin/env bash
# Usage, as root: ci/slurm/try-locally.sh BUILD_FOLDER
# Tries submit.sh and the health check on a real Slurm of three nodes. It needs a build with its tests, and Debian's
# slurmctld, slurmd, slurm-client, munge and iproute2. The cluster has only a loopback network, and its processes end
# with this script.
set -euo pipefail

if (($$ != 1)); then exec unshare --net --uts --pid --mount-proc --kill-child "$0" "$@"; fi
build=$(realpath "$1")
PATH=$build/bin:$PATH
submit=$(dirname "$(realpath "$0")")/submit.sh
folder=$(mktemp -d)
trap '(($? == 0)) || tail -n 15 "$folder"/*.log; rm -rf "$folder"' EXIT
cd "$folder"
export SLURM_CONF=$folder/slurm.conf CLGATE_LOCK_DIR=$folder

# Each node has the settings in the file of its name. A node is sick if it expects a card too many.
cat >health.sh <<SCRIPT
#!/bin/bash
echo "\$SLURMD_NODENAME \$CUDA_VISIBLE_DEVICES" >>"$folder/calls"
exec "$(dirname "$submit")/../health/slurm.sh" "$folder/\$SLURMD_NODENAME.settings"
SCRIPT
chmod +x health.sh
set_node() {
  printf '%s\n' "PATH=$PATH" "SLURM_CONF=$SLURM_CONF" "CLGATE_LOCK_DIR=$folder" "CLGATE_OUT=$folder/health-$1" "${@:2}" >"$1.settings"
}
reason_of() { sinfo --noheader --nodes="$1" --format=%E; }
for node in node{1..3}; do set_node "$node"; done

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
Prolog=$folder/health.sh
GresTypes=gpu
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node[1-3] NodeHostname=node[1-3] NodeAddr=127.0.0.[11-13] Port=[17001-17003] Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
CONF

mkdir -p node/dev node/proc/self
touch node/dev/kmsg
cp /proc/self/mounts node/proc/self
for card in 0 1; do mknod "node/dev/card$card" c 1 3; done
echo "Name=gpu File=$folder/node/dev/card[0-1]" >gres.conf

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
echo "== A prolog that cannot tell lets the job run"
set_node node1 CLGATE_DEVICE=no-such-card
timeout 60 sbatch --wait --nodelist=node1 --output=/dev/null --wrap=true
[[ $(reason_of node1) == none ]]

echo "== A job on one of two cards runs"
set_node node1 CLGATE_EXPECT_DEVICES=2 "POCL_DEVICES='pthread pthread'" "FAKE_NODE=$folder/node" \
  "LD_PRELOAD=$build/tests/bin/libfake-node.so" "OPENCL_LAYERS=$build/tests/bin/libclgate-faults.so" \
  FAULT_LAYER_MODES=fake-gpu+pace "CLGATE_OUT=$folder/cards"
timeout 60 sbatch --wait --nodelist=node1 --gres=gpu:1 --output=/dev/null --wrap=true
grep -x 'node1 0' calls
grep -q '"health":"healthy","remedy"' cards/health.json
[[ $(reason_of node1) == none ]]

echo "== A prolog drains a sick node with clgate's reason"
set_node node3 CLGATE_EXPECT_DEVICES=9
sbatch --nodelist=node3 --output=/dev/null --wrap="touch '$folder/ran'"
for _ in {1..60}; do [[ $(squeue --noheader --format=%r) == *held* ]] || sleep 1; done
reason_of node3 | grep -x 'clgate sick: found . of 9 cards; reboot'
[[ ! -e ran ]]

echo "== The periodic check drains a node for an error, and again after each resume until it is cleared"
printf '%s\n' "HealthCheckProgram=$folder/health.sh" HealthCheckInterval=5 >>slurm.conf
scontrol reconfigure
echo '4,1,1000,-;NVRM: Xid (PCI:0000:f2:00): 48, pid=1' >node/dev/kmsg
for _ in 1 2 3; do
  for _ in {1..60}; do [[ $(reason_of node1) != none ]] || sleep 1; done
  reason_of node1 | grep -x 'clgate sick: 0000:f2:00.0: Xid 48, .*; reset'
  scontrol update NodeName=node1 State=RESUME
done
bash -ac 'source node1.settings; clgate health --deadline 60 --clear f2:00.0'
sleep 6
[[ $(reason_of node1) == none ]] || scontrol update NodeName=node1 State=RESUME
sleep 15
[[ $(reason_of node1) == none ]]

echo "== Slurm listens on the loopback address alone"
[[ $(ip -brief link | awk '$2 != "DOWN" { print $1 }') == lo ]]
echo "== All went as expected"
