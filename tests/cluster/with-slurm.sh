#!/usr/bin/env bash
# Usage: with-slurm.sh COMMAND...
# Runs the command beside a Slurm of two nodes, which claim GPUs, CPUs and memory that need not be
# there. Its namespaces have no network but loopback, and its daemons end with them.
set -euo pipefail
export PATH=$PATH:/usr/sbin
# shellcheck source=tests/cluster/isolate.sh
source "$(dirname "$0")/isolate.sh"
require slurmctld slurmd munged sbatch
isolate "$@"

export SLURM_CONF=$private/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$private/munge.socket,cred_expire=5
StateSaveLocation=$private/state
SlurmdSpoolDir=$private/spool-%n
TmpFS=$private/tmp-%n
SlurmctldPidFile=$private/slurmctld.pid
SlurmdPidFile=$private/%n.pid
SlurmctldLogFile=$private/slurmctld.log
SlurmdLogFile=$private/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT CPUs=32 RealMemory=140000 Gres=gpu:4
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=6821
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=6822
PartitionName=all Nodes=ALL Default=YES State=UP
END
mkdir "$private"/{tmp,spool}-n{1,2}
for gpu in {0..3}; do ln -s /dev/null "$private/gpu$gpu"; done
echo "Name=gpu File=$private/gpu[0-3]" >"$private/gres.conf"

mungekey --create --keyfile "$private/munge.key"
munged --key-file "$private/munge.key" --socket "$private/munge.socket" \
  --pid-file "$private/munge.pid" --log-file "$private/munge.log" --seed-file "$private/munge.seed"
slurmctld
slurmd -N n1
slurmd -N n2
for ((tries = 0; tries < 300; ++tries)); do
  [[ $(sinfo --noheader --states=idle --format=%D) == 2 ]] && break
  sleep 0.1
done

export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
((tries < 300)) && "$@" && exit
tail -n 15 "$private"/*.log >&2
exit 1
