"""The operators: those that are built in, and the user's own."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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

    @property
    def plain_name(self) -> str:
        return self.name.removeprefix("nan") if self.skips_nan else self.name

    @property
    def tuners_name(self) -> str:
        """A value with its index comes from the kernel of the index."""
        return re.sub(r"(min|max)_with_index", r"arg\1", self.name)

    @property
    def spelling(self) -> str:
        """A text from which any process can make it again."""
        return self.name if self.source is None else f"{self.outputs}\n{self.name}\n{self.source}"

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The code of a user's operator holds only in the process that defined it."""
        vars(self).update(state)
        if self.source is not None:
            vars(self).update(code=_native.define_operator(self.source, self.name))


@functools.cache
def own_op(outputs: Outputs, name: str, source: str) -> Op:
    return Op(name, _native.define_operator(source, name), outputs, source=source)


class Operator:
    """An operator of your own, from CUDA source that defines `struct Operator`.

    Give it to `reduce`, `segment_reduce`, `Plan`, `explain` or `tune`. With `index`, those give
    the struct's value and its index. `name` is the file's name in the compiler's messages.
    """

    def __init__(self, source: str, name: str = "operator.cu", *, index: bool = False) -> None:
        self._op = own_op("value and index" if index else "value", name, source)

    def __repr__(self) -> str:
        return f"<redux.Operator {self._op.name}>"


def _built_in() -> Iterator[Op]:
    for name, code, outputs, inputs, needs_elements, has_gradient, can_skip in _native.OPERATORS:
        forms = [op := Op(name, code, outputs, inputs, needs_elements, has_gradient)]
        if outputs == "index":
            both = f"{name.removeprefix('arg')}_with_index"
            forms.append(replace(op, name=both, outputs="value and index", has_gradient=True))
        yield from forms
        if can_skip:
            yield from (replace(form, name=f"nan{form.name}", skips_nan=True) for form in forms)


OPS = {op.name: op for op in _built_in()}


def op_spelled(spelling: str) -> Op:
    return OPS.get(spelling) or own_op(*spelling.split("\n", 2))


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
