"""CuPy's arrays."""

import functools
import operator
import weakref
from collections.abc import Callable
from typing import Any

import cupy

from redux._dtypes import dtype_of
from redux._frameworks.base import Signature
from redux._frameworks.eager import Eager
from redux._launch import STATS_FIELDS
from redux._spec import Spec

_dtype_of = functools.cache(dtype_of)


class CuPy(Eager):
    name = "CuPy arrays"

    def __init__(self) -> None:
        self.address = operator.attrgetter("data.ptr")
        self.using_device = cupy.cuda.Device
        self.current_device = cupy.cuda.runtime.getDevice
        self.has_several_gpus = cupy.cuda.runtime.getDeviceCount() > 1
        self.current_stream = lambda _: cupy.cuda.get_current_stream().ptr

    def signature(self, x: Any, is_first: bool) -> Signature:
        return x.dtype, x.shape, x.strides, x.data.device_id

    def describe(self, signature: Signature) -> tuple[Spec, int]:
        dtype, shape, strides, device = signature
        return Spec.of_byte_strides(_dtype_of(dtype), shape, strides), device

    def allocator(self, spec: Spec) -> Callable[[], Any]:
        shape, dtype = spec.shape, cupy.dtype(spec.dtype.name)
        if spec.is_contiguous():
            return functools.partial(cupy.ndarray, shape, dtype)
        size, strides = spec.span().stop, tuple(step * dtype.itemsize for step in spec.strides)
        return lambda: cupy.ndarray(shape, dtype, cupy.cuda.alloc(size), strides)

    def assign(self, out: Any, result: Any) -> Any:
        with out.device:
            out[...] = result
            # CuPy's pool knows nothing of graphs. A graph can be launched only while `out` lives.
            if cupy.cuda.get_current_stream().is_capturing():
                weakref.finalize(out if out.base is None else out.base, lambda _: None, result)
        return out

    def copy(self, array: Any) -> Any:
        with array.device:
            return array.copy()

    def fields(self, stats: Any) -> list[Any]:
        return [stats.view(cupy.int64)[..., 0], *(stats[..., i] for i in range(1, STATS_FIELDS))]


FRAMEWORK = CuPy()
