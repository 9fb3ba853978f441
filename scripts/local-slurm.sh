#!/usr/bin/env bash
# Runs a command beside a Slurm cluster of one node, with a partition named "local".
# usage: scripts/local-slurm.sh COMMAND [ARGUMENT...]
#
# It needs root, slurm-wlm and munge, and exits with 77 without them. The cluster has namespaces of
# its own: loopback is its only network, and all its processes end with the command.
set -euo pipefail
PATH=$PATH:/usr/sbin

if [[ $$ != 1 ]]; then
  isolated=(unshare --net --uts --pid --mount-proc --kill-child)
  if ((EUID != 0)) || ! hash slurmctld slurmd sbatch munged ip || ! "${isolated[@]}" true; then
    echo "local-slurm.sh: this needs root with namespaces, slurm-wlm, munge and iproute2" >&2
    exit 77
  fi
  exec "${isolated[@]}" "$0" "$@"
fi

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
chmod 755 "$home"
mkdir "$home/state" "$home/spool"
hostname localhost
ip link set lo up
# getaddrinfo resolves no IPv4 name while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF=$home/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost CPUs=2
PartitionName=local Nodes=ALL Default=YES
END

(umask 077 && head -c 128 /dev/urandom >"$home/munge.key")
munged --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
  --pid-file="$home/munged.pid" --log-file="$home/munged.log" --seed-file="$home/munged.seed"
slurmctld
slurmd
until [[ $(sinfo --noheader --format=%t) == idle ]]; do
  if ((SECONDS > 60)); then
    tail "$home"/*.log >&2
    exit 1
  fi
  sleep 0.2
done
"$@"
