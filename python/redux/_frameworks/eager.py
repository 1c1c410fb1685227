"""The launch, for frameworks whose arrays have an address. Every call passes through here."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from redux._frameworks.base import Framework, Run
from redux._launch import Launch
from redux._spec import Spec


class Eager(Framework):
    address: Callable[[Any], int]
    current_device: Callable[[], int]
    has_several_gpus: bool  # otherwise, a call need not ask which is current
    current_stream: Callable[[int], int]  # of a GPU
    using_device: Callable[[int], AbstractContextManager[Any]]

    @abstractmethod
    def allocator(self, spec: Spec) -> Callable[[], Any]:
        """What makes such an array, which has no gaps, on the current GPU."""

    def note_write(self, out: Any) -> None:
        """Tells the framework that an array has changed behind its back."""

    def runner(self, launch: Launch) -> Run:
        address, current_device, stream = self.address, self.current_device, self.current_stream
        call, device, results = launch.call.run, launch.device, launch.results
        make = self.allocator(results[0])
        make_second = self.allocator(results[1]) if len(results) > 1 else None
        may_switch = self.has_several_gpus
        # Only a call with `out` needs these.
        too_near: list[range] = []
        run_apart = None

        # It does not name itself: that cycle would leave each dropped recipe to the collector.
        def run(x: Any, other: Any, out: Any) -> Any:
            nonlocal too_near, run_apart
            if may_switch and current_device() != device:
                with self.using_device(device):
                    return self.runner(launch)(x, other, out)
            start, other_start = address(x), 0 if other is None else address(other)
            if out is None:
                out = make()
                if make_second:
                    second = make_second()
                    call(stream(device), start, other_start, address(out), address(second))
                    return out, second
                call(stream(device), start, other_start, address(out), 0)
                return out
            too_near = too_near or [s.distances_to_meet(results[0]) for s in launch.runs.inputs]
            to = address(out)
            if to - start in too_near[0] or to - other_start in too_near[-1]:
                run_apart = run_apart or self.runner(launch.apart())
                return self.assign(out, run_apart(x, other, None))
            call(stream(device), start, other_start, to, 0)
            self.note_write(out)
            return out

        return run
