"""Runs the redux-tune that the package carries."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from redux import _native, _nvrtc
from redux._errors import Error

PROGRAM = Path(_native.__file__).parent / "bin" / "redux-tune"

_BAD_USAGE = 2
_NO_GPU = 3
_SETTINGS = ("CUDA_DEVICE_ORDER", "CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH")


def _environment() -> dict[str, str]:
    folders = [os.environ.get("LD_LIBRARY_PATH"), *(str(file.parent) for file in _nvrtc.files())]
    return {**os.environ, "LD_LIBRARY_PATH": ":".join(filter(None, folders))}


def main() -> None:
    """The `redux-tune` command."""
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, and exec would keep that
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(PROGRAM, ["redux-tune", *sys.argv[1:]], _environment())


def is_shut_out(error: Error) -> bool:
    """Whether the tuner failed since only one process at a time may use the GPU."""
    return error.status == "no_device" and "exclusive-process mode" in str(error)


def shell_command(runs: Sequence[Sequence[str]]) -> str:
    """One line that makes these runs as this process would, from any shell on this machine."""
    settings = [
        f"{name}={value}"
        for name, value in sorted(_environment().items())
        if value and (name in _SETTINGS or name.startswith("REDUX_"))
    ]
    commands = [["cd", os.getcwd()], *(["env", *settings, str(PROGRAM), *run] for run in runs)]
    return " && ".join(map(shlex.join, commands))


def run(arguments: Sequence[str], quiet: bool) -> Any:
    """Gives its JSON. Its progress goes through sys.stderr, so that a notebook shows it."""
    last_words = ""
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [PROGRAM, *arguments, "--json"],
            stdout=output,
            stderr=subprocess.PIPE,
            env=_environment(),
            errors="replace",
        ) as tuner:
            try:
                for line in tuner.stderr or ():
                    last_words = line if line.startswith("redux-tune:") else last_words + line
                    if not quiet:
                        sys.stderr.write(line)
            except BaseException:
                tuner.send_signal(signal.SIGINT)  # it commits what it has
                tuner.communicate()
                raise
        if tuner.returncode != 0:
            message = last_words.strip() or f"redux-tune ended with status {tuner.returncode}"
            if tuner.returncode == _BAD_USAGE:
                raise ValueError(message)
            raise Error(message, "no_device" if tuner.returncode == _NO_GPU else "tuner_failed")
        output.seek(0)
        return json.load(output)
