"""The tensors of PyTorch for which a launch on a bare address would give a wrong answer."""

from typing import Any

import torch

from redux._diversion import divert
from redux._frameworks.base import not_on_gpu

_OF_TRACERS = "FakeTensor", "FunctionalTensor"

# By name, since importing these classes is slow.
_WAYS_OUT = {
    "DTensor": "pass x.full_tensor(), or x.to_local() for this rank's part",
    "AsyncCollectiveTensor": "pass x.wait()",
    "MaskedTensor": "fill in the masked elements with x.to_tensor(value)",
    "NestedTensor": "pass x.values() and x.offsets() to segment_reduce, or each of x.unbind()",
    "SparseSemiStructuredTensor": "pass x.to_dense()",
    "FakeTensor": "pass a real tensor",
    "Proxy": "call redux from a function marked with torch.fx.wrap",
}


def _unreadable(what: str, way_out: str) -> TypeError:
    return TypeError(f"redux reads plain, strided tensors, but this is {what}; {way_out}")


def check_class(kind: Any) -> None:
    """A class that runs PyTorch's operators itself need not keep its elements at its address."""
    if getattr(kind, "__torch_dispatch__", None) is not torch.Tensor.__torch_dispatch__:
        if kind.__name__ in _OF_TRACERS:
            divert()
        known = (_WAYS_OUT[base.__name__] for base in kind.__mro__ if base.__name__ in _WAYS_OUT)
        raise _unreadable(f"a {kind.__name__}", next(known, "pass the plain tensor that it wraps"))


def check_kind(x: Any) -> None:
    """These are all of the class Tensor, and have no address on a GPU."""
    if x.is_nested:
        raise _unreadable("a nested tensor", "pass each of x.unbind()")
    if x.layout != torch.strided:
        raise _unreadable(f"a {x.layout} tensor", "pass x.to_dense(), or its values()")
    if x.is_quantized:
        raise _unreadable("a quantized tensor", "pass x.dequantize()")
    if x.is_meta:
        raise _unreadable("a meta tensor, which has no elements", "pass one on a GPU")
    if not x.is_cuda:
        raise not_on_gpu(f"a tensor on the device '{x.device}'", "move it with x.cuda()")
    if x._is_zerotensor():
        raise _unreadable("a zero tensor, which has no memory", "pass x.clone()")


def outgrows_storage(x: Any) -> ValueError:
    return ValueError(
        f"this tensor of shape {tuple(x.shape)} reaches past its storage, which has "
        f"{x.untyped_storage().nbytes()} bytes; was the storage resized or freed?"
    )
