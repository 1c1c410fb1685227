"""The operators `torch.ops.redux.*`, and how a call is written as their arguments.

Exported programs hold these arguments, so a later release may only add to them.
"""

from typing import Any

import torch

from redux._dtypes import name_of
from redux._map_recipes import Request
from redux._operators import op_spelled
from redux._transforms.call import Call, Slot, plain_call

_SCHEMA = """(
    Tensor[] arrays, str[] ops, int[]? axes=None, bool keepdims=False, str[]? dtypes=None,
    float ddof=0., float ord=2., str? mode=None, str[]? expressions=None, str[]? operands=None,
    Scalar[]? scalars=None, bool each=False, SymInt count=0
) -> Tensor[]"""

LIBRARY = torch.library.Library("redux", "DEF")
_TAGS = torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides
LIBRARY.define(f"reduce{_SCHEMA}", tags=_TAGS)
# For a call by key, or by an index that it checks: it waits for the GPU.
LIBRARY.define(f"reduce_and_wait{_SCHEMA}", tags=(*_TAGS, torch.Tag.cudagraph_unsafe))

REDUCE, REDUCE_AND_WAIT = torch.ops.redux.reduce.default, torch.ops.redux.reduce_and_wait.default


def encoded(call: Call, values: list[Any]) -> tuple[Any, tuple[Any, ...]]:
    """The operator that runs it, and its arguments."""
    request = call.request
    axes = [request.axis] if isinstance(request.axis, int) else request.axis
    dtypes = ["" if each is None else name_of(each) for each in request.dtypes]
    pairs = list(zip(call.slots, values, strict=True))
    arguments: tuple[Any, ...] = (
        [value for slot, value in pairs if slot.role != "scalar"],
        [op.spelling for op in request.listed_ops],
        None if axes is None else list(axes),
        bool(request.keepdims),
        dtypes if any(dtypes) else None,
        float(request.ddof),
        float(request.ord),
        request.mode,
    )
    if call[:2] == plain_call(request)[:2] and not request.each:
        return REDUCE, arguments
    waits = request.cut_by == "keys" or (request.cut_by == "index" and request.waits)
    return REDUCE_AND_WAIT if waits else REDUCE, (
        *arguments,
        list(call.expressions),
        [f"{role} {name}" for role, name in call.slots],
        [value for slot, value in pairs if slot.role == "scalar"] or None,
        bool(request.each),
        request.segments,
    )


def decoded(
    operator: Any,
    arrays: list[Any],
    ops: list[str],
    axes: list[int] | None = None,
    keepdims: bool = False,
    dtypes: list[str] | None = None,
    ddof: float = 0,
    ord: float = 2,
    mode: Any = None,
    expressions: list[str] | None = None,
    operands: list[str] | None = None,
    scalars: list[Any] | None = None,
    each: bool = False,
    count: int = 0,
) -> tuple[Call, list[Any]]:
    slots = tuple([Slot(*text.split(" ", 1)) for text in operands or ()])
    cut_by = slots[-1].name if slots and slots[-1].role == "cuts" else ""
    request = Request(
        tuple([op_spelled(op) for op in ops]),
        None if axes is None else axes[0] if len(axes) == 1 else tuple(axes),
        tuple([dtype or None for dtype in dtypes]) if dtypes else None,
        *(keepdims, mode, ddof, ord, each, cut_by, count),
        waits=cut_by != "index" or operator is REDUCE_AND_WAIT,
    )
    if expressions is None:
        return plain_call(request), list(arrays)
    tensors, numbers = iter(arrays), iter(scalars or ())
    values = [next(numbers if role == "scalar" else tensors) for role, _ in slots]
    return Call(tuple(expressions), slots, request), values
