#!/usr/bin/env bash
# Tunes on a Slurm cluster, a share and a database for each task of a job array, and then merges
# the databases into FOLDER/tuned.db. Run it again to finish what a stopped task left.
#
#   submit.sh FOLDER TASKS [flags of redux-tune]
#   submit.sh /shared/tuning 8 --workload /shared/calls.csv
#
# FOLDER and redux-tune must be visible from the nodes. The tasks must all get one model of GPU:
# choose it with Slurm's own variables, such as SBATCH_PARTITION, or with GPU_FLAGS.
set -euo pipefail
usage="usage: submit.sh FOLDER TASKS [flags of redux-tune]"
folder=$(realpath -m "${1:?$usage}")
tasks=${2:?$usage}
shift 2
here=$(dirname "$(realpath "$0")")
read -ra gpu_flags <<<"${GPU_FLAGS---gpus=1 --cpus-per-task=8}"

# A mistake in the flags shows now, not in the queue.
redux-tune --dry-run --shard "1/$tasks" --db "$folder/task-1.db" "$@" >/dev/null
mkdir -p "$folder"
array=$(sbatch --parsable --array="1-$tasks" --output="$folder/task-%a.log" "${gpu_flags[@]}" \
  "$here/tune.sbatch" "$folder" "$tasks" "$@")
sbatch --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
  --output="$folder/import.log" "$here/import.sbatch" "$folder"
