#!/bin/bash
# Slurm's HealthCheckProgram and Prolog. It drains a sick node with clgate's reason, and never one that clgate cannot tell.
# Slurm gives it no environment, so CLGATE_* variables and PATH come from /etc/default/clgate, or from the file that
# is named as the argument.

PATH=/usr/local/bin:/usr/bin:/bin
CLGATE_OUT=/var/lib/clgate
settings=${1:-/etc/default/clgate}
set -a
# shellcheck disable=SC1090  # the operator's file
[[ ! -r $settings ]] || source "$settings"
export PATH CLGATE_OUT HOME=${HOME:-$CLGATE_OUT}
set +a

report=$(clgate health 2>&1)
status=$?
((status == 0)) || logger -t clgate -- "$report" 2>/dev/null
((status == 1)) || exit 0

scontrol update NodeName="${SLURMD_NODENAME:-$(hostname -s)}" State=DRAIN Reason="clgate ${report%%$'\n'*}"
# From a Prolog, this keeps the job off the node.
exit 1
