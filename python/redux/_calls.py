"""The calls that take any operator."""

from typing import Any

from redux._axes import Axis, plain_axis
from redux._frameworks import framework_of
from redux._kinds import check_kinds, signature_beside
from redux._map_calls import reduce_map
from redux._map_recipes import Request
from redux._maps import Map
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
    exact: bool,
    ddof: int,
    where: Any,
) -> Any:
    if where is not None or type(x) is Map or type(other) is Map:
        return reduce_map(
            x, other, where, None, out, Request(op, axis, dtype, keepdims, exact, ddof)
        )
    framework = framework_of(type(x))
    try:
        signature = framework.signature(x, True)
        beside = None if other is None else signature_beside(framework, other, "the second array")
        to = None if out is None else signature_beside(framework, out, "`out`")
        if axis is not None and type(axis) is not int:
            axis = plain_axis(axis)
        key = framework, signature, beside, to, op, axis, dtype, keepdims, exact, ddof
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
    exact: bool = False,
    ddof: int = 0,
    where: Any = None,
) -> Any:
    """Reduces by an operator's name, such as "nanmax", or by an `Operator` of your own.

    A tuple of them gives a tuple of results, all from one read.
    """
    ops = ops_of(op)
    if isinstance(ops, tuple):
        return reduce_map(
            x, None, where, None, out, Request(ops, axis, dtype, keepdims, exact, ddof)
        )
    return reduce_axes(ops, x, None, axis, dtype, keepdims, out, exact, ddof, where)


def segment_reduce(
    x: Any,
    offsets: Any,
    op: Operators = "sum",
    *,
    dtype: Any = None,
    out: Any = None,
    ddof: int = 0,
    where: Any = None,
) -> Any:
    """Reduces each `x[offsets[i]:offsets[i + 1]]` of a 1-D array. The offsets stay on the GPU.

    An empty segment gives the operator's identity, or the index -1. An index counts from the start
    of its segment.
    """
    ops = ops_of(op)
    if where is not None or type(x) is Map or isinstance(ops, tuple):
        return reduce_map(x, None, where, offsets, out, Request(ops, dtype=dtype, ddof=ddof))
    framework = framework_of(type(x))
    try:
        signature = framework.signature(x, True)
        cuts = signature_beside(framework, offsets, "`offsets`")
        to = None if out is None else signature_beside(framework, out, "`out`")
        key = framework, signature, cuts, to, ops, dtype, ddof
        return (SEGMENT_RECIPES.get(key) or SEGMENT_RECIPES.add(key)).run(x, offsets, out)
    except Exception:
        check_kinds(framework, x, offsets, out)
        raise
