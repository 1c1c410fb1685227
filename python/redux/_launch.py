"""Describes a call's arrays to libredux, which does all the planning."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

from redux import _native
from redux._dtypes import Dtype
from redux._operators import Op
from redux._spec import Ints, Spec, dense_strides, fullest

STATS_FIELDS = 5  # of 8 bytes each


class Job(NamedTuple):
    """What is to be computed, whatever the arrays' shapes."""

    op: Op
    dtype: Dtype  # of the input
    results: tuple[Dtype, ...]
    codes: tuple[int, int]  # of the dtypes of libredux's two outputs; 0 for one that is not wanted
    mode: int = 0
    ddof: float = 0

    def specs(self, shape: Ints, strides: Ints) -> list[Spec]:
        """Of the arrays that it fills, for results that lie so."""
        if self.op.outputs == "stats":
            shape, strides = (*shape, STATS_FIELDS), (*[STATS_FIELDS * s for s in strides], 1)
        return [Spec(dtype, shape, strides) for dtype in self.results]

    def call(self, *view: int) -> _native.Call:
        """python/native/call.hpp has the order of the numbers."""
        op = self.op
        (ddof,) = struct.unpack("q", struct.pack("d", self.ddof))
        job = ddof, op.code, op.skips_nan, self.mode, self.dtype.code, *self.codes
        return _native.Call((*map(int, job), *view))


class AlongAxes(NamedTuple):
    inputs: list[Spec]  # all of one shape
    axes: Ints
    keepdims: bool

    def shown(self, numbers: Ints, reduced: int) -> Ints:
        """Of the input's sizes or strides, those that the result has an axis for."""
        if self.keepdims:
            return tuple([reduced if a in self.axes else n for a, n in enumerate(numbers)])
        return tuple([n for a, n in enumerate(numbers) if a not in self.axes])

    def result(self) -> tuple[Ints, Ints]:
        """Its shape and strides. It lies in the input's memory order, as NumPy's does."""
        _, shape, strides = fullest(self.inputs)
        sizes = self.shown(shape, 1)
        return sizes, dense_strides(sizes, self.shown(strides, 0) if len(sizes) > 1 else ())

    def kept(self, result_strides: Ints) -> Ints:
        """Without those of the axes that `keepdims` adds."""
        if not self.keepdims:
            return result_strides
        return tuple([n for a, n in enumerate(result_strides) if a not in self.axes])

    def view(self, result_strides: Ints) -> Ints:
        (_, shape, strides), axes = self.inputs[0], self.axes
        counts = 0, 0, len(shape), len(axes)
        return (
            *counts,
            *shape,
            *strides,
            *self.inputs[-1].strides,
            *axes,
            *self.kept(result_strides),
        )


class OverSegments(NamedTuple):
    inputs: list[Spec]  # the elements and the offsets

    def result(self) -> tuple[Ints, Ints]:
        shape = self.inputs[1].shape[0] - 1, *self.inputs[0].shape[1:]
        return shape, dense_strides(shape)

    def view(self, result_strides: Ints) -> Ints:
        x, offsets = self.inputs
        counts = offsets.dtype.code, offsets.shape[0] - 1, len(x.shape), 0
        return *counts, *x.shape, *x.strides, *offsets.strides * len(x.shape)


Runs = AlongAxes | OverSegments


@dataclass(eq=False, slots=True)
class Launch:
    job: Job
    runs: Runs
    device: int
    call: _native.Call
    results: list[Spec]  # that it fills

    @staticmethod
    def of(job: Job, runs: Runs, device: int, out: Spec | None = None) -> "Launch":
        shape, strides = runs.result() if out is None else out[1:]
        call = job.call(*runs.view(strides))
        return Launch(job, runs, device, call, job.specs(shape, strides))

    def apart(self) -> "Launch":
        """The same with a result of its own, for an `out` that lies in an input."""
        return Launch.of(self.job, self.runs, self.device)
