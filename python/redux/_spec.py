"""All that matters of an array but its address."""

from collections.abc import Sequence
from typing import NamedTuple

from redux._dtypes import Dtype

Ints = tuple[int, ...]


def dense_strides(shape: Ints, like: Ints = ()) -> Ints:
    """With no gaps. The axes lie in memory as those of an array of strides `like`, or row-major.

    As in NumPy, an axis of size 1 or stride 0 has no say, and stays where it is.
    """
    if len(shape) < 2:
        return (1,) * len(shape)
    order = list(range(len(shape)))
    movable = [axis for axis, step in enumerate(like) if step and shape[axis] > 1]
    if len(movable) > 1:
        for place, axis in zip(movable, sorted(movable, key=lambda a: -abs(like[a])), strict=True):
            order[place] = axis
    strides, step = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis], step = step, step * (shape[axis] or 1)
    return tuple(strides)


def broadcast_shape(shapes: Sequence[Ints]) -> Ints | None:
    """By NumPy's rules, if they allow. A tracer's sizes can be compared, but not hashed."""
    common = [1] * max(map(len, shapes))
    for shape in shapes:
        for axis, size in enumerate(shape, len(common) - len(shape)):
            if type(common[axis]) is int and common[axis] == 1:
                common[axis] = size
            elif size != common[axis] and size != 1:
                return None
    return tuple(common)


class Spec(NamedTuple):
    dtype: Dtype
    shape: Ints
    strides: Ints  # in elements

    @staticmethod
    def dense(dtype: Dtype, shape: Ints) -> "Spec":
        return Spec(dtype, shape, dense_strides(shape))

    @staticmethod
    def of_byte_strides(dtype: Dtype, shape: Ints, strides: Sequence[int]) -> "Spec":
        size = dtype.itemsize
        if any([step % size and n > 1 for n, step in zip(shape, strides, strict=True)]):
            raise ValueError(f"the strides {strides} are not whole numbers of {dtype} elements")
        return Spec(dtype, shape, tuple([step // size for step in strides]))

    def broadcast_to(self, shape: Ints) -> "Spec":
        own = zip(self.shape, self.strides, shape[len(shape) - len(self.shape) :], strict=True)
        strides = [step if size == wanted else 0 for size, step, wanted in own]
        return Spec(self.dtype, shape, (0,) * (len(shape) - len(strides)) + tuple(strides))

    def __str__(self) -> str:
        return f"{self.dtype} of shape {self.shape} and strides {self.strides}"

    def is_like(self, other: "Spec") -> bool:
        """The strides of axes of size 1 mean nothing, and frameworks differ on them."""
        return self[:2] == other[:2] and self.merged() == other.merged()

    def is_contiguous(self) -> bool:
        return 0 in self.shape or [step for _, step in self.merged()] in ([], [1])

    def may_overlap_itself(self) -> bool:
        """False where each axis steps past all that the finer ones reach."""
        reach = 0
        for step, size in sorted(zip(map(abs, self.strides), self.shape, strict=True)):
            if size > 1 and step <= reach:
                return 0 not in self.shape
            reach += (size - 1) * step
        return False

    def span(self) -> range:
        """The bytes that it lies among, counted from its address."""
        if 0 in self.shape:
            return range(0)
        reaches = [(n - 1) * step for n, step in zip(self.shape, self.strides, strict=True)]
        low, high = sum([min(r, 0) for r in reaches]), sum([max(r, 0) for r in reaches])
        return range(low * self.dtype.itemsize, (high + 1) * self.dtype.itemsize)

    def distances_to_meet(self, other: "Spec") -> range:
        """How far past its address that of `other` may be, for the two spans to overlap."""
        ours, theirs = self.span(), other.span()
        return range(ours.start - theirs.stop + 1, ours.stop - theirs.start)

    def merged(self) -> list[tuple[int, int]]:
        """The fewest pairs of a size and a stride that step through it in row-major order."""
        runs: list[tuple[int, int]] = []
        for size, stride in zip(self.shape, self.strides, strict=True):
            if size > 1:
                goes_on = runs and runs[-1][1] == size * stride
                runs.append((size * runs.pop()[0] if goes_on else size, stride))
        return runs


def fullest(specs: Sequence[Spec]) -> Spec:
    """Of some that have one shape, the first of those that are broadcast along the fewest axes."""
    if len(specs) == 1:
        return specs[0]
    return min(specs, key=lambda spec: sum(bool(step == 0) for step in spec.strides))
