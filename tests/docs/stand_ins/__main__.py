"""Plays the program that the first argument names. desk.py puts these on the path."""

import sys

import checked
import short_tuner
import slurm
from real import run_sqlite, run_until_it_needs_a_gpu

PROGRAMS = {
    # These run.
    "redux-tune": short_tuner.main,
    "sbatch": slurm.sbatch,
    "sqlite3": run_sqlite,
    # These do not, and say so in the log.
    "chromium": checked.chromium,
    "cmake": checked.cmake,
    "compute-sanitizer": checked.compute_sanitizer,
    "cpack": checked.cpack,
    "pip": checked.pip,
    "python3": checked.python,
    "scripts/test": checked.test_script,
    "scripts/tune": checked.tune_script,
}

name, *arguments = sys.argv[1:]
if name in PROGRAMS:
    PROGRAMS[name](arguments)
else:
    run_until_it_needs_a_gpu(name, arguments)
