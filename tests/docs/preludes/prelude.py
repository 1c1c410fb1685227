"""Runs the Python code in its argument, with a free `x` and as much of PyTorch as the manual uses.

redux takes these tensors by `__cuda_array_interface__`. tests/python runs the same code on a GPU.
"""

import ctypes
import math
import os
import sys
from types import SimpleNamespace

import numpy as np

import redux
from redux import _native, _tuner

FEWER_ROWS = 512  # times, since the scripted driver is slow


class OnGpu(np.ndarray):
    """The scripted driver's memory is the host's too."""

    __array_namespace__ = property()  # absent, since NumPy cannot take a result on the GPU

    @property
    def __cuda_array_interface__(self):
        return self.__array_interface__


def tensor(data, *, device):
    assert device == "cuda"
    data = np.asarray(data)
    memory = _native.Memory(data.nbytes, 0)
    buffer = (ctypes.c_char * data.nbytes).from_address(memory.address)
    buffer.owner = memory
    made = OnGpu(data.shape, data.dtype, buffer)
    made[...] = data
    return made


def ones(rows, *others, device):
    return tensor(np.ones((math.ceil(rows / FEWER_ROWS), *others), np.float32), device=device)


def is_alike(ours, theirs):
    """The scripted driver plays the user's operator as a sum, so the values differ."""
    return (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype.name)


sys.modules["torch"] = SimpleNamespace(
    Tensor=type("Tensor", (), {}),
    fx=SimpleNamespace(Proxy=type("Proxy", (), {})),
    tensor=tensor,
    randn=ones,
    empty=ones,
    equal=is_alike,
    float16=np.float16,
    int64=np.int64,
)
_tuner.PROGRAM = os.environ["REDUX_TUNE"]
exec(sys.argv[1], {"redux": redux, "x": ones(4096, 1024, device="cuda")})
