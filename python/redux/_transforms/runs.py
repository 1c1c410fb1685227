"""Where a call's runs lie, in the framework's own terms: the way from results back to elements."""

import math
from abc import ABC, abstractmethod
from typing import Any

from redux._axes import reduced_axes
from redux._map_recipes import Request
from redux._operators import OPS
from redux._spec import Ints
from redux._transforms.call import Call, Slot
from redux._transforms.kit import Kit


class Runs(ABC):
    shape: Ints  # of the elements
    inside: Any = None  # which elements are in some run, if not all are

    def __init__(self, kit: Kit, request: Request) -> None:
        self.kit, self._request = kit, request
        self._cuts: list[Any] = []

    @abstractmethod
    def spread(self, results: Any) -> Any:
        """Gives each element the result of its run, in an array that broadcasts to them."""

    @abstractmethod
    def positions(self) -> Any:
        """The same for each element's index along its run."""

    @abstractmethod
    def lengths(self) -> Any:
        """Of the runs: a number, or an array that broadcasts to the results."""

    @abstractmethod
    def linear_sum(self, tangents: Any) -> Any:
        """Of each run. JAX finds a gradient by transposing this, so the framework computes it."""

    def poisoned(self, results: Any) -> Any:
        """NaN, if the runs overlap: no one run then stands for an element."""
        return results

    def reduce(self, values: Any, op: str, where: Any = None, **options: Any) -> Any:
        given = {"x": self.kit.broadcast(values, self.shape), "where": where}
        arrays = {Slot("array", name): array for name, array in given.items() if array is not None}
        arrays |= {Slot("cuts", "offsets"): each for each in self._cuts}
        request = self._request._replace(ops=OPS[op], **options)
        return self.kit.reduce(Call(("x",), tuple(arrays), request), [*arrays.values()])[0]


class AlongAxes(Runs):
    def __init__(self, kit: Kit, shape: Ints, request: Request) -> None:
        self.shape, self._axes = shape, reduced_axes(request.axis, len(shape))
        super().__init__(kit, Request((), self._axes, None, request.keepdims, request.mode))

    def spread(self, results: Any) -> Any:
        if self._request.keepdims or not results.shape:
            return results
        return results.reshape([1 if a in self._axes else n for a, n in enumerate(self.shape)])

    def positions(self) -> Any:
        shape = [n if a in self._axes else 1 for a, n in enumerate(self.shape)]
        return self.kit.arange(self.lengths()).reshape(shape)

    def lengths(self) -> Any:
        return math.prod([self.shape[axis] for axis in self._axes])

    def linear_sum(self, tangents: Any) -> Any:
        return tangents.sum(self._axes, keepdims=self._request.keepdims) if self._axes else tangents


class Segments(Runs):
    def __init__(self, kit: Kit, shape: Ints, offsets: Any, request: Request) -> None:
        super().__init__(kit, Request((), mode=request.mode, cut_by="offsets"))
        self.shape, self._rows = shape, kit.arange(shape[0])
        offsets = kit.xp.clip(kit.cast(offsets, self._rows.dtype), 0, shape[0])
        self._cuts, self._count = [offsets], offsets.shape[0] - 1
        index = kit.xp.searchsorted(offsets, self._rows, side="right") - 1
        self._index = kit.xp.clip(index, 0, self._count - 1)
        self.inside = self._of_rows(index == self._index)

    def _of_rows(self, numbers: Any) -> Any:
        return numbers.reshape([numbers.shape[0]] + [1] * (len(self.shape) - 1))

    def spread(self, results: Any) -> Any:
        if type(self._count) is int and self._count == 0:  # a tracer's count is never asked
            return results.sum(0)
        return self.kit.rows(results, self._index)

    def positions(self) -> Any:
        return self._of_rows(self._rows - self._cuts[0][self._index])

    def lengths(self) -> Any:
        return self._of_rows(self._cuts[0][1:] - self._cuts[0][:-1])

    def linear_sum(self, tangents: Any) -> Any:
        return self.kit.add_rows(tangents, self._index, self._count)

    def poisoned(self, results: Any) -> Any:
        overlaps = self.kit.xp.where((self.lengths() < 0).any(), math.nan, 1.0)
        return results * self.kit.cast(overlaps, results.dtype)


def offsets_of_index(kit: Kit, index: Any, count: int) -> Any:
    numbers = kit.arange(count + 1)
    # The product lies side by side, whatever the index's strides.
    return kit.xp.searchsorted(kit.cast(index, numbers.dtype) * 1, numbers)


def offsets_of_keys(kit: Kit, keys: Any, count: int) -> Any:
    before = kit.xp.concatenate([keys[:1], keys[:-1]])
    return offsets_of_index(kit, kit.xp.cumsum(keys != before, 0), count)


def offsets_of_sizes(kit: Kit, sizes: list[int]) -> Any:
    """Made on the GPU, since a graph cannot capture a copy from the host."""
    zero, offsets, total = kit.arange(1), [], 0
    for size in [0, *sizes]:
        total += size
        offsets.append(zero + total)
    return kit.xp.concatenate(offsets)


def joined(kit: Kit, items: list[Any], leading: int = 0) -> Any:
    """A list's arrays end to end, but for so many leading axes."""
    flat = [x.reshape(*x.shape[:leading], math.prod(x.shape[leading:])) for x in items]
    return kit.xp.concatenate(flat, leading)
