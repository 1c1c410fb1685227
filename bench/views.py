"""Times reductions over views by the `graph` method, beside a read and PyTorch.

python3 bench/views.py

A read is our flat sum of f32 over as many bytes as the job's input and results have.
"""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from graph_time import MOST_CALLS, replay_us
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


def time_on(call: Callable[[Tensor], object], arena: Tensor, shape: tuple[int, ...]) -> float:
    size = torch.Size(shape).numel()
    stride = (size + 127) // 128 * 128
    starts = range(0, len(arena) - size, stride)[:MOST_CALLS]
    return replay_us([partial(call, arena[at:][:size].view(shape)) for at in starts])


def check(job: Job, ours: Any, x: Tensor) -> None:
    theirs = PEERS[job.op](x.double(), job.axes)
    if job.op == "stats":
        torch.testing.assert_close((ours.variance, ours.mean), theirs, rtol=1e-4, atol=1e-6)
    else:
        torch.testing.assert_close(ours, theirs.to(x.dtype))


def measure(job: Job, arena: Tensor) -> tuple[float, float, float, float]:
    """The µs of a read, of redux, of eager PyTorch and of torch.compile."""
    ours, eager = (
        partial(redux.reduce, op=job.op, axis=job.axes),
        partial(PEERS[job.op], axes=job.axes),
    )
    x = arena[: torch.Size(job.shape).numel()].view(job.shape)
    results = ours(x)
    check(job, results, x)
    moved = x.nbytes + sum(each.nbytes for each in (results if job.op == "stats" else [results]))
    torch.compiler.reset()
    return (
        time_on(redux.sum, arena.view(torch.float32), (moved // 4,)),
        time_on(ours, arena, job.shape),
        time_on(eager, arena, job.shape),
        time_on(torch.compile(eager), arena, job.shape),
    )


def main() -> None:
    arena = torch.randn(ARENA_ELEMENTS, device="cuda", dtype=torch.bfloat16)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, µs a call\n")
    print("| job | call | a read | redux | eager PyTorch | torch.compile |\n" + "|---" * 6 + "|")
    over_read, over_compiled = [], []
    for job in JOBS:
        read, ours, _, compiled = times = measure(job, arena)
        over_read.append(ours / read)
        over_compiled.append(ours / compiled)
        call = f"{job.op} of {'x'.join(map(str, job.shape))} over {', '.join(map(str, job.axes))}"
        print(f"| {job.name} | {call} | {' | '.join(f'{t:.1f}' for t in times)} |", flush=True)
    for name, ratios in {"a read": over_read, "torch.compile": over_compiled}.items():
        mean = statistics.geometric_mean(ratios)
        print(f"\nredux over {name}: {mean:.2f} as a geometric mean, {max(ratios):.2f} at most")


if __name__ == "__main__":
    main()
