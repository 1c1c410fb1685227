"""Plans, which do all their lookup and compiling when they are made, and what they chose."""

import json
from dataclasses import dataclass
from typing import Any, NoReturn

from redux._axes import Axis, plain_axis
from redux._frameworks import framework_of
from redux._frameworks.base import Signature
from redux._kinds import check_kinds, require_same_kind, signature_beside
from redux._map_calls import Arguments, check_operands
from redux._map_recipes import MapKey, MapRecipe, Request, make_map_recipe
from redux._maps import COMPOUND
from redux._modes import Mode, mode_of
from redux._operators import Operator, Operators, op_of, ops_of
from redux._recipes import Recipe, make_axis_recipe, recipe_into

_MOST_OTHERS = 64  # signatures that a plan remembers, besides its own


@dataclass(frozen=True, repr=False)
class Choice:
    """The kernel of a call, and where it came from. Print it."""

    problem: str
    config: dict[str, int | str]
    match: str  # one of the manual's, from "same_shape" to "built_in_rule"
    source: str  # the table that held the winner, "shipped", or ""
    reason: str

    def __repr__(self) -> str:
        config = ", ".join(f"{name} {value}" for name, value in self.config.items())
        source = f" ({self.source})" if self.source else ""
        return f"{self.problem}\n  config: {config}\n  why: {self.reason}{source}"


def _at(shape: str, mode: str) -> str:
    return f"at {shape}" if mode == "repeatable" else f"at {shape}, {mode}"


def is_map_call(x: Any, op: Operators, where: Any) -> bool:
    return type(x) in COMPOUND or where is not None or isinstance(op, tuple | list)


def recipe_for(
    x: Any,
    op: str | Operator,
    axis: Axis,
    dtype: Any,
    keepdims: bool = False,
    mode: Mode = None,
    ddof: int = 0,
    loads_kernels: bool = False,
) -> Recipe:
    """An operator of two arrays is taken to get two that are laid out alike."""
    framework, chosen = framework_of(type(x)), op_of(op)
    framework.check_kind(x)
    signature = framework.signature(x, True)
    other = signature if chosen.inputs == 2 else None
    axis = plain_axis(axis)
    return make_axis_recipe(
        framework, signature, other, None, chosen, axis, dtype, keepdims, mode, ddof, loads_kernels
    )


class Plan:
    """A reduction with its kernels loaded, for arrays of the dtype, shape, strides and GPU of `x`.

    It keeps no hold on `x`. Run it as `plan(x)` or `plan(x, out=y)`, and for "dot" as `plan(x, y)`.
    With a map or a mask, run it with others that are like them: `plan(x, where=mask)`.
    """

    def __new__(
        cls,
        x: Any,
        op: Operators = "sum",
        *_: Any,
        where: Any = None,
        each: bool = False,
        **__: Any,
    ) -> "Plan":
        return super().__new__(_MapPlan if each or is_map_call(x, op, where) else cls)

    def __init__(
        self,
        x: Any,
        op: Any = "sum",
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        mode: Mode = None,
        exact: bool = False,
        ddof: int = 0,
        where: Any = None,
        each: bool = False,
    ) -> None:
        mode = mode_of(mode, exact)
        self._recipe = recipe_for(x, op, axis, dtype, keepdims, mode, ddof, loads_kernels=True)
        self._framework, self._op = framework_of(type(x)), op_of(op)
        self._kind, self._signature = type(x), self._framework.signature(x, True)
        self._takes_two = self._op.inputs == 2
        self._options = plain_axis(axis), dtype, keepdims, mode, ddof
        self._others: dict[tuple[Signature | None, ...], Recipe] = {}

    def __call__(self, x: Any, y: Any = None, /, *, out: Any = None, where: Any = None) -> Any:
        if where is not None:
            raise TypeError("this plan was made with no `where`; make one with a mask like this")
        try:
            if type(x) is not self._kind:
                require_same_kind(self._framework, x, "this array")
            signature = self._framework.signature(x, True)
            if signature == self._signature and y is out is None and not self._takes_two:
                return self._recipe.run(x, None, None)
            beside = None if y is None else signature_beside(self._framework, y, "this array")
            to = None if out is None else signature_beside(self._framework, out, "`out`")
            key = signature, beside, to
            return (self._others.get(key) or self._add(*key)).run(x, y, out)
        except Exception:
            check_kinds(self._framework, x, y, out)
            raise

    def _add(self, x: Signature, y: Signature | None, out: Signature | None) -> Recipe:
        """Arrays like the plan's may differ in whether they need a gradient, or are autocast."""
        if (y is not None) != self._takes_two:
            raise TypeError(f"this plan takes {'two arrays' if y is None else 'one array'}")
        for each in filter(None, (x, y)):
            self._check(each)
        framework, recipe = self._framework, self._recipe
        if out:  # mixed precision has no say then
            recipe = recipe_into(framework, recipe.launch, out)
        elif framework.cast(self._op, x) is not framework.cast(self._op, self._signature):
            recipe = make_axis_recipe(framework, x, y, None, self._op, *self._options, True)
        if len(self._others) >= _MOST_OTHERS:
            self._others.clear()
        return self._others.setdefault((x, y, out), recipe)

    def _check(self, signature: Signature) -> None:
        given, wanted = map(self._framework.describe, (signature, self._signature))
        if given[1] != wanted[1] or not given[0].is_like(wanted[0]):
            raise ValueError(
                f"the plan is for {wanted[0]} on GPU {wanted[1]}, but this is {given[0]} on GPU "
                f"{given[1]}; make a plan for each"
            )
        if self._recipe.launch.job.has_gradient:
            self._framework.check_no_gradient(signature)

    def __copy__(self) -> "Plan":
        return self

    def __deepcopy__(self, _: object) -> "Plan":
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a redux.Plan holds kernels that this process has loaded, so it cannot be pickled; make "
            "one in each process"
        )

    def explain(self) -> Choice:
        call = self._recipe.launch.call
        (dtype, *others), (config, *origin) = call.labels(), call.choice()
        return Choice(f"{self._op.name} {dtype} {_at(*others)}", json.loads(config), *origin)


class _MapPlan(Plan):
    def __init__(
        self,
        x: Any,
        op: Operators = "sum",
        axis: Axis = None,
        *,
        where: Any = None,
        mode: Mode = None,
        exact: bool = False,
        **options: Any,
    ) -> None:
        self._request = Request(ops_of(op), axis, mode=mode_of(mode, exact), **options)
        self._key = Arguments.like(x, where, self._request).key(None, None, self._request)
        self._map_recipe = make_map_recipe(*self._key, True)
        self._recipes: dict[MapKey, MapRecipe] = {self._key: self._map_recipe}

    def __call__(self, x: Any, y: Any = None, /, *, out: Any = None, where: Any = None) -> Any:
        try:
            arguments = Arguments.of(x, y, where)
            key = arguments.key(None, out, self._request)
            return arguments.run(self._recipes.get(key) or self._add_map(key), None, out)
        except Exception:
            check_operands(x, y, where, out)
            raise

    def _add_map(self, key: MapKey) -> MapRecipe:
        given, wanted = make_map_recipe(*key).launch, self._map_recipe.launch
        if given.device != wanted.device or not given.sources.is_like(wanted.sources):
            raise ValueError(
                f"the plan is for {wanted.sources} on GPU {wanted.device}, but this is "
                f"{given.sources} on GPU {given.device}"
                f"{given.sources.first_difference(wanted.sources)}; make a plan for each"
            )
        if len(self._recipes) >= _MOST_OTHERS:
            self._recipes.clear()
        return self._recipes.setdefault(key, make_map_recipe(*key, True))

    def explain(self) -> Choice:
        call = self._map_recipe.launch.call
        config, *origin = call.choice()
        return Choice(f"{call.text()}, {_at(*call.labels()[1:])}", json.loads(config), *origin)


def explain(
    x: Any,
    op: Operators = "sum",
    axis: Axis = None,
    *,
    dtype: Any = None,
    keepdims: bool = False,
    mode: Mode = None,
    exact: bool = False,
    ddof: int = 0,
    where: Any = None,
    each: bool = False,
) -> Choice:
    """Which kernel a call would run, and why."""
    return Plan(
        x,
        op,
        axis,
        dtype=dtype,
        keepdims=keepdims,
        mode=mode,
        exact=exact,
        ddof=ddof,
        where=where,
        each=each,
    ).explain()
