"""Settles the dtypes of a call's results: NumPy's, as far as the framework has them."""

import functools
from typing import Any

from redux import _native, _nvrtc
from redux._dtypes import BY_CODE, FLOAT64, INT32, INT64, Dtype, dtype_of
from redux._frameworks import Framework
from redux._launch import Job, Launch, Runs
from redux._modes import Mode, code_of
from redux._operators import Op

_ONE_NUMBER = 0, 0, 0, 0  # the view of an array with no axes


def job_for(
    framework: Framework, op: Op, runs: Runs, device: int, dtype: Any, mode: Mode, ddof: int
) -> Job:
    of = runs.inputs[0].dtype
    if op.source is not None:
        dtype = _own_dtype(framework, op, runs, device, dtype)
    # The dtype of an index changes with JAX's 64-bit switch.
    return _job(framework, op, of, dtype, mode, ddof, framework.nearest(INT64))


@functools.lru_cache(1024)
def _job(
    framework: Framework, op: Op, of: Dtype, dtype: Any, mode: Mode, ddof: int, index: Dtype
) -> Job:
    if not 0 <= ddof < 2**31 or ddof % 1:
        raise ValueError(f"ddof is {ddof}; use a whole number from 0 up")
    _nvrtc.preload()
    result = _result_dtype(framework, op, of, None if dtype is None else dtype_of(dtype))
    results, value, second = {
        "value": ((result,), result.code, 0),
        "index": ((result,), 0, result.code),
        "value and index": ((result, index), result.code, index.code),
        "two values": ((result, result), result.code, result.code),
        "stats": ((result,), _native.DTYPE_CODES["redux_stats"], 0),
    }[op.outputs]
    return Job(op, of, results, (value, second), code_of(mode), int(ddof))


def _result_dtype(framework: Framework, op: Op, of: Dtype, asked: Dtype | None) -> Dtype:
    if op.outputs == "stats":
        if asked not in (None, FLOAT64):
            raise TypeError(f"stats are float64, and cannot be had as {asked}")
        return framework.require(FLOAT64)
    if op.outputs == "index":
        if asked not in (None, INT32, INT64):
            raise TypeError(f"an index is int64 or int32, and cannot be had as {asked}")
        return framework.require(asked) if asked else framework.nearest(INT64)
    if asked is not None:
        return _checked(op, of, framework.require(asked))
    is_integer_dot = op.inputs == 2 and of.kind != "f"
    return _checked(op, of, of if is_integer_dot else framework.nearest(_checked(op, of, None)))


def _checked(op: Op, of: Dtype, result: Dtype | None) -> Dtype:
    """The result's dtype, if libredux can give it; or for None, its usual one."""
    job = Job(op, of, (), (result.code if result else 0, 0), code_of("repeatable"))
    try:
        return BY_CODE[job.call(*_ONE_NUMBER).value_dtype()]
    except ValueError as error:
        raise TypeError(*error.args) from None


_OWN_OUTPUTS: dict[tuple[int, Dtype], tuple[int, int]] = {}


def _own_dtype(framework: Framework, op: Op, runs: Runs, device: int, asked: Any) -> Any:
    """Only the compiled operator tells whether it has an index, and what type its result is."""
    key = op.code, runs.inputs[0].dtype
    if key not in _OWN_OUTPUTS:
        _nvrtc.preload()
        launch = Launch.of(Job(op, key[1], (), (0, 0)), runs, device)
        _OWN_OUTPUTS[key] = launch.call.planned(device).outputs()
    value, index = _OWN_OUTPUTS[key]
    if op.outputs == "value and index" and not index:
        raise ValueError(f"{op.name} was made with index=True, but its struct has no index()")
    own = BY_CODE[value]
    would_round = own.kind != "f" and own.itemsize >= framework.nearest(FLOAT64).itemsize
    if asked is not None or not would_round:
        return asked
    if framework.nearest(own) is not own:
        raise TypeError(f"{op.name} gives {own}, which {framework.name} lack; name a `dtype`")
    return own
