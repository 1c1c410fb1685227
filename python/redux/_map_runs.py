"""The runs of the calls that are described to libredux as maps are."""

from typing import Any, NamedTuple

from redux._dtypes import INT32, INT64, Dtype
from redux._launch import AlongAxes, OverSegments
from redux._spec import Ints, Spec, dense_strides


class ByIndex(NamedTuple):
    inputs: list[Spec]  # the elements, and a segment number for each row
    segments: int
    waits: bool  # to learn whether the numbers are good; otherwise a flag tells

    def result(self) -> tuple[Ints, Ints]:
        shape = self.segments, *self.inputs[0].shape[1:]
        return shape, dense_strides(shape)


class ByKey(NamedTuple):
    inputs: list[Spec]  # the values and the keys
    count_dtype: Dtype

    def result(self) -> tuple[Ints, Ints]:
        """With room for a run of each key."""
        return self.inputs[0].shape, (1,)


class OverList(NamedTuple):
    inputs: list[Spec]  # the arrays, as if they were joined
    arrays: int
    each: bool

    def result(self) -> tuple[Ints, Ints]:
        return ((self.arrays,), (1,)) if self.each else ((), ())


MapRuns = AlongAxes | OverSegments | ByIndex | ByKey | OverList


def described(runs: MapRuns, result_strides: Ints) -> dict[str, Any]:
    """python/native/map_call.cpp reads this."""
    if isinstance(runs, AlongAxes):
        return dict(layout="axes", axes=runs.axes, output_strides=runs.kept(result_strides))
    if isinstance(runs, OverList):
        return dict(layout="each" if runs.each else "joined", outer=runs.arrays)
    dtype, _, strides = runs.inputs[1]
    cuts = dict(outer=runs.result()[0][0], cut_dtype=dtype.code, cut_strides=strides)
    if isinstance(runs, ByKey):
        return dict(cuts, layout="keys", count_dtype=runs.count_dtype.code)
    if isinstance(runs, ByIndex):
        return dict(cuts, layout="indexed", has_flag=not runs.waits)
    return dict(cuts, layout="segments")


def side_outputs(runs: MapRuns) -> list[Spec]:
    """What a call fills besides its results: the keys and their count, or the flag for a fault."""
    if isinstance(runs, ByKey):
        return [Spec.dense(*runs.inputs[1][:2]), Spec(runs.count_dtype, (), ())]
    return [Spec(INT32, (), ())] if isinstance(runs, ByIndex) and not runs.waits else []


def _check_one_each(spec: Spec, cuts: Spec, name: str) -> None:
    if not spec.shape or cuts.shape != spec.shape[:1]:
        raise ValueError(
            f"`{name}` has the shape {cuts.shape}, but it needs one number for each row of an input "
            f"of shape {spec.shape}"
        )


def by_index(spec: Spec, index: Spec, count: int, waits: bool) -> ByIndex:
    _check_one_each(spec, index, "index")
    if index.dtype.kind not in "iu" or index.dtype.itemsize < INT32.itemsize:
        raise TypeError(f"an index cannot be {index.dtype}; use {INT32} or {INT64}")
    if not 0 <= count < 2**52:
        raise ValueError(f"`count` is {count}; give the number of segments")
    return ByIndex([spec, index], count, waits)


def by_key(spec: Spec, keys: Spec, count_dtype: Dtype) -> ByKey:
    if len(spec.shape) != 1:
        raise ValueError(f"the values are a 1-D array, but these have the shape {spec.shape}")
    _check_one_each(spec, keys, "keys")
    if keys.dtype.kind not in "iu":
        raise TypeError(f"keys cannot be {keys.dtype}; use integers")
    return ByKey([spec, keys], count_dtype)
