#!/usr/bin/env bash
# Usage: install-packages.sh JOB...
# Installs what packages.txt lists for these jobs, if it is missing. CALSWEEP_INSTALL=no skips it.
set -euo pipefail

[[ ${CALSWEEP_INSTALL:-yes} == no ]] && exit 0

wanted=()
while read -r job packages; do
  if [[ " $* " == *" $job "* ]]; then read -ra wanted <<<"${wanted[*]} $packages"; fi
done <"$(dirname "$0")/packages.txt"

if ! command -v dpkg-query >/dev/null; then
  echo "There is no dpkg, so nothing is installed. Needed, by Debian's names: ${wanted[*]}" >&2
  echo "environment.yml gets them from conda-forge: see docs/building.md." >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "These packages are missing, and there is no sudo: ${missing[*]}" >&2
    echo "Have them installed, or set CALSWEEP_INSTALL=no if they are here in another form." >&2
    echo "environment.yml gets them from conda-forge without root: see docs/building.md." >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi

echo "Installing with apt-get (CALSWEEP_INSTALL=no skips this): ${missing[*]}"
"${apt[@]}" update || echo "Going on with the package lists that are here." >&2
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
