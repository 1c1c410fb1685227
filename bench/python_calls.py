"""Times calls from Python, beside PyTorch's and CuPy's own.

    python3 bench/python_calls.py

A sample is a run of calls back to back, and a wait for the GPU. The contenders take turns, and each
figure is the median of the samples, in microseconds a call.
"""

import itertools
import statistics
import time
from collections.abc import Callable

import cupy
import torch

import redux

SAMPLES = 15


def contenders(size: int) -> dict[str, Callable[[], object]]:
    tensor = torch.rand(size, device="cuda")
    array = cupy.from_dlpack(tensor)
    plan, out = redux.Plan(tensor), torch.empty((), device="cuda")
    torch.testing.assert_close(plan(tensor), torch.sum(tensor))
    return {
        "plan, out=": lambda: plan(tensor, out=out),
        "redux.sum(tensor)": lambda: redux.sum(tensor),
        "torch.sum": lambda: torch.sum(tensor),
        "redux.sum(array)": lambda: redux.sum(array),
        "cupy.sum": lambda: cupy.sum(array),
    }


def sample(call: Callable[[], object], calls: int) -> float:
    call()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    torch.cuda.synchronize()
    return 1e6 * (time.perf_counter() - start) / calls


def cycling(lengths: int) -> float:
    """`redux.sum` of ever another length, up to this many, once it has met them all."""
    whole = torch.rand(lengths, device="cuda")
    tensors = itertools.cycle([whole[: n + 1] for n in range(lengths)])
    rounds = [sample(lambda: redux.sum(next(tensors)), max(lengths, 1000)) for _ in range(6)]
    return statistics.median(rounds[1:])


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}")
    for power in range(3, 10):
        calls = contenders(10**power)
        count = min(1000, 10 ** (10 - power))
        rounds = [[sample(call, count) for call in calls.values()] for _ in range(SAMPLES)]
        if power == 3:
            print("size", *(f"{name:>18}" for name in calls))
        print(
            f" 1e{power}", *(f"{statistics.median(us):18.2f}" for us in zip(*rounds, strict=True))
        )
    for lengths in (100, 5000, 10_000, 50_000):
        print(f"redux.sum(tensor) over {lengths} lengths in turn: {cycling(lengths):.2f}")


if __name__ == "__main__":
    main()
