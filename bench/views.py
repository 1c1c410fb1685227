"""Times reductions over views by the `graph` method, beside a read and PyTorch.

python3 bench/views.py

A read is our flat sum of f32 over as many bytes as the job's input and results have.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from graph_time import Times, print_table, time_on
from torch import Tensor

import redux

ARENA_ELEMENTS = 1_000_000_000

PEERS: dict[str, Callable[..., Any]] = {
    "stats": lambda x, axes: torch.var_mean(x, axes, correction=0),
    "absmax": lambda x, axes: x.abs().amax(axes),
    "mean": lambda x, axes: x.mean(axes),
}


class Job(NamedTuple):
    name: str
    op: str
    shape: tuple[int, ...]  # in memory, of bf16
    axes: tuple[int, ...]


JOBS = [
    Job("batch norm", "stats", (32, 256, 56, 56), (0, 2, 3)),
    Job("batch norm, a late layer", "stats", (256, 512, 14, 14), (0, 2, 3)),
    Job("batch norm, channels last", "stats", (32, 56, 56, 256), (0, 1, 2)),
    Job("group norm", "stats", (32, 32, 8, 56, 56), (2, 3, 4)),
    Job("group norm, channels last", "stats", (32, 56, 56, 32, 8), (1, 2, 4)),
    Job("instance norm", "stats", (32, 256, 56, 56), (2, 3)),
    Job("instance norm, channels last", "stats", (32, 56, 56, 256), (1, 2)),
    Job("average pooling", "mean", (256, 49, 2048), (1,)),
    Job("scales of 128x128 blocks", "absmax", (56, 128, 32, 128), (1, 3)),
    Job("scales of 32x32 blocks", "absmax", (224, 32, 128, 32), (1, 3)),
    Job("scales of 1x128 blocks", "absmax", (7168, 32, 128), (2,)),
    Job("scales of each head's channels", "absmax", (8, 32, 1024, 128), (0, 2)),
]


def check(job: Job, ours: Any, x: Tensor) -> None:
    theirs = PEERS[job.op](x.double(), job.axes)
    if job.op == "stats":
        torch.testing.assert_close((ours.variance, ours.mean), theirs, rtol=1e-4, atol=1e-6)
    else:
        torch.testing.assert_close(ours, theirs.to(x.dtype))


def measure(job: Job, arena: Tensor) -> Times:
    ours, eager = (
        partial(redux.reduce, op=job.op, axis=job.axes),
        partial(PEERS[job.op], axes=job.axes),
    )
    x = arena[: torch.Size(job.shape).numel()].view(job.shape)
    results = ours(x)
    check(job, results, x)
    moved = x.nbytes + sum(each.nbytes for each in (results if job.op == "stats" else [results]))
    torch.compiler.reset()
    arrays = [(torch.bfloat16, job.shape)]
    return Times(
        time_on(redux.sum, arena, [(torch.float32, (moved // 4,))]),
        *(time_on(call, arena, arrays) for call in (ours, eager, torch.compile(eager))),
    )


def label_of(job: Job) -> str:
    return f"{job.op} of {'x'.join(map(str, job.shape))} over {', '.join(map(str, job.axes))}"


def main() -> None:
    arena = torch.randn(ARENA_ELEMENTS, device="cuda", dtype=torch.bfloat16)
    print_table(["job", "call"], (([job.name, label_of(job)], measure(job, arena)) for job in JOBS))


if __name__ == "__main__":
    main()
