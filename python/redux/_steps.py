"""The ways to reduce an array of a known layout, and the choice among them."""

import functools
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from redux._dtypes import FLOAT32, FLOAT64, Dtype
from redux._frameworks import Framework, Run
from redux._launch import Job, Launch
from redux._layout import SEGMENTS, Ints, Layout, Spec, dense_layout, dense_strides, layout_of
from redux._operators import OPS


@dataclass(slots=True)
class Steps:
    """A way to reduce. It holds no arrays."""

    run: Run
    launches: tuple[Launch, ...]
    copies: bool = False
    fills_out: bool = True  # whether `run` can write straight to a contiguous array


@functools.lru_cache(1024)
def _other_axes(ndim: int, axes: Ints) -> Ints:
    return tuple(axis for axis in range(ndim) if axis not in axes)


class Task(NamedTuple):
    job: Job
    inputs: list[Spec]  # all of one shape
    axes: Ints
    keepdims: bool

    @property
    def kept(self) -> Ints:
        return _other_axes(len(self.inputs[0].shape), self.axes)

    @property
    def shown(self) -> Ints:
        """The axes that the result has."""
        return tuple(range(len(self.inputs[0].shape))) if self.keepdims else self.kept

    def sizes(self, axes: Ints) -> Ints:
        shape = self.inputs[0].shape
        return tuple([1 if axis in self.axes else shape[axis] for axis in axes])


@dataclass(slots=True)
class Chooser:
    framework: Framework
    device: int
    loads_kernels: bool = False

    def along_axes(self, task: Task) -> Steps:
        if task.job.could_wrap() and len(task.inputs) == 1:
            return self._through_floats(task)
        return self._in_place(task) or self._in_two_passes(task) or self._through_copy(task)

    def over_segments(self, job: Job, x: Spec, offsets: Spec) -> Steps:
        count = offsets.shape[0] - 1
        layout = Layout(SEGMENTS, count, x.shape[0])
        launch = Launch.of(self.framework, job, layout, (count,), self.device, offsets.dtype)
        if x.strides == offsets.strides == (1,) or (x.is_contiguous() and offsets.is_contiguous()):
            return self._launching(launch, [x, offsets])
        copies = [Spec.dense(each.dtype, each.shape) for each in (x, offsets)]
        return self._after_copying(self._launching(launch, copies), (0,))

    def of_dense(self, job: Job, inputs: list[Spec], axes: Ints, keepdims: bool) -> Steps | None:
        """What `along_axes` gives in the commonest case, in a fraction of its time."""
        _, shape, strides = inputs[0]
        if not axes or axes[-1] - axes[0] >= len(axes) or job.could_wrap():
            return None
        first, end = axes[0], axes[-1] + 1
        layout = dense_layout(shape, first, end)
        if layout is None or not inputs[-1].strides == strides == dense_strides(shape):
            return None
        shown = shape[:first] + (1,) * (len(axes) if keepdims else 0) + shape[end:]
        return self._launching(Launch.of(self.framework, job, layout, shown, self.device), inputs)

    def _launching(self, launch: Launch, inputs: list[Spec]) -> Steps:
        if self.loads_kernels:
            launch = launch.planned(self.device)
        return Steps(self.framework.runner(launch, self.device, inputs), (launch,))

    def _in_place(self, task: Task) -> Steps | None:
        """The results then lie in the input's memory order, as NumPy's do."""
        job, spec, kept = task.job, task.inputs[0], task.kept
        along = task.axes if job.op.is_ordered else spec.in_memory_order(task.axes)
        across = spec.in_memory_order(kept)
        layout, *others = {layout_of(each, across, along) for each in task.inputs}
        if layout is None or others or (job.exact and layout.is_one_column()):
            return None
        moved = dict(zip(kept, across, strict=True))
        order = tuple(moved.get(axis, axis) for axis in task.shown)
        launch = Launch.of(self.framework, job, layout, task.sizes(order), self.device)
        steps = self._launching(launch, task.inputs)
        if across == kept:
            return steps
        back = (*map(order.index, task.shown), *range(len(order), len(launch.shape)))

        def run(x: Any, other: Any, _: Any) -> Any:
            results = steps.run(x, other, None)
            if len(launch.dtypes) == 1:
                return self.framework.transposed(results, back)
            return tuple(self.framework.transposed(each, back) for each in results)

        return replace(steps, run=run, fills_out=False)

    def _in_two_passes(self, task: Task) -> Steps | None:
        """Reduces as many of the innermost axes as one launch can, and then the rest."""
        job, spec = task.job, task.inputs[0]
        if job.op.then is None or job.exact:
            return None
        result = job.result_dtype(self.framework)
        partial = _partial_dtype(job, result)
        if self.framework.nearest(partial) is not partial:
            return None
        axes = spec.in_memory_order(axis for axis in task.axes if spec.shape[axis] > 1)
        for start in range(1, len(axes)):
            inner = Task(replace(job, result=partial), task.inputs, axes[start:], keepdims=True)
            if first := self._in_place(inner):
                order = spec.in_memory_order(inner.kept) + inner.axes
                parts = Spec.dense(partial, inner.sizes(inner.shown), order)
                then = Job(OPS[job.op.then], partial, result, combines_parts=True)
                rest = task._replace(job=then, inputs=[parts])
                return self._one_after_another(first, self.along_axes(rest))
        return None

    def _through_copy(self, task: Task) -> Steps:
        order = task.kept + task.axes
        copies = [Spec.dense(each.dtype, each.shape, order) for each in task.inputs]
        return self._after_copying(self.along_axes(task._replace(inputs=copies)), order)

    def _through_floats(self, task: Task) -> Steps:
        """The mean along no axis converts each element."""
        job, (spec,) = task.job, task.inputs
        real = FLOAT64 if job.result is FLOAT64 else FLOAT32
        converting = Task(Job(OPS["mean"], job.dtype, real), [spec], (), keepdims=False)
        first = self.along_axes(converting)
        order = None if first.copies else spec.in_memory_order(converting.kept)
        floats = Spec.dense(real, spec.shape, order)
        rest = self.along_axes(task._replace(job=replace(job, dtype=real), inputs=[floats]))
        return replace(self._one_after_another(first, rest), copies=True)

    def _after_copying(self, steps: Steps, order: Ints) -> Steps:
        def copy(x: Any) -> Any:
            return self.framework.contiguous(self.framework.transposed(x, order))

        def run(x: Any, other: Any, out: Any) -> Any:
            copies = copy(x), None if other is None else copy(other)
            result = steps.run(*copies, out)
            self.framework.hold(copies, result)
            return result

        return replace(steps, run=run, copies=True)

    def _one_after_another(self, first: Steps, second: Steps) -> Steps:
        def run(x: Any, other: Any, out: Any) -> Any:
            parts = first.run(x, other, None)
            result = second.run(parts, None, out)
            self.framework.hold(parts, result)
            return result

        return replace(second, run=run, launches=first.launches + second.launches)


def _partial_dtype(job: Job, result: Dtype) -> Dtype:
    """A first pass must lose nothing that a single one would keep."""
    usual = job.usual_dtype()
    if usual.kind != "f" or (job.op.then or "").endswith(("min", "max")):
        return usual
    return FLOAT64 if FLOAT64 in (usual, result) or job.op.then == "mean" else FLOAT32
