#!/bin/sh
# Runs one shard of a fragreel command for each task of a Slurm array, whose indices must be consecutive:
#     sbatch --array=1-8 --cpus-per-task=4 shard.sbatch batch presets/
#SBATCH --job-name=fragreel
#SBATCH --output=fragreel-%A-%a.log
set -eu

shard=$((${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N} - SLURM_ARRAY_TASK_MIN + 1))
exec fragreel "$@" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --threads "${SLURM_CPUS_ON_NODE:-1}"
