"""Finds NVRTC in NVIDIA's own wheels, where the system's loader does not look."""

import ctypes
import functools
import os
import sys
from contextlib import suppress
from pathlib import Path


def files() -> list[Path]:
    """Those of CUDA 12 are in nvidia/cuda_nvrtc/lib, and those of CUDA 13 in nvidia/cu13/lib."""
    roots = (Path(folder, "nvidia") for folder in sys.path if folder)
    return [file for root in roots for file in sorted(root.glob("*/lib/libnvrtc.so.1[23]"))]


@functools.cache
def preload() -> None:
    """libredux picks among the libraries that are open, and those that it finds by itself."""
    if os.environ.get("REDUX_NVRTC") or os.environ.get("REDUX_NO_COMPILE") == "1":
        return
    for file in files():
        with suppress(OSError):  # libredux looks further, and says so if there is none
            ctypes.CDLL(str(file))
