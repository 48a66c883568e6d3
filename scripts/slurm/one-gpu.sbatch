#!/bin/bash
# Usage: sbatch one-gpu.sbatch ARCHIVE... --out DIR [OPTIONS OF calsweep analyze]
# calsweep must be on PATH. Run by itself, it submits itself: with CALSWEEP_DEVICE=cpu, asking for
# no GPU.
#SBATCH --job-name=calsweep
#SBATCH --ntasks=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=1:00:00

if [[ -z ${SLURM_JOB_ID:-} ]]; then
  [[ ${CALSWEEP_DEVICE:-cuda} == cpu ]] && exec sbatch --gres=none "$0" "$@"
  exec sbatch "$0" "$@"
fi

# Some versions of srun do not take the job's CPUs for a task unless told.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  calsweep analyze "$@" --device "${CALSWEEP_DEVICE:-cuda}"
