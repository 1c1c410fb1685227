"""The reductions of `torch.linalg`."""

import torch
from torch import Tensor

import redux
from redux.torch._conventions import Dim, Dtype, axes, delivered, public, require_float

__all__ = ["vecdot", "vector_norm"]


@public
def vector_norm(
    x: Tensor,
    ord: float = 2,
    dim: Dim = None,
    keepdim: bool = False,
    *,
    dtype: Dtype = None,
    out: Tensor | None = None,
) -> Tensor:
    require_float("vector_norm", x.dtype)
    return delivered(redux.norm(x, ord=ord, axis=axes(x, dim), dtype=dtype, keepdims=keepdim), out)


@public
def vecdot(x: Tensor, y: Tensor, *, dim: int = -1, out: Tensor | None = None) -> Tensor:
    """`dim` is a dimension of the shape that the two broadcast to."""
    require_float("vecdot", x.dtype)
    if torch.is_autocast_enabled() and torch.float64 not in (x.dtype, y.dtype):
        half = torch.get_autocast_dtype("cuda")
        x, y = x.to(half), y.to(half)
    rank = max(x.dim(), y.dim(), 1)
    return delivered(redux.vecdot(x, y, dim - rank if 0 <= dim < rank else dim), out)
