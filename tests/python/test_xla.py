"""The native module declares XLA's structs itself, so that building it needs no JAX."""

import importlib.util
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def test_our_structs_lie_as_jaxlibs_do():
    if not (jaxlib := importlib.util.find_spec("jaxlib")):
        pytest.skip("this needs jaxlib's headers")
    folders = [ROOT, ROOT / "runtime/include", Path(jaxlib.origin).parent / "include"]
    flags = ["-std=c++20", "-fsyntax-only", "-Wno-invalid-offsetof", *(f"-I{f}" for f in folders)]
    subprocess.run([os.environ.get("CXX", "c++"), *flags, HERE / "xla_structs.cpp"], check=True)
