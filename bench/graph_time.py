"""The `graph` method, for anything that PyTorch can capture."""

import functools
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import torch

MOST_CALLS = 100
SAMPLES = 9


@functools.cache
def evictor() -> torch.Tensor:
    return torch.rand(3 * torch.cuda.get_device_properties(0).L2_cache_size // 4, device="cuda")


def replay_us(calls: Sequence[Callable[[], object]]) -> float:
    """The median time of a call. Each should read different memory."""
    calls[0]()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for call in calls:
            call()

    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    times = []
    for _ in range(SAMPLES):
        evictor().sum()
        torch.cuda._sleep(1_000_000)  # the gate: long enough to queue all that follows
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        times.append(1e3 * float(start.elapsed_time(stop)) / len(calls))
    return statistics.median(times)


Arrays = Sequence[tuple[torch.dtype, tuple[int, ...]]]


def carve(arena: torch.Tensor, arrays: Arrays) -> list[list[torch.Tensor]]:
    """Such arrays for each of several calls, from the arena's bytes. Masks are made afresh."""
    sizes = [math.prod(shape) * dtype.itemsize for dtype, shape in arrays]
    rooms = [(size + 255) // 256 * 256 for size in sizes]
    calls = min(MOST_CALLS, arena.nbytes // sum(rooms))
    pieces = iter(arena.view(torch.uint8)[: calls * sum(rooms)].split(rooms * calls))

    def array(dtype: torch.dtype, shape: tuple[int, ...], size: int) -> torch.Tensor:
        piece = next(pieces)[:size]
        if dtype == torch.bool:
            return torch.rand(shape, device="cuda") < 0.75
        return piece.view(dtype).view(shape)

    return [
        [array(*kind, size) for kind, size in zip(arrays, sizes, strict=True)] for _ in range(calls)
    ]


def time_on(call: Callable[..., object], arena: torch.Tensor, arrays: Arrays) -> float:
    return replay_us([functools.partial(call, *each) for each in carve(arena, arrays)])


class Times(NamedTuple):
    read: float
    redux: float
    eager: float
    compiled: float


def print_table(headings: list[str], rows: Iterable[tuple[list[str], Times]]) -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, µs a call\n")
    headings = [*headings, "a read", "redux", "eager PyTorch", "torch.compile"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    over_read, over_compiled = [], []
    for cells, times in rows:
        over_read.append(times.redux / times.read)
        over_compiled.append(times.redux / times.compiled)
        print(f"| {' | '.join([*cells, *(f'{us:.1f}' for us in times)])} |", flush=True)
    for name, ratios in {"a read": over_read, "torch.compile": over_compiled}.items():
        mean = statistics.geometric_mean(ratios)
        print(f"\nredux over {name}: {mean:.2f} as a geometric mean, {max(ratios):.2f} at most")
