"""The operators: those that are built in, and the user's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from redux import _native

Outputs = Literal["value", "index", "value and index", "two values", "stats"]


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    code: int  # a redux_op
    outputs: Outputs = "value"
    inputs: int = 1
    needs_elements: bool = False  # NumPy has no answer for an empty input
    has_gradient: bool = True  # indices, counts and truths have none
    skips_nan: bool = False
    source: str | None = field(default=None, repr=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The code of a user's operator holds only in the process that defined it."""
        vars(self).update(state)
        if self.source is not None:
            vars(self).update(code=_native.define_operator(self.source, self.name))


class Operator:
    """An operator of your own, from CUDA source that defines `struct Operator`.

    Give it to `reduce`, `segment_reduce`, `Plan`, `explain` or `tune`. With `index`, those give
    the struct's value and its index. `name` is the file's name in the compiler's messages.
    """

    def __init__(self, source: str, name: str = "operator.cu", *, index: bool = False) -> None:
        outputs: Outputs = "value and index" if index else "value"
        self._op = Op(name, _native.define_operator(source, name), outputs, source=source)

    def __repr__(self) -> str:
        return f"<redux.Operator {self._op.name}>"


def _built_in() -> Iterator[Op]:
    for name, code, outputs, inputs, needs_elements, has_gradient, can_skip in _native.OPERATORS:
        traits = code, outputs, inputs, needs_elements, has_gradient
        yield Op(name, *traits)
        if can_skip:
            yield Op(f"nan{name}", *traits, skips_nan=True)


OPS = {op.name: op for op in _built_in()}


def op_of(given: str | Operator) -> Op:
    if isinstance(given, Operator):
        return given._op
    if not isinstance(given, str):
        raise TypeError(f"an operator is a name such as 'sum', or a redux.Operator, not {given!r}")
    if given not in OPS:
        raise ValueError(f"there is no operator {given!r}; use one of {', '.join(OPS)}")
    return OPS[given]


Operators = str | Operator | Sequence[str | Operator]


def ops_of(given: Operators) -> Op | tuple[Op, ...]:
    """A tuple, if the call is to give one."""
    if not isinstance(given, tuple | list):
        return op_of(given)  # type: ignore[arg-type]
    if not given:
        raise ValueError("name at least one operator")
    return tuple(op_of(each) for each in given)
