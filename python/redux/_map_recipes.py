"""The recipes of calls that have a map, a mask or several operators."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from redux._axes import Axis, reduced_axes
from redux._cache import Cache
from redux._dtypes import BY_CODE, FLOAT64, INT64, Dtype, dtype_of
from redux._frameworks import Framework
from redux._frameworks.base import MapRun, Signature
from redux._jobs import Options, check_order, job_for
from redux._launch import AlongAxes, Job
from redux._map_launch import MapLaunch, Operand, Sources, broadcast, promoted_dtype
from redux._map_operands import Kind, operands_of, signatures_of
from redux._map_runs import ByKey, MapRuns, OverList, by_index, by_key, side_outputs
from redux._modes import Mode
from redux._operators import Op
from redux._recipes import asked_dtype, check_has_elements, describe_out, over_segments, presented
from redux._spec import Spec


class Request(NamedTuple):
    """A call's arguments, but for its arrays."""

    ops: Op | tuple[Op, ...]
    axis: Axis = None
    dtype: Any = None  # or a tuple, with one for each operator
    keepdims: bool = False
    mode: Mode = None
    ddof: float = 0
    ord: float = 2
    each: bool = False
    cut_by: str = ""  # "offsets", "index" or "keys", for a call that has such an array
    segments: int = 0  # of an index
    waits: bool = True

    @property
    def listed_ops(self) -> tuple[Op, ...]:
        return self.ops if isinstance(self.ops, tuple) else (self.ops,)

    @property
    def dtypes(self) -> tuple[Any, ...]:
        """One for each operator."""
        count = len(self.listed_ops)
        if not isinstance(self.dtype, tuple):
            return (self.dtype,) * count
        if len(self.dtype) != count:
            raise ValueError(f"there are {count} operators, but {len(self.dtype)} dtypes")
        return self.dtype


# The arguments of make_map_recipe().
MapKey = tuple[
    Framework, tuple[str, ...], tuple[Kind, ...], Signature | None, Signature | None, Request
]


class MapRecipe(NamedTuple):
    run: MapRun
    launch: MapLaunch


def op_of_each_result(ops: tuple[Op, ...], expressions: int) -> list[Op]:
    """One operator serves every expression, and one expression every operator."""
    listed = list(ops)
    if len(listed) == 1:
        listed = listed * max(expressions if listed[0].inputs == 1 else expressions // 2, 1)
    needed = sum([op.inputs for op in listed])
    if needed != expressions and any(op.inputs != expressions for op in listed):
        if expressions == 1:
            raise ValueError(
                "dot takes two arrays; pass a map of two expressions, as in map('a', 'b', a=a, b=b)"
            )
        raise ValueError(f"the map has {expressions} expressions, but the operators take {needed}")
    return listed


def _element_dtype(ops: list[Op], result: int, sources: Sources, device: int) -> Dtype:
    """In which a user's operator takes the map's values. No size matters, and a tracer has none."""
    operands = [
        each._replace(role="array", spec=Spec(each.spec.dtype, (), ()), items=())
        if each.role in ("array", "list")
        else each._replace(spec=Spec.dense(each.spec.dtype, (1,) * len(each.spec.shape)))
        for each in sources.operands
        if each.name != "where"
    ]
    sources = Sources(sources.expressions, operands, AlongAxes([broadcast(operands)], (), False))
    jobs = [Job(op, FLOAT64, (), (0, 0)) for op in ops]
    return BY_CODE[MapLaunch.of(jobs, sources, device).call.element_dtype(result)]


def _jobs(
    framework: Framework,
    request: Request,
    sources: Sources,
    device: int,
    x: Signature,
    out: Signature | None,
) -> list[Job]:
    ops = op_of_each_result(request.listed_ops, len(sources.expressions))
    check_order(ops, request.ord)
    names = {each.name for each in sources.operands}
    computes = not names.issuperset(each.strip() for each in sources.expressions)
    jobs: list[Job] = []
    for op, named in zip(ops, itertools.cycle(request.dtypes)):
        of = promoted_dtype(sources.operands) or INT64
        dtype = asked_dtype(framework, op, x, out, named)
        if op.source is not None:
            of = _element_dtype(ops, len(jobs), sources, device)
        elif computes and of.kind != "f" and dtype is not None and dtype_of(dtype).kind == "f":
            of = dtype_of(dtype)
        number = AlongAxes([Spec(of, (), ())], (), False)
        converts = named is not None and not computes
        options = Options(dtype, request.mode, request.ddof, request.ord, converts)
        jobs.append(job_for(framework, op, number, device, options))
    return jobs


def _widest(framework: Framework, signatures: list[Signature]) -> Signature:
    """The array that decides what mixed precision makes of the call."""
    dtypes = [framework.describe(each)[0].dtype for each in signatures]
    ranks = [(dtype.kind == "f", dtype.itemsize) for dtype in dtypes]
    return signatures[ranks.index(max(ranks))]


def _presenter(
    framework: Framework, jobs: list[Job], is_one: bool
) -> Callable[[Any, list[Any]], Any]:
    """What gives each job its own arrays, as the caller expects them. It takes an input first."""
    if framework.finisher() is None and all(job.op.outputs in ("value", "index") for job in jobs):
        return (lambda _, made: made[0]) if is_one else (lambda _, made: tuple(made))

    def present(x: Any, made: list[Any]) -> Any:
        arrays = iter(made)
        each = [[next(arrays) for _ in job.results] for job in jobs]
        results = [
            presented(framework, job.op, x, own[0] if len(own) == 1 else tuple(own))
            for job, own in zip(jobs, each, strict=True)
        ]
        return results[0] if is_one else tuple(results)

    return present


def _runner(framework: Framework, launch: MapLaunch, is_one: bool, fills_out: bool) -> MapRun:
    fill, present = framework.map_runner(launch), _presenter(framework, launch.jobs, is_one)
    runs, finish = launch.sources.runs, framework.finisher() or (lambda _, result: result)
    has_flag = bool(side_outputs(runs))

    def run_by_key(arrays: list[Any], scalars: list[Any], _: Any) -> Any:
        *made, count = fill(arrays, scalars, None)
        length = framework.number_in(count)
        *made, keys = [framework.head(each, length) for each in made]
        return finish(arrays[0], keys), present(arrays[0], made)

    def run(arrays: list[Any], scalars: list[Any], out: Any) -> Any:
        made = fill(arrays, scalars, out if fills_out else None)
        if out is None:
            out = present(arrays[0], made[:-1] if has_flag else made)
        elif not fills_out:
            framework.assign(out, made[0])
        return (out, finish(arrays[0], made[-1])) if has_flag else out

    return run_by_key if isinstance(runs, ByKey) else run


def _over_list(request: Request, lists: list[Operand]) -> OverList:
    if request.axis is not None or request.keepdims or request.cut_by:
        raise TypeError(
            "a list is reduced whole, or with each=True; it has no axis, keepdims, segments or keys"
        )
    first = lists[0]
    for other in lists:
        if len(other.items) != len(first.items):
            raise ValueError(
                f"{first.name} has {len(first.items)} arrays, but {other.name} has {len(other.items)}"
            )
    return OverList([first.spec], len(first.items), bool(request.each))


def _runs(
    framework: Framework,
    request: Request,
    operands: list[Operand],
    device: int,
    cut_by: Signature | None,
) -> MapRuns:
    if lists := [each for each in operands if each.items]:
        return _over_list(request, lists)
    if request.each:
        raise TypeError("each=True is for a list of arrays; for one array, give an `axis`")
    whole = broadcast(operands)
    if cut_by is None:
        return AlongAxes([whole], reduced_axes(request.axis, len(whole.shape)), request.keepdims)
    cuts, other_device = framework.describe(cut_by)
    if other_device != device:
        raise ValueError(f"the arrays are on different GPUs: {device} and {other_device}")
    if request.cut_by == "keys":
        return by_key(whole, cuts, framework.nearest(INT64))
    if request.cut_by == "index":
        return by_index(whole, cuts, request.segments, request.waits)
    return over_segments(whole, cuts)


def settle(
    framework: Framework,
    expressions: tuple[str, ...],
    kinds: tuple[Kind, ...],
    cuts: Signature | None,
    out: Signature | None,
    request: Request,
) -> tuple[list[Job], Sources, int]:
    """What a call computes, from what, and on which GPU. Its sizes may be a tracer's symbols."""
    operands, device = operands_of(framework, kinds)
    sources = Sources(expressions, operands, _runs(framework, request, operands, device, cuts))
    widest = _widest(framework, signatures_of(kinds))
    return _jobs(framework, request, sources, device, widest, out), sources, device


def make_map_recipe(
    framework: Framework,
    expressions: tuple[str, ...],
    kinds: tuple[Kind, ...],
    cuts: Signature | None,
    out: Signature | None,
    request: Request,
    loads_kernels: bool = False,
) -> MapRecipe:
    jobs, sources, device = settle(framework, expressions, kinds, cuts, out, request)
    launch, runs = MapLaunch.of(jobs, sources, device), sources.runs
    is_one = len(launch.jobs) == 1 and not isinstance(request.ops, tuple)
    for job in launch.jobs:
        if isinstance(runs, AlongAxes):
            check_has_elements(job.op, runs)
        elif isinstance(runs, OverList) and not runs.each:
            check_has_elements(job.op, AlongAxes(runs.inputs, (0,), False))

    fills_out = False
    if out is not None:
        if not is_one:
            raise TypeError("this call gives several results, so it takes no `out`")
        spec = describe_out(framework, out, launch.jobs[0].op, launch.results[0], device)
        # Only along axes can the results lie apart.
        fills_out = isinstance(runs, AlongAxes) or (spec.is_contiguous() and not side_outputs(runs))
        launch = MapLaunch.of(launch.jobs, sources, device, spec) if fills_out else launch
    if loads_kernels:
        launch.call = launch.call.planned(device)
    return MapRecipe(_runner(framework, launch, is_one, fills_out), launch)


MAP_RECIPES = Cache(make_map_recipe, 8192)
LIST_RECIPES = Cache(make_map_recipe, 256)  # each is as long as its lists
