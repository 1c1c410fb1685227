#!/usr/bin/env bash
#SBATCH --job-name=redux-import
#SBATCH --time=10
# submit.sh's last job, which needs no GPU: import.sbatch FOLDER
exec redux-tune import "$1"/task-*.db --db "$1/tuned.db" --replace
