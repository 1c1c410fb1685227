"""The `axis` of a call, as NumPy takes it."""

import operator
import sys
from collections.abc import Sequence
from typing import Any

from redux._spec import Ints

Axis = int | Sequence[int] | None


def plain_axis(axis: Axis) -> int | Ints | None:
    """In Python's own integers, whatever stood for them."""

    def plain(each: Any) -> int:
        if isinstance(each, bool):
            raise TypeError("an axis is an integer, not a bool")
        return operator.index(each)

    if axis is None:
        return None
    return tuple(map(plain, axis)) if isinstance(axis, tuple | list) else plain(axis)


def reduced_axes(axis: Axis, ndim: int) -> Ints:
    """In rising order, and checked as NumPy checks them."""
    if axis is None or (ndim == 0 and axis in (0, -1)):
        return tuple(range(ndim))
    axes = axis if isinstance(axis, Sequence) else (axis,)
    for each in axes:
        if not -ndim <= each < ndim:
            raise _axis_error(f"axis {each} is out of bounds for array of dimension {ndim}")
    unique = {each % ndim for each in axes}
    if len(unique) < len(axes):
        raise ValueError(f"duplicate value in axis {axis}")
    return tuple(sorted(unique))


class _AxisError(ValueError, IndexError):
    pass


def _axis_error(message: str) -> Exception:
    """NumPy's, for a caller who could be catching it."""
    numpys = getattr(sys.modules.get("numpy.exceptions"), "AxisError", _AxisError)
    error: Exception = numpys(message)
    return error
