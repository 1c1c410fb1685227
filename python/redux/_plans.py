"""Plans, which do all their lookup and compiling when they are made, and what they chose."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from redux import _native
from redux._axes import Axis, plain_axis
from redux._calls import refuse_keywords
from redux._diversion import Directly, Diverted, is_compiling
from redux._dtypes import name_of
from redux._frameworks import Framework, framework_of
from redux._frameworks.base import Signature
from redux._kinds import check_kinds, require_same_kind, signature_beside
from redux._launch import Job, Launch
from redux._map_calls import Arguments, check_operands
from redux._map_recipes import MapKey, MapRecipe, Request, make_map_recipe
from redux._maps import COMPOUND
from redux._modes import Mode, mode_of
from redux._operators import Operators, ops_of
from redux._ranges import check_in_range, largest, plainly
from redux._recipes import Recipe, make_axis_recipe, recipe_into
from redux._transforms import reduce_transformed

Loader = Callable[[Launch], _native.Call]


@dataclass(frozen=True, repr=False)
class Choice:
    """The kernel of a call, and where it came from. Print it."""

    problem: str
    config: dict[str, int | str]
    match: str  # one of the manual's, from "same_shape" to "built_in_rule"
    source: str  # the table that held the winner or predictor, "shipped", or ""
    reason: str

    def __repr__(self) -> str:
        config = ", ".join(f"{name} {value}" for name, value in self.config.items())
        source = f" ({self.source})" if self.source else ""
        return f"{self.problem}\n  config: {config}\n  why: {self.reason}{source}"


def _at(shape: str, mode: str) -> str:
    return f"at {shape}" if mode == "repeatable" else f"at {shape}, {mode}"


def is_map_call(x: Any, op: Operators, where: Any) -> bool:
    return type(x) in COMPOUND or where is not None or isinstance(op, tuple | list)


def recipe_for(x: Any, request: Request, load: Loader | None = None) -> Recipe:
    """An operator of two arrays is taken to get two that are laid out alike."""
    framework, signature = _described(x)
    other = signature if request.listed_ops[0].inputs == 2 else None
    return _recipe(framework, signature, other, request, load)


def _described(x: Any) -> tuple[Framework, Signature]:
    with Directly():
        framework = framework_of(type(x))
        framework.check_kind(x)
        return framework, framework.signature(x, True)


def _recipe(
    framework: Framework, x: Signature, y: Signature | None, request: Request, load: Loader | None
) -> Recipe:
    _, axis, dtype, keepdims, mode, ddof, ord, *_ = request
    options = plain_axis(axis), dtype, keepdims, mode, ddof, ord
    return make_axis_recipe(framework, x, y, None, request.listed_ops[0], *options, load)


class Plan:
    """A reduction with its kernels loaded, for arrays of the dtype, shape, strides and GPU of `x`.

    It keeps no hold on `x`. Run it as `plan(x)` or `plan(x, out=y)`, and for "dot" as `plan(x, y)`.
    With a map or a mask, run it with others that are like them: `plan(x, where=mask)`. With a shape
    as `up_to`, it serves every shape from that of `x` up to that one.
    """

    _most_others = 64  # signatures that it remembers, besides its own

    def __new__(
        cls,
        x: Any,
        op: Operators = "sum",
        *_: Any,
        where: Any = None,
        each: bool = False,
        up_to: Any = None,
        **__: Any,
    ) -> "Plan":
        if each or is_map_call(x, op, where):
            return super().__new__(_MapPlan)
        return super().__new__(cls if up_to is None else _RangePlan)

    def __init__(
        self,
        x: Any,
        op: Operators = "sum",
        axis: Axis = None,
        *,
        dtype: Any = None,
        keepdims: bool = False,
        mode: Mode = None,
        exact: bool = False,
        ddof: float = 0,
        ord: float = 2,
        where: Any = None,
        each: bool = False,
        up_to: int | Sequence[int] | None = None,
        **others: NoReturn,
    ) -> None:
        if others:
            refuse_keywords("Plan", others)
        mode = mode_of(mode, exact)
        self._request = Request(ops_of(op), axis, dtype, keepdims, mode, ddof, ord, each)
        self._up_to: Any = up_to
        self._prepare(x, where)

    def _prepare(self, x: Any, where: Any) -> None:
        self._recipe = recipe_for(x, self._request, self._load)
        self._kind, (self._framework, self._signature) = type(x), _described(x)
        dtype, shape, _ = self._recipe.launch.runs.inputs[0]
        self._outline = dtype.name, shape, shape
        self._op = self._request.listed_ops[0]
        self._takes_two = self._op.inputs == 2
        self._others: dict[tuple[Signature | None, ...], Recipe] = {}

    def _load(self, launch: Launch) -> _native.Call:
        return launch.call.planned(launch.call, launch.device)

    def __call__(self, x: Any, y: Any = None, /, *, out: Any = None, where: Any = None) -> Any:
        if where is not None:
            raise TypeError("this plan was made with no `where`; make one with a mask like this")
        try:
            try:
                if not is_compiling():
                    if type(x) is not self._kind:
                        require_same_kind(self._framework, x, "this array")
                    signature = self._framework.signature(x, True)
                    if signature == self._signature and y is out is None and not self._takes_two:
                        return self._recipe.run(x, None, None)
                    return self._recipe_beside(signature, y, out).run(x, y, out)
            except Exception:
                check_kinds(x, y, out)
                raise
        except Diverted:
            pass
        self._check_outline(x)
        return reduce_transformed(x, y, None, None, out, self._request)

    def _check_outline(self, x: Any) -> None:
        """A transform chooses the strides, and a tracer's sizes may be symbols."""
        dtype, least, most = self._outline
        shape = tuple(x.shape)
        is_between = len(shape) == len(least) and all(
            [a <= size <= b for a, size, b in zip(least, shape, most, strict=True)]
        )
        if name_of(x.dtype) != dtype or not is_between:
            shapes = f"the shape {least}" if least == most else f"shapes from {least} up to {most}"
            raise ValueError(
                f"the plan is for {dtype} of {shapes}, but this is {name_of(x.dtype)} of shape {shape}"
            )

    def _recipe_beside(self, x: Signature, y: Any, out: Any) -> Recipe:
        beside = None if y is None else signature_beside(self._framework, y, "this array")
        to = None if out is None else signature_beside(self._framework, out, "`out`")
        return self._others.get((x, beside, to)) or self._add(x, beside, to)

    def _add(self, x: Signature, y: Signature | None, out: Signature | None) -> Recipe:
        if (y is not None) != self._takes_two:
            raise TypeError(f"this plan takes {'two arrays' if y is None else 'one array'}")
        if out:  # mixed precision has no say then
            launch = self._recipe_of(x, y, self._recipe.launch.job.results[0]).launch
            recipe = recipe_into(self._framework, launch, out)
        else:
            recipe = self._recipe_of(x, y, self._request.dtype)
        if len(self._others) >= self._most_others:
            self._others.clear()
        return self._others.setdefault((x, y, out), recipe)

    def _recipe_of(self, x: Signature, y: Signature | None, dtype: Any) -> Recipe:
        """Arrays like the plan's may differ in whether they are autocast."""
        framework = self._framework
        wanted = framework.describe(self._signature)
        for given in map(framework.describe, filter(None, (x, y))):
            if given[1] != wanted[1] or not given[0].is_like(wanted[0]):
                raise ValueError(
                    f"the plan is for {wanted[0]} on GPU {wanted[1]}, but this is {given[0]} on GPU "
                    f"{given[1]}; make a plan for each"
                )
        is_cast_alike = framework.cast(self._op, x) is framework.cast(self._op, self._signature)
        if dtype is not None or is_cast_alike:
            return self._recipe
        return _recipe(framework, x, y, self._request, self._load)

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
        call, op = self._recipe.launch.call, self._recipe.launch.job.op
        (dtype, *others), (config, *origin) = call.labels(), call.choice()
        return Choice(f"{op.name} {dtype} {_at(*others)}", json.loads(config), *origin)


class _RangePlan(Plan):
    _most_others = 8192

    def _prepare(self, x: Any, where: Any) -> None:
        self._ranges: dict[Job, _native.Call] = {}  # autocast makes a second
        super()._prepare(x, where)
        self._outline = *self._outline[:2], self._most.runs.inputs[0].shape

    def _load(self, launch: Launch) -> _native.Call:
        if not self._ranges:
            self._least, self._most = launch, largest(launch, self._up_to)
        if launch.job not in self._ranges:
            least, most = (
                plainly(Launch.of(launch.job, end.runs, end.device))
                for end in (self._least, self._most)
            )
            self._ranges[launch.job] = least.planned(most, launch.device)
        check_in_range(launch, self._least, self._most)
        return plainly(launch).within(self._ranges[launch.job])

    def _recipe_of(self, x: Signature, y: Signature | None, dtype: Any) -> Recipe:
        return _recipe(self._framework, x, y, self._request._replace(dtype=dtype), self._load)


class _MapPlan(Plan):
    def _prepare(self, x: Any, where: Any) -> None:
        if self._up_to is not None:
            raise TypeError(
                "a plan of a map, a mask or a list has one shape, so it takes no `up_to`"
            )
        with Directly():
            self._key = Arguments.like(x, where, self._request).key(None, None, self._request)
        self._map_recipe = make_map_recipe(*self._key, True)
        self._recipes: dict[MapKey, MapRecipe] = {self._key: self._map_recipe}

    def __call__(self, x: Any, y: Any = None, /, *, out: Any = None, where: Any = None) -> Any:
        try:
            if not is_compiling():
                return self._run(x, y, out, where)
        except Diverted:
            pass
        return reduce_transformed(x, y, where, None, out, self._request)

    def _run(self, x: Any, y: Any, out: Any, where: Any) -> Any:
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
        if len(self._recipes) >= self._most_others:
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
    ddof: float = 0,
    ord: float = 2,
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
        ord=ord,
        where=where,
        each=each,
    ).explain()
