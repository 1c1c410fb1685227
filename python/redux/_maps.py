"""Maps: expressions over named operands, which stand wherever an array does."""

from typing import Any, NamedTuple


class Marked(NamedTuple):
    """An array of a map that is not read element by element."""

    array: Any
    role: str  # "table", or "device_scalar"


class Map:
    """What `redux.map` gives. It computes nothing until it is reduced."""

    __slots__ = ("expressions", "operands")

    def __init__(self, expressions: tuple[str, ...], operands: dict[str, Any]) -> None:
        self.expressions, self.operands = expressions, operands

    def __repr__(self) -> str:
        return f"<redux.Map {', '.join([repr(each) for each in self.expressions])} of {', '.join(self.operands)}>"


# The inputs that are more than one array.
COMPOUND = frozenset((Map, list, tuple))


def map(*expressions: str, **operands: Any) -> Map:
    """Expressions of CUDA C++ over the operands' names and `i`, the index along the run.

        redux.mean(redux.map("(a - b) * (a - b)", a=a, b=b))

    An operand is an array, a list of arrays, a number or a `table`. Arrays are broadcast by NumPy's rules. With
    several expressions, a reduction gives a tuple, all from one read.
    """
    for each in expressions:
        if not isinstance(each, str):
            raise TypeError(
                f"an expression is a string, not a {type(each).__name__}; write map('a', 'a * b', a=x, b=y)"
            )
    if not expressions:
        raise TypeError("a map needs an expression")
    if "where" in operands:
        raise TypeError("give `where=` to the reduction, not to its map")
    return Map(expressions, operands)


def table(array: Any) -> Marked:
    """Marks a 1-D array that a map's expressions index, as in "x[col]".

    An index outside it reads nothing, and gives NaN, or for integers 0.
    """
    return Marked(array, "table")


def as_map(x: Any, name: str = "x") -> Map:
    """An array is the map that only names it."""
    return x if isinstance(x, Map) else Map((name,), {name: x})


def joined(x: Any, y: Any) -> Map:
    """The two inputs of a dot product, as one map of two expressions."""
    first, second = as_map(x, "first_input"), as_map(y, "second_input")
    if len(first.expressions) != 1 or len(second.expressions) != 1:
        raise ValueError("each map of a dot product has one expression")
    for name in first.operands.keys() & second.operands.keys():
        if not _is_same(first.operands[name], second.operands[name]):
            raise ValueError(f"the two maps give different operands the name {name}; rename one")
    return Map(first.expressions + second.expressions, first.operands | second.operands)


def _is_same(a: Any, b: Any) -> bool:
    if isinstance(a, Marked) and isinstance(b, Marked):
        return a.array is b.array
    return a is b or (isinstance(a, int | float) and type(a) is type(b) and a == b)


def rank_of(*inputs: Any) -> int:
    """Of what these arrays and maps broadcast to. A list counts as joined."""
    operands = [each for some in inputs for each in as_map(some).operands.values()]
    return max(
        1 if type(each) in COMPOUND else len(getattr(each, "shape", ())) for each in operands
    )
