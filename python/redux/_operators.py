"""The operators: those that are built in, and the user's own."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from redux import _native

Outputs = Literal["value", "index", "value and index", "two values", "stats"]


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    code: int  # a redux_op
    then: str | None = None  # the operator that combines its results, if one can
    outputs: Outputs = "value"
    needs_elements: bool = False  # NumPy has no answer for an empty input
    wraps: bool = False  # it adds or multiplies integers as integers
    inputs: int = 1
    skips_nan: bool = False
    source: str | None = field(default=None, repr=False)
    has_gradient: bool = True  # indices, counts and truths have none

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The code of a user's operator holds only in the process that defined it."""
        vars(self).update(state)
        if self.source is not None:
            vars(self).update(code=_native.define_operator(self.source, self.name))

    @property
    def is_ordered(self) -> bool:
        """Whether it sees the elements' indices."""
        return self.source is not None or self.outputs == "index"


class Operator:
    """An operator of your own, from CUDA source that defines `struct Operator`.

    Give it to `reduce`, `segment_reduce`, `Plan`, `explain` or `tune`. With `index`, those give
    the struct's value and its index. `name` is the file's name in the compiler's messages.
    """

    def __init__(self, source: str, name: str = "operator.cu", *, index: bool = False) -> None:
        outputs: Outputs = "value and index" if index else "value"
        self._op = Op(name, _native.define_operator(source, name), None, outputs, source=source)

    def __repr__(self) -> str:
        return f"<redux.Operator {self._op.name}>"


_CAN_SKIP_NAN = (
    Op("sum", 0, "sum", wraps=True),
    Op("min", 1, "min", needs_elements=True),
    Op("max", 2, "max", needs_elements=True),
    Op("argmin", 3, outputs="index", needs_elements=True, has_gradient=False),
    Op("argmax", 4, outputs="index", needs_elements=True, has_gradient=False),
    Op("prod", 5, wraps=True),  # a part's product could overflow where the whole does not
    Op("asum", 12, "sum", wraps=True),
    Op("absmax", 13, "max"),
    Op("sumsq", 14, "sum", wraps=True),
    Op("norm", 15, "norm"),
    Op("dot", 16, "sum", wraps=True, inputs=2),
    Op("mean", 17, "mean"),
    Op("var", 18),
    Op("std", 19),
    Op("logsumexp", 20, "logsumexp"),
    Op("minmax", 21, outputs="two values", needs_elements=True),
    Op("stats", 22, outputs="stats"),
)

_OTHERS = (
    Op("all", 6, "all", has_gradient=False),
    Op("any", 7, "any", has_gradient=False),
    Op("bit_and", 8, "bit_and"),
    Op("bit_or", 9, "bit_or"),
    Op("bit_xor", 10, "bit_xor"),
    Op("count_nonzero", 11, "sum", has_gradient=False),
)


def _skipping_nan(op: Op) -> Op:
    # A part of nothing but NaN gives NaN for these, and parts' means would count unequally.
    then = {"min": "nanmin", "max": "nanmax", "mean": None}.get(op.then or "", op.then)
    return replace(op, name=f"nan{op.name}", then=then, skips_nan=True)


OPS = {op.name: op for op in (*_CAN_SKIP_NAN, *_OTHERS, *map(_skipping_nan, _CAN_SKIP_NAN))}


def op_of(given: str | Operator) -> Op:
    if isinstance(given, Operator):
        return given._op
    if not isinstance(given, str):
        raise TypeError(f"an operator is a name such as 'sum', or a redux.Operator, not {given!r}")
    if given not in OPS:
        raise ValueError(f"there is no operator {given!r}; use one of {', '.join(OPS)}")
    return OPS[given]
