#!/usr/bin/env bash
# Usage: with-two-hosts.sh COMMAND...
# Runs the command on the first of two test hosts: network namespaces joined by a virtual cable,
# with no other way out. Open MPI deals ranks to them in turn.
set -euo pipefail
export PATH=$PATH:/usr/sbin
# shellcheck source=tests/cluster/isolate.sh
source "$(dirname "$0")/isolate.sh"
isolate "$@"
[[ $("$MPIEXEC" --version) == *Open* ]] || skip "it needs Open MPI."

ip netns add second
ip link add cable type veth peer name cable netns second
ip address add 10.0.0.1/24 dev cable
ip link set cable up
ip -netns second address add 10.0.0.2/24 dev cable
ip -netns second link set cable up
ip -netns second link set lo up
hostname first

# In the place of ssh, whose arguments are a host and a command.
cat >"$private/reach" <<'END'
#!/bin/sh
shift
exec ip netns exec second unshare --uts sh -c "hostname second; $*"
END
chmod +x "$private/reach"
printf '10.0.0.%s slots=3\n' 1 2 >"$private/hosts"

export OMPI_MCA_plm_rsh_agent=$private/reach OMPI_MCA_orte_default_hostfile=$private/hosts
export OMPI_MCA_rmaps_base_mapping_policy=node:oversubscribe
export OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_tcp_if_include=cable OMPI_MCA_oob_tcp_if_include=cable
# Open MPI 5's launcher has its own names.
export PRTE_MCA_plm_ssh_agent=$private/reach PRTE_MCA_prte_default_hostfile=$private/hosts
export PRTE_MCA_rmaps_default_mapping_policy=node:oversubscribe PRTE_MCA_prte_if_include=cable
"$@"
