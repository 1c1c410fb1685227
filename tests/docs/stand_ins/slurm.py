"""An sbatch that runs a job at once, and each task of an array in turn."""

import os
import subprocess
from argparse import REMAINDER, ArgumentParser
from pathlib import Path

from real import require

JOB_ID = "1234"


def sbatch(arguments):
    parser = ArgumentParser("sbatch", allow_abbrev=False)
    parser.add_argument("--parsable", action="store_true")
    parser.add_argument("--dependency", choices=[f"afterok:{JOB_ID}"])
    parser.add_argument("--array", default="0-0")
    for flag in ("--output", "--gpus", "--cpus-per-task", "--kill-on-invalid-dep"):
        parser.add_argument(flag)
    parser.add_argument("command", nargs=REMAINDER)
    job = parser.parse_args(arguments)

    first, last = map(int, job.array.split("-"))
    for task in map(str, range(first, last + 1)):
        log = Path(job.output.replace("%a", task))
        with log.open("w") as output:
            environment = os.environ | {"SLURM_ARRAY_TASK_ID": task}
            done = subprocess.run(
                ["bash", *job.command], env=environment, stdout=output, stderr=output
            )
        require(done.returncode == 0, f"sbatch: {job.command} failed:\n{log.read_text()}")
    print(f"{JOB_ID};cluster" if job.parsable else f"Submitted batch job {JOB_ID}")
