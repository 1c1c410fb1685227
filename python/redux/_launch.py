"""One launch of libredux: what it is asked, and the arrays that it fills."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from redux import _driver, _native, _nvrtc
from redux._dtypes import BY_CODE, FLOAT64, INT32, INT64, Dtype
from redux._layout import FLAT, Ints, Layout
from redux._operators import Op

if TYPE_CHECKING:
    from redux._frameworks import Framework

_EXACT = 2  # a redux_mode
_STATS_RECORD = 64  # a redux_dtype
STATS_FIELDS = 5  # of 8 bytes each


class Request(NamedTuple):
    """The start of the native struct. A Layout and the offsets' dtype follow."""

    op: int
    skip_nan: int
    ddof: int
    mode: int
    dtype: int
    accumulator: int
    value_dtype: int
    second_dtype: int

    def at(self, layout: Layout, offsets: Dtype | None = None) -> _native.Call:
        return _native.Call((*self, *layout, offsets.code if offsets else 0))


@dataclass(frozen=True)
class Job:
    """What is to be computed, whatever the arrays' shapes."""

    op: Op
    dtype: Dtype  # of the input
    result: Dtype | None = None  # as asked for
    exact: bool = False
    ddof: int = 0
    combines_parts: bool = False  # of an earlier pass

    @property
    def is_wide(self) -> bool:
        """Whether floats are added in f64 for the result's sake."""
        return self.dtype.kind == "f" and self.dtype is not FLOAT64 and self.result is FLOAT64

    @property
    def dtype_label(self) -> str:
        """As redux-tune writes it."""
        return f"{self.dtype.label}:f64" if self.is_wide else self.dtype.label

    @property
    def has_gradient(self) -> bool:
        return self.op.has_gradient and (self.result is None or self.result.kind == "f")

    def request(self, value: int = 0, second: int = 0) -> Request:
        return Request(
            op=self.op.code,
            skip_nan=int(self.op.skips_nan),
            ddof=self.ddof,
            mode=_EXACT if self.exact else 0,
            dtype=self.dtype.code,
            accumulator=FLOAT64.code if self.is_wide else 0,
            value_dtype=value,
            second_dtype=second,
        )

    def usual_dtype(self) -> Dtype:
        """What libredux gives where nothing is asked for."""
        return BY_CODE[self._checked(None)]

    def result_dtype(self, framework: "Framework") -> Dtype:
        """NumPy's, as far as the framework has it."""
        if self.op.outputs == "stats":
            if self.result not in (None, FLOAT64):
                raise TypeError(f"stats are float64, and cannot be had as {self.result}")
            return framework.require(FLOAT64)
        if self.op.outputs == "index":
            if self.result not in (None, INT32, INT64):
                raise TypeError(f"an index is int64 or int32, and cannot be had as {self.result}")
            return framework.require(self.result) if self.result else framework.nearest(INT64)
        if self.result is None:
            is_integer_dot = self.op.inputs == 2 and self.dtype.kind != "f"
            result = self.dtype if is_integer_dot else framework.nearest(self.usual_dtype())
        else:
            result = framework.require(self.result)
        if self.could_wrap():
            raise TypeError(
                f"{self.op.name} of {self.dtype} works in 64-bit integers, which could wrap on the "
                f"way to a {result}; convert the input first"
            )
        return BY_CODE[self._checked(result)]

    def could_wrap(self) -> bool:
        """Where NumPy cannot, since it converts each integer to the float type first."""
        is_float_of_integers = self.result and self.result.kind == "f" and self.dtype.kind != "f"
        bits = 8 * self.dtype.itemsize * (1 if self.op.name.endswith("sum") else 2)  # of a term
        is_safe = self.combines_parts or (bits <= 32 and not self.op.name.endswith("prod"))
        return bool(self.op.wraps and is_float_of_integers and not is_safe)

    def _checked(self, result: Dtype | None) -> int:
        plain = dataclasses.replace(self, exact=False, ddof=0)
        try:
            return plain.request(result.code if result else 0).at(Layout(FLAT)).value_dtype()
        except ValueError as error:
            raise TypeError(*error.args) from None


@functools.lru_cache(1024)
def _prepared(framework: "Framework", job: Job, index: Dtype) -> tuple[Request, tuple[Dtype, ...]]:
    """A launch's request and its results' dtypes. `index` changes with JAX's 64-bit switch."""
    _nvrtc.preload()
    result = job.result_dtype(framework)
    dtypes, value, second = {
        "value": ((result,), result.code, 0),
        "index": ((result,), 0, result.code),
        "value and index": ((result, index), result.code, index.code),
        "two values": ((result, result), result.code, result.code),
        "stats": ((result,), _STATS_RECORD, 0),
    }[job.op.outputs]
    return job.request(value, second), dtypes


_OWN_OUTPUTS: dict[tuple[int, Dtype], tuple[int, int]] = {}


def _fitted_to_its_source(framework: "Framework", job: Job, layout: Layout, device: int) -> Job:
    """Only the compiled operator tells whether it has an index, and what type its result is."""
    key = job.op.code, job.dtype
    if key not in _OWN_OUTPUTS:
        _nvrtc.preload()
        with _driver.on_device(device):
            _OWN_OUTPUTS[key] = job.request().at(layout).planned().outputs()
    value, index = _OWN_OUTPUTS[key]
    if job.op.outputs == "value and index" and not index:
        raise ValueError(f"{job.op.name} was made with index=True, but its struct has no index()")
    own = BY_CODE[value]
    would_round = own.kind != "f" and own.itemsize >= framework.nearest(FLOAT64).itemsize
    if job.result is not None or not would_round:
        return job
    if framework.nearest(own) is not own:
        raise TypeError(f"{job.op.name} gives {own}, which {framework.name} lack; name a `dtype`")
    return dataclasses.replace(job, result=own)


@dataclass(eq=False, slots=True)
class Launch:
    job: Job
    layout: Layout
    call: _native.Call
    shape: Ints  # of each result
    dtypes: tuple[Dtype, ...]

    @staticmethod
    def of(
        framework: "Framework",
        job: Job,
        layout: Layout,
        shape: Ints,
        device: int,
        offsets: Dtype | None = None,
    ) -> "Launch":
        if job.op.source is not None:
            job = _fitted_to_its_source(framework, job, layout, device)
        request, dtypes = _prepared(framework, job, framework.nearest(INT64))
        call = request.at(layout, offsets)
        call.value_dtype()  # refuses a bad ddof or mode now, before any step has run
        fields = (STATS_FIELDS,) if job.op.outputs == "stats" else ()
        return Launch(job, layout, call, shape + fields, dtypes)

    def planned(self, device: int) -> "Launch":
        with _driver.on_device(device):
            return dataclasses.replace(self, call=self.call.planned())
