"""Seeded random lists, offsets, indices and keys, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

import redux
from backends import is_scripted, only

OPS = {
    "sum": np.sum,
    "max": np.max,
    "argmin": np.argmin,
    "mean": np.mean,
    "var": np.var,
    "count_nonzero": np.count_nonzero,
    "norm": lambda x, axis=None: np.sqrt(np.sum(x * x, axis)),
}
FLOATS = [np.float32, np.float64, np.float16, ml_dtypes.bfloat16]
KEYS = [np.int8, np.uint16, np.int32, np.uint32, np.int64]


class Dice:
    def __init__(self, seed):
        if is_scripted() and seed >= 8:
            pytest.skip("the scripted driver runs no kernel, so the rest are for a GPU")
        self.random = np.random.default_rng(seed)
        self.most = 3000 if is_scripted() else 2_000_000
        self.op = list(OPS)[seed % len(OPS)]
        self.dtype = [*FLOATS, np.int32][seed % 5]

    def up_to(self, most):
        """Each doubling is as likely as the next."""
        return int(max(most, 1) ** self.random.random())

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def array(self, shape, dtype=None):
        """A view that may be misaligned, transposed, sliced or reversed."""
        kind = (
            self.pick(["dense", "dense", "shifted", "transposed", "sliced"]) if shape else "dense"
        )
        stored = {"transposed": shape[::-1], "sliced": [2 * n + 1 for n in shape]}.get(kind, shape)
        skipped = 1 if kind == "shifted" else 0
        memory = self.random.integers(-4, 5, skipped + int(np.prod(stored))).astype(
            dtype or self.dtype
        )
        x = memory[skipped:].reshape(stored)
        if kind == "sliced":
            return x[
                tuple(self.pick([slice(n), slice(1, None, 2), slice(n, 0, -1)]) for n in shape)
            ]
        return x.T if kind == "transposed" else x

    def lengths(self, total):
        """Equal, uniform or Pareto, and now and then with a huge one among them."""
        count = self.up_to(total)
        weights = self.pick(
            [np.ones(count), self.random.random(count), self.random.pareto(1.2, count)]
        )
        if self.random.random() < 0.3:
            weights[self.random.integers(count)] = weights.sum()
        ends = np.round(np.cumsum(weights) / weights.sum() * total).astype(np.int64)
        return np.diff(ends, prepend=0)

    def check(self, results, count, run_of, axis=None):
        """Of a sample of the runs."""
        assert len(results) == count
        for number in {0, count - 1, *self.random.integers(count, size=300)}:
            run = run_of(number).astype(np.float64)
            if run.size > 0 or self.op in ("sum", "norm", "count_nonzero"):
                right = np.asarray(OPS[self.op](run, axis=axis))
                np.testing.assert_allclose(
                    results[number], right, 1e-6, 1e-9, err_msg=f"{self.op} of run {number}"
                )

    def check_segments(self, results, x, offsets):
        self.check(results, len(offsets) - 1, lambda s: x[offsets[s] : offsets[s + 1]], axis=0)

    @property
    def options(self):
        return {} if self.op in ("argmin", "count_nonzero") else {"dtype": np.float64}


@only("dlpack")
@pytest.mark.parametrize("seed", range(35))
def test_lists(gpu, seed):
    dice = Dice(seed)
    for _ in range(4):
        count, is_mixed = dice.up_to(300), dice.dtype in FLOATS and dice.random.random() < 0.5
        arrays = [dice.array((1,))]
        for _ in range(count):
            rank = dice.random.integers(4)
            shape = [
                dice.up_to((3 * dice.most / count) ** (1 / rank) + 1) - dice.pick([0, 0, 0, 1])
                for _ in range(rank)
            ]
            arrays.append(dice.array(shape, dice.pick(FLOATS) if is_mixed else None))
        given = [gpu.put(each) for each in arrays]
        joined = np.concatenate([each.astype(np.float64).ravel() for each in arrays])
        dice.check([gpu.get(redux.reduce(given, dice.op, **dice.options))], 1, [joined].__getitem__)
        each = gpu.get(redux.reduce(given, dice.op, each=True, **dice.options))
        dice.check(each, len(arrays), arrays.__getitem__)


@only("dlpack")
@pytest.mark.parametrize("seed", range(35))
def test_segments_of_rows_by_offsets_and_by_index(gpu, seed):
    dice = Dice(seed)
    for _ in range(4):
        widths = dice.pick(
            [[], [dice.up_to(300)], [8 * dice.up_to(40)], [dice.up_to(9), 4 * dice.up_to(9)]]
        )
        rows = dice.up_to(dice.most / np.prod(widths)) + dice.most // 100 // int(np.prod(widths))
        x, lengths = dice.array([rows, *widths]), dice.lengths(rows)
        offsets = np.cumsum([0, *lengths]).astype(dice.pick(KEYS[2:]))
        index = np.repeat(np.arange(len(lengths)), lengths).astype(offsets.dtype)
        by_offsets = gpu.get(
            redux.segment_reduce(gpu.put(x), gpu.put(offsets), dice.op, **dice.options)
        )
        assert by_offsets.shape == (len(lengths), *widths)
        dice.check_segments(by_offsets, x, offsets)
        by_index = redux.segment_reduce(
            gpu.put(x), op=dice.op, index=gpu.put(index), count=len(lengths), **dice.options
        )
        np.testing.assert_array_equal(gpu.get(by_index), by_offsets)


@only("dlpack")
@pytest.mark.parametrize("seed", range(35))
def test_keys(gpu, seed):
    dice = Dice(seed)
    for _ in range(4):
        x = dice.array([dice.up_to(dice.most) + dice.most // 100])
        lengths = dice.lengths(len(x))
        labels = dice.random.integers(-2, 3, len(lengths)).astype(dice.pick(KEYS))
        keys = dice.array(x.shape, labels.dtype)
        keys[:] = np.repeat(labels << 8 * labels.itemsize - 3, lengths)
        offsets = np.flatnonzero([True, *(keys[1:] != keys[:-1]), True])
        unique, results = redux.reduce_by_key(gpu.put(keys), gpu.put(x), dice.op, **dice.options)
        np.testing.assert_array_equal(gpu.get(unique), keys[offsets[:-1]])
        dice.check_segments(gpu.get(results), x, offsets)


@only("torch")
def test_keys_give_the_same_bits_every_time(gpu):
    values = gpu.torch.randn(30_000_000, device="cuda")
    for rarity in (3, 1000, 1_000_000):
        keys = (gpu.torch.rand_like(values) * rarity < 1).cumsum(0)
        first = redux.reduce_by_key(keys, values)[1]
        assert all(redux.reduce_by_key(keys, values)[1].equal(first) for _ in range(10))


@only("torch")
def test_past_two_to_the_31_elements(gpu):
    torch, size = gpu.torch, 2**32 + 2**20
    x = torch.ones(size, dtype=torch.int8, device="cuda")
    x[-3] = 9

    def tensor(numbers):
        return torch.tensor(numbers, device="cuda")

    assert redux.sum([x[:5], x[5:]], each=True).tolist() == [5, size + 3]
    assert redux.argmax([x[:5], x[5:].view(1, -1)]).item() == size - 3
    rows = size // 16
    sums = redux.segment_reduce(x.view(rows, 16), tensor([0, 7, rows - 2, rows]))
    assert sums[:, -3].tolist() == [7, rows - 9, 10]
    keys, sums = redux.reduce_by_key(x, x)
    assert (keys.tolist(), sums.tolist()) == ([1, 9, 1], [size - 3, 9, 2])
    index = torch.zeros(size, dtype=torch.int32, device="cuda")
    index[-4:] = 2
    assert redux.segment_reduce(x, index=index, count=3).tolist() == [size - 4, 0, 12]
