#!/bin/bash
# Checks and times calsweep on a GPU node: the GPU's steps first, then the CPU's, then a summary.
# Usage: run.sh [gpu]    With "gpu" it ends after the GPU's steps.
# ROWS=100000 makes the benchmark archive smaller, for a quick trial.
# GPU_SECONDS (default 470) is the time that the GPU's steps have between them.
set -uo pipefail
shopt -s nullglob
export PATH=${PATH:-}:/usr/bin:/bin
cd "$(dirname "$0")" || exit
export CALSWEEP_BUNDLE=$PWD
rows=${ROWS:-10000000}
deadline=${GPU_SECONDS:-470}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
summary=()
status=0

skip() { summary+=("skipped  $1"); }

# judge NAME STATUS
judge() {
  if (($2 == 0)); then
    summary+=("passed   $1")
  else
    summary+=("FAILED   $1")
    status=1
  fi
  return "$2"
}

# step NAME COMMAND...
step() {
  printf '\n== %s\n' "$1"
  "${@:2}"
  judge "$1" $?
}

# gpu_step NAME COMMAND...: a step that has at most half of the time that is left.
gpu_step() {
  local seconds=$(((deadline - SECONDS) / 2)) result
  if ((seconds < 2)); then
    skip "$1: the GPU's time is up"
    return 1
  fi
  printf '\n== %s\n' "$1"
  timeout --kill-after=2 "$seconds" "${@:2}" 2>&1 | tee "$scratch/output"
  result=$?
  if ((result == 124 || result == 137)); then
    judge "$1: it did not end in $seconds s" 1
  elif [[ $2 == compute-sanitizer ]] && grep -Eqi "$refusals" "$scratch/output"; then
    skip "$1: it cannot watch this device"
  else
    judge "$1" "$result"
  fi
}
# What the sanitizer says where it may not attach, as in a sandbox or on a virtual GPU.
refusals='device not supported|unsupported (gpu|device)|failed to initiali[sz]e|debugging features'

case_a=(bin/calsweep analyze "$scratch/a.h5" --sweep "width:2..50,quantile:2..50"
  --replicates "${REPLICATES:-10000}" --force)

# shellcheck disable=SC2317,SC2329  # It is called through step.
same_tables() {
  grep -A12 '"phase_seconds"' "$scratch"/{cpu,cuda}/run.json
  for table in "$scratch"/cpu/*.csv; do cmp "$table" "$scratch/cuda/${table##*/}" || return; done
}

gpu_steps() {
  gpu_step "devices --check" bin/calsweep devices --check
  gpu_step "simulate" bin/calsweep simulate --out "$scratch/a.h5" --rows "$rows" \
    --questions $((rows / 10)) --shuffled --without model,time,market
  gpu_step "case G: A on the GPU" "${case_a[@]}" --device cuda --out "$scratch/cuda" || return
  gpu_step "case A on the CPU" "${case_a[@]}" --device cpu --out "$scratch/cpu" &&
    step "the same tables on both" same_tables
  for tests in {kernels,engine,pipeline}_tests; do
    gpu_step "the CUDA tests of the ${tests%_tests}" "bin/$tests" --gtest_brief=1 --gtest_filter='*/cuda'
  done
  for tool in memcheck initcheck racecheck; do
    if command -v compute-sanitizer >/dev/null; then
      gpu_step "compute-sanitizer $tool" \
        compute-sanitizer --tool $tool --error-exitcode 1 bin/calsweep devices --check
    else
      skip "compute-sanitizer $tool: it is not on PATH"
    fi
  done
  gpu_step "the GPU's kernels" bin/kernels_bench --benchmark_filter=gpu:1
  if python3 -c 'import h5py, torch' 2>/dev/null; then
    gpu_step "case G beside PyTorch" env PYTHONPATH=bench python3 -m speed G \
      --program bin/calsweep --archives "$scratch" --scale "${rows}e-7"
  else
    skip "case G beside PyTorch: python3 lacks h5py or torch"
  fi
}

# They take longer than the GPU's own steps may: the last makes an archive of 9 GB.
whole_runs() {
  if [[ -d $scratch/cuda ]] && command -v python3 >/dev/null; then
    step "case H: whole runs on the GPU and on the CPUs" env PYTHONPATH=bench python3 -m speed H \
      --program bin/calsweep --archives "$scratch" --scale "${rows}e-7"
  else
    skip "case H: it needs a GPU and python3"
  fi
}

cpu_steps() {
  for tests in bin/*_test{,s}; do step "${tests#bin/}" "$tests" --gtest_brief=1 --gtest_filter='-*/cuda'; done
  for benchmarks in bin/*_bench; do step "${benchmarks#bin/}" "$benchmarks" --benchmark_filter=-gpu:1; done
}

bin/xz --decompress <programs.tar.xz | tar --extract --no-same-owner || exit
command -v nvidia-smi >/dev/null && timeout 10 nvidia-smi
gpu_steps
if [[ ${1:-} != gpu ]]; then
  whole_runs
  cpu_steps
fi

printf '\n== Summary\n'
printf '%s\n' "${summary[@]}"
exit $status
