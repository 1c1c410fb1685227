"""What the package needs of a framework's arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from redux._dtypes import Dtype
from redux._launch import Launch
from redux._map_launch import MapLaunch
from redux._operators import Op
from redux._spec import Spec

# Takes the input, the second input or the offsets, and an array to fill; the last two
# may be None. Gives the result, or a tuple of them.
Run = Callable[[Any, Any, Any], Any]

# The same for a map: takes its arrays with any offsets, index or keys, its scalars, and an array to fill or None.
MapRun = Callable[[list[Any], list[Any], Any], Any]

Signature = tuple[Any, ...]

# Those of several arrays: the first field of each, then the second, and so on.
Signatures = tuple[tuple[Any, ...], ...]


class Framework(ABC):
    name: str  # of its arrays, for messages
    scalar_role = "scalar"  # in which libredux gets a map's scalars

    @abstractmethod
    def signature(self, x: Any, is_first: bool) -> Signature:
        """All that a recipe depends on, in whatever form is quickest to get and hash.

        It diverts a call that the framework must see. For a call's first array, and each of a map's,
        it also looks at the modes that the framework is in.
        """

    @abstractmethod
    def describe(self, signature: Signature) -> tuple[Spec, int]:
        """The Spec and the GPU. Refuses an array that redux cannot read."""

    @abstractmethod
    def runner(self, launch: Launch) -> Run: ...

    @abstractmethod
    def map_runner(self, launch: MapLaunch) -> MapRun:
        """What it makes gives a list of all the arrays that the launch fills."""

    @abstractmethod
    def assign(self, out: Any, result: Any) -> Any:
        """Fills an `out` that a launch cannot, and gives it."""

    @abstractmethod
    def fields(self, stats: Any) -> list[Any]:
        """Splits float64 records along their last axis. The first field is really an int64."""

    def signatures(self, arrays: Sequence[Any]) -> Signatures:
        return tuple(zip(*[self.signature(each, True) for each in arrays], strict=True))

    def number_in(self, count: Any) -> int:
        """Waits for a 0-d result."""
        return int(count)

    def head(self, result: Any, length: int) -> Any:
        """The start of its first axis."""
        return result[:length]

    def scalar_dtype(self, x: Any) -> Dtype | None:
        """Of an array that stands for a Python number."""
        return None

    def check_class(self, kind: type) -> None:
        """Refuses a class of array that redux cannot read."""
        return

    def check_kind(self, x: Any) -> None:
        """Refuses or diverts an array with no plain memory. It is slow, so it runs once a call has failed."""
        return

    def cast(self, op: Op, signature: Signature) -> Dtype | None:
        """The `dtype` that the framework's mixed precision gives a call that names none."""
        return None

    def nearest(self, dtype: Dtype) -> Dtype:
        """What the framework gives where NumPy gives this."""
        return dtype

    def require(self, dtype: Dtype) -> Dtype:
        if self.nearest(dtype) is not dtype:
            raise TypeError(f"{self.name} cannot be {dtype} as the framework is set up")
        return dtype

    def finisher(self) -> Callable[[Any, Any], Any] | None:
        """What turns a result into the kind of the input, which it takes first, if it is not."""
        return None


def not_on_gpu(what: str, fix: str) -> TypeError:
    return TypeError(f"redux reduces arrays on a CUDA GPU, but this is {what}; {fix}")
