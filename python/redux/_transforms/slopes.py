"""The derivative of each operator. At ties, zeros, infinities and NaN, each is PyTorch's.

The result of a run changes by `sum(term * dx, where=picked) / divisor`.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from redux._map_recipes import Request
from redux._operators import Op
from redux._transforms.runs import Runs


class Slope(NamedTuple):
    term: Any = None  # for each element; None is 1
    divisor: Any = None  # for each run; None is 1
    picked: Any = None  # None is every element


@dataclass
class Point:
    """Where a slope is taken. Its hidden elements are all 1, so that they make no NaN."""

    runs: Runs
    request: Request
    shown: Any  # None if all are
    x: Any
    other: Any  # of a dot product
    result: Any

    @property
    def xp(self) -> Any:
        return self.runs.kit.xp

    def spread(self, results: Any) -> Any:
        spread = self.runs.spread(results)
        return spread if self.shown is None else self.xp.where(self.shown, spread, 1)

    def reduce(self, values: Any, op: str) -> Any:
        return self.runs.reduce(values, op, self.shown, dtype=values.dtype)

    def count(self, picked: Any = None) -> Any:
        counted = both(self.shown, picked)
        if counted is None or counted is self.runs.inside:
            return self.runs.lengths()
        return self.runs.reduce(counted, "count_nonzero")

    def count_of_others(self, picked: Any) -> Any:
        """For each element, among the rest of its run."""
        return self.runs.spread(self.count(picked)) - self.xp.where(picked, 1, 0)

    @functools.cached_property
    def freedom(self) -> Any:
        count, ddof = self.count(), self.request.ddof
        if hasattr(count, "dtype"):
            wide = self.xp.promote_types(self.x.dtype, self.xp.float32)
            return self.xp.clip(self.runs.kit.cast(count, wide) - ddof, min=0)
        return count - ddof if count > ddof else 0


def both(a: Any, b: Any) -> Any:
    """Of two masks, where None picks every element."""
    return b if a is None else a if b is None else a & b


def _nansum(p: Point) -> Slope:
    return Slope(picked=p.x == p.x)


def _nanmean(p: Point) -> Slope:
    """A run that is all NaN has a gradient of NaN."""
    is_number = p.x == p.x
    return Slope(p.runs.kit.cast(is_number, p.x.dtype), p.count(is_number))


def _variance(p: Point) -> Slope:
    return Slope(p.x - p.spread(p.reduce(p.x, "mean")), p.freedom / 2)


def _deviation(p: Point) -> Slope:
    result = p.runs.kit.cast(p.result, p.xp.promote_types(p.result.dtype, p.xp.float32))
    return _variance(p)._replace(divisor=p.xp.where(result == 0, math.inf, result * p.freedom))


def _ties(p: Point, values: Any) -> Slope:
    """The elements that equal the result share its gradient, and so do NaNs."""
    is_tie = (values == p.spread(p.result)) | (values != values)
    return Slope(divisor=p.xp.clip(p.count(is_tie), min=1), picked=is_tie)


def _extreme(p: Point) -> Slope:
    """As in torch.max; but along axes with no mask as in torch.amax, where a NaN spoils its whole run."""
    if p.request.axis is None or p.shown is not None:
        return _ties(p, p.x)
    is_tie = p.x == p.spread(p.result)
    return Slope(is_tie, p.count(is_tie))


def _largest_magnitude(p: Point) -> Slope:
    return _ties(p, p.xp.abs(p.x))._replace(term=p.xp.sign(p.x))


def _chosen(p: Point) -> Slope:
    """Here the result is the index."""
    return Slope(picked=p.runs.positions() == p.runs.spread(p.result))


def _norm(p: Point) -> Slope:
    xp, order = p.xp, p.request.ord
    if order in (0, 1):
        return Slope(xp.sign(p.x) if order else xp.zeros_like(p.x))
    if math.isinf(order):
        return _largest_magnitude(p)
    if order > 1:
        ratio = p.x / p.spread(xp.where(p.result == 0, math.inf, p.result))
        return Slope(ratio if order == 2 else xp.sign(p.x) * xp.abs(ratio) ** (order - 1))
    is_flat = ((p.x == 0) & p.runs.spread(xp.isfinite(p.result))) | p.runs.spread(p.result == 0)
    ratio = xp.abs(xp.where(is_flat, 1, p.x)) / xp.where(is_flat, 1, p.spread(p.result))
    return Slope(xp.sign(p.x) * ratio ** (order - 1), picked=~is_flat)


def _product(p: Point) -> Slope:
    """The product of the others: that of those that are not zero, times that of the zeros."""
    xp, is_zero = p.xp, p.x == 0
    rest, zeros = xp.where(is_zero, 1, p.x), xp.where(is_zero, p.x, 0)
    of_rest, other_zeros = p.spread(p.reduce(rest, "prod")) / rest, p.count_of_others(is_zero)
    # An infinity that is not among the others must not turn their zero into NaN.
    are_others_finite = p.count_of_others(~xp.isfinite(p.x)) == 0
    of_rest = xp.where((other_zeros > 0) & are_others_finite & ~xp.isfinite(of_rest), 0, of_rest)
    # The sum of one zero is its product, with every derivative. The product of several has no first
    # derivative, and nor has this power. Its second is not finite, so it cannot pass for right.
    zero = p.spread(p.reduce(zeros, "sum")) - zeros
    several = xp.abs(xp.where(other_zeros > 1, zero, 1)) ** 1.5
    return Slope(of_rest * xp.where(other_zeros == 1, zero, several))


class Rule(NamedTuple):
    slope: Callable[[Point], Slope]
    reads_input: bool = True
    reads_result: bool = False
    result_offset: int = 0  # from its own result to the one that it reads


_RULES = {
    "sum": Rule(lambda _: Slope(), reads_input=False),
    "mean": Rule(lambda p: Slope(divisor=p.count()), reads_input=False),
    "nansum": Rule(_nansum),
    "nanmean": Rule(_nanmean),
    "asum": Rule(lambda p: Slope(p.xp.sign(p.x))),
    "sumsq": Rule(lambda p: Slope(p.x, 0.5)),
    "dot": Rule(lambda p: Slope(p.other)),
    "prod": Rule(_product),
    "var": Rule(_variance),
    "std": Rule(_deviation, reads_result=True),
    "norm": Rule(_norm, reads_result=True),
    "logsumexp": Rule(lambda p: Slope(p.xp.exp(p.x - p.spread(p.result))), reads_result=True),
    "min": (_EXTREME := Rule(_extreme, reads_result=True)),
    "max": _EXTREME,
    "absmax": Rule(_largest_magnitude, reads_result=True),
}
_CHOSEN = Rule(_chosen, reads_input=False, reads_result=True, result_offset=1)
_SEVERAL: dict[str, list[Rule | None]] = {
    "minmax": [_EXTREME, _EXTREME],
    "min_with_index": [_CHOSEN, None],
    "max_with_index": [_CHOSEN, None],
    "stats": [_RULES["mean"], _RULES["var"], _EXTREME, _EXTREME, None],
}


def rules_of(op: Op) -> list[Rule | None]:
    """One for each array of a built-in operator that has a gradient."""
    return _SEVERAL.get(op.plain_name) or [_RULES.get(op.name) or _RULES[op.plain_name]]


def hides_nan(op: Op) -> bool:
    """Whether its rules are those of the plain operator, with each NaN hidden."""
    return op.skips_nan and op.name not in _RULES
