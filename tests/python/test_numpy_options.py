"""Orders of norms, fractional ddof, converting dtypes, broadcast products, and plans over a range."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import redux
from backends import is_scripted, only

MATRIX = np.random.default_rng(0).uniform(-9, 9, (5, 700))
ORDERS = [0, 1, 2, math.inf, -math.inf, 3, 1.5, 0.25, -1, -2.5, 400]

needs_gpu = pytest.mark.skipif(is_scripted(), reason="the scripted driver plays these as sums")


def norm_of(x, order, axis):
    """In long double, relative to the element that counts most."""
    x = abs(x.astype(np.longdouble))
    if order == 0 or math.isinf(order):
        return np.linalg.vector_norm(x, ord=order, axis=axis)
    lead = (np.max if order > 0 else np.min)(x, axis, keepdims=True)
    return lead.squeeze(axis) * ((x / lead) ** order).sum(axis) ** (1 / np.longdouble(order))


@needs_gpu
@only("dlpack")
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("dtype", "scale", "bound"), [("f4", 1e25, 2e-6), ("f8", 1e290, 1e-13)])
def test_a_norm_of_any_order_overflows_nowhere(gpu, order, dtype, scale, bound):
    for x in (MATRIX * scale).astype(dtype), (MATRIX / scale).astype(dtype):
        for axis in (None, 0):
            with np.errstate(over="ignore"):
                expected = norm_of(x, order, axis).astype(dtype)
            made = gpu.get(redux.norm(gpu.put(x), ord=order, axis=axis))
            assert made.dtype == dtype
            assert_allclose(made, expected, rtol=bound, atol=np.finfo(dtype).tiny)


@needs_gpu
@only("dlpack")
@pytest.mark.parametrize("order", [0, -math.inf, 3, -1])
def test_a_norm_of_zeros_infinities_and_nan_is_numpys(gpu, order):
    numbers = [0, 1e-42, -2, math.inf, math.nan]
    x = np.array([(a, b) for a in numbers for b in numbers], "f4")
    with np.errstate(all="ignore"):
        expected = np.linalg.vector_norm(x.astype("f8"), ord=order, axis=1).astype("f4")
    assert_allclose(gpu.get(redux.norm(gpu.put(x), ord=order, axis=1)), expected, 1e-6, 1e-44)
    assert_allclose(gpu.get(redux.reduce(gpu.put(x[14]), "nannorm", ord=order)), 2 if order else 1)


@needs_gpu
@only("dlpack", "jax")
def test_an_order_goes_with_any_input(gpu):
    whole, offsets = MATRIX.astype("i2"), gpu.put(np.array([0, 700], "i4"))
    x, row = gpu.put(whole), gpu.put(whole[0])
    for made, of in [
        (redux.norm([x, row], ord=3), np.append(whole, whole[0])),
        (redux.norm(x, ord=3, where=gpu.put(whole > 0)), whole[whole > 0]),
        (redux.norm(redux.map("x * 0.5", x=x), ord=3), whole / 2),
        (redux.segment_reduce(row, offsets, "norm", ord=3), whole[0]),
        (redux.Plan(x, "norm", ord=3, mode="invariant")(x), whole),
    ]:
        assert_allclose(gpu.get(made), norm_of(of, 3, None), rtol=1e-6)
    assert gpu.get(redux.norm(x, ord=math.inf)) == 8


@only("dlpack")
def test_some_orders_are_other_operators(gpu):
    x = gpu.put(MATRIX)
    for order, name in [(1, "asum"), (math.inf, "absmax")]:
        assert_allclose(gpu.get(redux.norm(x, ord=order)), norm_of(MATRIX, order, None))
        assert redux.explain(x, "norm", ord=order).problem.startswith(name)
    assert redux.explain(x, "norm", ord=-3).problem.startswith("norm of order -3 f64")


@only("dlpack", "jax")
@pytest.mark.parametrize("ddof", [0.5, -2, 3.25])
def test_ddof_is_any_number(gpu, ddof):
    host = MATRIX.astype("f4")
    x, mask = gpu.put(host), gpu.put(np.ones(700, bool))
    for made in (
        redux.var(x, 0, ddof=ddof),
        redux.var(x, 0, ddof=ddof, where=mask),
        redux.Plan(x, "var", 0, ddof=ddof)(x),
    ):
        assert_allclose(gpu.get(made), host.var(0, ddof=ddof, dtype="f8"), rtol=1e-6)
    assert np.isnan(gpu.get(redux.nanvar(gpu.put(np.full(3, np.nan, "f4")), ddof=ddof)))


@needs_gpu
@only("dlpack")
@pytest.mark.parametrize("op", ["sum", "prod", "mean", "nansum", "nanprod"])
@pytest.mark.parametrize(
    ("of", "dtype"), [("f4", "int64"), ("f2", "int8"), ("f8", bool), ("i4", bool)]
)
def test_elements_are_converted_to_a_dtype_as_in_numpy(gpu, op, of, dtype):
    host = MATRIX.astype(of)
    if op.startswith("nan") and of != "i4":
        host[:, :3] = host[2] = math.nan
    made = gpu.get(redux.reduce(gpu.put(host), op, 0, dtype=dtype))
    assert_array_equal(made, getattr(np, op)(host, 0, dtype=dtype), strict=True)


@only("dlpack")
def test_only_a_named_dtype_converts(gpu):
    x = gpu.put(MATRIX)
    assert redux.explain(x, dtype=bool).problem.startswith("sum as bool f64")
    with pytest.raises(TypeError, match="cannot be stored as i64"):
        redux.sum(x, out=gpu.put(np.zeros((), "i8")))


@only("dlpack", "torch", "jax")
def test_vecdot_broadcasts(gpu):
    x = MATRIX.astype("f4").round()
    for a, b, axis in [(x, x[0], -1), (x[:, None, :9], x[:, :9], -1), (x[:, :1], x, 0)]:
        made = gpu.get(redux.vecdot(gpu.put(a), gpu.put(b), axis))
        assert_array_equal(made, np.vecdot(a, b, axis=axis), strict=True)


@only("dlpack", "torch", "jax")
def test_a_value_comes_with_its_index(gpu):
    host = MATRIX.astype("f4").round()
    for function, name in [(redux.max_with_index, "max"), (redux.min_with_index, "min")]:
        values, indices = map(gpu.get, function(gpu.put(host), 1))
        assert_array_equal(values, getattr(np, name)(host, 1), strict=True)
        assert_array_equal(indices, getattr(np, f"arg{name}")(host, 1))


@only("dlpack")
def test_each_of_several_results_may_have_its_own_dtype(gpu):
    x = gpu.put(MATRIX.astype("f4"))
    results = redux.reduce(x, ("sum", "any"), dtype=("float64", None))
    assert [gpu.get(each).dtype for each in results] == ["float64", "bool"]
    with pytest.raises(ValueError, match="2 operators, but 1 dtypes"):
        redux.reduce(x, ("sum", "any"), dtype=("float64",))


@only("dlpack", "torch")
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_a_plan_serves_a_range(gpu, axis):
    host = MATRIX.astype("i4")
    plan = redux.Plan(gpu.put(host[:1, :1].copy()), "sum", axis, up_to=host.shape)
    views = [host[:rows, :length] for rows in (1, 2, 5) for length in (1, 3, 700)]
    for view in [each.copy() for each in views] + (views if axis is not None else []):
        assert_array_equal(gpu.get(plan(gpu.put(view))), view.sum(axis), strict=True)
    out = gpu.put(np.zeros_like(host.sum(axis)))
    assert_array_equal(gpu.get(plan(gpu.put(host), out=out)), host.sum(axis))


@only("dlpack")
def test_a_range_names_what_it_does_not_serve(gpu):
    x = gpu.put(MATRIX[:2])
    plan = redux.Plan(x, axis=1, up_to=(4, 700))
    for call, error, words in [
        (lambda: plan(gpu.put(MATRIX)), ValueError, r"\(2, 700\) up to \(4, 700\).*\(5, 700\)"),
        (lambda: plan(gpu.put(MATRIX[:2].astype("f4"))), ValueError, "this is float32"),
        (lambda: plan(gpu.put(MATRIX[:3, ::-1])), ValueError, "row-major"),
        (lambda: redux.Plan(x, up_to=(1, 700)), ValueError, "cannot range"),
        (lambda: redux.Plan([x], up_to=(3, 700)), TypeError, "takes no `up_to`"),
    ]:
        with pytest.raises(error, match=words):
            call()
