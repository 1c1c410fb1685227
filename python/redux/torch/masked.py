"""The reductions of `torch.masked`, which leave out the elements where `mask` is false."""

from typing import Any, TypeAlias

import torch
from torch import Tensor

import redux
from redux.torch._conventions import Dim, Dtype, axes, delivered, dtype_of_total

__all__ = ["amax", "amin", "argmax", "argmin", "logsumexp", "mean", "norm", "prod", "std", "sum"]
__all__ += ["var"]

Mask: TypeAlias = Tensor | None


def _reduce(op: str, x: Tensor, dim: Dim, keepdim: bool | None, mask: Mask, **options: Any) -> Any:
    where = None if mask is None else mask.to(torch.bool).broadcast_to(x.shape)
    return redux.reduce(x, op, axes(x, dim), keepdims=bool(keepdim), where=where, **options)


def _real(x: Tensor, dtype: Dtype) -> Dtype:
    return dtype or (None if x.dtype.is_floating_point else torch.float32)


def _simple(op: str) -> Any:
    def function(
        input: Tensor,
        dim: Dim = None,
        *,
        keepdim: bool | None = False,
        dtype: Dtype = None,
        mask: Mask = None,
    ) -> Tensor:
        if op in ("sum", "prod"):
            dtype = dtype_of_total(input, dtype, None)
        elif op in ("mean", "logsumexp"):
            dtype = _real(input, dtype)
        else:
            found = delivered(_reduce(op, input, dim, keepdim, mask))
            found = found.clamp(min=0) if op.startswith("arg") and mask is not None else found
            return found.to(dtype or input.dtype)  # even an index, as in PyTorch
        return delivered(_reduce(op, input, dim, keepdim, mask, dtype=dtype))

    return function


def _spread(op: str) -> Any:
    def function(
        input: Tensor,
        dim: Dim = None,
        unbiased: bool | None = None,
        *,
        correction: float | None = None,
        keepdim: bool | None = False,
        dtype: Dtype = None,
        mask: Mask = None,
    ) -> Tensor:
        ddof = correction if correction is not None else 1 if unbiased is None or unbiased else 0
        dtype = _real(input, dtype)
        return delivered(_reduce(op, input, dim, keepdim, mask, dtype=dtype, ddof=ddof))

    return function


sum, prod, mean, logsumexp = map(_simple, ["sum", "prod", "mean", "logsumexp"])
amax, amin, argmax, argmin = map(_simple, ["max", "min", "argmax", "argmin"])
var, std = map(_spread, ["var", "std"])


def norm(
    input: Tensor,
    ord: float,
    dim: Dim = None,
    *,
    keepdim: bool | None = False,
    dtype: Dtype = None,
    mask: Mask = None,
) -> Tensor:
    return delivered(_reduce("norm", input, dim, keepdim, mask, dtype=dtype, ord=ord))
