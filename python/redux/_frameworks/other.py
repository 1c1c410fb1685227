"""Any other array that has DLPack or `__cuda_array_interface__`.

Neither tells which stream the framework will use next, so a call waits for its result.
"""

import sys
from collections.abc import Callable
from typing import Any

from redux import _driver, _native
from redux._array import DLPACK_CUDA, Array
from redux._dtypes import DTYPES, INT64, look_up
from redux._frameworks.base import Framework, Run, Signature, not_on_gpu
from redux._launch import STATS_FIELDS, Launch
from redux._layout import Ints, Spec

_DLPACK_MANAGED = 13
_DLPACK_VERSION = (1, 1)

_BY_DLPACK = {dtype.dlpack: dtype for dtype in DTYPES}
_BY_TYPESTR = {
    order + dtype.typestr[1:]: dtype for dtype in DTYPES if dtype.typestr for order in "<|="
}


def _from_interface(x: Any, interface: dict[str, Any]) -> Array:
    dtype, shape = look_up(_BY_TYPESTR, interface["typestr"]), tuple(interface["shape"])
    strides = interface.get("strides")
    if any(step % dtype.itemsize for step in strides or ()):
        raise ValueError(f"the strides {strides} are not whole numbers of {dtype} elements")
    spec = Spec.of_byte_strides(dtype, shape, strides) if strides else Spec.dense(dtype, shape)
    address = interface["data"][0] or 0
    device = _driver.device_of(address)
    if stream := interface.get("stream"):
        with _driver.on_device(device):
            _driver.wait(stream)
    elif interface.get("version", 0) < 3:  # it cannot name the stream that fills it
        with _driver.on_device(device):
            _driver.wait_for_all_streams()
    return Array(x, address, spec, device)


def _from_dlpack(x: Any) -> Array:
    kind, device = x.__dlpack_device__()
    if kind not in (DLPACK_CUDA, _DLPACK_MANAGED):
        raise not_on_gpu(f"a {_name_of(x)} that lies elsewhere", "copy it to the GPU first")
    try:
        capsule = x.__dlpack__(stream=_driver.LEGACY_STREAM, max_version=_DLPACK_VERSION)
    except TypeError:  # the protocol's way to tell a producer from before DLPack 1.0
        capsule = x.__dlpack__(stream=_driver.LEGACY_STREAM)
    owner, address, shape, strides, dtype, lanes, is_read_only = _native.read_dlpack(capsule)
    if lanes != 1:
        raise TypeError(
            f"each element of this array is a vector of {lanes} lanes; view it as single numbers, "
            f"with a last axis of {lanes}"
        )
    spec = Spec(look_up(_BY_DLPACK, dtype), tuple(shape), tuple(strides))
    return Array(owner, address, spec, device, is_read_only)


def _take(x: Any) -> Array:
    if isinstance(x, Array):
        return x
    interface = getattr(x, "__cuda_array_interface__", None) or {}
    if interface.get("mask") is not None:
        raise TypeError("redux takes no masked arrays; fill in the masked elements first")
    # DLPack always puts our work after the producer's; the interface only if it names a stream.
    if hasattr(x, "__dlpack__") and not interface.get("stream"):
        return _from_dlpack(x)
    if interface:
        return _from_interface(x, interface)
    raise not_on_gpu(f"a {_name_of(x)}", "pass one with DLPack or __cuda_array_interface__")


def _name_of(x: Any) -> str:
    return f"{type(x).__module__}.{type(x).__qualname__}".removeprefix("builtins.")


def _in_kind_of(x: Any, result: Array) -> Any:
    if hasattr(x, "__array_namespace__"):
        return x.__array_namespace__().from_dlpack(result)
    if type(x).__module__.startswith("numba."):
        return sys.modules["numba.cuda"].as_cuda_array(result)
    return result


class Other(Framework):
    name = "these arrays"

    def signature(self, x: Any, is_first: bool) -> Signature:
        array = _take(x)
        return array._spec, array._device

    def describe(self, signature: Signature) -> tuple[Spec, int]:
        spec, device = signature
        return spec, device

    def runner(self, launch: Launch, device: int, inputs: list[Spec]) -> Run:
        def run(x: Any, other: Any, out: Any) -> Any:
            arrays = [_take(each) for each in (x, other) if each is not None]
            results = [Array._empty(dtype, launch.shape, device) for dtype in launch.dtypes]
            addresses = [[*(each._address for each in pair), 0][:2] for pair in (arrays, results)]
            with _driver.on_device(device):
                launch.call.run(_driver.LEGACY_STREAM, *addresses[0], *addresses[1])
                _driver.wait(_driver.LEGACY_STREAM)
            if out is not None:
                self.assign(out, results[0])
                return out
            return results[0] if len(results) == 1 else tuple(results)

        return run

    def transposed(self, x: Any, order: Ints) -> Array:
        array = _take(x)
        dtype, _, strides = array._spec
        return array._view(Spec(dtype, array._spec.sizes(order), tuple(strides[i] for i in order)))

    def contiguous(self, x: Any) -> Array:
        array = _take(x)
        if array._spec.is_contiguous():
            return array
        copy = Array._empty(array._spec.dtype, array.shape, array._device)
        self.assign(copy, array)
        return copy

    def assign(self, out: Any, result: Any) -> None:
        to = _take(out)
        if not to._spec.is_contiguous():
            raise ValueError(f"for {self.name}, `out` must be contiguous")
        interface = getattr(out, "__cuda_array_interface__", None)
        if to._is_read_only or (interface and interface["data"][1]):
            raise ValueError("`out` is read-only; pass a writable array, or no `out`")
        to._fill(result.tobytes())

    def fields(self, stats: Any) -> list[Any]:
        real, shape, strides = stats._spec
        return [
            stats._view(Spec(real if i else INT64, shape[:-1], strides[:-1]), i * real.itemsize)
            for i in range(STATS_FIELDS)
        ]

    def finisher(self) -> Callable[[Any, Any], Any]:
        return _in_kind_of


FRAMEWORK = Other()
