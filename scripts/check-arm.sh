#!/usr/bin/env bash
# Usage: [JOBS=N] check-arm.sh PROGRAM
# Cross-builds the CPU program for 64-bit Arm on Debian, runs it under QEMU with NEON alone and with
# SVE2 of Grace's width, and compares its tables with those of PROGRAM, built from the same source.
set -euo pipefail
native=$(realpath "$1")
cd "$(dirname "$0")/.."
source=$PWD
build=$source/build-arm
sysroot=$build/sysroot
scripts/install-packages.sh build arm

if [[ ! -d $sysroot ]]; then
  libraries=$(grep -E '^(build|no-cuda) ' scripts/packages.txt | grep -Eo '[^ ]+-dev\b' | xargs)
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  rm -rf "$sysroot.partial"
  mkdir -p "$build"
  mmdebstrap --quiet --variant=extract --architectures=arm64 \
    --include="libc6-dev libgomp1 $libraries" "$release" "$sysroot.partial"
  # An absolute link would lead to this machine's own library.
  find "$sysroot.partial" -lname '/*' -printf '%l %p\n' | while read -r target link; do
    ln --symbolic --force --no-dereference "$sysroot$target" "$link"
  done
  mv "$sysroot.partial" "$sysroot"
fi

cmake -S . -B "$build" -G Ninja --toolchain "$source/cmake/Arm.cmake" -DCMAKE_SYSROOT="$sysroot" \
  -DCALSWEEP_CUDA=OFF -DCALSWEEP_TESTS=OFF -DCALSWEEP_ARROW=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
cmake --build "$build" --parallel "${JOBS:-$(nproc)}" --target calsweep

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$source/data/synthetic_study.h5" study.h5
"$native" simulate --rows 60000 --questions 4000 --continuous --shuffled --gzip --string-ids \
  --slope 0.8 --unresolved 0.1 --out continuous.h5
"$native" simulate --days 20 --questions 500 --out daily.h5
awk 'BEGIN {
  print "question,model,probability,outcome,stake"
  for (row = 0; row < 5000; ++row)
    printf "\"qé, %d\",modèle %d,%.4f,%d,%d\n", row % 700, row % 3, rand(), row % 700 % 2, row % 9
}' >text.csv

status=0
# compare FILE OPTION...
compare() {
  "$native" analyze "$@" --device cpu --out expected --force >/dev/null
  for cpu in neoverse-n1 max,sve-max-vq=1; do
    qemu-aarch64 -L "$sysroot" -cpu "$cpu" "$build/calsweep" analyze "$@" --device cpu \
      --out found --force >/dev/null
    verdict="same     "
    for table in expected/*.csv; do
      cmp "$table" "found/${table##*/}" || verdict=DIFFERENT status=1
    done
    echo "$verdict $cpu: $*"
  done
}

compare study.h5 --by model --period month --replicates 500
compare study.h5 --compare model --baseline market --search model --replicates 500
compare continuous.h5 --population 'edge@1: abs(probability - market) > 0.05' --replicates 500
compare continuous.h5 --cluster none --replicates 500
compare daily.h5 --deadline deadline --monitor --first --replicates 500
compare text.csv --by model --weight stake --replicates 500
exit $status
