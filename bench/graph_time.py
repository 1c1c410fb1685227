"""The `graph` method, for anything that PyTorch can capture."""

import functools
import statistics
from collections.abc import Callable, Sequence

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
