"""Times mode `invariant` beside mode `repeatable` and PyTorch, by `graph`.

python3 bench/modes.py
"""

import functools
import statistics
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from graph_time import Arrays, time_on
from torch import Tensor, float32

import redux

ARENA_ELEMENTS = 1_100_000_000
MODES = "repeatable", "invariant"
ROWS = [(8, 128256), (256, 128256), (64, 4096), (16384, 4096), (65536, 768), (1024, 50257)]


class Job(NamedTuple):
    arrays: Arrays
    ours: Callable[..., object]  # it takes a mode
    theirs: Callable[..., object]


def sum_along(axis: int, *shape: int) -> Job:
    return Job([(float32, shape)], functools.partial(redux.sum, axis=axis), lambda x: x.sum(axis))


def sum_of_segments(mean_length: int) -> Job:
    count = 2**25 // mean_length
    offsets = torch.randint(2 * mean_length + 1, (count + 1,), device="cuda").cumsum(0)
    offsets -= int(offsets[0])
    return Job(
        [(float32, (int(offsets[-1]),))],
        lambda x, mode: redux.segment_reduce(x, offsets, mode=mode),
        lambda x: torch.segment_reduce(x, "sum", offsets=offsets, unsafe=True),
    )


def squared_distance(*shape: int) -> Job:
    def ours(a: Tensor, b: Tensor, mode: Any) -> object:
        return redux.sum(redux.map("(a - b) * (a - b)", a=a, b=b), axis=-1, mode=mode)

    return Job([(float32, shape)] * 2, ours, lambda a, b: (a - b).square().sum(-1))


def masked_sum(*shape: int) -> Job:
    return Job(
        [(float32, shape), (torch.bool, shape)],
        lambda x, mask, mode: redux.sum(x, axis=-1, where=mask, mode=mode),
        lambda x, mask: (x * mask).sum(-1),
    )


def over_rows(name: str, theirs: Callable[..., object]) -> Job:
    ours = functools.partial(redux.reduce, op=name, axis=1)
    return Job([(float32, (256, 128256))], ours, lambda x: theirs(x, dim=1))


def kinds_of_job() -> dict[str, dict[str, Job]]:
    return {
        "arrays": {f"1e{power}": sum_along(0, 10**power) for power in range(3, 10)},
        "rows": {f"{height}x{width}": sum_along(1, height, width) for height, width in ROWS},
        "columns": {f"{height}x{width}": sum_along(0, height, width) for width, height in ROWS},
        "segments": {
            f"of {length} on average": sum_of_segments(length) for length in (8, 500, 100_000)
        },
        "rows 256x128256": {
            "mean": over_rows("mean", torch.mean),
            "norm": over_rows("norm", torch.linalg.vector_norm),
            "var": over_rows("var", torch.var),
            "logsumexp": over_rows("logsumexp", torch.logsumexp),
        },
        "maps": {
            "squared distance, 1e7": squared_distance(10**7),
            "squared distance, 8192x4096": squared_distance(8192, 4096),
            "masked sum, 8192x4096": masked_sum(8192, 4096),
        },
    }


def main() -> None:
    arena = torch.randn(ARENA_ELEMENTS, device="cuda")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, µs a call\n")
    print("| f32 | | `repeatable` | `invariant` | PyTorch |\n|---|---|---|---|---|")
    for kind, jobs in kinds_of_job().items():
        rows = []
        for name, (arrays, ours, theirs) in jobs.items():
            times = [time_on(functools.partial(ours, mode=mode), arena, arrays) for mode in MODES]
            rows.append([*times, time_on(theirs, arena, arrays)])
            print(f"| {kind} | {name} | {' | '.join(f'{us:.1f}' for us in rows[-1])} |", flush=True)
        means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
        print(
            f"| {kind} | over `repeatable` | {' | '.join(f'{us / means[0]:.3f}' for us in means)} |"
        )


if __name__ == "__main__":
    main()
