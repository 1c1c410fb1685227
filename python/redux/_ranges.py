"""The shapes of a plan with `up_to`, as libredux must have them: plain, and not as views."""

import math
import operator
from collections.abc import Sequence

from redux import _native
from redux._launch import AlongAxes, Launch
from redux._spec import Spec


def _runs_of(launch: Launch) -> AlongAxes:
    assert isinstance(launch.runs, AlongAxes)
    return launch.runs


def largest(least: Launch, up_to: int | Sequence[int]) -> Launch:
    runs = _runs_of(least)
    dtype, shape, _ = runs.inputs[0]
    most = tuple(map(operator.index, up_to if isinstance(up_to, Sequence) else [up_to]))
    if len(most) != len(shape) or any(map(operator.lt, most, shape)):
        raise ValueError(f"a plan cannot range from the shape {shape} up to {most}")
    inputs = [Spec.dense(dtype, most)] * len(runs.inputs)
    return Launch.of(least.job, runs._replace(inputs=inputs), least.device)


def check_in_range(launch: Launch, least: Launch, most: Launch) -> None:
    (dtype, shape, _), low, high = (each.runs.inputs[0] for each in (launch, least, most))
    is_between = len(shape) == len(low.shape) and all(
        a <= n <= b for a, n, b in zip(low.shape, shape, high.shape, strict=True)
    )
    if dtype is not low.dtype or launch.device != least.device or not is_between:
        raise ValueError(
            f"the plan is for {low.dtype} of the shapes from {low.shape} up to {high.shape} on GPU "
            f"{least.device}, but this is {dtype} of shape {shape} on GPU {launch.device}"
        )


def plainly(launch: Launch) -> _native.Call:
    """Its call, over an array of (outer, length, inner) whose middle axis is reduced."""
    (spec, *others), axes, _ = _runs_of(launch)
    start, stop = (axes[0], axes[-1] + 1) if axes else (0, 0)
    parts = [slice(start), slice(start, stop), slice(stop, None)]
    outer, along, inner = (
        Spec(spec.dtype, spec.shape[part], spec.strides[part]).merged() for part in parts
    )
    steps = [each[0][1] if each else 0 for each in (outer, along)]
    sizes = [math.prod(spec.shape[part]) for part in parts]
    if 0 in spec.shape:
        return launch.call.over([*sizes, 0, 0])
    is_plain = (
        len(axes) == stop - start
        and all(len(each) <= 1 and all(step > 0 for _, step in each) for each in (outer, along))
        and [step for _, step in (inner if stop < len(spec.shape) else along)] in ([], [1])
        and launch.results[0].is_contiguous()
        and all(each.is_like(spec) for each in others)
    )
    if not is_plain:
        raise ValueError(
            f"a plan with `up_to` reduces neighbouring axes of a row-major array, whose rows may have "
            f"gaps between them; but this reduces the axes {axes} of {spec}"
        )
    return launch.call.over([*sizes, *steps])
