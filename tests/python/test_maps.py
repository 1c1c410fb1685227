"""Maps, masks and several results, with each kind of array."""

import numpy as np
import pytest

import redux
from backends import only

A = np.arange(12, dtype=np.float32).reshape(3, 4) - 5
B = np.array([2, -1, 0, 3], np.float32)
MASK = np.array([[True], [False], [True]])

TOTAL = redux.Operator("""
template <class T> struct Operator {
  using Element = T;
  using Accumulator = double;
  static double identity() { return 0; }
  static double fold(double total, T element, u64) { return total + to_number(element); }
  static double combine(double a, double b) { return a + b; }
  static double result(double total) { return total; }
};""")


def test_the_calls_of_the_manual(gpu):
    a, b = gpu.put(A), gpu.put(B)
    error = redux.mean(redux.map("(a - b) * (a - b)", a=a, b=b))
    assert isinstance(error, gpu.kind)
    assert gpu.get(error) == pytest.approx(((A - B) ** 2).mean())

    ab, aa = redux.sum(redux.map("a * b", "a * a", a=a, b=b), 1)
    np.testing.assert_array_equal([gpu.get(ab), gpu.get(aa)], [A @ B, (A * A).sum(1)])
    for s in (0.5, -2.0):
        low, total = redux.reduce(redux.map("x", "x * s", x=a, s=s), ("min", "sum"))
        assert (gpu.get(low), gpu.get(total)) == (-5, 6 * s)
    shown = redux.mean(a, axis=0, where=gpu.put(MASK), keepdims=True)
    np.testing.assert_array_equal(gpu.get(shown), A.mean(0, where=MASK, keepdims=True))


def test_gathers_over_segments(gpu):
    x, col = redux.table(gpu.put(B)), gpu.put(np.array([3, 0, 1, 1, 4], np.int32))
    offsets = gpu.put(np.array([0, 2, 2, 4, 5], np.int32))
    made = redux.segment_reduce(redux.map("x[col] * (i + 1)", x=x, col=col), offsets)
    np.testing.assert_array_equal(gpu.get(made), [7, 0, -3, np.nan])


@only("dlpack", "torch")
def test_every_kind_of_result_from_one_read(gpu):
    ops = "minmax", "stats", "argmax", TOTAL
    (low, high), stats, place, total = redux.reduce(gpu.put(A), ops, where=gpu.put(MASK))
    made = [gpu.get(each) for each in (low, high, stats.count, stats.mean, place, total)]
    assert made == [-5, 6, 8, 0.5, 11, 4]


@only("dlpack")
@pytest.mark.parametrize(
    ("dtypes", "op", "result"),
    [
        (("bfloat16", "bfloat16"), "sum", "bfloat16"),
        (("bfloat16", "float16"), "max", "float32"),
        (("float16", "int64"), "mean", "float16"),
        (("uint8", "int8"), "max", "int16"),
        (("int8", "bool"), "sum", "int64"),
        (("int32", "int32"), "mean", "float64"),
    ],
)
def test_a_result_has_the_promoted_dtype(gpu, dtypes, op, result):
    a, b = (gpu.put(np.ones(3, dtype)) for dtype in dtypes)
    assert gpu.get(redux.reduce(redux.map("a * b", a=a, b=b), op)).dtype == result


@only("dlpack")
def test_a_fraction_of_integers_needs_a_dtype(gpu):
    halves = redux.map("n * s", n=gpu.put(np.array([1, 2, 4])), s=0.5)
    with pytest.raises(ValueError, match="name a float dtype"):
        redux.sum(halves)
    assert gpu.get(redux.max(halves, dtype="float64")) == 2
    assert gpu.get(redux.argmax(redux.map("n * 0.1", n=halves.operands["n"]))) == 2


@only("interface", "torch", "cupy")
def test_out_plans_and_dot(gpu):
    a, out = gpu.put(A), gpu.put(np.zeros((3, 2), np.float32)[:, 1])
    plan = redux.Plan(redux.map("a * s", a=a, s=1.0), "sum", 1)
    assert plan(redux.map("a * s", s=2.0, a=gpu.put(A + 1)), out=out) is out
    np.testing.assert_array_equal(gpu.get(out), 2 * (A + 1).sum(1))
    assert "sum f32 of a * s; a: f32; s: f64 scalar" in str(plan.explain())
    with pytest.raises(ValueError, match="the plan is for a \\* s"):
        plan(redux.map("a + s", a=a, s=1.0))
    made = redux.vecdot(redux.map("a + 1", a=a), gpu.put(B))
    np.testing.assert_array_equal(gpu.get(made), (A + 1) @ B)
    b, shown = gpu.put(B), gpu.put(B > 0)
    assert gpu.get(redux.Plan(b, "dot", where=shown)(b, b, where=shown)) == 13
    with pytest.raises(ValueError, match="1-D arrays"):
        redux.dot(b, a, where=shown)


@only("interface")
def test_one_element_is_the_same_map_as_many(gpu):
    one, many = (redux.explain(redux.map("b * 2", b=gpu.put(each))) for each in (B[:1], B))
    assert one.problem.removesuffix("1") == many.problem.removesuffix("4")


@only("interface", "torch")
def test_bad_input(gpu):
    a, b = gpu.put(A), gpu.put(B)
    for error, words, call in [
        (
            ValueError,
            r"do not broadcast: a \(3, 4\), b \(3,\)",
            lambda: redux.sum(redux.map("a * b", a=a, b=gpu.put(B[:3]))),
        ),
        (ValueError, "b is not used", lambda: redux.sum(redux.map("a", a=a, b=b))),
        (ValueError, '"c" is undefined, at column 5', lambda: redux.sum(redux.map("a * c", a=a))),
        (TypeError, "a mask is of bool", lambda: redux.sum(a, where=b)),
        (TypeError, "needs an array", lambda: redux.sum(redux.map("s", s=1))),
        (TypeError, "item 0 of b", lambda: redux.sum(redux.map("a * b", a=a, b=[1, 2]))),
        (ValueError, "fit in int64", lambda: redux.sum(redux.map("a * s", a=a, s=2**64))),
        (
            ValueError,
            "overlaps the operand b",
            lambda: redux.sum(redux.map("a * b", a=a, b=b), 0, out=b),
        ),
        (TypeError, "takes no `out`", lambda: redux.reduce(a, ("min", "max"), 0, out=b)),
        (
            ValueError,
            "2 expressions, but the operators take 3",
            lambda: redux.reduce(redux.map("a", "-a", a=a), ["sum"] * 3),
        ),
        (ValueError, "32 results", lambda: redux.reduce(a, ["sum"] * 33)),
    ]:
        with pytest.raises(error, match=words):
            call()


@only("interface")
def test_tuning_a_map(gpu, tmp_path):
    x, where = redux.map("a * a - 1", a=gpu.put(A)), gpu.put(MASK)
    narrow = {"effort": "quick", "unrolls": 2, "block_sizes": 128, "quiet": True}
    redux.tune(x, ["sum", TOTAL], 0, where=where, db=tmp_path / "maps.db", **narrow)
    assert redux.explain(x, ["sum", TOTAL], 0, where=where).match == "same_shape"


@only("torch")
def test_a_gradient_is_never_dropped(gpu):
    a = gpu.put(A).requires_grad_()
    with pytest.raises(RuntimeError, match="no derivative"):
        redux.sum(redux.map("a * b", b=gpu.put(B), a=a))


@only("torch")
def test_autocast_follows_the_promoted_dtype(gpu):
    n, h, d = (gpu.put(B.astype(dtype)) for dtype in ("int32", "float16", "float64"))
    with gpu.torch.autocast("cuda"):
        made = redux.sum(redux.map("n * h", n=n, h=h)), redux.sum(redux.map("h * d", h=h, d=d))
    assert [gpu.get(each).dtype for each in made] == ["float32", "float64"]


@only("jax")
def test_a_scalar_stays_one_under_jit(gpu):
    a = gpu.put(A.astype("bfloat16"))
    made = gpu.jax.jit(lambda a, s: redux.max(redux.map("a * s", a=a, s=s)))(a, 0.5)
    assert (made.dtype, made) == (a.dtype, 3)
