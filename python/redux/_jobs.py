"""Settles the dtypes of a call's results: NumPy's, as far as the framework has them."""

import functools
import math
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

from redux import _native, _nvrtc
from redux._dtypes import BY_CODE, FLOAT64, INT32, INT64, Dtype, dtype_of
from redux._frameworks import Framework
from redux._launch import Job, Launch, Runs
from redux._modes import Mode, code_of
from redux._operators import Op
from redux._stand_ins import converting, norm_of_order

_ONE_NUMBER = 0, 0, 0, 0  # the view of an array with no axes


class Options(NamedTuple):
    """What a call asks of its operator."""

    dtype: Any = None  # of the result
    mode: Mode = None
    ddof: float = 0
    ord: float = 2
    converts: bool = False  # the elements may be converted to the `dtype`, as NumPy's are


def job_for(framework: Framework, op: Op, runs: Runs, device: int, options: Options) -> Job:
    if op.source is not None:
        options = options._replace(dtype=_own_dtype(framework, op, runs, device, options.dtype))
    # The dtype of an index changes with JAX's 64-bit switch.
    return _job(framework, op, runs.inputs[0].dtype, options, framework.nearest(INT64))


@functools.lru_cache(1024)
def _job(framework: Framework, op: Op, of: Dtype, options: Options, index: Dtype) -> Job:
    for name, number in (("ddof", options.ddof), ("ord", options.ord)):
        if not isinstance(number, numbers.Real):
            raise TypeError(f"{name} is {number!r}; use a number")
    if not math.isfinite(options.ddof):
        raise ValueError(f"ddof is {options.ddof}; use a finite number")
    _nvrtc.preload()
    asked = None if options.dtype is None else dtype_of(options.dtype)
    if asked and options.converts and (stand_in := converting(op, of, asked)):
        op, result = stand_in, framework.require(asked)
        code = dtype_of("uint8").code if result.kind == "b" else result.code
    else:
        result = _result_dtype(framework, op, of, asked)
        code = result.code
    if op.plain_name == "norm" and op.source is None:
        op = norm_of_order(op, options.ord, of, result, options.mode)
    results, value, second = {
        "value": ((result,), code, 0),
        "index": ((result,), 0, code),
        "value and index": ((result, index), code, index.code),
        "two values": ((result, result), code, code),
        "stats": ((result,), _native.DTYPE_CODES["redux_stats"], 0),
    }[op.outputs]
    return Job(op, of, results, (value, second), code_of(options.mode), float(options.ddof))


def check_order(ops: Sequence[Op], order: float) -> None:
    if order != 2 and all(op.plain_name != "norm" for op in ops):
        raise ValueError(f"{ops[0].name} takes no ord; only norm does")


def _result_dtype(framework: Framework, op: Op, of: Dtype, asked: Dtype | None) -> Dtype:
    if op.outputs == "stats":
        if asked not in (None, FLOAT64):
            raise TypeError(f"stats are float64, and cannot be had as {asked}")
        return FLOAT64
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
        _OWN_OUTPUTS[key] = launch.call.planned(launch.call, device).outputs()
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
