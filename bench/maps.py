"""Times reductions of maps by the `graph` method, beside a read and PyTorch.

python3 bench/maps.py

A read is our flat sum of f32 over as many bytes as the job's arrays and results have.
"""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from graph_time import Times, carve, print_table, time_on
from torch import Tensor, bfloat16, float32

import redux

ARENA_ELEMENTS = 1_000_000_000


class Job(NamedTuple):
    name: str
    arrays: list[tuple[torch.dtype, tuple[int, ...]]]
    ours: Callable[..., Any]
    peer: Callable[..., Any]


def squared_error(size: int, dtype: torch.dtype, name: str) -> Job:
    return Job(
        f"mean of (a - b)², {name}",
        [(dtype, (size,))] * 2,
        lambda a, b: redux.mean(redux.map("(a - b) * (a - b)", a=a, b=b)),
        lambda a, b: ((a - b) ** 2).mean(),
    )


JOBS = [
    squared_error(100_000, float32, "1e5 f32"),
    squared_error(4_000_000, float32, "4e6 f32"),
    squared_error(60_000_000, bfloat16, "6e7 bf16"),
    Job(
        "whether a and b are all close, 4e6 f32",
        [(float32, (4_000_000,))] * 2,
        lambda a, b: redux.all(
            redux.map("fabs(a - b) <= atol + rtol * fabs(b)", a=a, b=b, atol=20.0, rtol=1e-5)
        ),
        lambda a, b: ((a - b).abs() <= 20.0 + 1e-5 * b.abs()).all(),
    ),
    Job(
        "mean of 16x512x1024 bf16 along axis 1, under a 16x512x1 mask",
        [(bfloat16, (16, 512, 1024)), (torch.bool, (16, 512, 1))],
        lambda x, mask: redux.mean(x, 1, where=mask),
        lambda x, mask: (x * mask).sum(1) / mask.sum(1),
    ),
    Job(
        "row sums of ab, aa and bb, 32768x768 bf16",
        [(bfloat16, (32768, 768))] * 2,
        lambda a, b: redux.sum(redux.map("a * b", "a * a", "b * b", a=a, b=b), 1),
        lambda a, b: ((a * b).sum(1), (a * a).sum(1), (b * b).sum(1)),
    ),
    Job(
        "sums of g and g(x - mean[c]), 64x512x14x14 bf16 over 0, 2, 3",
        [(bfloat16, (64, 512, 14, 14))] * 2 + [(float32, (512, 1, 1))],
        lambda g, x, mean: redux.sum(
            redux.map("g", "g * (x - mean)", g=g, x=x, mean=mean), (0, 2, 3)
        ),
        lambda g, x, mean: (g.sum((0, 2, 3), dtype=mean.dtype), (g * (x - mean)).sum((0, 2, 3))),
    ),
    Job(
        "column sums of g and g(x - mean[row]) rstd[row], 8192x4096 bf16",
        [(bfloat16, (8192, 4096))] * 2 + [(float32, (8192, 1))] * 2,
        lambda g, x, mean, rstd: redux.sum(
            redux.map("g", "g * (x - mean) * rstd", g=g, x=x, mean=mean, rstd=rstd), 0
        ),
        lambda g, x, mean, rstd: (g.sum(0, dtype=mean.dtype), (g * (x - mean) * rstd).sum(0)),
    ),
    Job(
        "row logsumexp of x / t[row], 8x128256 bf16",
        [(bfloat16, (8, 128256)), (float32, (8, 1))],
        lambda x, t: redux.logsumexp(redux.map("x / t", x=x, t=t), 1),
        lambda x, t: (x / t).logsumexp(1),
    ),
    Job(
        "row argmax of 1.3 x + noise, 32x128256, bf16 and f32",
        [(float32, (32, 128256)), (bfloat16, (32, 128256))],
        lambda noise, x: redux.argmax(redux.map("s * x + noise", x=x, noise=noise, s=1.3), 1),
        lambda noise, x: (1.3 * x + noise).argmax(1),
    ),
]


def as_tuple(results: Any) -> tuple[Tensor, ...]:
    return results if isinstance(results, tuple) else (results,)


def measure(job: Job, arena: Tensor) -> Times:
    arrays = carve(arena, job.arrays)[0]
    results = as_tuple(job.ours(*arrays))
    exact = as_tuple(job.peer(*(x.double() if x.is_floating_point() else x for x in arrays)))
    for ours, right in zip(results, exact, strict=True):
        slack = 1e-5 * float(right.double().abs().max())
        torch.testing.assert_close(ours.double(), right.double(), rtol=1e-2, atol=slack)
    moved = sum(math.prod(shape) * dtype.itemsize for dtype, shape in job.arrays)
    moved += sum(each.nbytes for each in results)
    torch.compiler.reset()
    return Times(
        time_on(redux.sum, arena, [(float32, (moved // 4,))]),
        *(
            time_on(call, arena, job.arrays)
            for call in (job.ours, job.peer, torch.compile(job.peer))
        ),
    )


def first_call_ms(job: Job, arena: Tensor) -> float:
    arrays = carve(arena, job.arrays)[0]
    torch.cuda.synchronize()
    start = time.perf_counter()
    job.ours(*arrays)
    torch.cuda.synchronize()
    return 1e3 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-calls", action="store_true", help="time each job's first call")
    wants_first_calls = parser.parse_args().first_calls
    arena = torch.randn(ARENA_ELEMENTS, device="cuda", dtype=bfloat16)
    if wants_first_calls:
        redux.sum(arena)
        for job in JOBS:
            print(f"{first_call_ms(job, arena):8.1f} ms  {job.name}")
    else:
        print_table(["job"], (([job.name], measure(job, arena)) for job in JOBS))


if __name__ == "__main__":
    main()
