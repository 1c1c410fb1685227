"""CuPy's arrays."""

import functools
import operator
import weakref
from collections.abc import Callable
from typing import Any

import cupy

from redux._dtypes import Dtype, dtype_of
from redux._frameworks.base import Signature
from redux._frameworks.eager import Eager
from redux._launch import STATS_FIELDS
from redux._layout import Ints, Spec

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

    def allocator(self, dtype: Dtype, shape: Ints) -> Callable[[], Any]:
        return functools.partial(cupy.ndarray, shape, cupy.dtype(dtype.name))

    def transposed(self, x: Any, order: Ints) -> Any:
        return x.transpose(order)

    def contiguous(self, x: Any) -> Any:
        with x.device:
            return cupy.ascontiguousarray(x)

    def assign(self, out: Any, result: Any) -> None:
        with out.device:
            out[...] = result
        self.hold(result, out)

    def hold(self, temporary: Any, result: Any) -> None:
        # CuPy's pool knows nothing of graphs. A graph can be launched only while its results live.
        for each in result if isinstance(result, tuple) else (result,):
            if cupy.cuda.get_current_stream(each.data.device_id).is_capturing():
                owner = each if each.base is None else each.base
                weakref.finalize(owner, lambda _: None, temporary)

    def fields(self, stats: Any) -> list[Any]:
        return [stats.view(cupy.int64)[..., 0], *(stats[..., i] for i in range(1, STATS_FIELDS))]


FRAMEWORK = CuPy()
