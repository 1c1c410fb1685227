"""The calls that take any operator."""

from typing import Any

from redux._axes import Axis, plain_axis
from redux._frameworks import Framework, framework_of
from redux._frameworks.base import Signature
from redux._operators import Op, Operator, op_of
from redux._recipes import AXIS_RECIPES, SEGMENT_RECIPES


def require_same_kind(framework: Framework, array: Any, what: str) -> None:
    if framework_of(type(array)) is not framework:
        raise TypeError(
            f"{what} is a {type(array).__name__}, but the input is one of {framework.name}"
        )


def signature_beside(framework: Framework, other: Any, what: str) -> Signature:
    require_same_kind(framework, other, what)
    try:
        return framework.signature(other, False)
    except TypeError as error:
        raise TypeError(f"{what}: {error}") from None


def check_kinds(framework: Framework, *arrays: Any) -> None:
    """Raises a plainer error than the one that an array with no memory has caused."""
    for each in arrays:
        if framework_of(type(each)) is framework:
            framework.check_kind(each)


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
) -> Any:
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
    op: str | Operator,
    axis: Axis = None,
    *,
    dtype: Any = None,
    keepdims: bool = False,
    out: Any = None,
    exact: bool = False,
    ddof: int = 0,
) -> Any:
    """Reduces by an operator's name, such as "nanmax", or by an `Operator` of your own."""
    return reduce_axes(op_of(op), x, None, axis, dtype, keepdims, out, exact, ddof)


def segment_reduce(
    x: Any,
    offsets: Any,
    op: str | Operator = "sum",
    *,
    dtype: Any = None,
    out: Any = None,
    ddof: int = 0,
) -> Any:
    """Reduces each `x[offsets[i]:offsets[i + 1]]` of a 1-D array. The offsets stay on the GPU.

    An empty segment gives the operator's identity, or the index -1. An index counts from the start
    of its segment.
    """
    framework = framework_of(type(x))
    try:
        signature = framework.signature(x, True)
        cuts = signature_beside(framework, offsets, "`offsets`")
        to = None if out is None else signature_beside(framework, out, "`out`")
        key = framework, signature, cuts, to, op_of(op), dtype, ddof
        return (SEGMENT_RECIPES.get(key) or SEGMENT_RECIPES.add(key)).run(x, offsets, out)
    except Exception:
        check_kinds(framework, x, offsets, out)
        raise
