"""The launch, for frameworks whose arrays have an address. Every call passes through here."""

import math
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from redux._dtypes import Dtype
from redux._frameworks.base import Framework, Run
from redux._launch import Launch
from redux._layout import Ints, Spec


class Eager(Framework):
    address: Callable[[Any], int]
    current_device: Callable[[], int]
    has_several_gpus: bool  # otherwise, a call need not ask which is current
    current_stream: Callable[[int], int]  # of a GPU
    using_device: Callable[[int], AbstractContextManager[Any]]

    @abstractmethod
    def allocator(self, dtype: Dtype, shape: Ints) -> Callable[[], Any]:
        """What makes such a contiguous array on the current GPU."""

    def note_write(self, out: Any) -> None:
        """Tells the framework that an array has changed behind its back."""

    def runner(self, launch: Launch, device: int, inputs: list[Spec]) -> Run:
        address, current_device, stream = self.address, self.current_device, self.current_stream
        call, dtypes, shape = launch.call.run, launch.dtypes, launch.shape
        make = self.allocator(dtypes[0], shape)
        make_second = self.allocator(dtypes[1], shape) if len(dtypes) > 1 else None
        may_switch = self.has_several_gpus
        extents = None  # only a call with `out` needs them

        # It does not name itself: that cycle would leave each dropped recipe to the collector.
        def run(x: Any, other: Any, out: Any) -> Any:
            nonlocal extents
            if may_switch and current_device() != device:
                with self.using_device(device):
                    return self.runner(launch, device, inputs)(x, other, out)
            start, other_start = address(x), 0 if other is None else address(other)
            if out is None:
                out = make()
                if make_second:
                    second = make_second()
                    call(stream(device), start, other_start, address(out), address(second))
                    return out, second
                call(stream(device), start, other_start, address(out), 0)
                return out
            if extents is None:
                extents = (
                    inputs[0].extent(),
                    inputs[-1].extent(),
                    math.prod(shape) * dtypes[0].itemsize,
                )
            to, (extent, other_extent, out_extent) = address(out), extents
            if -out_extent < to - start < extent or -out_extent < to - other_start < other_extent:
                apart = make()
                call(stream(device), start, other_start, address(apart), 0)
                self.assign(out, apart)
            else:
                call(stream(device), start, other_start, to, 0)
                self.note_write(out)
            return out

        return run
