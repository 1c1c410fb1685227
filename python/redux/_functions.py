"""Each operator as a function, under its name in NumPy where it has one."""

from typing import Any, NoReturn, Protocol, TypeVar

from redux._axes import Axis
from redux._calls import reduce_axes, refuse_keywords
from redux._maps import COMPOUND, Map, rank_of
from redux._modes import Mode, mode_of
from redux._operators import OPS
from redux._recipes import Stats

__all__ = [
    "absmax",
    "all",
    "any",
    "argmax",
    "argmin",
    "asum",
    "bit_and",
    "bit_or",
    "bit_xor",
    "count_nonzero",
    "dot",
    "logsumexp",
    "max",
    "max_with_index",
    "mean",
    "min",
    "min_with_index",
    "minmax",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "prod",
    "stats",
    "std",
    "sum",
    "sumsq",
    "var",
    "vecdot",
]

A = TypeVar("A")
F = TypeVar("F")
Compound = Map | list[A] | tuple[A, ...]


class Reduction(Protocol):
    def __call__(
        self,
        x: A | Compound[A],
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        out: A | None = None,
        where: Any = None,
        each: bool = False,
        mode: Mode = None,
    ) -> A: ...


class Sum(Protocol):
    def __call__(
        self,
        x: A | Compound[A],
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        out: A | None = None,
        where: Any = None,
        each: bool = False,
        mode: Mode = None,
        exact: bool = False,
    ) -> A: ...


class Spread(Protocol):
    def __call__(
        self,
        x: A | Compound[A],
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        out: A | None = None,
        where: Any = None,
        each: bool = False,
        mode: Mode = None,
        ddof: float = 0,
    ) -> A: ...


class Pair(Protocol):
    def __call__(
        self,
        x: A | Compound[A],
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        where: Any = None,
        each: bool = False,
        mode: Mode = None,
    ) -> tuple[A, A]: ...


def _named(function: F, name: str, summary: str) -> F:
    doc = (
        f"{summary}\n\nOver a GPU array, a list or a map, or along `axis`, and `where` it is true."
    )
    for key, value in dict(name=name, qualname=name, module="redux", doc=doc).items():
        setattr(function, f"__{key}__", value)
    return function


def _reduction(name: str, summary: str) -> Reduction:
    op = OPS[name]

    def function(
        x: Any,
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        out: Any = None,
        where: Any = None,
        each: bool = False,
        mode: Mode = None,
        **others: NoReturn,
    ) -> Any:
        if others:
            refuse_keywords(name, others)
        return reduce_axes(op, x, None, axis, dtype, keepdims, out, mode, 0, 2, where, each)

    return _named(function, name, summary)


def _sum(name: str, summary: str) -> Sum:
    op = OPS[name]

    def function(
        x: Any,
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        out: Any = None,
        where: Any = None,
        each: bool = False,
        mode: Mode = None,
        exact: bool = False,
        **others: NoReturn,
    ) -> Any:
        if others:
            refuse_keywords(name, others)
        if exact:
            mode = mode_of(mode, exact)
        return reduce_axes(op, x, None, axis, dtype, keepdims, out, mode, 0, 2, where, each)

    return _named(function, name, f"{summary} With `exact`, it is the true sum, rounded once.")


def _spread(name: str, summary: str) -> Spread:
    op = OPS[name]

    def function(
        x: Any,
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        out: Any = None,
        where: Any = None,
        each: bool = False,
        mode: Mode = None,
        ddof: float = 0,
        **others: NoReturn,
    ) -> Any:
        if others:
            refuse_keywords(name, others)
        return reduce_axes(op, x, None, axis, dtype, keepdims, out, mode, ddof, 2, where, each)

    return _named(function, name, f"{summary} The divisor is the count less `ddof`.")


def _pair(name: str, summary: str) -> Pair:
    op = OPS[name]

    def function(
        x: Any,
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        where: Any = None,
        each: bool = False,
        mode: Mode = None,
        **others: NoReturn,
    ) -> Any:
        if others:
            refuse_keywords(name, others)
        return reduce_axes(op, x, None, axis, dtype, keepdims, None, mode, 0, 2, where, each)

    return _named(function, name, summary)


sum = _sum("sum", "The sum.")
prod = _reduction("prod", "The product.")
min = _reduction("min", "The least element, or NaN if there is one.")
max = _reduction("max", "The greatest element, or NaN if there is one.")
argmin = _reduction("argmin", "The index of the first NaN, or else of the first least element.")
argmax = _reduction("argmax", "The index of the first NaN, or else of the first greatest element.")
all = _reduction("all", "Whether no element is zero.")
any = _reduction("any", "Whether some element is not zero.")
count_nonzero = _reduction("count_nonzero", "How many elements are not zero.")
bit_and = _reduction("bit_and", "The bits that every element has.")
bit_or = _reduction("bit_or", "The bits that some element has.")
bit_xor = _reduction("bit_xor", "The bits that an odd number of elements have.")
asum = _reduction("asum", "The sum of the magnitudes.")
absmax = _reduction("absmax", "The greatest magnitude. For integers, it is unsigned.")
sumsq = _reduction("sumsq", "The sum of the squares.")
logsumexp = _reduction("logsumexp", "The logarithm of the sum of the exponentials.")
mean = _reduction("mean", "The mean.")
var = _spread("var", "The variance.")
std = _spread("std", "The standard deviation.")

nansum = _sum("nansum", "The sum of the elements that are not NaN.")
nanprod = _reduction("nanprod", "The product of the elements that are not NaN.")
nanmin = _reduction("nanmin", "The least element that is not NaN.")
nanmax = _reduction("nanmax", "The greatest element that is not NaN.")
nanargmin = _reduction("nanargmin", "The index of the least element that is not NaN, or -1.")
nanargmax = _reduction("nanargmax", "The index of the greatest element that is not NaN, or -1.")
nanmean = _reduction("nanmean", "The mean of the elements that are not NaN.")
nanvar = _spread("nanvar", "The variance of the elements that are not NaN.")
nanstd = _spread("nanstd", "The standard deviation of the elements that are not NaN.")

minmax = _pair("minmax", "The least and the greatest element, from one read.")
min_with_index = _pair("min_with_index", "What `min` and `argmin` give, from one read.")
max_with_index = _pair("max_with_index", "What `max` and `argmax` give, from one read.")


def norm(
    x: A | Compound[A],
    *,
    ord: float = 2,
    axis: Axis = None,
    dtype: Any = None,
    keepdims: bool = False,
    out: A | None = None,
    where: Any = None,
    each: bool = False,
    mode: Mode = None,
    **others: NoReturn,
) -> A:
    """The vector norm of any real or infinite order, as `numpy.linalg.vector_norm` gives it."""
    if others:
        refuse_keywords("norm", others)
    result: A = reduce_axes(
        OPS["norm"], x, None, axis, dtype, keepdims, out, mode, 0, ord, where, each
    )
    return result


def stats(
    x: Any,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    ddof: float = 0,
    where: Any = None,
    each: bool = False,
    mode: Mode = None,
    **others: NoReturn,
) -> Stats:
    """The count, mean, variance, least and greatest element, from one read."""
    if others:
        refuse_keywords("stats", others)
    made: Stats = reduce_axes(
        OPS["stats"], x, None, axis, None, keepdims, None, mode, ddof, 2, where, each
    )
    return made


def vecdot(
    x: A | Compound[A],
    y: A | Compound[A],
    axis: Axis = -1,
    *,
    dtype: Any = None,
    keepdims: bool = False,
    out: A | None = None,
    where: Any = None,
    each: bool = False,
    mode: Mode = None,
    **others: NoReturn,
) -> A:
    """The sum of the products of two arrays of one dtype, which are broadcast.

    `axis=None` takes them whole, and they must then have one shape.
    """
    if others:
        refuse_keywords("vecdot", others)
    result: A = reduce_axes(OPS["dot"], x, y, axis, dtype, keepdims, out, mode, 0, 2, where, each)
    return result


def dot(
    x: A | Compound[A],
    y: A | Compound[A],
    *,
    dtype: Any = None,
    out: A | None = None,
    where: Any = None,
    each: bool = False,
    mode: Mode = None,
) -> A:
    """The dot product of two 1-D arrays."""
    is_mapped = where is not None or type(x) in COMPOUND or type(y) in COMPOUND
    if (rank_of(x, y, where) if is_mapped else len(getattr(x, "shape", (0,)))) != 1:
        raise ValueError("dot takes 1-D arrays, and multiplies no matrices; see vecdot")
    result: A = reduce_axes(OPS["dot"], x, y, None, dtype, False, out, mode, 0, 2, where, each)
    return result
