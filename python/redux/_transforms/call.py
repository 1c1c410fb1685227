"""A call taken apart: its values in one flat list, and all the rest, which is constant.

torch.compile reads this file's Python, so it is kept plain.
"""

import numbers
from typing import Any, NamedTuple

from redux._axes import plain_axis
from redux._diversion import Directly
from redux._map_calls import as_one_map, empty_list
from redux._map_recipes import Request, op_of_each_result
from redux._maps import Map, Marked
from redux._operators import Op
from redux._recipes import Stats

# How many arrays an operator gives, where that is not one.
_WIDTHS = {"value and index": 2, "two values": 2, "stats": len(Stats._fields)}


class Slot(NamedTuple):
    """What one value is to a call. The mask's name is "where"."""

    role: str  # "array", "item" (of a list), "scalar", "cuts", or that of a Marked
    name: str


_ONE = ("x",), (Slot("array", "x"),)
_TWO = (
    ("first_input", "second_input"),
    (Slot("array", "first_input"), Slot("array", "second_input")),
)


def _plain_parts(op: Op) -> tuple[tuple[str, ...], tuple[Slot, ...]]:
    """The expressions and slots of a call that has no map."""
    return _ONE if op.inputs == 1 else _TWO


class Call(NamedTuple):
    expressions: tuple[str, ...]
    slots: tuple[Slot, ...]  # one for each value. Any offsets, index or keys come last
    request: Request

    @property
    def computes(self) -> bool:
        """Whether some expression does more than name an array or a list."""
        names = [name for role, name in self.slots if role in ("array", "item")]
        return any([each.strip() not in names for each in self.expressions])

    @property
    def ops(self) -> list[Op]:
        """One for each result."""
        if len(self.expressions) == 1 and isinstance(self.request.ops, Op):
            return [self.request.ops]
        return op_of_each_result(self.request.listed_ops, len(self.expressions))

    @property
    def is_plain(self) -> bool:
        """Whether it is one operator along axes, with no map and no mask."""
        op, *more = self.request.listed_ops
        return not (more or self.request.each) and self[:2] == _plain_parts(op)

    def asking(self, **changes: Any) -> "Call":
        return Call(self.expressions, self.slots, self.request._replace(**changes))

    def places(self) -> list[range]:
        """Those of each result among the arrays that the call gives. Any keys or flag come last."""
        places, start = [], 0
        for op in self.ops:
            width = _WIDTHS.get(op.outputs, 1)
            places.append(range(start, start + width))
            start += width
        return places

    def operands(self, values: list[Any]) -> dict[str, Any]:
        """By name, as a map has them, with the mask but not the cuts."""
        operands: dict[str, Any] = {}
        for (role, name), value in zip(self.slots, values, strict=True):
            if role == "item":
                operands.setdefault(name, []).append(value)
            elif role != "cuts":
                operands[name] = value if role in ("array", "scalar") else Marked(value, role)
        return operands

    def launch(self, values: list[Any]) -> list[Any]:
        """Runs it on arrays that are what they seem, and gives all its arrays in one list."""
        from redux import _calls  # which imports this file

        request = self.request
        with Directly():
            if self.is_plain:
                x, other = (*values, None)[:2]
                op = request.listed_ops[0]
                _, axis, _, keepdims, mode, ddof, ord, *_ = request
                options = axis, request.dtypes[0], keepdims, None, mode, ddof, ord, None, False
                return _flattened(_calls.reduce_axes(op, x, other, *options))
            operands = self.operands(values)
            where, cuts = operands.pop("where", None), values[-1] if request.cut_by else None
            made = Map(self.expressions, operands)
            results = _calls.reduce_any(made, None, where, cuts, None, request)
            return _flattened(results[::-1] if request.cut_by == "keys" else results)

    def presented(self, arrays: list[Any]) -> Any:
        """All its arrays, as the caller expects them."""
        if len(arrays) == 1 and not isinstance(self.request.ops, tuple):
            return arrays[0]
        pairs = zip(self.ops, self.places(), strict=True)
        results: Any = [_result_of(op, arrays[place.start : place.stop]) for op, place in pairs]
        is_one = len(results) == 1 and not isinstance(self.request.ops, tuple)
        results = results[0] if is_one else tuple(results)
        if self.request.cut_by == "keys":
            return arrays[-1], results
        return results if self.request.waits else (results, arrays[-1])


def plain_call(request: Request) -> Call:
    """Of one array, or for a dot product two."""
    return Call(*_plain_parts(request.listed_ops[0]), request)


def take_apart(
    x: Any, other: Any, where: Any, cuts: Any, request: Request
) -> tuple[Call, list[Any]]:
    made = as_one_map(x, other, where)
    slots, values = [], []
    for name, value in made.operands.items():
        if isinstance(value, Marked):
            role, items = value.role, [value.array]
        elif isinstance(value, (list, tuple)):
            if not value:
                raise empty_list(name)
            role, items = "item", list(value)
        else:
            is_scalar = isinstance(value, numbers.Real) or not hasattr(value, "shape")
            role, items = "scalar" if is_scalar else "array", [value]
        slots += [Slot(role, name)] * len(items)
        values += items
    if request.cut_by:
        slots.append(Slot("cuts", request.cut_by))
        values.append(cuts)
    if request.axis is not None:
        request = Request(request.ops, plain_axis(request.axis), *request[2:])
    return Call(made.expressions, tuple(slots), request), values


def plain_number(slot: Slot, value: Any) -> int | float:
    if not isinstance(value, numbers.Real):
        raise TypeError(
            f"`{slot.name}` is a {type(value).__name__}; an operand is an array, a number or a table"
        )
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def _result_of(op: Op, arrays: list[Any]) -> Any:
    if op.outputs == "stats":
        return Stats(arrays[-1], *arrays[:-1])
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def _flattened(results: Any) -> list[Any]:
    if not isinstance(results, tuple):
        return [results]
    if isinstance(results, Stats):  # PyTorch's opcheck needs a float first
        return [*results[1:], results.count]
    return [array for each in results for array in _flattened(each)]
