"""Passes a framework's arrays in the host's memory off as a GPU's, for the scripted driver.

That driver works out each result itself, so all but the kernels runs with no GPU. It plays a user's
operator as a sum.
"""

import contextlib
import ctypes
import functools
import os
import types
from unittest import mock

from redux import _native


@contextlib.contextmanager
def _sharing_memory():
    with mock.patch.dict(os.environ, FAKE_CUDA="shared=1"):
        yield


@contextlib.contextmanager
def torch_on_host():
    import torch

    from redux._frameworks import torch as ours
    from redux._frameworks import torch_refusals

    describe, check_kind = ours.Torch.describe, torch_refusals.check_kind
    with (
        _sharing_memory(),
        mock.patch.object(
            ours.Torch, "describe", lambda self, of: describe(self, (*of[:3], 0, *of[4:]))
        ),
        mock.patch.object(torch_refusals, "check_kind", lambda x: x.is_cpu or check_kind(x)),
        mock.patch.multiple(
            ours.FRAMEWORK,
            current_stream=lambda _: 0,
            _empty=lambda shape, strides, dtype: torch.empty_strided(shape, strides, dtype=dtype),
        ),
        mock.patch.object(torch.version, "cuda", torch.version.cuda or "13.0"),
    ):
        yield


_Function = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
_API_IN_FRAME, _GET_STREAM_IN_API = 2, 10  # in words; python/native/xla_structs.hpp has the structs


@functools.cache
def _register_for_the_cpu():
    """XLA has no stream to give there."""
    import jax

    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    real, no_stream = _Function(address_of(_native.xla_handler(), None)), _Function(lambda _: None)

    @_Function
    def handler(address):
        frame = (ctypes.c_void_p * (_API_IN_FRAME + 1)).from_address(address)
        if not (theirs := frame[_API_IN_FRAME]):
            return real(address)
        Api = ctypes.c_void_p * (_GET_STREAM_IN_API + 1)
        api = Api.from_buffer_copy(Api.from_address(theirs))
        api[_GET_STREAM_IN_API] = ctypes.cast(no_stream, ctypes.c_void_p)
        frame[_API_IN_FRAME] = ctypes.addressof(api)
        error = real(address)
        frame[_API_IN_FRAME] = theirs
        return error

    jax.ffi.register_ffi_target("redux_reduce", jax.ffi.pycapsule(handler), platform="cpu")
    return handler


@contextlib.contextmanager
def jax_on_host():
    from redux._frameworks import jax as ours

    _register_for_the_cpu()
    describe = ours.Jax.describe
    gpu = types.SimpleNamespace(id=0, platform="gpu", local_hardware_id=0)

    def described(self, given):
        return describe(self, (*given[:2], [gpu], *given[3:]))

    with _sharing_memory(), mock.patch.object(ours.Jax, "describe", described):
        yield
