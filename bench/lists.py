"""Times the norms of a list of arrays, beside a read and `torch._foreach_norm`.

python3 bench/lists.py
"""

import math
import statistics
import time
from collections.abc import Callable

import torch
from graph_time import Arrays, carve, time_on
from torch import Tensor, bfloat16, float32

import redux

ARENA_ELEMENTS = 1_300_000_000

_GPT_2_LAYER = [(768,)] * 6 + [(768, 2304), (2304,), (768, 768), (768, 3072), (3072,), (3072, 768)]
GPT_2: Arrays = [
    (float32, shape) for shape in [(50257, 768), (1024, 768), *_GPT_2_LAYER * 12, (768,), (768,)]
]

_LLAMA_LAYER = [(2048,)] * 2 + [(2048, 2048), (512, 2048)] * 2 + [(8192, 2048)] * 3
LLAMA: Arrays = [(bfloat16, shape) for shape in [(128256, 2048), *_LLAMA_LAYER * 16, (2048,)]]

JOBS: dict[str, Arrays] = {
    "GPT-2's 148 gradients, f32": GPT_2,
    "448 arrays of 16x4096, bf16": [(bfloat16, (16, 4096))] * 448,
    "146 arrays of 1.24e9 elements in all, bf16": LLAMA,
}
HOST_JOBS: dict[str, Arrays] = {
    "GPT-2's 148 gradients, f32": GPT_2,
    "448 arrays of 16x4096, f32": [(float32, (16, 4096))] * 448,
}

CALLS: list[Callable[..., object]] = [
    lambda *arrays: redux.norm(arrays),
    lambda *arrays: redux.norm(arrays, each=True),
    lambda *arrays: torch._foreach_norm(arrays),
]


def host_us(call: Callable[..., object], arrays: list[Tensor]) -> float:
    """Until the call returns, from an idle GPU."""
    times = []
    for _ in range(51):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call(*arrays)
        times.append(1e6 * (time.perf_counter() - start))
    return statistics.median(times)


def check(arrays: list[Tensor]) -> None:
    right = torch.stack(torch._foreach_norm(arrays)).float()
    for each, expected in [(True, right), (False, right.norm())]:
        ours: Tensor = redux.norm(arrays, each=each)
        torch.testing.assert_close(ours, expected, rtol=1e-2, atol=0, check_dtype=False)


def main() -> None:
    arena = torch.randn(ARENA_ELEMENTS, device="cuda", dtype=bfloat16)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, µs a call\n")
    print("| by `graph` | a read | joined | each | `_foreach_norm` |\n|---|---|---|---|---|")
    for name, arrays in JOBS.items():
        check(carve(arena, arrays)[0])
        moved = sum(math.prod(shape) * dtype.itemsize for dtype, shape in arrays)
        times = [time_on(redux.sum, arena, [(float32, (moved // 4,))])]
        times += [time_on(call, arena, arrays) for call in CALLS]
        print(f"| {name} | {' | '.join(f'{us:.1f}' for us in times)} |", flush=True)
    print("\n| on the host | joined | each | `_foreach_norm` |\n|---|---|---|---|")
    for name, arrays in HOST_JOBS.items():
        tensors = [torch.randn(shape, dtype=dtype, device="cuda") for dtype, shape in arrays]
        print(f"| {name} | {' | '.join(f'{host_us(call, tensors):.0f}' for call in CALLS)} |")


if __name__ == "__main__":
    main()
