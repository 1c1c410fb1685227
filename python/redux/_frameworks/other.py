"""Any other array that has DLPack or `__cuda_array_interface__`.

Neither tells which stream the framework will use next, so a call waits for its result.
"""

import sys
from collections.abc import Callable, Iterator, ValuesView
from typing import Any

from redux import _native
from redux._array import DLPACK_CUDA, Array
from redux._dtypes import DTYPES, INT64, look_up
from redux._frameworks.base import Framework, MapRun, Run, Signature, not_on_gpu
from redux._launch import STATS_FIELDS, AlongAxes, Job, Launch
from redux._map_launch import MapLaunch
from redux._operators import OPS
from redux._spec import Spec

_LEGACY_STREAM = 1
_DLPACK_KINDS = (DLPACK_CUDA, 13)  # and managed memory
_DLPACK_VERSION = (1, 1)

_BY_DLPACK = {dtype.dlpack: dtype for dtype in DTYPES}
_BY_TYPESTR = {
    order + dtype.typestr[1:]: dtype for dtype in DTYPES if dtype.typestr for order in "<|="
}


def _from_interface(x: Any, interface: dict[str, Any]) -> Array:
    dtype, shape = look_up(_BY_TYPESTR, interface["typestr"]), tuple(interface["shape"])
    strides = interface.get("strides")
    spec = Spec.of_byte_strides(dtype, shape, strides) if strides else Spec.dense(dtype, shape)
    address = interface["data"][0] or 0
    if (device := _native.device_of(address)) < 0:
        raise TypeError("the array is not in a GPU's memory; move it there first")
    if stream := interface.get("stream"):
        _native.wait_for_stream(device, stream)
    elif interface.get("version", 0) < 3:  # it cannot name the stream that fills it
        _native.wait_for_all_streams(device)
    return Array(x, address, spec, device)


def _from_dlpack(x: Any) -> Array:
    kind, device = x.__dlpack_device__()
    if kind not in _DLPACK_KINDS:
        raise not_on_gpu(f"a {_name_of(x)} that lies elsewhere", "copy it to the GPU first")
    try:
        capsule = x.__dlpack__(stream=_LEGACY_STREAM, max_version=_DLPACK_VERSION)
    except TypeError:  # the protocol's way to tell a producer from before DLPack 1.0
        capsule = x.__dlpack__(stream=_LEGACY_STREAM)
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
    # A NumPy array over managed memory has both, but its DLPack tells only of the host.
    has_dlpack = hasattr(x, "__dlpack__")
    if interface and not (
        has_dlpack and not interface.get("stream") and x.__dlpack_device__()[0] in _DLPACK_KINDS
    ):
        return _from_interface(x, interface)
    if has_dlpack:
        return _from_dlpack(x)
    if isinstance(x, Iterator | ValuesView):
        raise not_on_gpu(f"a {_name_of(x)}", "make a list of its arrays with list(...)")
    raise not_on_gpu(f"a {_name_of(x)}", "pass one with DLPack or __cuda_array_interface__")


def _writable(out: Any) -> Array:
    array, interface = _take(out), getattr(out, "__cuda_array_interface__", None)
    if array._is_read_only or (interface and interface["data"][1]):
        raise ValueError("`out` is read-only; pass a writable array, or no `out`")
    return array


def _meet(a: Array, b: Array) -> bool:
    return b._address - a._address in a._spec.distances_to_meet(b._spec)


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

    def runner(self, launch: Launch) -> Run:
        def run(x: Any, other: Any, out: Any) -> Any:
            inputs = [_take(each) for each in (x, other) if each is not None]
            if out is None:
                results = [Array._empty(spec, launch.device) for spec in launch.results]
            else:
                results = [_writable(out)]
                if any(_meet(each, results[0]) for each in inputs):
                    return self.assign(out, self.runner(launch.apart())(x, other, None))
            addresses = [[*(each._address for each in pair), 0][:2] for pair in (inputs, results)]
            launch.call.run_and_wait(launch.device, *addresses[0], *addresses[1])
            if out is not None:
                return out
            return results[0] if len(results) == 1 else tuple(results)

        return run

    def map_runner(self, launch: MapLaunch) -> MapRun:
        def run(arrays: list[Any], scalars: list[Any], out: Any) -> Any:
            inputs = [_take(each) for each in arrays]
            made = (
                [Array._empty(spec, launch.device) for spec in launch.results]
                if out is None
                else [_writable(out)]
            )
            starts, places = ([each._address for each in some] for some in (inputs, made))
            launch.call.run_and_wait(launch.device, starts, launch.scalars.pack(*scalars), places)
            return made

        return run

    def assign(self, out: Any, result: Any) -> Any:
        """The maximum along no axis is the element itself."""
        to, dtype = _writable(out), result._spec.dtype
        job = Job(OPS["max"], dtype, (dtype,), (dtype.code, 0))
        launch = Launch.of(job, AlongAxes([result._spec], (), False), to._device, to._spec)
        launch.call.run_and_wait(to._device, result._address, 0, to._address, 0)
        return out

    def head(self, result: Any, length: int) -> Any:
        spec = result._spec
        return result._view(spec._replace(shape=(length, *spec.shape[1:])))

    def fields(self, stats: Any) -> list[Any]:
        real, shape, strides = stats._spec
        return [
            stats._view(Spec(real if i else INT64, shape[:-1], strides[:-1]), i * real.itemsize)
            for i in range(STATS_FIELDS)
        ]

    def finisher(self) -> Callable[[Any, Any], Any]:
        return _in_kind_of


FRAMEWORK = Other()
