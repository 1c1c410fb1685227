"""Fits an array's axes and strides to the (outer, length, inner) that libredux reduces."""

import math
import operator
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from redux._dtypes import Dtype

Axis = int | Sequence[int] | None
Ints = tuple[int, ...]

FLAT, AXIS, SEGMENTS = 0, 3, 4  # of redux_layout


def dense_strides(shape: Ints) -> Ints:
    strides, step = [], 1
    for size in reversed(shape):
        strides.append(step)
        step *= size
    return tuple(reversed(strides))


class Spec(NamedTuple):
    """All that matters of an array but its address."""

    dtype: Dtype
    shape: Ints
    strides: Ints  # in elements

    @staticmethod
    def dense(dtype: Dtype, shape: Ints, order: Ints | None = None) -> "Spec":
        """With no gaps, and its axes in this order in memory, or else in their own."""
        strides, step = [0] * len(shape), 1
        for axis in reversed(order or range(len(shape))):
            strides[axis], step = step, step * shape[axis]
        return Spec(dtype, shape, tuple(strides))

    @staticmethod
    def of_byte_strides(dtype: Dtype, shape: Ints, strides: Iterable[int]) -> "Spec":
        """A stride of no whole number of elements becomes 0, which calls for a copy."""
        size = dtype.itemsize
        return Spec(dtype, shape, tuple([0 if step % size else step // size for step in strides]))

    def __str__(self) -> str:
        return f"{self.dtype} of shape {self.shape} and strides {self.strides}"

    def is_like(self, other: "Spec") -> bool:
        """The strides of axes of size 1 mean nothing, and frameworks differ on them."""
        axes = range(len(self.shape))
        return self[:2] == other[:2] and self.merged(axes) == other.merged(axes)

    def is_contiguous(self) -> bool:
        return 0 in self.shape or [s for _, s in self.merged(range(len(self.shape)))] in ([], [1])

    def may_overlap_itself(self) -> bool:
        """False where each axis steps past all that the finer ones reach."""
        reach = 0
        for step, size in sorted(zip(map(abs, self.strides), self.shape, strict=True)):
            if size > 1 and step <= reach:
                return 0 not in self.shape
            reach += (size - 1) * step
        return False

    def extent(self) -> int:
        """The bytes from its first element to the end of its last, where no stride is negative."""
        last = sum((n - 1) * step for n, step in zip(self.shape, self.strides, strict=True))
        return 0 if 0 in self.shape else (last + 1) * self.dtype.itemsize

    def sizes(self, axes: Iterable[int]) -> Ints:
        return tuple(map(self.shape.__getitem__, axes))

    def in_memory_order(self, axes: Iterable[int]) -> Ints:
        """Sorts axes by falling stride. Those of size 1 have no say, and stay where they are."""
        axes = tuple(axes)
        if len(axes) < 2:
            return axes
        ranked = iter(
            sorted((a for a in axes if self.shape[a] > 1), key=lambda a: -self.strides[a])
        )
        return tuple(next(ranked) if self.shape[axis] > 1 else axis for axis in axes)

    def merged(self, axes: Iterable[int]) -> list[tuple[int, int]]:
        """The fewest pairs of a size and a stride that step through these axes, in this order."""
        runs: list[tuple[int, int]] = []
        for axis in axes:
            size, stride = self.shape[axis], self.strides[axis]
            if size > 1:
                goes_on = runs and runs[-1][1] == size * stride
                runs.append((size * runs.pop()[0] if goes_on else size, stride))
        return runs


class Layout(NamedTuple):
    """The numbers of a redux_shape."""

    kind: int
    outer: int = 0
    length: int = 0
    inner: int = 0
    outer_stride: int = 0
    length_stride: int = 0

    def is_one_column(self) -> bool:
        return self.kind == AXIS and self.outer == self.inner == 1

    def __str__(self) -> str:
        """As redux-tune writes it."""
        if self.kind == FLAT:
            return str(self.length)
        if self.kind == SEGMENTS:
            return f"segments {self.outer}:{self.length}"
        if self.inner == 1 and self.length_stride <= 1:
            return f"rows {self.outer}x{self.length}"
        return f"columns {f'{self.outer}x' if self.outer > 1 else ''}{self.length}x{self.inner}"


def layout_of(spec: Spec, kept: Ints, reduced: Ints) -> Layout | None:
    """One that reads the array in place, and takes both kinds of axes in the order given."""
    results, length = math.prod(spec.sizes(kept)), math.prod(spec.sizes(reduced))
    if results == 0 or length == 0:
        return Layout(FLAT) if results == 1 else Layout(AXIS, results, length, 1)
    across, along = spec.merged(kept), spec.merged(reduced)
    inner = across.pop()[0] if across and across[-1][1] == 1 else 1
    if len(across) > 1 or len(along) > 1:
        return None
    length_stride = along[0][1] if along else inner
    if results == 1 and length_stride == 1:
        return Layout(FLAT, length=length)
    span = (length - 1) * length_stride + inner
    outer, outer_stride = across[0] if across else (1, span)
    if length_stride < inner or outer_stride < span:
        return None
    return Layout(AXIS, outer, length, inner, outer_stride, length_stride)


def dense_layout(shape: Ints, first: int, end: int) -> Layout | None:
    """What `layout_of` gives for a row-major array and a range of axes, but sooner.

    It leaves to that function an array with no elements, and runs of one element.
    """
    outer, length, inner = (
        math.prod(shape[:first]),
        math.prod(shape[first:end]),
        math.prod(shape[end:]),
    )
    if length < 2 or outer * inner == 0:
        return None
    if outer * inner == 1:
        return Layout(FLAT, 0, length)
    return Layout(AXIS, outer, length, inner, length * inner, inner)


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
