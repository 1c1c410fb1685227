"""Times calls that a framework transforms: jax.vmap, and PyTorch's gradients.

python3 bench/transforms.py
"""

import functools
import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import torch
from graph_time import replay_us

import redux
import redux.torch

STEPS: dict[str, Callable[[Any, Any], Any]] = {
    "mean": lambda ops, x: ops.mean(x),
    "var_mean of rows": lambda ops, x: sum(ops.var_mean(x, dim=-1)),
    "vector_norm of rows": lambda ops, x: ops.linalg.vector_norm(x, dim=-1),
    "vector_norm of order 3": lambda ops, x: ops.linalg.vector_norm(x, 3),
    "logsumexp of rows": lambda ops, x: ops.logsumexp(x, dim=-1),
    "amax of columns": lambda ops, x: ops.amax(x, dim=0),
    "max of rows": lambda ops, x: ops.max(x, dim=-1).values,
}


def back_to_back_us(calls: list[Callable[[], Any]], wait: Callable[[Any], Any]) -> list[float]:
    """Of each, as the median of samples of 100 calls. They take turns."""

    def sample(call: Callable[[], Any]) -> float:
        wait(call())
        start = time.perf_counter()
        for _ in range(100):
            last = call()
        wait(last)
        return 1e4 * (time.perf_counter() - start)

    rounds = [[sample(call) for call in calls] for _ in range(5)]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def time_vmap() -> None:
    print(f"{'jitted sum of rows, in µs':28}{'vmap':>10}{'axis':>10}")
    for length in (1024, 16384):
        x = jax.numpy.ones((4096, length))
        ways = jax.vmap(redux.sum), functools.partial(redux.sum, axis=1)
        calls: list[Any] = [functools.partial(jax.jit(way), x) for way in ways]
        print(
            f"{f'4096x{length}':28}",
            *map("{:9.1f}".format, back_to_back_us(calls, jax.block_until_ready)),
        )


def with_gradient(step: Callable[[Any, Any], Any], ops: Any, x: Any) -> Any:
    x = x.detach().requires_grad_()
    result = step(ops, x)
    return torch.autograd.grad(result, x, result.detach())


def time_gradients(rows: int, length: int) -> None:
    headings = "in a graph", "the same with backward", "eager with backward"
    print(f"\n{f'f32 {rows}x{length}, in µs':24}", *(f"{each:>23}" for each in headings))
    print(f"{'':24}", *[f"{'redux':>11} {'PyTorch':>11}"] * len(headings))
    inputs = [torch.randn(rows, length, device="cuda") for _ in range(4)]
    both, partial = (redux.torch, torch), functools.partial
    for name, step in STEPS.items():
        times = [replay_us([partial(step, ops, x) for x in inputs]) for ops in both]
        times += [replay_us([partial(with_gradient, step, ops, x) for x in inputs]) for ops in both]
        calls: list[Any] = [partial(with_gradient, step, ops, inputs[0]) for ops in both]
        times += back_to_back_us(calls, lambda _: torch.cuda.synchronize())
        print(f"{name:24}", *map("{:11.1f}".format, times))


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, JAX {jax.__version__}")
    time_gradients(8192, 4096)
    time_gradients(64, 256)
    print()
    time_vmap()  # last, since JAX's threads would spoil a capture


if __name__ == "__main__":
    main()
