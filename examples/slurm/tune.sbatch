#!/usr/bin/env bash
#SBATCH --job-name=redux-tune
#SBATCH --time=30
# One task of submit.sh's array: tune.sbatch FOLDER TASKS [flags of redux-tune]
exec redux-tune --shard "$SLURM_ARRAY_TASK_ID/$2" --db "$1/task-$SLURM_ARRAY_TASK_ID.db" "${@:3}"
