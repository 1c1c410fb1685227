"""The calls that take any operator."""

import operator
from typing import Any

from redux._axes import Axis, plain_axis
from redux._frameworks import framework_of
from redux._kinds import check_kinds, signature_beside
from redux._map_calls import reduce_map
from redux._map_recipes import Request
from redux._maps import COMPOUND
from redux._modes import Mode, mode_of
from redux._operators import Op, Operators, ops_of
from redux._recipes import AXIS_RECIPES, SEGMENT_RECIPES


def reduce_axes(
    op: Op,
    x: Any,
    other: Any,
    axis: Axis,
    dtype: Any,
    keepdims: bool,
    out: Any,
    mode: Mode,
    ddof: int,
    where: Any,
    each: bool,
) -> Any:
    if where is not None or each or type(x) in COMPOUND or type(other) in COMPOUND:
        return reduce_map(
            x, other, where, None, out, Request(op, axis, dtype, keepdims, mode, ddof, each)
        )
    framework = framework_of(type(x))
    try:
        signature = framework.signature(x, True)
        beside = None if other is None else signature_beside(framework, other, "the second array")
        to = None if out is None else signature_beside(framework, out, "`out`")
        if axis is not None and type(axis) is not int:
            axis = plain_axis(axis)
        key = framework, signature, beside, to, op, axis, dtype, keepdims, mode, ddof
        return (AXIS_RECIPES.get(key) or AXIS_RECIPES.add(key)).run(x, other, out)
    except Exception:
        check_kinds(framework, x, other, out)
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
    ddof: int = 0,
    where: Any = None,
    each: bool = False,
) -> Any:
    """Reduces by an operator's name, such as "nanmax", or by an `Operator` of your own.

    A tuple of them gives a tuple of results, all from one read.
    """
    ops, mode = ops_of(op), mode_of(mode, exact)
    if isinstance(ops, tuple):
        return reduce_map(
            x, None, where, None, out, Request(ops, axis, dtype, keepdims, mode, ddof, each)
        )
    return reduce_axes(ops, x, None, axis, dtype, keepdims, out, mode, ddof, where, each)


def reduce_by_key(
    keys: Any,
    values: Any,
    op: Operators = "sum",
    *,
    dtype: Any = None,
    ddof: int = 0,
    where: Any = None,
    mode: Mode = None,
) -> tuple[Any, Any]:
    """Reduces each run of equal neighbouring keys, and gives the key and the result of each.

    It waits for the GPU, to learn how many runs there are.
    """
    if keys is None:
        raise TypeError("`keys` is None; pass an array of integers")
    request = Request(ops_of(op), dtype=dtype, mode=mode, ddof=ddof, cut_by="keys")
    both: tuple[Any, Any] = reduce_map(values, None, where, keys, None, request)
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
    ddof: int = 0,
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
        request = Request(
            ops,
            dtype=dtype,
            mode=mode,
            ddof=ddof,
            cut_by="index",
            segments=operator.index(count),
            waits=wait,
        )
        return reduce_map(x, None, where, index, out, request)
    if offsets is None or index is not None or count is not None or not wait:
        raise TypeError(
            "call segment_reduce(x, offsets, op), or else segment_reduce(x, op=op, index=index, count=count); only the second takes `wait`"
        )
    if where is not None or type(x) in COMPOUND or isinstance(ops, tuple):
        return reduce_map(
            x,
            None,
            where,
            offsets,
            out,
            Request(ops, dtype=dtype, mode=mode, ddof=ddof, cut_by="offsets"),
        )
    framework = framework_of(type(x))
    try:
        signature = framework.signature(x, True)
        cuts = signature_beside(framework, offsets, "`offsets`")
        to = None if out is None else signature_beside(framework, out, "`out`")
        key = framework, signature, cuts, to, ops, dtype, mode, ddof
        return (SEGMENT_RECIPES.get(key) or SEGMENT_RECIPES.add(key)).run(x, offsets, out)
    except Exception:
        check_kinds(framework, x, offsets, out)
        raise
