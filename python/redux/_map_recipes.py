"""The recipes of calls that have a map, a mask or several operators."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from redux._axes import Axis, reduced_axes
from redux._cache import Cache
from redux._dtypes import BY_CODE, FLOAT64, INT64, Dtype, dtype_of
from redux._frameworks import Framework
from redux._frameworks.base import MapRun, Signature
from redux._jobs import job_for
from redux._launch import AlongAxes, Job, Runs
from redux._map_launch import MapLaunch, Operand, Sources, broadcast, promoted_dtype
from redux._operators import Op
from redux._recipes import asked_dtype, check_has_elements, describe_out, over_segments, presented
from redux._spec import Spec


class Request(NamedTuple):
    """A call's arguments, but for its arrays."""

    ops: Op | tuple[Op, ...]
    axis: Axis = None
    dtype: Any = None
    keepdims: bool = False
    exact: bool = False
    ddof: int = 0


# An operand's name and role, and its signature or, for a scalar, its dtype.
Kind = tuple[str, str, Any]


# The arguments of make_map_recipe().
MapKey = tuple[
    Framework, tuple[str, ...], tuple[Kind, ...], Signature | None, Signature | None, Request
]


class MapRecipe(NamedTuple):
    run: MapRun
    launch: MapLaunch


def _operands(framework: Framework, kinds: Sequence[Kind]) -> tuple[list[Operand], int]:
    """And the GPU that they are all on."""
    operands, devices = [], {}
    for name, role, kind in kinds:
        if role == "scalar":
            operands.append(
                Operand(name, framework.scalar_role, Spec(framework.nearest(kind), (), ()))
            )
            continue
        try:
            spec, devices[name] = framework.describe(kind)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        if role == "mask" and spec.dtype.kind != "b":
            raise TypeError(f"`where` is of {spec.dtype}, but a mask is of bool; pass `mask != 0`")
        operands.append(Operand(name, role, spec))
    if len(set(devices.values())) > 1:
        places = ", ".join(f"{name} on {device}" for name, device in devices.items())
        raise ValueError(f"the arrays are on different GPUs: {places}")
    return operands, next(iter(devices.values()))


def _op_of_each_result(ops: Op | tuple[Op, ...], expressions: int) -> list[Op]:
    """One operator serves every expression, and one expression every operator."""
    listed = list(ops) if isinstance(ops, tuple) else [ops]
    if len(listed) == 1:
        listed *= max(expressions // listed[0].inputs, 1)
    needed = sum(op.inputs for op in listed)
    if needed != expressions and any(op.inputs != expressions for op in listed):
        raise ValueError(f"the map has {expressions} expressions, but the operators take {needed}")
    return listed


def _element_dtype(ops: list[Op], result: int, sources: Sources, device: int) -> Dtype:
    """In which a user's operator takes the map's values."""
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
    ops = _op_of_each_result(request.ops, len(sources.expressions))
    names = {each.name for each in sources.operands}
    computes = not names.issuperset(each.strip() for each in sources.expressions)
    jobs: list[Job] = []
    for op in ops:
        of = promoted_dtype(sources.operands) or INT64
        dtype = asked_dtype(framework, op, x, out, request.dtype)
        if op.source is not None:
            of = _element_dtype(ops, len(jobs), sources, device)
        elif computes and of.kind != "f" and dtype is not None and dtype_of(dtype).kind == "f":
            of = dtype_of(dtype)
        number = AlongAxes([Spec(of, (), ())], (), False)
        jobs.append(job_for(framework, op, number, device, dtype, request.exact, request.ddof))
    return jobs


def _widest(framework: Framework, signatures: list[Signature]) -> Signature:
    """The array that decides what mixed precision makes of the call."""
    dtypes = [framework.describe(each)[0].dtype for each in signatures]
    ranks = [(dtype.kind == "f", dtype.itemsize) for dtype in dtypes]
    return signatures[ranks.index(max(ranks))]


def _presenter(framework: Framework, launch: MapLaunch, fill: MapRun, is_one: bool) -> MapRun:
    """Gives each job its own arrays, as the caller expects them."""
    jobs = launch.jobs
    if framework.finisher() is None and all(job.op.outputs in ("value", "index") for job in jobs):
        take = (lambda made: made[0]) if is_one else tuple
        return lambda arrays, scalars, out: take(fill(arrays, scalars, out))

    def run(arrays: list[Any], scalars: list[Any], out: Any) -> Any:
        made = iter(fill(arrays, scalars, out))
        if out is not None:
            return out
        each = [[next(made) for _ in job.results] for job in jobs]
        results = [
            presented(framework, job.op, arrays[0], own[0] if len(own) == 1 else tuple(own))
            for job, own in zip(jobs, each, strict=True)
        ]
        return results[0] if is_one else tuple(results)

    return run


def _runs(
    framework: Framework, request: Request, whole: Spec, device: int, offsets: Signature | None
) -> Runs:
    if offsets is None:
        return AlongAxes([whole], reduced_axes(request.axis, len(whole.shape)), request.keepdims)
    cuts, other_device = framework.describe(offsets)
    if other_device != device:
        raise ValueError(f"the arrays are on different GPUs: {device} and {other_device}")
    return over_segments(whole, cuts)


def make_map_recipe(
    framework: Framework,
    expressions: tuple[str, ...],
    kinds: tuple[Kind, ...],
    offsets: Signature | None,
    out: Signature | None,
    request: Request,
    loads_kernels: bool = False,
) -> MapRecipe:
    operands, device = _operands(framework, kinds)
    runs = _runs(framework, request, broadcast(operands), device, offsets)
    sources = Sources(expressions, operands, runs)
    signatures = [kind for _, role, kind in kinds if role != "scalar"]
    launch = MapLaunch.of(
        _jobs(framework, request, sources, device, _widest(framework, signatures), out),
        sources,
        device,
    )
    is_one = len(launch.jobs) == 1 and not isinstance(request.ops, tuple)
    if isinstance(runs, AlongAxes):
        for job in launch.jobs:
            check_has_elements(job.op, runs)
    if launch.has_gradient:
        for signature in signatures:
            framework.check_no_gradient(signature)

    is_copied = False  # the results of segments lie side by side
    if out is not None:
        if not is_one:
            raise TypeError("this call gives several results, so it takes no `out`")
        spec = describe_out(framework, out, launch.jobs[0].op, launch.results[0], device)
        is_copied = offsets is not None and not spec.is_contiguous()
        launch = launch if is_copied else MapLaunch.of(launch.jobs, sources, device, spec)
    if loads_kernels:
        launch.call = launch.call.planned(device)
    fill = framework.map_runner(launch)
    if is_copied:
        return MapRecipe(
            lambda arrays, scalars, to: framework.assign(to, fill(arrays, scalars, None)[0]), launch
        )
    return MapRecipe(_presenter(framework, launch, fill, is_one), launch)


MAP_RECIPES = Cache(make_map_recipe, 8192)
