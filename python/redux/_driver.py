"""The few calls of the CUDA driver that the package makes itself."""

import ctypes
import functools
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from redux._errors import Error

LEGACY_STREAM = 1

_OUT_OF_MEMORY = 2
_RELAXED = 2  # a capture mode
_DEVICE_ORDINAL = 9  # a pointer's attribute


@functools.cache
def _function(name: str) -> Any:
    try:
        find = ctypes.CDLL("libcuda.so.1").cuGetProcAddress_v2
    except (OSError, AttributeError) as error:
        raise Error(
            f"there is no NVIDIA driver for CUDA 12 or later: {error}", "no_device"
        ) from None
    address = c_void_p()
    find(name.encode(), byref(address), 12000, c_uint64(0), None)
    if not address.value:
        raise Error(f"the NVIDIA driver has no {name}", "no_device")
    return ctypes.CFUNCTYPE(c_int)(address.value)


def _call(name: str, *arguments: object) -> None:
    if result := _function(name)(*arguments):
        text = c_char_p(b"unknown error")
        _function("cuGetErrorString")(result, byref(text))
        message = f"{name} failed: {(text.value or b'').decode()} ({result})"
        if result == _OUT_OF_MEMORY:
            raise MemoryError(message)
        raise Error(message, "no_device" if name == "cuInit" else "cuda_error")


@functools.cache
def _primary_context(device: int) -> c_void_p:
    handle, context = c_int(), c_void_p()
    _call("cuInit", 0)
    _call("cuDeviceGet", byref(handle), device)
    _call("cuDevicePrimaryCtxRetain", byref(context), handle)
    return context


@contextmanager
def on_device(device: int) -> Iterator[None]:
    """Makes the GPU's primary context current, which is the one that the frameworks use."""
    _call("cuCtxPushCurrent", _primary_context(device))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent", byref(c_void_p()))


def device_of(address: int) -> int:
    device = c_int(0)
    _call("cuInit", 0)
    if address:
        which, into = c_int(_DEVICE_ORDINAL), ctypes.pointer(device)
        _call("cuPointerGetAttributes", 1, byref(which), byref(into), c_uint64(address))
    if device.value < 0:
        raise TypeError("the array is not in a GPU's memory; move it there first")
    return device.value


def wait(stream: int) -> None:
    _call("cuStreamSynchronize", c_void_p(stream))


def wait_for_all_streams() -> None:
    _call("cuCtxSynchronize")


class Memory:
    """Device memory that is freed with the object."""

    def __init__(self, size: int, device: int) -> None:
        address = c_uint64()
        with on_device(device), _relaxed_capture():
            _call("cuMemAlloc", byref(address), c_size_t(max(size, 1)))
        self.address = address.value
        weakref.finalize(self, _free, address, device).atexit = False  # type: ignore[misc]


def _free(address: c_uint64, device: int) -> None:
    with on_device(device), _relaxed_capture():
        _call("cuMemFree", address)


@contextmanager
def _relaxed_capture() -> Iterator[None]:
    """Without it, the garbage collector could ruin a graph that is being captured."""
    mode = c_int(_RELAXED)
    _call("cuThreadExchangeStreamCaptureMode", byref(mode))
    try:
        yield
    finally:
        _call("cuThreadExchangeStreamCaptureMode", byref(mode))


def download(address: int, size: int) -> bytes:
    data = ctypes.create_string_buffer(size)
    _call("cuMemcpyDtoHAsync", data, c_uint64(address), c_size_t(size), c_void_p(LEGACY_STREAM))
    wait(LEGACY_STREAM)
    return data.raw


def upload(address: int, data: bytes) -> None:
    _call(
        "cuMemcpyHtoDAsync", c_uint64(address), data, c_size_t(len(data)), c_void_p(LEGACY_STREAM)
    )
    wait(LEGACY_STREAM)
