"""The launch, for frameworks whose arrays have an address. Every call passes through here."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from redux._frameworks.base import Framework, MapRun, Run
from redux._launch import Launch
from redux._map_launch import MapLaunch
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

    def locator(self, spec: Spec) -> Callable[[Any], int]:
        """What gives the address of a caller's array that is like this."""
        return self.address

    def locator_of_all(self, specs: list[Spec]) -> Callable[[list[Any]], list[int]]:
        """The same for several arrays at once."""
        address = self.address
        return lambda arrays: [*map(address, arrays)]

    @abstractmethod
    def copy(self, array: Any) -> Any: ...

    def head(self, result: Any, length: int) -> Any:
        """A view would keep all the rest alive."""
        return result[:length] if 2 * length >= len(result) else self.copy(result[:length])

    def note_write(self, out: Any) -> None:
        """Tells the framework that an array has changed behind its back."""

    def runner(self, launch: Launch) -> Run:
        address, current_device, stream = self.address, self.current_device, self.current_stream
        call, device, results = launch.call.run, launch.device, launch.results
        make = self.allocator(results[0])
        make_second = self.allocator(results[1]) if len(results) > 1 else None
        locate, locate_other = (
            self.locator(launch.runs.inputs[0]),
            self.locator(launch.runs.inputs[-1]),
        )
        may_switch = self.has_several_gpus
        # Only a call with `out` needs these.
        too_near: list[range] = []
        run_apart, locate_out = None, address

        # It does not name itself: that cycle would leave each dropped recipe to the collector.
        def run(x: Any, other: Any, out: Any) -> Any:
            nonlocal too_near, run_apart, locate_out
            if may_switch and current_device() != device:
                with self.using_device(device):
                    return self.runner(launch)(x, other, out)
            start, other_start = locate(x), 0 if other is None else locate_other(other)
            if out is None:
                out = make()
                if make_second:
                    second = make_second()
                    call(stream(device), start, other_start, address(out), address(second))
                    return out, second
                call(stream(device), start, other_start, address(out), 0)
                return out
            if not too_near:
                locate_out = self.locator(results[0])
                too_near = [spec.distances_to_meet(results[0]) for spec in launch.runs.inputs]
            to = locate_out(out)
            if to - start in too_near[0] or to - other_start in too_near[-1]:
                run_apart = run_apart or self.runner(launch.apart())
                return self.assign(out, run_apart(x, other, None))
            call(stream(device), start, other_start, to, 0)
            self.note_write(out)
            return out

        def run_on_one_array(x: Any, other: Any, out: Any) -> Any:
            if out is not None:
                return run(x, other, out)
            start, out = locate(x), make()
            call(stream(device), start, 0, address(out), 0)
            return out

        is_simple = len(launch.runs.inputs) == len(results) == 1 and not may_switch
        return run_on_one_array if is_simple else run

    def map_runner(self, launch: MapLaunch) -> MapRun:
        address, stream, call, device = (
            self.address,
            self.current_stream,
            launch.call.run,
            launch.device,
        )
        makers, pack = [self.allocator(spec) for spec in launch.results], launch.scalars.pack
        locate = self.locator_of_all(launch.sources.arrays())
        locate_out = self.locator(launch.results[0])

        def run(arrays: list[Any], scalars: list[Any], out: Any) -> Any:
            if self.has_several_gpus and self.current_device() != device:
                with self.using_device(device):
                    return self.map_runner(launch)(arrays, scalars, out)
            starts = locate(arrays)
            if out is not None:
                call(stream(device), starts, pack(*scalars), [locate_out(out)])
                self.note_write(out)
                return [out]
            made = [make() for make in makers]
            call(stream(device), starts, pack(*scalars), [*map(address, made)])
            return made

        return run
