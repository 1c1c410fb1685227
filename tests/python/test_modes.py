"""Modes invariant and exact, against the manual's own lines of NumPy and against fractions."""

import os
import pathlib
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import redux
from backends import is_scripted, only

ROOT = pathlib.Path(__file__).parents[2]
ROUNDING = ["sum", "mean", "var", "sumsq", "norm", "logsumexp"]
INVARIANT = {"mode": "invariant"}


def tree_sum(values):
    names = {}
    exec(re.search(r"import numpy.*?(?=```)", (ROOT / "docs/modes.md").read_text(), re.S)[0], names)
    return names["tree_sum"](np.ravel(values))


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def assert_same(gpu, ours, right):
    assert gpu.get(ours).tobytes() == np.asarray(right).tobytes()


@pytest.mark.parametrize("size", [0, 1, 7, 1023, 4097, 70_001])
def test_a_sum_has_the_bits_of_the_manuals_lines(gpu, size):
    x, y = normal(size), normal(size, seed=1)
    assert_same(gpu, redux.sum(gpu.put(x), **INVARIANT), tree_sum(x))
    assert_same(gpu, redux.dot(gpu.put(x), gpu.put(y), **INVARIANT), tree_sum(x * y))
    assert_same(
        gpu, redux.sum(gpu.put(np.full_like(x, -0.0)), **INVARIANT), tree_sum(np.full_like(x, -0.0))
    )
    half = x.astype(np.float16)
    assert_same(
        gpu, redux.asum(gpu.put(half), dtype="f32", **INVARIANT), tree_sum(np.float32(abs(half)))
    )


@only("dlpack")
def test_the_index_counts_through_views_in_row_major_order(gpu):
    x = normal(9, 40, 33)
    for view in (x, x.T, x[::-1, 3:, ::2], x.transpose(1, 0, 2)):
        assert_same(gpu, redux.sum(gpu.put(view), **INVARIANT), tree_sum(view))
        for kept in range(3):
            axes = tuple(axis for axis in (2, 1, 0) if axis != kept)
            right = [tree_sum(run) for run in np.moveaxis(view, kept, 0)]
            assert_same(gpu, redux.sum(gpu.put(view), axes, **INVARIANT), right)


@only("dlpack")
def test_a_hidden_element_keeps_its_place(gpu):
    x, shown = normal(5000), normal(5000, seed=1) > 0
    right = tree_sum(np.where(shown, x, 0))
    assert right != tree_sum(x[shown])
    assert_same(gpu, redux.sum(gpu.put(x), where=gpu.put(shown), **INVARIANT), right)
    assert_same(gpu, redux.nansum(gpu.put(np.where(shown, x, np.nan)), **INVARIANT), right)


@only("dlpack")
def test_a_map_fuses_nothing(gpu):
    a, b = normal(3, 5000), normal(5000, seed=1)
    ours = redux.sum(redux.map("a * b + a", a=gpu.put(a), b=gpu.put(b)), axis=1, **INVARIANT)
    if not is_scripted():  # which works an expression out in long double
        assert_same(gpu, ours, [tree_sum(row * b + row) for row in a])
    np.testing.assert_allclose(gpu.get(ours), (a * b + a).sum(1), 1e-4)


@only("dlpack")
@pytest.mark.parametrize("op", ROUNDING)
@pytest.mark.parametrize("most", [12, 3000, 400_000])
def test_a_run_has_the_same_bits_in_every_layout(gpu, op, most):
    if most > 3000 and is_scripted():
        pytest.skip("the scripted driver runs no kernel, so long runs are for a GPU")
    lengths = np.random.default_rng(most).integers(1, most, 20)
    offsets = np.cumsum([0, *lengths])
    x = normal(offsets[-1])
    runs = [gpu.put(run) for run in np.split(x, offsets[1:-1])]
    alone = np.array([gpu.get(redux.reduce(run, op, **INVARIANT)) for run in runs])

    assert_same(gpu, redux.segment_reduce(gpu.put(x), gpu.put(offsets), op, **INVARIANT), alone)
    assert_same(gpu, redux.reduce(runs, op, each=True, **INVARIANT), alone)
    keys = gpu.put(np.repeat(np.arange(20) % 3, lengths))
    assert_same(gpu, redux.reduce_by_key(keys, gpu.put(x), op, **INVARIANT)[1], alone)
    pairs = gpu.put(np.stack([x, x], axis=1))
    assert_same(
        gpu, redux.segment_reduce(pairs, gpu.put(offsets), op, **INVARIANT), alone.repeat(2)
    )

    whole = gpu.get(redux.reduce(gpu.put(x), op, **INVARIANT))
    assert_same(gpu, redux.reduce(runs, op, **INVARIANT), whole)
    assert_same(gpu, redux.reduce(pairs, op, axis=0, **INVARIANT), [whole, whole])


@only("torch")
@pytest.mark.parametrize("op", ROUNDING)
@pytest.mark.parametrize(
    ("width", "dtype"), [(128256, "float32"), (50257, "bfloat16"), (768, "float32")]
)
def test_a_row_has_the_same_bits_in_every_batch(gpu, op, width, dtype):
    torch = gpu.torch
    torch.manual_seed(0)
    x = torch.randn(512, width, device="cuda", dtype=getattr(torch, dtype))

    def of(rows):
        return redux.reduce(rows, op, axis=-1, dtype="f32", **INVARIANT)

    alone = torch.stack([of(row) for row in x])
    batches = torch.cat([of(x[-height:]) for height in range(1, 513)])
    assert batches.equal(torch.cat([alone[-height:] for height in range(1, 513)]))


@only("dlpack")
def test_an_operator_that_is_not_commutative_is_never_reordered(gpu):
    markov = redux.Operator((ROOT / "examples/operators/markov.cu").read_text())
    x = normal(3, 3000) * np.linspace(0.2, 9, 3000, dtype=np.float32)
    for mode in (None, "fast", "repeatable"):
        assert redux.explain(gpu.put(x), markov, axis=1, mode=mode).problem.endswith(", invariant")
    if is_scripted():  # which plays it as a sum
        return

    def likelihood(series):
        chances, total = np.array([1.0, 0.0]), 0.0
        for reading in series.astype(float):
            chances = (
                chances
                @ [[0.9, 0.1], [0.2, 0.8]]
                * [w / np.pi / (w * w + reading**2) for w in (1, 5)]
            )
            total += np.log(chances.sum())
            chances /= chances.sum()
        return total

    for view in (x, x[:, ::-1], np.asfortranarray(x)):
        ours = gpu.get(redux.reduce(gpu.put(view), markov, axis=1, mode="fast"))
        np.testing.assert_allclose(ours, [likelihood(row) for row in view], 1e-11)


def strategies_under(variable):
    program = """if True:
        import numpy, redux, backends
        x = backends.Dlpack().put(numpy.ones(9, "f"))
        print(*(redux.explain(x, "sum", mode=mode).config["strategy"] for mode in (None, "repeatable")))
    """
    paths = os.pathsep.join([str(ROOT / "tests/python"), *sys.path])
    environment = {**os.environ, "REDUX_MODE": variable, "PYTHONPATH": paths}
    return subprocess.run(
        [sys.executable, "-B", "-c", program],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_variable_serves_the_calls_that_name_no_mode():
    assert strategies_under("invariant").stdout == "tree single\n"
    assert (
        "ValueError: REDUX_MODE is 'exact'; use repeatable, invariant or fast"
        in strategies_under("exact").stderr
    )


@only("dlpack")
def test_exact_products_and_means_are_rounded_once(gpu):
    if is_scripted():
        pytest.skip("the scripted driver adds in long double")
    x = np.array([[1e300, 3.0, -1e300, 0.1], [2.0**-1000, 0.1, 0.2, -0.3]])
    y = np.array([[1e300, 0.1, 1e300, -3.0000001], [2.0**-70, 0.0, 0.0, 0.0]])
    dots = [
        float(sum(Fraction(a) * Fraction(b) for a, b in zip(*rows, strict=True)))
        for rows in zip(x, y, strict=True)
    ]
    assert_same(gpu, redux.vecdot(gpu.put(x), gpu.put(y), mode="exact"), dots)
    means = [float(sum(map(Fraction, row)) / 4) for row in x]
    assert_same(gpu, redux.mean(gpu.put(x.T.copy()), axis=0, mode="exact"), means)
