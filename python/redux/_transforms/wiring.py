"""Which of a call's results depend on which of its operands, and what their rules will read."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from redux._map_recipes import Request
from redux._operators import Op
from redux._transforms.call import Call
from redux._transforms.kit import Kit
from redux._transforms.slopes import Rule, rules_of


class Path(NamedTuple):
    """How one of a call's results depends on one of its operands."""

    place: int  # of the result, among the arrays that the call gives
    op: Op
    rule: Rule
    name: str
    other: str | None  # the operand that a dot product multiplies it by

    @property
    def reads_input(self) -> bool:
        return self.rule.reads_input or self.op.skips_nan


class Wiring(NamedTuple):
    paths: Sequence[Path] = ()
    read: Sequence[int] = ()  # places among the values and then the results
    refusal: str = ""  # the error for an input that needs a derivative, if we know none


def wiring_of(kit: Kit, call: Call, results: Sequence[Any]) -> Wiring:
    essence = Request(call.request.ops)  # the rest has no say, and may hold a tracer's symbols
    are_floats = tuple([kit.is_float(result) for result in results])
    return _wiring_of(Call(call.expressions, call.slots, essence), are_floats)


@functools.lru_cache(1024)
def _wiring_of(call: Call, are_floats: tuple[bool, ...]) -> Wiring:
    paths, names = [], itertools.cycle([each.strip() for each in call.expressions])
    for op, places in zip(call.ops, call.places(), strict=True):
        own = [next(names) for _ in range(op.inputs)]
        if not op.has_gradient or not any(are_floats[place] for place in places):
            continue
        if call.computes or op.source is not None:
            what = f"the map {', '.join(call.expressions)}" if call.computes else op.name
            return Wiring(
                refusal=f"redux knows no derivative of {what}, but an input needs one. Detach the "
                "input or stop its gradient, or else compute the values with the framework and "
                "reduce them with a built-in operator"
            )
        others: Sequence[str | None] = [None] if op.inputs == 1 else own[::-1]
        pairs = list(zip(own, others, strict=True))
        for place, rule in zip(places, rules_of(op), strict=True):
            paths += [Path(place, op, rule, *pair) for pair in pairs if rule]
    if not paths:
        return Wiring()

    read = {"where", *(path.name for path in paths if path.reads_input)}
    values = [k for k, (role, name) in enumerate(call.slots) if name in read or role == "cuts"]
    results = {path.place + path.rule.result_offset for path in paths if path.rule.reads_result}
    return Wiring(paths, [*values, *(len(call.slots) + place for place in results)])
