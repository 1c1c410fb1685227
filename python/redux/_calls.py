"""The calls that take any operator."""

from typing import Any, NoReturn

from redux._axes import Axis, plain_axis
from redux._diversion import Diverted, is_compiling
from redux._frameworks import framework_of
from redux._kinds import check_kinds, signature_beside
from redux._map_calls import reduce_map
from redux._map_recipes import Request
from redux._maps import COMPOUND
from redux._modes import Mode, mode_of
from redux._operators import Op, Operators, ops_of
from redux._recipes import AXIS_RECIPES, SEGMENT_RECIPES
from redux._transforms import reduce_transformed

_NUMPYS_KEYWORDS = {"dim": "axis", "keepdim": "keepdims", "correction": "ddof", "unbiased": "ddof"}
_SECOND = "the second array"


def refuse_keywords(function: str, keywords: dict[str, Any]) -> NoReturn:
    """PyTorch's are not taken here, since its `var` and `max` are not NumPy's."""
    name = next(iter(keywords))
    message = f"{function}() got an unexpected keyword argument {name!r}"
    if numpys := _NUMPYS_KEYWORDS.get(name):
        message += (
            f". The top level of redux is NumPy's, where that is `{numpys}`. For PyTorch's names "
            "and defaults, import redux.torch"
        )
    raise TypeError(message)


def reduce_any(x: Any, other: Any, where: Any, cut_by: Any, out: Any, request: Request) -> Any:
    """Every call that is off the short path."""
    if not is_compiling():
        try:
            return reduce_map(x, other, where, cut_by, out, request)
        except Diverted:
            pass
    return reduce_transformed(x, other, where, cut_by, out, request)


def reduce_axes(
    op: Op,
    x: Any,
    other: Any,
    axis: Axis,
    dtype: Any,
    keepdims: bool,
    out: Any,
    mode: Mode,
    ddof: float,
    ord: float,
    where: Any,
    each: bool,
) -> Any:
    is_compound = type(x) in COMPOUND or (other is not None and type(other) in COMPOUND)
    try:
        if where is None and not (each or is_compound or is_compiling()):
            try:
                framework = framework_of(type(x))
                signature = framework.signature(x, True)
                beside = None if other is None else signature_beside(framework, other, _SECOND)
                to = None if out is None else signature_beside(framework, out, "`out`")
                if axis is not None and type(axis) is not int:
                    axis = plain_axis(axis)
                key = framework, signature, beside, to, op, axis, dtype, keepdims, mode, ddof, ord
                return (AXIS_RECIPES.get(key) or AXIS_RECIPES.add(key)).run(x, other, out)
            except Exception:
                check_kinds(x, other, out)
                raise
        route = reduce_any
    except Diverted:
        route = reduce_transformed
    request = Request(op, axis, dtype, keepdims, mode, ddof, ord, each)
    return route(x, other, where, None, out, request)


def _reduce_segments(
    op: Op, x: Any, offsets: Any, dtype: Any, out: Any, mode: Mode, ddof: float, ord: float
) -> Any:
    try:
        framework = framework_of(type(x))
        signature = framework.signature(x, True)
        cuts = signature_beside(framework, offsets, "`offsets`")
        to = None if out is None else signature_beside(framework, out, "`out`")
        key = framework, signature, cuts, to, op, dtype, mode, ddof, ord
        return (SEGMENT_RECIPES.get(key) or SEGMENT_RECIPES.add(key)).run(x, offsets, out)
    except Exception:
        check_kinds(x, offsets, out)
        raise


def reduce(
    x: Any,
    op: Operators,
    axis: Axis = None,
    *,
    dtype: Any = None,
    keepdims: bool = False,
    out: Any = None,
    mode: Mode = None,
    exact: bool = False,
    ddof: float = 0,
    ord: float = 2,
    where: Any = None,
    each: bool = False,
    **others: NoReturn,
) -> Any:
    """Reduces by an operator's name, such as "nanmax", or by an `Operator` of your own.

    A tuple of them gives a tuple of results, all from one read. `dtype` may then be a tuple too.
    """
    if others:
        refuse_keywords("reduce", others)
    ops, mode = ops_of(op), mode_of(mode, exact)
    if isinstance(ops, tuple):
        request = Request(ops, axis, dtype, keepdims, mode, ddof, ord, each)
        return reduce_any(x, None, where, None, out, request)
    return reduce_axes(ops, x, None, axis, dtype, keepdims, out, mode, ddof, ord, where, each)


def reduce_by_key(
    keys: Any,
    values: Any,
    op: Operators = "sum",
    *,
    dtype: Any = None,
    ddof: float = 0,
    ord: float = 2,
    where: Any = None,
    mode: Mode = None,
) -> tuple[Any, Any]:
    """Reduces each run of equal neighbouring keys, and gives the key and the result of each.

    It waits for the GPU, to learn how many runs there are.
    """
    if keys is None:
        raise TypeError("`keys` is None; pass an array of integers")
    request = Request(ops_of(op), dtype=dtype, mode=mode, ddof=ddof, ord=ord, cut_by="keys")
    both: tuple[Any, Any] = reduce_any(values, None, where, keys, None, request)
    return both


def segment_reduce(
    x: Any,
    offsets: Any = None,
    op: Operators = "sum",
    *,
    index: Any = None,
    count: int | None = None,
    wait: bool = True,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    ord: float = 2,
    where: Any = None,
    mode: Mode = None,
) -> Any:
    """Reduces each `x[offsets[i]:offsets[i + 1]]` along the first axis. The offsets stay on the GPU.

    In place of offsets, `index` gives a sorted segment number for each row, and `count` the number of
    segments. The call then waits to check the index. With `wait=False` it does not, and gives a flag
    after its result, which is 1 if the index is bad.

    An empty segment gives the operator's identity, or the index -1. An index counts from the start
    of its segment.
    """
    ops = ops_of(op)
    if index is not None and count is not None and offsets is None:
        request = Request(ops, None, dtype, False, mode, ddof, ord, False, "index", count, wait)
        return reduce_any(x, None, where, index, out, request)
    if offsets is None or index is not None or count is not None or not wait:
        raise TypeError(
            "call segment_reduce(x, offsets, op), or else segment_reduce(x, op=op, index=index, "
            "count=count); only the second takes `wait`"
        )
    if where is None and not (isinstance(ops, tuple) or type(x) in COMPOUND or is_compiling()):
        try:
            return _reduce_segments(ops, x, offsets, dtype, out, mode, ddof, ord)
        except Diverted:
            pass
    request = Request(ops, None, dtype, False, mode, ddof, ord, cut_by="offsets")
    return reduce_any(x, None, where, offsets, out, request)
