#!/bin/bash
# Slurm's HealthCheckProgram and Prolog. It drains a node that is sick or on which clgate does not start, and never one
# of which clgate cannot tell. Slurm gives it no PATH, so that and the CLGATE_* variables come from /etc/default/clgate,
# or from the file that is named as the argument.

PATH=/usr/local/bin:/usr/bin:/bin
CLGATE_OUT=/var/lib/clgate
# Slurm kills a HealthCheckProgram after 60 s, and a card without persistence mode takes seconds to start.
: "${CLGATE_DEADLINE:=20}"
settings=${1:-/etc/default/clgate}
set -a
# shellcheck disable=SC1090  # the operator's file
[[ ! -r $settings ]] || source "$settings"
export PATH CLGATE_OUT CLGATE_DEADLINE HOME=${HOME:-$CLGATE_OUT}
set +a

report=$(clgate health 2>&1)
status=$?
((status == 0)) || logger -t clgate -- "$report" 2>/dev/null
reason=$(grep -m 1 -E '^(healthy|sick|cannot tell): ' <<<"$report")
case "$status $reason" in
  '0 healthy: '* | '2 cannot tell: '*) exit 0 ;;
  '1 sick: '*) ;;
  *) reason="did not run: ${report%%$'\n'*}" ;;
esac

scontrol update NodeName="${SLURMD_NODENAME:-$(hostname -s)}" State=DRAIN Reason="clgate $reason"
# From a Prolog, this keeps the job off the node.
exit 1
