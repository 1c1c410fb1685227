"""The choice among NVIDIA's wheels of NVRTC, of which stand-ins play two versions."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from backends import is_scripted

CALL = """
import numpy as np, redux
from backends import Interface
redux.sum(Interface().put(np.ones(10, "f4")))
"""


def install_wheel(site: Path, version: str) -> str:
    folder = site / "nvidia" / "cuda_nvrtc" / "lib"
    folder.mkdir(parents=True)
    (folder / "version").write_text(version)
    stand_in = Path(os.environ["LD_LIBRARY_PATH"], "libstand_in_nvrtc.so")
    for name in ("libnvrtc.so.12", f"libnvrtc-builtins.so.{version}"):
        shutil.copy(stand_in, folder / name)
    return str(site)


def test_a_later_wheel_serves_a_gpu_that_the_first_does_not_know(tmp_path: Path) -> None:
    if not is_scripted():
        pytest.skip("the stand-ins need the scripted driver")
    sites = [install_wheel(tmp_path / version, version) for version in ("12.4", "12.8")]
    variables = {
        "PYTHONPATH": ":".join([*sites, *sys.path]),
        "FAKE_CUDA": "major=12 driver=12080",
        "REDUX_CACHE": str(tmp_path / "cache"),
        "REDUX_NVRTC": "",
    }
    subprocess.run([sys.executable, "-B", "-c", CALL], env=os.environ | variables, check=True)
    assert list((tmp_path / "cache").glob("*-nvrtc12080-sm_120"))
