"""Turns a call's arguments into a recipe, which is kept for the next call that is like it."""

import functools
from typing import Any, NamedTuple

from redux._cache import Cache
from redux._dtypes import INT32, INT64, Dtype, dtype_of
from redux._frameworks import Framework, Run, framework_of
from redux._frameworks.base import Signature
from redux._launch import Job
from redux._layout import Axis, Ints, Spec, reduced_axes
from redux._operators import Op
from redux._steps import Chooser, Steps, Task


class Stats(NamedTuple):
    """What `stats` gives: arrays of int64 for the count, and of float64 for the others."""

    count: Any
    mean: Any
    variance: Any
    min: Any
    max: Any


class Recipe:
    """All that a call does, for inputs of one signature."""

    __slots__ = ("framework", "device", "steps", "shape", "run", "_filled")

    def __init__(self, chooser: Chooser, steps: Steps, shape: Ints) -> None:
        self.framework, self.device = chooser.framework, chooser.device
        self.steps, self.shape = steps, shape
        self.run = _with_results_finished(self.framework, steps)
        self._filled: dict[tuple[type, Signature], bool] = {}

    def run_into(self, x: Any, other: Any, out: Any) -> Any:
        kind = type(out)
        if kind is not type(x):
            require_same_kind(self.framework, out, "`out`")
        key = kind, self.framework.signature(out, False)
        if (can_fill := self._filled.get(key)) is None:
            can_fill = self._filled[key] = self._can_fill(key[1])
        if can_fill:
            self.steps.run(x, other, out)
        else:
            self.framework.assign(out, self.steps.run(x, other, None))
        return out

    def _can_fill(self, signature: Signature) -> bool:
        spec, device = self.framework.describe(signature)
        self.framework.check_no_gradient(signature)
        last = self.steps.launches[-1]
        if last.job.op.outputs not in ("value", "index"):
            raise TypeError(f"{last.job.op.name} gives several results, so it takes no `out`")
        if spec.shape != self.shape:
            raise ValueError(f"`out` has the shape {spec.shape}, but the result has {self.shape}")
        if device != self.device:
            raise ValueError(f"`out` is on GPU {device}, but the input is on GPU {self.device}")
        if spec.dtype is not last.dtypes[0]:
            raise TypeError(f"`out` is of {spec.dtype}, but the `dtype` is {last.dtypes[0]}")
        if spec.may_overlap_itself():
            raise ValueError(
                f"`out` has the strides {spec.strides}, so its elements may share memory, as those "
                "of a broadcast array do; pass a contiguous one"
            )
        return self.steps.fills_out and spec.is_contiguous()


def _with_results_finished(framework: Framework, steps: Steps) -> Run:
    is_stats = steps.launches[-1].job.op.outputs == "stats"
    finish = framework.finisher()
    if not is_stats and finish is None:
        return steps.run

    def run(x: Any, other: Any, _: Any) -> Any:
        def each(result: Any) -> Any:
            return finish(x, result) if finish else result

        made = steps.run(x, other, None)
        if is_stats:
            return Stats(*map(each, framework.fields(made)))
        return tuple(map(each, made)) if isinstance(made, tuple) else each(made)

    return run


def require_same_kind(framework: Framework, array: Any, what: str) -> None:
    if framework_of(type(array)) is not framework:
        raise TypeError(
            f"{what} is a {type(array).__name__}, but the input is one of {framework.name}"
        )


@functools.lru_cache(1024)
def _job(op: Op, of: Dtype, dtype: Any, exact: bool, ddof: int) -> Job:
    if not 0 <= ddof < 2**31 or ddof % 1:
        raise ValueError(f"ddof is {ddof}; use a whole number from 0 up")
    return Job(op, of, None if dtype is None else dtype_of(dtype), bool(exact), int(ddof))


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


def make_axis_recipe(
    framework: Framework,
    x: Signature,
    other: Signature | None,
    op: Op,
    axis: Axis,
    dtype: Any,
    keepdims: bool,
    exact: bool,
    ddof: int,
    loads_kernels: bool = False,
) -> Recipe:
    inputs, device = _describe(framework, x, other)
    spec = inputs[0]
    if len(inputs) != op.inputs:
        raise TypeError(f"{op.name} takes {'two arrays' if op.inputs == 2 else 'one array'}")
    if inputs[-1].dtype is not spec.dtype:
        raise TypeError(f"the arrays' dtypes differ: {spec.dtype} and {inputs[-1].dtype}")
    if inputs[-1].shape != spec.shape:
        raise ValueError(f"the arrays' shapes differ: {spec.shape} and {inputs[-1].shape}")
    if op.outputs == "index" and isinstance(axis, tuple):
        raise TypeError(f"{op.name} takes one axis or None, not {axis}")
    job = _job(op, spec.dtype, framework.cast(op, x) if dtype is None else dtype, exact, ddof)
    if job.has_gradient:
        framework.check_no_gradient(x)
        framework.check_no_gradient(other or x)
    axes = _reduced_axes(axis, len(spec.shape))
    chooser = Chooser(framework, device, loads_kernels)
    if steps := chooser.of_dense(job, inputs, axes, keepdims):
        return Recipe(chooser, steps, steps.launches[0].shape)
    task = Task(job, inputs, axes, keepdims)
    if op.needs_elements and 0 in spec.sizes(task.axes):
        raise ValueError(f"zero-size array to reduction operation {op.name}, which has no identity")
    return Recipe(chooser, chooser.along_axes(task), task.sizes(task.shown))


def make_segment_recipe(
    framework: Framework, x: Signature, offsets: Signature, op: Op, dtype: Any, ddof: int
) -> Recipe:
    (spec, cuts), device = _describe(framework, x, offsets)
    if op.inputs != 1:
        raise ValueError(f"{op.name} takes two arrays, and segment_reduce only one")
    if len(spec.shape) != 1:
        raise ValueError(f"segments are of a 1-D array, but this one has the shape {spec.shape}")
    if len(cuts.shape) != 1 or cuts.shape[0] == 0:
        raise ValueError(f"n segments take a 1-D array of n + 1 offsets, not one of {cuts.shape}")
    if cuts.dtype.kind not in "iu" or cuts.dtype.itemsize < INT32.itemsize:
        raise TypeError(f"offsets cannot be {cuts.dtype}; use {INT32} or {INT64}")
    job = _job(op, spec.dtype, framework.cast(op, x) if dtype is None else dtype, False, ddof)
    if job.has_gradient:
        framework.check_no_gradient(x)
    chooser = Chooser(framework, device)
    return Recipe(chooser, chooser.over_segments(job, spec, cuts), (cuts.shape[0] - 1,))


AXIS_RECIPES = Cache(make_axis_recipe, 8192)
SEGMENT_RECIPES = Cache(make_segment_recipe, 8192)
