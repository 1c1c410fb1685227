"""The calls that have a map, a mask, several operators, a list, an index or keys."""

import numbers
import operator
import struct
from typing import Any, NamedTuple

from redux._axes import plain_axis
from redux._dtypes import FLOAT64, INT64, Dtype
from redux._frameworks import Framework, framework_of
from redux._kinds import check_kinds, signature_beside, signatures_in
from redux._map_operands import Kind
from redux._map_recipes import LIST_RECIPES, MAP_RECIPES, MapKey, MapRecipe, Request
from redux._maps import Map, Marked, as_map, joined

_SCALARS: dict[type, Dtype] = {float: FLOAT64, int: INT64, bool: INT64}


def _scalar_dtype(value: Any) -> Dtype | None:
    """Of any framework's number that is in the host's memory, or that stands for one."""
    if isinstance(value, numbers.Real):
        return INT64 if isinstance(value, numbers.Integral) else FLOAT64
    if isinstance(value, (Map, str)):
        raise TypeError(
            "an operand is an array, a number or a table; write the whole expression in one map"
        )
    return framework_of(type(value)).scalar_dtype(value)


def as_one_map(x: Any, other: Any, where: Any) -> Map:
    """A call's inputs, with its mask as the operand `where`."""
    made = as_map(x) if other is None else joined(x, other)
    if where is None:
        return made
    if isinstance(where, (Map, str, bool)):
        raise TypeError("`where` is an array of bools on the GPU; in a map, choose with c ? a : b")
    return Map(made.expressions, {**made.operands, "where": where})


def empty_list(name: str) -> ValueError:
    return ValueError(f"the list {name} is empty; it needs an array, which may have no elements")


class Arguments(NamedTuple):
    """A map's operands and mask, sorted for a call."""

    framework: Framework
    expressions: tuple[str, ...]
    kinds: tuple[Kind, ...]
    arrays: list[Any]  # with each list's in its place
    scalars: list[Any]
    has_lists: bool

    @staticmethod
    def of(x: Any, other: Any, where: Any) -> "Arguments":
        made = as_one_map(x, other, where)
        framework: Framework | None = None
        kinds: list[Kind] = []
        arrays: list[Any] = []
        scalars, has_lists = [], False
        for name, value in made.operands.items():
            role = "mask" if name == "where" else "array"
            if isinstance(value, (list, tuple)) and type(value) is not Marked:
                if not value:
                    raise empty_list(name)
                framework, has_lists = framework or framework_of(type(value[0])), True
                kinds.append(
                    (
                        name,
                        "list" if role == "array" else "mask_list",
                        signatures_in(framework, value, name),
                    )
                )
                arrays += value
                continue
            if type(value) is Marked:
                value, role = value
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
        return Arguments(framework, made.expressions, tuple(kinds), arrays, scalars, has_lists)

    @staticmethod
    def like(x: Any, where: Any, request: Request) -> "Arguments":
        """For a plan or a tuning run. A dot product is taken to get two inputs that are alike."""
        check_operands(x, where)
        is_paired = request.listed_ops[0].inputs == 2 and len(as_map(x).expressions) == 1
        return Arguments.of(x, x if is_paired else None, where)

    def key(self, cut_by: Any, out: Any, request: Request) -> MapKey:
        framework = self.framework
        cuts = (
            None if cut_by is None else signature_beside(framework, cut_by, f"`{request.cut_by}`")
        )
        to = None if out is None else signature_beside(framework, out, "`out`")
        if request.axis is not None and type(request.axis) is not int:
            request = request._replace(axis=plain_axis(request.axis))
        if type(request.segments) is not int:
            request = request._replace(segments=operator.index(request.segments))
        return framework, self.expressions, self.kinds, cuts, to, request

    def run(self, recipe: MapRecipe, cut_by: Any, out: Any) -> Any:
        arrays = self.arrays if cut_by is None else [*self.arrays, cut_by]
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
        if isinstance(value, list | tuple) and not isinstance(value, Marked):
            continue  # signatures_in() has named any such item
        check_kinds(value.array if isinstance(value, Marked) else value)


def reduce_map(x: Any, other: Any, where: Any, cut_by: Any, out: Any, request: Request) -> Any:
    try:
        arguments = Arguments.of(x, other, where)
        key = arguments.key(cut_by, out, request)
        recipes = LIST_RECIPES if arguments.has_lists else MAP_RECIPES
        return arguments.run(recipes.get(key) or recipes.add(key), cut_by, out)
    except Exception:
        check_operands(x, other, where, cut_by, out)
        raise
