"""A reader's folder, in which the manual's commands run over the scripted driver."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from pages import ROOT

HERE = Path(__file__).parent
BUILD = Path(os.environ["REDUX_BUILD_DIR"])
CUDA_HEADERS = Path(os.environ["CUDAToolkit_ROOT"], "include")

# No other program is in reach, so a command that nothing covers fails, and installs nothing.
TOOLS = "basename bash dirname env grep mkdir mktemp mv paste realpath rm".split()
STAND_INS = "cmake chromium compute-sanitizer cpack pip python3 sbatch sqlite3".split()
BENCHMARKS = "redux-bench redux-bench-keys redux-bench-shapes redux-first-call redux-growing-batch redux-host-time redux-host-results".split()
BUILT = ["redux-tune", "example-sort", "example-conjugate-gradient", *BENCHMARKS]
SCRIPTS = ["scripts/test", "scripts/tune"]

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
HUNG_SECONDS = 600


class Failure(AssertionError):
    def __init__(self, output, heading=""):
        super().__init__(heading + output)
        self.output = output


def run(command, **options):
    """Gives the standard output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=HUNG_SECONDS, **options)
    if done.returncode != 0:
        heading = f"{shlex.join(map(str, command))}\nended with status {done.returncode}:\n"
        raise Failure(done.stdout + done.stderr, heading)
    return done.stdout


def compile_strictly(*arguments):
    folders = [f"-I{ROOT / 'runtime/include'}", f"-I{ROOT}", "-isystem", CUDA_HEADERS]
    run([os.environ["CXX"], *STRICT, *folders, *arguments])


def link(program, *arguments):
    library = [f"-L{BUILD / 'lib'}", "-lredux", f"-Wl,-rpath,{BUILD / 'lib'}", "-ldl"]
    compile_strictly(*arguments, *library, "-o", program)


class Desk:
    """It is the home and the working folder, and looks like a checkout that has been built."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.programs = self.folder / "build/bin"
        self.log = self.folder / "not-run.log"

    @classmethod
    def bare(cls, folder):
        desk = cls(folder)
        for name in ("bench", "db", "docs", "examples", "scripts"):
            shutil.copytree(ROOT / name, desk.folder / name)
        desk.programs.mkdir(parents=True)
        for name in TOOLS:
            (desk.programs / name).symlink_to(shutil.which(name))
        for file in [desk.programs / name for name in STAND_INS + BUILT]:
            _write_stand_in(file, file.name)
        for name in SCRIPTS:
            assert os.access(ROOT / name, os.X_OK), f"there is no {name}"
            _write_stand_in(desk.folder / name, name)
        desk.log.touch()
        return desk

    def copy(self, folder):
        return Desk(shutil.copytree(self.folder, folder, symlinks=True, dirs_exist_ok=True))

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def run(self, *command):
        ours = {
            "HOME": self.folder,
            "PATH": str(self.programs),
            "REAL_PATH": os.environ["PATH"],
            "NOT_RUN_LOG": self.log,
            "REDUX_TUNE": self.programs / "redux-tune",
            "FAKE_CUDA": "name=H100",
            "REDUX_DB": "",
            "XDG_DATA_HOME": "",
        }
        return run(command, cwd=self.folder, env=os.environ | ours)

    def shell(self, script):
        return self.run("bash", "-euo", "pipefail", "-c", script)

    def not_run(self):
        """The programs whose arguments were only checked."""
        return sorted(set(self.log.read_text().splitlines()))


def _write_stand_in(file, name):
    command = shlex.join([sys.executable, "-B", str(HERE / "stand_ins"), name])
    file.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    file.chmod(0o755)
