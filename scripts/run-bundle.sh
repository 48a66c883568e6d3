#!/bin/bash
# Checks and times calsweep on a GPU node. Every step runs, and the summary comes last.
# ROWS=100000 makes the benchmark archive smaller, for a quick trial.
# shellcheck disable=SC2317,SC2329  # Functions are called through step.
set -uo pipefail
shopt -s nullglob
export PATH=${PATH:-}:/usr/bin:/bin
cd "$(dirname "$0")" || exit
export CALSWEEP_BUNDLE=$PWD
rows=${ROWS:-10000000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
summary=()
status=0

# step NAME COMMAND...
step() {
  printf '\n== %s\n' "$1"
  if "${@:2}"; then
    summary+=("passed   $1")
  else
    summary+=("FAILED   $1")
    status=1
    return 1
  fi
}

skip() { summary+=("skipped  $1"); }

analyze_on() {
  time bin/calsweep analyze "$scratch/a.h5" --sweep width:2..50,quantile:2..50 \
    --replicates "${REPLICATES:-10000}" --device "$1" --out "$scratch/$1" --force >/dev/null &&
    sed -n '/"phase_seconds"/,/}/p' "$scratch/$1/run.json"
}

same_tables() {
  for table in "$scratch"/cpu/*.csv; do cmp "$table" "$scratch/cuda/${table##*/}" || return; done
}

tar --extract --gzip --no-same-owner --file tests.tar.gz || exit
command -v nvidia-smi >/dev/null && nvidia-smi
step "devices --check" bin/calsweep devices --check
for tests in bin/*_test{,s}; do step "${tests#bin/}" "$tests" --gtest_brief=1; done
for benchmarks in bin/*_bench; do step "${benchmarks#bin/}" "$benchmarks"; done

step "simulate" bin/calsweep simulate --out "$scratch/a.h5" --rows "$rows" \
  --questions $((rows / 10)) --shuffled --without model,time,market
step "case A on the CPU" analyze_on cpu
if step "case G: A on the GPU" analyze_on cuda; then
  step "the same tables on both" same_tables
  if command -v compute-sanitizer >/dev/null; then
    for tool in memcheck initcheck racecheck; do
      step "compute-sanitizer $tool" \
        compute-sanitizer --tool $tool --error-exitcode 1 bin/calsweep devices --check
    done
  else
    skip "compute-sanitizer: it is not on PATH"
  fi
  if python3 -c 'import h5py, torch' 2>/dev/null; then
    step "case G beside PyTorch" env PYTHONPATH=bench python3 -m speed G \
      --program bin/calsweep --archives "$scratch" --scale "${rows}e-7"
  else
    skip "case G beside PyTorch: python3 lacks h5py or torch"
  fi
fi

printf '\n== Summary\n'
printf '%s\n' "${summary[@]}"
exit $status
