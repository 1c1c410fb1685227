"""Times sums over segments of rows by the `graph` method, beside a read and `torch.segment_reduce`.

python3 bench/row_segments.py

The input has about 1.2e8 floats, and a segment 9.5 rows on average. A read is our flat sum of f32
over as many bytes as the input, the offsets and the results have.
"""

import statistics

import torch
from graph_time import carve, time_on
from torch import Tensor, float32

import redux

ELEMENTS = 949_000 * 128
WIDTHS = 8, 16, 32, 64, 100, 128, 256, 1024


def offsets_of(kind: str, rows: int) -> Tensor:
    chances = torch.rand(round(rows / 9.49), device="cuda", dtype=torch.float64)
    weights = chances ** (-1 / 1.2) if kind == "Pareto" else chances
    ends = (weights.cumsum(0) / weights.sum() * rows).round().long()
    return torch.cat([ends.new_zeros(1), ends])


def measure(arena: Tensor, kind: str, width: int) -> tuple[float, float, float]:
    arrays, offsets = [(float32, (ELEMENTS // width, width))], offsets_of(kind, ELEMENTS // width)

    def ours(x: Tensor) -> Tensor:
        return redux.segment_reduce(x, offsets)

    def theirs(x: Tensor) -> Tensor:
        return torch.segment_reduce(x, "sum", offsets=offsets, unsafe=True)

    (x,) = carve(arena, arrays)[0]
    sums = ours(x)
    torch.testing.assert_close(sums, theirs(x), rtol=0, atol=0)
    read = [(float32, ((x.nbytes + offsets.nbytes + sums.nbytes) // 4,))]
    return (
        time_on(redux.sum, arena, read),
        time_on(ours, arena, arrays),
        time_on(theirs, arena, arrays),
    )


def main() -> None:
    torch.manual_seed(0)
    arena = torch.randint(-2, 3, (3 * ELEMENTS,), device="cuda", dtype=float32)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, µs a call\n")
    print("| lengths | width | a read | redux | PyTorch |\n|---|---|---|---|---|")
    over_read, speed_ups = [], []
    for kind in ("even", "Pareto"):
        for width in WIDTHS:
            read, ours, theirs = measure(arena, kind, width)
            over_read.append(ours / read)
            speed_ups.append(theirs / ours)
            print(f"| {kind} | {width} | {read:.1f} | {ours:.1f} | {theirs:.1f} |", flush=True)
    print(
        f"\nredux over a read: {statistics.geometric_mean(over_read):.2f} as a geometric mean, {max(over_read):.2f} at most"
    )
    print(
        f"\nPyTorch over redux: {statistics.geometric_mean(speed_ups):.2f} as a geometric mean, {min(speed_ups):.2f} at least"
    )


if __name__ == "__main__":
    main()
