"""The reductions of `torch.masked`, which leave out the elements where `mask` is false."""

import math
from collections.abc import Callable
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


def _extreme_of(dtype: torch.dtype, is_least: bool) -> float:
    """What torch.masked puts in place of a hidden element."""
    if dtype.is_floating_point:
        return -math.inf if is_least else math.inf
    return int(torch.iinfo(dtype).min if is_least else torch.iinfo(dtype).max)


def _total(op: str, x: Tensor, dim: Dim, keepdim: bool | None, mask: Mask, dtype: Dtype) -> Any:
    dtype = _real(x, dtype) if op == "mean" else dtype_of_total(x, dtype, None)
    return _reduce(op, x, dim, keepdim, mask, dtype=dtype)


def _element(op: str, x: Tensor, dim: Dim, keepdim: bool | None, mask: Mask, dtype: Dtype) -> Any:
    return _reduce(op, x, dim, keepdim, mask).to(dtype or x.dtype)


def _index(op: str, x: Tensor, dim: Dim, keepdim: bool | None, mask: Mask, dtype: Dtype) -> Any:
    """As in PyTorch, it has the input's dtype, and a hidden element can tie with one that is shown."""
    value, index = _reduce(f"{op}_with_index", x, dim, keepdim, mask)
    return index.masked_fill(value == _extreme_of(x.dtype, op == "max"), 0).to(dtype or x.dtype)


def _smooth(op: str, x: Tensor, dim: Dim, keepdim: bool | None, mask: Mask, dtype: Dtype) -> Any:
    """As in PyTorch, integers give integers, and a hidden one counts as the least."""
    if x.dtype.is_floating_point:
        return _element(op, x, dim, keepdim, mask, dtype)
    filled = x if mask is None else x.masked_fill(mask == 0, _extreme_of(x.dtype, True))
    return _reduce(op, filled, dim, keepdim, None, dtype=torch.float32).to(dtype or x.dtype)


def _function(kind: Callable[..., Any], op: str) -> Any:
    def function(
        input: Tensor,
        dim: Dim = None,
        *,
        keepdim: bool | None = False,
        dtype: Dtype = None,
        mask: Mask = None,
    ) -> Tensor:
        return delivered(kind(op, input, dim, keepdim, mask, dtype))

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


sum, prod, mean = (_function(_total, op) for op in ("sum", "prod", "mean"))
amax, amin = (_function(_element, op) for op in ("max", "min"))
argmax, argmin = (_function(_index, op) for op in ("max", "min"))
logsumexp = _function(_smooth, "logsumexp")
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
