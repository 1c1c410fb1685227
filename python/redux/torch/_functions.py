"""The functions at the top of `torch`. PyTorch's manual describes each."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

import redux
from redux.torch._conventions import (
    Dim,
    Dtype,
    axes,
    both_delivered,
    delivered,
    dtype_of_total,
    public,
    require_float,
)
from redux.torch.linalg import vector_norm

__all__ = [
    *("all", "amax", "amin", "aminmax", "any", "argmax", "argmin", "count_nonzero", "dot"),
    *(
        "hash_tensor",
        "logsumexp",
        "max",
        "mean",
        "min",
        "nanmean",
        "nansum",
        "norm",
        "prod",
        "std",
        "std_mean",
    ),
    *("sum", "var", "var_mean", "vdot"),
]

Out: TypeAlias = Tensor | None
Outs = Sequence[Tensor] | None


@public
def sum(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: Dtype = None, out: Out = None
) -> Tensor:
    dtype = dtype_of_total(input, dtype, out)
    return delivered(redux.sum(input, axes(input, dim), dtype=dtype, keepdims=keepdim), out)


@public
def nansum(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: Dtype = None, out: Out = None
) -> Tensor:
    dtype = dtype_of_total(input, dtype, out)
    return delivered(redux.nansum(input, axes(input, dim), dtype=dtype, keepdims=keepdim), out)


@public
def prod(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: Dtype = None, out: Out = None
) -> Tensor:
    dtype = dtype_of_total(input, dtype, out)
    return delivered(redux.prod(input, axes(input, dim), dtype=dtype, keepdims=keepdim), out)


@public
def mean(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: Dtype = None, out: Out = None
) -> Tensor:
    require_float("mean", dtype or input.dtype)
    dtype = dtype_of_total(input, dtype, out)
    return delivered(redux.mean(input, axes(input, dim), dtype=dtype, keepdims=keepdim), out)


@public
def nanmean(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: Dtype = None, out: Out = None
) -> Tensor:
    require_float("nanmean", dtype or input.dtype)
    dtype = dtype_of_total(input, dtype, out)
    return delivered(redux.nanmean(input, axes(input, dim), dtype=dtype, keepdims=keepdim), out)


def _named_axes(x: Tensor, dim: Dim) -> Any:
    """Along named axes, the gradient at a NaN is that of amax, and not that of max."""
    given = axes(x, dim)
    return tuple(range(x.dim())) if given is None else given


@public
def amax(input: Tensor, dim: Dim = (), keepdim: bool = False, *, out: Out = None) -> Tensor:
    return delivered(redux.max(input, _named_axes(input, dim), keepdims=keepdim), out)


@public
def amin(input: Tensor, dim: Dim = (), keepdim: bool = False, *, out: Out = None) -> Tensor:
    return delivered(redux.min(input, _named_axes(input, dim), keepdims=keepdim), out)


@public
def aminmax(input: Tensor, *, dim: Dim = None, keepdim: bool = False, out: Outs = None) -> Any:
    both = redux.minmax(input, axes(input, dim), keepdims=keepdim)
    return torch.return_types.aminmax(both_delivered(both, out))


@public
def max(
    input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Out = None, out: Any = None
) -> Any:
    if other is not None or isinstance(dim, Tensor):
        return torch.maximum(input, dim if other is None else other, out=out)
    if dim is None:
        return delivered(redux.max(input, keepdims=keepdim), out)
    both = redux.max_with_index(input, dim, keepdims=keepdim)
    return torch.return_types.max(both_delivered(both, out))


@public
def min(
    input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Out = None, out: Any = None
) -> Any:
    if other is not None or isinstance(dim, Tensor):
        return torch.minimum(input, dim if other is None else other, out=out)
    if dim is None:
        return delivered(redux.min(input, keepdims=keepdim), out)
    both = redux.min_with_index(input, dim, keepdims=keepdim)
    return torch.return_types.min(both_delivered(both, out))


@public
def argmax(input: Tensor, dim: Dim = None, keepdim: bool = False, *, out: Out = None) -> Tensor:
    return delivered(redux.argmax(input, axes(input, dim), keepdims=keepdim), out)


@public
def argmin(input: Tensor, dim: Dim = None, keepdim: bool = False, *, out: Out = None) -> Tensor:
    return delivered(redux.argmin(input, axes(input, dim), keepdims=keepdim), out)


def _test(op: str, x: Tensor, dim: Dim, keepdim: bool, out: Out) -> Tensor:
    """Only here does no dimension mean none. Bytes give bytes."""
    along = () if isinstance(dim, tuple | list) and not dim else axes(x, dim)
    dtype = out.dtype if out is not None else torch.uint8 if x.dtype == torch.uint8 else None
    return delivered(redux.reduce(x, op, along, dtype=dtype, keepdims=keepdim), out)


@public
def all(input: Tensor, dim: Dim = None, keepdim: bool = False, *, out: Out = None) -> Tensor:
    return _test("all", input, dim, keepdim, out)


@public
def any(input: Tensor, dim: Dim = None, keepdim: bool = False, *, out: Out = None) -> Tensor:
    return _test("any", input, dim, keepdim, out)


@public
def count_nonzero(input: Tensor, dim: Dim = None) -> Tensor:
    return delivered(redux.count_nonzero(input, axes(input, dim)))


@public
def hash_tensor(
    input: Tensor, dim: Dim = (), *, keepdim: bool = False, mode: int = 0, out: Out = None
) -> Tensor:
    if mode != 0:
        raise ValueError(f"hash_tensor has only the mode 0, not {mode}")
    bits = input.double().view(torch.int64) if input.dtype.is_floating_point else input.long()
    hashes = redux.bit_xor(bits, axes(input, dim), keepdims=keepdim)
    return delivered(hashes.view(torch.uint64), out)


@public
def logsumexp(input: Tensor, dim: Dim, keepdim: bool = False, *, out: Out = None) -> Tensor:
    dtype = None if input.dtype.is_floating_point else torch.get_default_dtype()
    return delivered(redux.logsumexp(input, axes(input, dim), dtype=dtype, keepdims=keepdim), out)


def _spread(
    ops: Any, x: Tensor, dim: Dim, unbiased: bool | None, keepdim: bool, correction: float | None
) -> Any:
    """A bool in place of `dim` is `unbiased`."""
    require_float("a variance", x.dtype)
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    if unbiased is not None and correction is not None:
        raise TypeError("give `correction` or `unbiased`, but not both")
    ddof = correction if correction is not None else 1 if unbiased is None or unbiased else 0
    return redux.reduce(x, ops, axes(x, dim), keepdims=keepdim, ddof=ddof)


@public
def var(
    input: Tensor,
    dim: Dim = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    out: Out = None,
) -> Tensor:
    return delivered(_spread("var", input, dim, unbiased, keepdim, correction), out)


@public
def var_mean(
    input: Tensor,
    dim: Dim = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    return both_delivered(_spread(("var", "mean"), input, dim, unbiased, keepdim, correction), None)


@public
def std(
    input: Tensor,
    dim: Dim = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    out: Out = None,
) -> Tensor:
    return delivered(_spread("std", input, dim, unbiased, keepdim, correction), out)


@public
def std_mean(
    input: Tensor,
    dim: Dim = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    return both_delivered(_spread(("std", "mean"), input, dim, unbiased, keepdim, correction), None)


@public
def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Dim = None,
    keepdim: bool = False,
    out: Out = None,
    dtype: Dtype = None,
) -> Tensor:
    if isinstance(p, str) and p != "fro":
        raise ValueError(f"p is {p!r}; use a number or 'fro', or else torch.linalg.matrix_norm")
    order = 2 if p is None or isinstance(p, str) else p
    return vector_norm(input, order, dim, keepdim, dtype=dtype, out=out)


@public
def dot(input: Tensor, tensor: Tensor, *, out: Out = None) -> Tensor:
    if input.dim() != 1 or input.shape != tensor.shape:
        raise ValueError(f"dot takes 1-D tensors of one size, not {input.shape} and {tensor.shape}")
    if input.dtype != tensor.dtype and torch.is_autocast_enabled():
        widest = torch.promote_types(input.dtype, tensor.dtype)
        input, tensor = input.to(widest), tensor.to(widest)
    return delivered(redux.vecdot(input, tensor), out)


@public
def vdot(input: Tensor, other: Tensor, *, out: Out = None) -> Tensor:
    return dot(input, other, out=out)
