"""Where PyTorch's arguments and results differ from NumPy's."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, cast

import torch
from torch import Tensor

F = TypeVar("F", bound=Callable[..., Any])

Dim = int | Sequence[int] | None
Dtype: TypeAlias = torch.dtype | None


def public(function: F) -> F:
    """Adds what each of PyTorch's functions does: it takes NumPy's spellings, and only a tensor."""

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        if arguments and not isinstance(arguments[0], Tensor):
            raise TypeError(f"this takes a tensor, not a {type(arguments[0]).__name__}")
        for numpys, own in (("axis", "dim"), ("keepdims", "keepdim")):
            if numpys in keywords and own not in keywords:
                keywords[own] = keywords.pop(numpys)
        return function(*arguments, **keywords)

    return cast(F, checked)


def axes(x: Tensor, dim: Dim) -> Any:
    """No dimension means all of them, and a tensor with none takes 0 and -1."""
    if isinstance(dim, tuple | list) and (not dim or (len(dim) == 1 and not x.dim())):
        return dim[0] if dim else None
    return dim


def dtype_of_total(x: Tensor, dtype: Dtype, out: Tensor | None) -> Dtype:
    """Every integer adds up to an int64."""
    if dtype is not None or out is not None:
        return out.dtype if dtype is None and out is not None else dtype
    return None if x.dtype.is_floating_point else torch.int64


def require_float(function: str, dtype: torch.dtype) -> None:
    if not dtype.is_floating_point:
        raise TypeError(f"{function} takes floats, as PyTorch's does, but this is {dtype}")


def delivered(result: Tensor, out: Tensor | None = None) -> Tensor:
    """PyTorch's results are contiguous, and an `out` takes the result's shape."""
    if out is None:
        return result.contiguous()
    if out.dtype != result.dtype:
        raise TypeError(f"`out` is of {out.dtype}, but the result is of {result.dtype}")
    return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)


def both_delivered(
    results: Sequence[Tensor], out: Sequence[Tensor] | None
) -> tuple[Tensor, Tensor]:
    first, second = (None, None) if out is None else out
    return delivered(results[0], first), delivered(results[1], second)
