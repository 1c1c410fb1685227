"""Moves NumPy's arrays, views and all, to each kind of GPU array, and results back."""

import contextlib
import ctypes
import gc

import ml_dtypes  # noqa: F401  (gives NumPy the names of the small floats)
import numpy as np
import pytest

import redux
from redux import _native
from redux._dtypes import dtype_of
from redux._spec import Spec


def has_gpu():
    try:
        return bool(_native.Memory(1, 0))
    except redux.Error:
        return False


def is_scripted():
    return hasattr(ctypes.CDLL("libcuda.so.1"), "fake_cuda_calls")


def only(*names):
    return pytest.mark.parametrize("gpu", names, indirect=True)


def framework(name):
    if is_scripted():
        pytest.skip(f"{name} needs a GPU")
    return pytest.importorskip(name)


def memory_of(view):
    """The bytes of the array that it is a view of, and its offset in them."""
    base = view if view.base is None else view.base
    offset = view.ctypes.data - base.ctypes.data if view.size else 0
    return np.frombuffer(base.tobytes("A"), np.uint8), offset


class Backend:
    lacks = ()
    reverses = True  # has negative strides

    def nearest(self, dtype):
        return np.dtype(dtype)


class Interface(Backend):
    """An array of no framework, with only __cuda_array_interface__."""

    lacks = ("bfloat16", "float8_e4m3fn", "float8_e5m2")
    kind = redux.Array

    class Array:
        def __init__(self, memory, interface):
            self.memory, self.__cuda_array_interface__ = memory, interface
            self.shape = interface["shape"]

    def upload(self, view):
        data, offset = memory_of(view)
        memory = _native.Memory(data.size, 0)
        _native.upload(0, memory.address, data.tobytes())
        return memory, memory.address + offset

    def put(self, view):
        memory, address = self.upload(view)
        interface = {"typestr": view.dtype.str, "shape": view.shape, "strides": view.strides}
        return self.Array(memory, {**interface, "version": 3, "data": (address, False)})

    def get(self, x):
        if not isinstance(x, redux.Array):
            x = redux._frameworks.other._take(x)
        return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


class Dlpack(Interface):
    """An array with only DLPack, and the array API's way to make another."""

    lacks = ()

    class Array:
        def __init__(self, inner):
            self.inner, self.shape = inner, inner.shape
            self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__

        def __array_namespace__(self):
            return self

        def from_dlpack(self, array):
            return type(self)(array)

    kind = Array

    def put(self, view):
        spec = Spec.of_byte_strides(dtype_of(view.dtype), view.shape, view.strides)
        return self.Array(redux.Array(*self.upload(view), spec, 0))

    def get(self, x):
        return super().get(x.inner)


class Torch(Backend):
    reverses = False

    def __init__(self):
        self.torch = framework("torch")
        self.kind = self.torch.Tensor

    def put(self, view):
        data, offset = memory_of(view)
        dtype = getattr(self.torch, view.dtype.name)
        if not view.size:
            return self.torch.empty(view.shape, dtype=dtype, device="cuda")
        strides = [step // view.itemsize for step in view.strides]
        flat = self.torch.tensor(data, device="cuda").view(dtype)
        return flat.as_strided(view.shape, strides, offset // view.itemsize)

    def get(self, x):
        dtype = str(x.dtype).removeprefix("torch.")
        flat = self.torch.empty(x.numel(), dtype=x.dtype)
        flat.view(x.shape).copy_(x)
        return flat.view(self.torch.uint8).numpy().view(dtype).reshape(x.shape)

    def side_stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def stall(self):
        self.torch.cuda._sleep(2_000_000)

    def overwrite(self, x, source):
        x.copy_(source)

    def capture(self, work):
        gc.collect()  # so that no other test's memory is freed meanwhile
        graph = self.torch.cuda.CUDAGraph()
        # JAX polls its streams from a thread of its own, which the default mode forbids.
        with self.torch.cuda.graph(graph, capture_error_mode="thread_local"):
            return work(), graph.replay


class CuPy(Backend):
    lacks = ("bfloat16", "float8_e4m3fn", "float8_e5m2")

    def __init__(self):
        self.cupy = framework("cupy")
        self.kind = self.cupy.ndarray

    def put(self, view):
        data, offset = memory_of(view)
        if not view.size:
            return self.cupy.empty(view.shape, view.dtype)
        # Made at the lowest address and then reversed, since CuPy checks a view's bounds.
        turn = tuple(slice(None, None, -1 if step < 0 else 1) for step in view.strides)
        offset += sum(min(0, (n - 1) * s) for n, s in zip(view.shape, view.strides, strict=True))
        address = self.cupy.asarray(data).data + offset
        return self.cupy.ndarray(view.shape, view.dtype, address, tuple(map(abs, view.strides)))[
            (*turn, ...)
        ]

    def get(self, x):
        return x.get()

    def side_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def stall(self):
        source = 'extern "C" __global__ void stall() { __nanosleep(1000000); }'
        self.cupy.RawKernel(source, "stall")((1,), (1,), ())

    def overwrite(self, x, source):
        x[...] = source

    def capture(self, work):
        # A pool of its own keeps the graph's temporaries from being handed out again.
        pool = self.cupy.cuda.MemoryPool()
        with self.side_stream() as stream, self.cupy.cuda.using_allocator(pool.malloc):
            stream.begin_capture()
            result = work()
            graph = stream.end_capture()
        return result, lambda pool=pool: graph.launch()


class Jax(Backend):
    def __init__(self):
        self.jax = framework("jax")
        self.kind = self.jax.Array

    def nearest(self, dtype):
        return self.jax.dtypes.canonicalize_dtype(dtype)

    def put(self, view):
        return self.jax.numpy.asarray(view)

    def get(self, x):
        return np.asarray(x)

    @contextlib.contextmanager
    def wide(self, is_wide):
        before = self.jax.config.jax_enable_x64
        self.jax.config.update("jax_enable_x64", is_wide)
        try:
            yield
        finally:
            self.jax.config.update("jax_enable_x64", before)


BACKENDS = {"interface": Interface, "dlpack": Dlpack, "torch": Torch, "cupy": CuPy, "jax": Jax}
