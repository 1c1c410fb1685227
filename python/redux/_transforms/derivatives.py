"""Carries tangents forward through a call, and gradients back, by its operators' slopes."""

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from redux._spec import Ints, broadcast_shape
from redux._transforms import runs
from redux._transforms.call import Call
from redux._transforms.kit import Kit
from redux._transforms.slopes import Point, Slope, both, hides_nan
from redux._transforms.wiring import Path


class Outline(NamedTuple):
    """Stands for an array whose elements no rule reads."""

    shape: Ints
    dtype: Any


class Derivative:
    """Of a call at these values. Those that are not read, and such results, may be Outlines."""

    def __init__(
        self, kit: Kit, call: Call, paths: Sequence[Path], values: list[Any], results: list[Any]
    ) -> None:
        self._kit, self._call, self._paths = kit, call, paths
        self._operands, self._results = call.operands(values), results
        self._runs = self._runs_by(values[-1])
        self._shown = both(self._runs.inside, self._elements("where", self._operands))

    def tangents(self, tangents: Sequence[Any]) -> list[Any]:
        """Of the results, from those of the values. In both, None is zero."""
        kit, given = self._kit, self._call.operands(list(tangents))
        parts: list[list[Any]] = [[] for _ in self._results]
        for path in self._paths:
            if (tangent := self._elements(path.name, given)) is None:
                continue
            slope, result = self._slope(path), self._results[path.place]
            wide = self._widest(result.dtype, kit.xp.float32, tangent.dtype)
            changes = self._weighted(slope, kit.cast(tangent, self._working_dtype(path)))
            changes = kit.broadcast(kit.cast(changes, wide), self._runs.shape)
            total = self._runs.poisoned(self._runs.linear_sum(changes))
            parts[path.place].append(kit.cast(self._divided(total, slope), result.dtype))
        return [_sum_of(each) for each in parts]

    def gradients(self, gradients: Sequence[Any], wanted: Sequence[bool]) -> list[Any]:
        """Of the values that are wanted, from those of the results. In both, None is zero."""
        found: list[Any] = []
        is_wanted = self._call.operands(list(wanted))
        for name, operand in self._operands.items():
            is_list = isinstance(operand, list)
            needs = is_wanted[name] if is_list else [is_wanted[name] is True]
            total = _sum_of(list(self._pulled_back(name, gradients))) if any(needs) else None
            if total is None:
                found += [None] * len(needs)
                continue
            total = self._kit.broadcast(total, self._runs.shape)
            found += self._split(total, operand) if is_list else [total]
        return found + [None] * bool(self._call.request.cut_by)

    def _pulled_back(self, name: str, gradients: Sequence[Any]) -> Iterator[Any]:
        for path in self._paths:
            if path.name == name and (gradient := gradients[path.place]) is not None:
                slope = self._slope(path)
                share = self._kit.cast(self._divided(gradient, slope), self._working_dtype(path))
                yield self._weighted(slope, self._runs.spread(self._runs.poisoned(share)))

    def _runs_by(self, cuts: Any) -> runs.Runs:
        kit, request = self._kit, self._call.request
        lists = [each for each in self._operands.values() if isinstance(each, list)]
        if lists:
            sizes = [math.prod(item.shape) for item in lists[0]]
            if request.each:
                offsets = runs.offsets_of_sizes(kit, sizes)
                return runs.Segments(kit, (sum(sizes),), offsets, request)
            return runs.AlongAxes(kit, (sum(sizes),), request)
        shape = broadcast_shape([tuple(each.shape) for each in self._operands.values()]) or ()
        if not request.cut_by:
            return runs.AlongAxes(kit, shape, request)
        if request.cut_by != "offsets":
            convert = runs.offsets_of_keys if request.cut_by == "keys" else runs.offsets_of_index
            cuts = convert(kit, cuts, self._results[0].shape[0])
        return runs.Segments(kit, shape, cuts, request)

    def _elements(self, name: str | None, operands: dict[Any, Any]) -> Any:
        """One array, even of a list. A list's missing tangents are zeros."""
        operand = operands.get(name)
        if not isinstance(operand, list):
            return operand
        if (some := next((item for item in operand if item is not None), None)) is None:
            return None
        zero, like = self._kit.cast(self._kit.arange(1)[0], some.dtype), self._operands[name or ""]
        items = [
            self._kit.broadcast(zero, primal.shape) if item is None else item
            for item, primal in zip(operand, like, strict=True)
        ]
        return runs.joined(self._kit, items)

    def _split(self, joined: Any, items: list[Any]) -> Iterator[Any]:
        start = 0
        for item in items:
            size = math.prod(item.shape)
            yield joined[start : start + size].reshape(item.shape)
            start += size

    def _widest(self, *dtypes: Any) -> Any:
        """An 8-bit float, which takes part in no promotion, fits in any other."""
        if len(set(dtypes)) == 1:
            return dtypes[0]
        wide = [dtype for dtype in dtypes if "float8" not in str(dtype)]
        return functools.reduce(self._kit.xp.promote_types, wide)

    def _working_dtype(self, path: Path) -> Any:
        operand = self._operands[path.name]
        dtypes = [item.dtype for item in operand] if isinstance(operand, list) else [operand.dtype]
        return self._widest(self._results[path.place].dtype, *dtypes)

    def _slope(self, path: Path) -> Slope:
        kit, shown, dtype = self._kit, self._shown, self._working_dtype(path)
        names = [name for name in (path.name, path.other) if name and path.reads_input]
        inputs = [kit.cast(self._elements(name, self._operands), dtype) for name in names]
        for each in inputs if hides_nan(path.op) else ():
            shown = both(shown, each == each)
        if shown is not None:
            inputs = [kit.xp.where(shown, each, 1) for each in inputs]
        x, other = [*inputs, None, None][:2]
        result = self._results[path.place + path.rule.result_offset]
        request, name = self._call.request, path.op.plain_name
        if path.rule.reads_result and kit.is_float(result) and result.dtype != dtype:
            # A narrow `dtype` has rounded it, perhaps to zero or to infinity.
            own = {"norm": {"ord": request.ord}, "std": {"ddof": request.ddof}}.get(name, {})
            result = self._runs.reduce(x, name, shown, dtype=dtype, **own)
        slope = path.rule.slope(Point(self._runs, request, shown, x, other, result))
        return slope._replace(picked=both(shown, slope.picked))

    def _weighted(self, slope: Slope, values: Any) -> Any:
        values = values if slope.term is None else slope.term * values
        return values if slope.picked is None else self._kit.xp.where(slope.picked, values, 0)

    def _divided(self, results: Any, slope: Slope) -> Any:
        """A count need not fit in a 16-bit float."""
        if not hasattr(slope.divisor, "dtype"):
            return results if slope.divisor is None else results / slope.divisor
        wide = self._widest(results.dtype, self._kit.xp.float32)
        return self._kit.cast(results, wide) / self._kit.cast(slope.divisor, wide)


def _sum_of(parts: list[Any]) -> Any:
    return functools.reduce(operator.add, parts) if parts else None
