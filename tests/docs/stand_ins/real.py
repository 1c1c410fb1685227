"""The way from a stand-in to the real programs, and the log of those that did not run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ["REDUX_BUILD_DIR"])

# What our programs say over the scripted driver, which NVIDIA's runtime refuses.
NO_GPU = re.compile(r"no NVIDIA driver|no usable GPU|: CUDA: |cudaErrorInsufficientDriver")


def log_not_run(entry):
    with open(os.environ["NOT_RUN_LOG"], "a") as log:
        print(entry, file=log)


def require(condition, complaint):
    if not condition:
        sys.exit(complaint)


def find(name):
    """Ends the stand-in where it is absent, as the benchmarks are without nvcc."""
    program = shutil.which(name, path=f"{BUILD / 'bin'}:{os.environ['REAL_PATH']}")
    if not program:
        log_not_run(f"{name} is absent")
        sys.exit()
    return program


def output_of(name, *arguments):
    done = subprocess.run([find(name), *arguments], stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return done.stdout


def run_sqlite(arguments):
    rows = output_of("sqlite3", "-readonly", *arguments)
    require(rows, "sqlite3: the query finds nothing")
    print(rows, end="")


def run_until_it_needs_a_gpu(name, arguments):
    """Each of these programs reads its arguments first."""
    complaint = subprocess.run([find(name), *arguments], capture_output=True, text=True).stderr
    require(NO_GPU.search(complaint), complaint or f"{name} did not ask for a GPU")
    log_not_run(name)
