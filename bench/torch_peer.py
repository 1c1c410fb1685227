"""Times PyTorch by the `graph` method, beside redux's times from redux-bench.

redux-bench --ops every --methods graph --json > ours.json   # or redux-bench-shapes
python3 bench/torch_peer.py ours.json
"""

import json
import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from graph_time import MOST_CALLS, replay_us

ARENA_FLOATS = 2_100_000_000

Call = Callable[[torch.Tensor, torch.Tensor], object]

# PyTorch has no bitwise reductions.
CALLS: dict[str, Call] = {
    "sum": lambda x, _: x.sum(),
    "min": lambda x, _: x.min(),
    "max": lambda x, _: x.max(),
    "argmin": lambda x, _: x.argmin(),
    "argmax": lambda x, _: x.argmax(),
    "prod": lambda x, _: x.prod(),
    "all": lambda x, _: x.all(),
    "any": lambda x, _: x.any(),
    "count_nonzero": lambda x, _: x.count_nonzero(),
    "asum": lambda x, _: torch.linalg.vector_norm(x, 1),
    "absmax": lambda x, _: torch.linalg.vector_norm(x, math.inf),
    "sumsq": lambda x, _: torch.dot(x, x),
    "norm": lambda x, _: torch.linalg.vector_norm(x),
    "dot": torch.dot,
    "mean": lambda x, _: x.mean(),
    "var": lambda x, _: x.var(correction=0),
    "std": lambda x, _: x.std(correction=0),
    "logsumexp": lambda x, _: x.logsumexp(0),
    "minmax": lambda x, _: x.aminmax(),
    "stats": lambda x, _: (torch.var_mean(x, correction=0), x.aminmax()),
}


def time_us(call: Call, size: int, arena: torch.Tensor) -> float:
    """The median time of a call, where each of a graph's calls reads different memory."""
    stride = (size + 63) // 64 * 64
    count = max(1, min(MOST_CALLS, 1_000_000_000 // stride))
    starts = [2 * i * stride for i in range(count)]
    return replay_us(
        [partial(call, arena[at:][:size], arena[at + stride :][:size]) for at in starts]
    )


def compare_flat(all_series: list[dict[str, Any]]) -> None:
    arena = torch.rand(ARENA_FLOATS, device="cuda")
    for series in all_series:
        if series["method"] != "graph" or series["dtype"] != "f32" or series["op"] not in CALLS:
            continue
        ratios = [
            time_us(CALLS[series["op"]], point["size"], arena) / point["redux_us"]
            for point in series["points"]
        ]
        print(f"{series['op']:14}" + "".join(f"{ratio:8.3f}" for ratio in ratios), flush=True)


def along_axis(op: str, layout: str, length: int) -> Call:
    shape, axis = ((-1, length), 1) if layout == "rows" else ((length, -1), 0)
    reduce = torch.sum if op == "sum" else torch.argmax
    return lambda x, _: reduce(x.view(shape), axis)


def compare_shaped(points: list[dict[str, Any]]) -> None:
    floats = torch.rand(ARENA_FLOATS, device="cuda")
    arenas = {"f32": floats, "f16": floats.half()}
    for point in points:
        op, dtype, layout = point["op"], point["dtype"], point["layout"]
        if point["method"] != "graph" or layout == "segments":
            continue
        length = int(point["lengths"])
        call = along_axis(op, layout, length)
        ratio = time_us(call, length * point["outputs"], arenas[dtype]) / point["redux_us"]
        print(f"{op:7}{dtype:4}{layout:8}{length:10}{point['outputs']:10}{ratio:8.3f}", flush=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(f"PyTorch {torch.__version__}: its time over redux's")
    for file in sys.argv[1:]:
        ours = json.loads(Path(file).read_text())
        if "series" in ours:
            compare_flat(ours["series"])
        else:
            compare_shaped(ours["points"])


if __name__ == "__main__":
    main()
