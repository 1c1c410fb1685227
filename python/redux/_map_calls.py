"""The calls that have a map, a mask or several operators."""

import numbers
import struct
from typing import Any, NamedTuple

from redux._axes import plain_axis
from redux._dtypes import FLOAT64, INT64, Dtype
from redux._frameworks import Framework, framework_of
from redux._kinds import check_kinds, signature_beside
from redux._map_recipes import MAP_RECIPES, Kind, MapKey, MapRecipe, Request
from redux._maps import Map, Table, as_map, joined

_SCALARS: dict[type, Dtype] = {float: FLOAT64, int: INT64, bool: INT64}


def _scalar_dtype(value: Any) -> Dtype | None:
    """Of any framework's number that is in the host's memory, or that stands for one."""
    if isinstance(value, numbers.Real):
        return INT64 if isinstance(value, numbers.Integral) else FLOAT64
    if isinstance(value, Map | str):
        raise TypeError(
            "an operand is an array, a number or a table; write the whole expression in one map"
        )
    return framework_of(type(value)).scalar_dtype(value)


class Arguments(NamedTuple):
    """A map's operands and mask, sorted for a call."""

    framework: Framework
    expressions: tuple[str, ...]
    kinds: tuple[Kind, ...]
    arrays: list[Any]
    scalars: list[Any]

    @staticmethod
    def of(x: Any, other: Any, where: Any) -> "Arguments":
        made: Map = as_map(x) if other is None else joined(x, other)
        if isinstance(where, Map | str | bool):
            raise TypeError(
                "`where` is an array of bools on the GPU; in a map, choose with c ? a : b"
            )
        operands = made.operands if where is None else {**made.operands, "where": where}
        framework: Framework | None = None
        kinds: list[Kind] = []
        arrays, scalars = [], []
        for name, value in operands.items():
            role = "mask" if name == "where" else "array"
            if type(value) is Table:
                role, value = "table", value.array
            elif role == "array" and (dtype := _SCALARS.get(type(value)) or _scalar_dtype(value)):
                kinds.append((name, "scalar", dtype))
                scalars.append(value)
                continue
            arrays.append(value)
            if framework is None:
                framework = framework_of(type(value))
                kinds.append((name, role, framework.signature(value, True)))
            else:
                kinds.append((name, role, signature_beside(framework, value, f"`{name}`", True)))
        if framework is None:
            raise TypeError("a map needs an array on a GPU among its operands")
        return Arguments(framework, made.expressions, tuple(kinds), arrays, scalars)

    @staticmethod
    def like(x: Any, where: Any, request: Request) -> "Arguments":
        """For a plan or a tuning run. A dot product is taken to get two inputs that are alike."""
        check_operands(x, where)
        ops = request.ops if isinstance(request.ops, tuple) else (request.ops,)
        is_paired = ops[0].inputs == 2 and len(as_map(x).expressions) == 1
        return Arguments.of(x, x if is_paired else None, where)

    def key(self, offsets: Any, out: Any, request: Request) -> MapKey:
        framework = self.framework
        cuts = None if offsets is None else signature_beside(framework, offsets, "`offsets`")
        to = None if out is None else signature_beside(framework, out, "`out`")
        if request.axis is not None and type(request.axis) is not int:
            request = request._replace(axis=plain_axis(request.axis))
        return framework, self.expressions, self.kinds, cuts, to, request

    def run(self, recipe: MapRecipe, offsets: Any, out: Any) -> Any:
        arrays = self.arrays if offsets is None else [*self.arrays, offsets]
        try:
            return recipe.run(arrays, self.scalars, out)
        except struct.error:
            raise ValueError("an integer scalar must fit in int64; pass a float") from None


def check_operands(x: Any, *others: Any) -> None:
    """As check_kinds() does, for all the arrays of a call that has failed."""
    values = [
        each for some in (x, *others) if some is not None for each in as_map(some).operands.values()
    ]
    for value in values:
        array = value.array if isinstance(value, Table) else value
        check_kinds(framework_of(type(array)), array)


def reduce_map(x: Any, other: Any, where: Any, offsets: Any, out: Any, request: Request) -> Any:
    try:
        arguments = Arguments.of(x, other, where)
        key = arguments.key(offsets, out, request)
        return arguments.run(MAP_RECIPES.get(key) or MAP_RECIPES.add(key), offsets, out)
    except Exception:
        check_operands(x, other, where, offsets, out)
        raise
