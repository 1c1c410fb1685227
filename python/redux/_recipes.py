"""Turns a call's arguments into a recipe, which is kept for the next call that is like it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from redux import _native
from redux._axes import Axis, reduced_axes
from redux._cache import Cache
from redux._dtypes import INT32, INT64
from redux._frameworks import Framework, Run
from redux._frameworks.base import Signature
from redux._jobs import Options, check_order, job_for
from redux._launch import AlongAxes, Launch, OverSegments
from redux._modes import Mode
from redux._operators import Op
from redux._spec import Spec, broadcast_shape


class Stats(NamedTuple):
    """What `stats` gives: arrays of int64 for the count, and of float64 for the others, if the
    framework has those."""

    count: Any
    mean: Any
    variance: Any
    min: Any
    max: Any


class Recipe(NamedTuple):
    """All that a call does, for arrays of certain signatures."""

    run: Run
    launch: Launch


def presented(framework: Framework, op: Op, x: Any, made: Any) -> Any:
    """An operator's array, or its two, as the caller expects them. `x` is an input."""
    finish = framework.finisher()

    def each(result: Any) -> Any:
        return finish(x, result) if finish else result

    if op.outputs == "stats":
        return Stats(*map(each, framework.fields(made)))
    return tuple(map(each, made)) if isinstance(made, tuple) else each(made)


def _finished(framework: Framework, launch: Launch) -> Run:
    fill, op = framework.runner(launch), launch.job.op
    if op.outputs != "stats" and framework.finisher() is None:
        return fill
    return lambda x, other, _: presented(framework, op, x, fill(x, other, None))


def describe_out(framework: Framework, out: Signature, op: Op, result: Spec, on: int) -> Spec:
    """Refuses an `out` that cannot take the result of a call on that GPU."""
    spec, device = framework.describe(out)
    if op.outputs not in ("value", "index"):
        raise TypeError(f"{op.name} gives several results, so it takes no `out`")
    if spec.shape != result.shape:
        raise ValueError(f"`out` has the shape {spec.shape}, but the result has {result.shape}")
    if device != on:
        raise ValueError(f"`out` is on GPU {device}, but the input is on GPU {on}")
    if spec.dtype is not result.dtype:
        raise TypeError(
            f"`out` is of {spec.dtype}, but the `dtype` is {result.dtype}; give the call or the "
            f"plan dtype={spec.dtype.name!r}"
        )
    if spec.may_overlap_itself():
        raise ValueError(
            f"`out` has the strides {spec.strides}, so its elements may share memory, as those "
            "of a broadcast array do; pass a contiguous one"
        )
    return spec


def recipe_into(framework: Framework, launch: Launch, out: Signature) -> Recipe:
    """For the same call with an `out`. A plan's kernel serves one that lies as its result does."""
    spec = describe_out(framework, out, launch.job.op, launch.results[0], launch.device)
    if spec.is_like(launch.results[0]):
        return Recipe(framework.runner(launch), launch)
    if isinstance(launch.runs, AlongAxes):
        launch = Launch.of(launch.job, launch.runs, launch.device, spec)
        return Recipe(framework.runner(launch), launch)
    run = framework.runner(launch)  # the results of segments lie side by side
    return Recipe(lambda x, other, to: framework.assign(to, run(x, other, None)), launch)


def _recipe(framework: Framework, launch: Launch, out: Signature | None) -> Recipe:
    if out is None:
        return Recipe(_finished(framework, launch), launch)
    return recipe_into(framework, launch, out)


_reduced_axes = functools.lru_cache(1024)(reduced_axes)


def _describe(
    framework: Framework, x: Signature, other: Signature | None
) -> tuple[list[Spec], int]:
    spec, device = framework.describe(x)
    if other is None:
        return [spec], device
    other_spec, other_device = framework.describe(other)
    if other_device != device:
        raise ValueError(f"the arrays are on different GPUs: {device} and {other_device}")
    return [spec, other_spec], device


def _broadcast_pair(x: Spec, y: Spec, axis: Axis) -> list[Spec]:
    """Two arrays that are taken whole must have one shape, as those of NumPy's dot must."""
    shape = broadcast_shape([x.shape, y.shape])
    if shape is None or axis is None:
        raise ValueError(f"the arrays' shapes differ: {x.shape} and {y.shape}")
    axes = axis if isinstance(axis, Sequence) else [axis]
    if len(x.shape) != len(y.shape) and any(each >= 0 for each in axes):
        raise ValueError(
            f"axis {axis} is not the same axis in arrays of the shapes {x.shape} and {y.shape}; "
            "count it from the end, as in axis=-1"
        )
    return [x.broadcast_to(shape), y.broadcast_to(shape)]


def asked_dtype(
    framework: Framework, op: Op, x: Signature, out: Signature | None, dtype: Any
) -> Any:
    if dtype is not None or op.outputs == "stats":
        return dtype
    return framework.describe(out)[0].dtype if out else framework.cast(op, x)


def check_has_elements(op: Op, runs: AlongAxes) -> None:
    if op.needs_elements and any(runs.inputs[0].shape[axis] == 0 for axis in runs.axes):
        raise ValueError(f"zero-size array to reduction operation {op.name}, which has no identity")


def over_segments(spec: Spec, cuts: Spec) -> OverSegments:
    if not spec.shape:
        raise ValueError("segments run along the first axis, but this array has none")
    if len(cuts.shape) != 1 or cuts.shape[0] == 0:
        raise ValueError(f"n segments take a 1-D array of n + 1 offsets, not one of {cuts.shape}")
    if cuts.dtype.kind not in "iu" or cuts.dtype.itemsize < INT32.itemsize:
        raise TypeError(f"offsets cannot be {cuts.dtype}; use {INT32} or {INT64}")
    return OverSegments([spec, cuts])


def make_axis_recipe(
    framework: Framework,
    x: Signature,
    other: Signature | None,
    out: Signature | None,
    op: Op,
    axis: Axis,
    dtype: Any,
    keepdims: bool,
    mode: Mode,
    ddof: float,
    ord: float,
    load: Callable[[Launch], _native.Call] | None = None,
) -> Recipe:
    inputs, device = _describe(framework, x, other)
    spec = inputs[0]
    if len(inputs) != op.inputs:
        raise TypeError(f"{op.name} takes {'two arrays' if op.inputs == 2 else 'one array'}")
    if inputs[-1].dtype is not spec.dtype:
        raise TypeError(f"the arrays' dtypes differ: {spec.dtype} and {inputs[-1].dtype}")
    if inputs[-1].shape != spec.shape:
        inputs = _broadcast_pair(spec, inputs[-1], axis)
    runs = AlongAxes(inputs, _reduced_axes(axis, len(inputs[0].shape)), keepdims)
    check_order([op], ord)
    options = Options(asked_dtype(framework, op, x, out, dtype), mode, ddof, ord, dtype is not None)
    job = job_for(framework, op, runs, device, options)
    if 0 in spec.shape:
        check_has_elements(op, runs)
    launch = Launch.of(job, runs, device)
    if load:
        launch.call = load(launch)
    return _recipe(framework, launch, out)


def make_segment_recipe(
    framework: Framework,
    x: Signature,
    offsets: Signature,
    out: Signature | None,
    op: Op,
    dtype: Any,
    mode: Mode,
    ddof: float,
    ord: float,
) -> Recipe:
    (spec, cuts), device = _describe(framework, x, offsets)
    if op.inputs != 1:
        raise ValueError(f"{op.name} takes two arrays, and segment_reduce only one")
    runs = over_segments(spec, cuts)
    check_order([op], ord)
    options = Options(asked_dtype(framework, op, x, out, dtype), mode, ddof, ord, dtype is not None)
    job = job_for(framework, op, runs, device, options)
    return _recipe(framework, Launch.of(job, runs, device), out)


AXIS_RECIPES = Cache(make_axis_recipe, 8192)
SEGMENT_RECIPES = Cache(make_segment_recipe, 8192)
