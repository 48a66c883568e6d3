#!/bin/bash
# Usage: sbatch nodes.sbatch ARCHIVE... --out DIR [OPTIONS OF calsweep analyze]
# One rank for each GPU. Two minutes before its time limit, or when it is preempted, the job saves
# its progress and goes back into the queue.
# calsweep-mpi must be on PATH. Run by itself, it submits itself: with CALSWEEP_DEVICE=cpu, asking for
# no GPU.
#SBATCH --job-name=calsweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=8
#SBATCH --mem=128G
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

if [[ -z ${SLURM_JOB_ID:-} ]]; then
  [[ ${CALSWEEP_DEVICE:-cuda} == cpu ]] && exec sbatch --gres=none "$0" "$@"
  exec sbatch "$0" "$@"
fi

# A requeued job keeps its number. CALSWEEP_CHECKPOINT=DIR goes on from another job's folder.
checkpoint=${CALSWEEP_CHECKPOINT:-calsweep-$SLURM_JOB_ID.checkpoint}
most_restarts=20

# --wait ends the step if a rank is lost. --kill-on-bad-exit would too, but may hide the status 75.
run_ranks() {
  srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=0 --wait=20 \
    calsweep-mpi analyze "$@" --device "${CALSWEEP_DEVICE:-cuda}" --checkpoint "$checkpoint"
  status=$?
}

# A cancelled job stops in the same ways, and must stay cancelled.
is_running() {
  [[ $(squeue --noheader --job="$SLURM_JOB_ID" --format=%T) == RUNNING ]]
}

run_ranks "$@"
# Now and then a rank dies in MPI_Init, when PMIx lets another start before it is ready.
if ((status > 128)) && is_running; then
  echo "A rank was lost to signal $((status - 128)). Starting once more." >&2
  run_ranks "$@"
fi
if ((status == 75 && ${SLURM_RESTART_COUNT:-0} < most_restarts)) && is_running; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
