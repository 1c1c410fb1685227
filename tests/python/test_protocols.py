"""Arrays of no known framework, as DLPack and `__cuda_array_interface__` describe them."""

import ctypes

import numpy as np
import pytest

import redux
from backends import Dlpack, Interface, framework, is_scripted, only

# Offsets in a DLManagedTensorVersioned.
FLAGS, DTYPE_LANES = 24, 54


class Edited:
    """A DLPack producer that sets one byte of what it exports."""

    def __init__(self, values, offset, byte):
        self.inner, self.offset, self.byte = Dlpack().put(values).inner, offset, byte
        self.__dlpack_device__ = self.inner.__dlpack_device__

    def __dlpack__(self, **_):
        capsule = self.inner.__dlpack__(max_version=(1, 0))
        prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        start = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(
            capsule, b"dltensor_versioned"
        )
        ctypes.c_uint8.from_address(start + self.offset).value = self.byte
        return capsule


def test_dlpack_with_lanes_is_refused():
    with pytest.raises(TypeError, match="a vector of 2 lanes"):
        redux.sum(Edited(np.ones(8, np.float16)[:4], DTYPE_LANES, 2))


def test_a_read_only_array_is_read_and_never_written():
    frozen = Edited(np.ones(3, np.float32), FLAGS, 1)
    with pytest.raises(ValueError, match="`out` is read-only"):
        redux.sum(Interface().put(np.ones((2, 3), np.float32)), 0, out=frozen)
    assert redux.sum(frozen).item() == 3


def test_a_producer_from_before_dlpack_1_is_taken():
    class Early:
        inner = Dlpack().put(np.ones(3, np.float32)).inner
        __dlpack_device__ = inner.__dlpack_device__

        def __dlpack__(self, stream=None):
            return self.inner.__dlpack__()

    assert redux.sum(Early()).item() == 3


def test_dlpack_goes_before_an_interface_that_names_no_stream():
    stale = Interface().put(np.zeros(3, np.float32))
    filled = Dlpack().put(np.ones(3, np.float32))
    stale.__cuda_array_interface__["version"] = 2
    stale.__dlpack__, stale.__dlpack_device__ = filled.__dlpack__, filled.__dlpack_device__
    assert redux.sum(stale).item() == 3


def test_the_interface_goes_before_a_dlpack_that_tells_of_the_host():
    managed = Interface().put(np.ones(3, np.float32))
    managed.__dlpack__, managed.__dlpack_device__ = None, lambda: (1, 0)
    assert redux.sum(managed).item() == 3


def test_version_2_of_the_interface_waits_for_every_stream():
    if not is_scripted():
        pytest.skip("only the scripted driver counts calls")
    calls = ctypes.CDLL("libcuda.so.1").fake_cuda_calls
    for version in (2, 3):
        x, before = Interface().put(np.ones(3, np.float32)), calls(b"CtxSynchronize")
        x.__cuda_array_interface__["version"] = version
        assert redux.sum(x).item() == 3
        assert (calls(b"CtxSynchronize") > before) == (version == 2)


@pytest.mark.parametrize("has_dlpack", [False, True])
def test_an_array_that_a_side_stream_fills_is_read_full(has_dlpack):
    torch = framework("torch")
    x = torch.zeros(1000, device="cuda")

    class Wrapper:
        __cuda_array_interface__ = x.__cuda_array_interface__ | {"version": 2}
        if has_dlpack:
            __dlpack__, __dlpack_device__ = x.__dlpack__, x.__dlpack_device__

    x.fill_(0)  # loading a kernel would wait for the side stream
    assert redux.sum(Wrapper()).item() == 0
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(500_000_000)
        x.fill_(1)
        assert redux.sum(Wrapper()).item() == 1000


@only("interface", "torch", "cupy")
@pytest.mark.parametrize("strides", [(0, 4), (4, 4)])
def test_an_out_that_overlaps_itself_is_refused(gpu, strides):
    memory = np.zeros(6, np.float32)
    out = gpu.put(np.ndarray((2, 3), np.float32, memory, 0, strides))
    with pytest.raises(ValueError, match="may share memory"):
        redux.sum(gpu.put(np.ones((2, 3, 4), np.float32)), 2, out=out)
