#!/bin/bash
# Usage: sbatch one-gpu.sbatch ARCHIVE... --out DIR [OPTIONS OF calsweep analyze]
# calsweep must be on PATH. CALSWEEP_DEVICE=cpu runs it without the GPU.
#SBATCH --job-name=calsweep
#SBATCH --ntasks=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=1:00:00

# Some versions of srun do not take the job's CPUs for a task unless told.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  calsweep analyze "$@" --device "${CALSWEEP_DEVICE:-cuda}"
