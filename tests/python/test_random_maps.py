"""Seeded random expressions, operands, masks and views, against NumPy."""

import warnings

import numpy as np
import pytest

import redux
from backends import is_scripted, only

FLOATS = ["float32", "float64", "float16", "bfloat16"]
INTEGERS = ["int8", "uint8", "int16", "int32", "uint32", "int64"]
SIZES = [1, 2, 3, 5, 8, 16, 33, 64, 100, 257, 1024]


def lse(values):
    return np.logaddexp.reduce(values) if values.size else -np.inf


def pick(choose, empty):
    return lambda values, indices: choose(values, indices) if values.size else empty


# Each takes the values of a run that are shown, and their indices. None stands for the identity.
REFERENCES = {
    "sum": lambda values, _: values.sum(),
    "mean": lambda values, _: values.mean(),
    "var": lambda values, _: values.var(),
    "norm": lambda values, _: np.linalg.norm(values),
    "sumsq": lambda values, _: (values * values).sum(),
    "logsumexp": lambda values, _: lse(values),
    "count_nonzero": lambda values, _: np.count_nonzero(values),
    "any": lambda values, _: values.any(),
    "all": lambda values, _: values.all(),
    "max": pick(lambda values, _: values.max(), None),
    "min": pick(lambda values, _: values.min(), None),
    "argmax": pick(lambda values, indices: indices[values.argmax()], -1),
    "argmin": pick(lambda values, indices: indices[values.argmin()], -1),
}


def random_view(random, shape, dtype):
    """Small whole numbers, transposed, sliced, reversed, shifted and broadcast at random."""
    own = [1 if random.random() < 0.2 else size for size in shape]
    is_plain = random.random() < 0.6
    steps = [1 if is_plain else int(random.choice([1, 1, 1, 2, -1])) for _ in own]
    order = np.arange(len(own)) if is_plain else random.permutation(len(own))
    padded = [own[axis] * abs(steps[axis]) for axis in order]
    skipped = int(random.choice([0, 0, 1, 3]))
    low, high = (0, 2) if dtype == "bool" else (0 if dtype[0] == "u" else -4, 5)
    memory = random.integers(low, high, skipped + int(np.prod(padded))).astype(dtype)
    whole = memory[skipped:].reshape(padded).transpose(np.argsort(order))
    return whole[(*(slice(None, None, step) for step in steps), ...)]


def random_expression(random, names):
    """It uses every name, and means the same in C++ and in Python."""
    terms = list(random.permutation(names)) + (["i % 7"] if random.random() < 0.2 else [])
    text = terms.pop()
    for term in terms:
        text = f"({text}) {random.choice(['+', '-', '*'])} ({term})"
    return f"1 * ({text} > 0)" if random.random() < 0.1 else text


class Case:
    def __init__(self, seed, most_elements):
        random = np.random.default_rng(seed)
        shape = [most_elements + 1]
        while np.prod(shape) > most_elements:
            shape = [int(size) for size in random.choice(SIZES, random.integers(1, 5))]
        dtypes = FLOATS + INTEGERS if random.random() < 0.8 else INTEGERS
        names = "abc"[: random.integers(1, 4)]
        self.arrays = {name: random_view(random, shape, random.choice(dtypes)) for name in names}
        self.scalars = {"s": int(random.integers(-3, 4))} if random.random() < 0.4 else {}
        self.mask = random_view(random, shape, "bool") if random.random() < 0.5 else None
        self.axes = tuple(axis for axis in range(len(shape)) if random.random() < 0.6)
        count = int(random.choice([1, 1, 2, 3]))
        self.ops = tuple(str(op) for op in random.choice(list(REFERENCES), count))
        self.expressions = [random_expression(random, [*names, *self.scalars]) for _ in self.ops]

    def __repr__(self):
        arrays = {name: (x.dtype.name, x.shape, x.strides) for name, x in self.arrays.items()}
        mask = None if self.mask is None else (self.mask.shape, self.mask.strides)
        return f"{self.ops} of {self.expressions} over {self.axes}: {arrays}, where {mask}"

    def run(self, gpu):
        operands = {name: gpu.put(x) for name, x in self.arrays.items()} | self.scalars
        where = None if self.mask is None else gpu.put(self.mask)
        made = redux.reduce(
            redux.map(*self.expressions, **operands), self.ops, self.axes, where=where
        )
        return [gpu.get(each) for each in made]

    def runs(self):
        """Each array and the mask as a matrix, with a row for each run; and the results' shape."""
        given = self.arrays | {"where": np.True_ if self.mask is None else self.mask}
        arrays = np.broadcast_arrays(*given.values())
        kept = [axis for axis in range(arrays[0].ndim) if axis not in self.axes]
        shape = [arrays[0].shape[axis] for axis in kept]
        rows = [x.transpose(*kept, *self.axes).reshape(int(np.prod(shape)), -1) for x in arrays]
        return {name: x.astype(np.float64) for name, x in zip(given, rows, strict=True)}, shape

    def check(self, results):
        names, shape = self.runs()
        shown = names["where"] != 0
        names |= self.scalars | {"i": np.arange(shown.shape[1])}
        for op, expression, result in zip(self.ops, self.expressions, results, strict=True):
            values = np.broadcast_to(eval(expression, {}, names), shown.shape).astype(np.float64)
            right = [
                REFERENCES[op](row[is_shown], names["i"][is_shown])
                for row, is_shown in zip(values, shown, strict=True)
            ]
            assert list(result.shape) == shape, self
            has_answer = np.array([each is not None for each in right])
            compare(
                result.ravel()[has_answer], np.array(right)[has_answer].astype(np.float64), self
            )


def compare(result, right, case):
    if result.dtype.kind in "iub":
        np.testing.assert_array_equal(
            result, right.astype(np.int64).astype(result.dtype), repr(case)
        )
    else:
        rtol = {2: 1e-2, 4: 1e-5, 8: 1e-9}[result.itemsize]
        rounded = right.astype(result.dtype).astype(np.float64)
        np.testing.assert_allclose(
            result.astype(np.float64), rounded, rtol, 1e-6, err_msg=repr(case)
        )


@only("dlpack")
@pytest.mark.parametrize("seed", range(200))
def test_agree_with_numpy(gpu, seed):
    if is_scripted() and seed >= 20:
        pytest.skip("the scripted driver runs no kernel, so the rest are for a GPU")
    case = Case(seed, 3000 if is_scripted() else 300_000)
    results = case.run(gpu)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of runs that are all hidden
        case.check(results)
