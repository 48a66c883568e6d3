# shellcheck shell=bash
# For scripts that start daemons or make networks. Status 77 tells CTest of a skip.

skip() {
  echo "Skipped: $1"
  exit 77
}

require() {
  for program; do command -v "$program" >/dev/null || skip "there is no $program."; done
}

# Starts the calling script again with processes, mounts and a network of its own, all of which go
# when it ends. $private is then an empty folder.
isolate() {
  if [[ -z ${CALSWEEP_ISOLATED:-} ]]; then
    require ip unshare
    local unshare=(unshare --net --uts --ipc --pid --mount-proc --kill-child)
    if ((EUID != 0)) || ! "${unshare[@]}" true; then skip "only root can make the namespaces."; fi
    CALSWEEP_ISOLATED=1 exec "${unshare[@]}" "$0" "$@"
  fi
  hostname localhost
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo # With 127.0.0.1 alone, getaddrinfo takes IPv4 to be absent.
  private=/run
  mount -t tmpfs -o mode=755 private "$private"
}
