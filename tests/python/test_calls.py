"""What each argument does, and what a bad one is told."""

import ctypes
import inspect
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import redux
from backends import Interface, is_scripted, only

MATRIX = np.arange(24, dtype=np.float32).reshape(4, 6).copy()
BOX = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5).copy()

changeable = only("interface", "dlpack", "torch", "cupy")


@changeable
@pytest.mark.parametrize(
    ("view", "op", "axis", "shape"),
    [
        (MATRIX.T, "sum", None, "24"),
        (MATRIX.T, "argmax", 0, "rows 4x6"),
        (MATRIX.T, "var", 1, "columns 4x6"),
        (MATRIX[::2], "var", 1, "rows 2x6"),
        (MATRIX[1:, :4], "argmax", 0, "columns 3x4"),
        (BOX.transpose(3, 1, 0, 2), "var", 3, "columns 6x4x5"),
        (MATRIX[:, 2], "argmax", None, "view_rows 1x1x1x4:spaced"),
        (MATRIX[:, :4], "sum", None, "view_rows 1x4x1x4"),
        (BOX, "mean", (0, 2, 3), "view_rows 1x2x3x20"),
        (BOX, "stats", (0, 2), "view_columns 3x8x5"),
    ],
)
def test_explain_names_a_views_canonical_form(gpu, view, op, axis, shape):
    assert redux.explain(gpu.put(view), op, axis).problem == f"{op} f32 at {shape}"


@only("interface")
@pytest.mark.parametrize("op", ["argmax", "var", "prod", "sum"])
def test_a_call_allocates_its_result_and_launches_one_reduction(gpu, op):
    if not is_scripted():
        pytest.skip("only the scripted driver counts calls")
    calls = ctypes.CDLL("libcuda.so.1").fake_cuda_calls
    names = b"MemAlloc", b"LaunchKernelEx", b"MemcpyDtoHAsync", b"MemcpyHtoDAsync"
    for view in (BOX.T, BOX[::-1, :, ::2], np.broadcast_to(MATRIX, (3, 4, 6))):
        x = gpu.put(view)
        redux.reduce(x, op)
        before = np.array([calls(name) for name in names])
        redux.reduce(x, op)
        assert list([calls(name) for name in names] - before) == [1, 1, 0, 0]


@only("torch", "cupy")
def test_a_broadcast_view_may_be_larger_than_the_gpus_memory(gpu):
    row = np.ones(2**20, np.int32)
    assert gpu.get(redux.sum(gpu.put(np.broadcast_to(row, (60_000, 2**20))))) == 60_000 * 2**20


@changeable
def test_results_lie_in_the_inputs_order_as_numpys_do(gpu):
    view = BOX.transpose(3, 1, 0, 2)
    result = redux.sum(gpu.put(view), 3)
    spec = redux._frameworks.framework_of(type(result)).signature(result, False)
    strides = redux._frameworks.framework_of(type(result)).describe(spec)[0].strides
    assert tuple(4 * step for step in strides) == view.sum(3).strides


def test_a_view_that_leaves_its_memory_is_refused():
    x = Interface().put(np.ones(6, np.float32))
    x.__cuda_array_interface__ |= {"shape": (3, 2), "strides": (2**40, 4)}
    with pytest.raises(ValueError, match="its memory ends before"):
        redux.sum(x, 1)


@changeable
def test_out_is_filled_and_names_the_dtype(gpu):
    out = gpu.put(np.zeros(6))
    assert redux.sum(gpu.put(MATRIX + 2**23), 0, out=out) is out
    np.testing.assert_array_equal(gpu.get(out), MATRIX.sum(0, np.float64) + 2**25)


@changeable
def test_out_takes_results_that_come_in_another_order(gpu):
    view = BOX.transpose(3, 1, 0, 2)
    out = gpu.put(np.zeros((5, 3, 2), np.float32))
    np.testing.assert_array_equal(gpu.get(redux.sum(gpu.put(view), 3, out=out)), view.sum(3))


@only("torch", "cupy")
def test_out_may_be_strided_or_overlap_the_input(gpu):
    large = np.arange(2_000_000, dtype=np.float32).reshape(1000, 2000) % 7
    x = gpu.put(large)
    redux.sum(x, 1, out=x[-1, :1000])
    np.testing.assert_array_equal(gpu.get(x)[-1, :1000], large.sum(1))
    redux.max(gpu.put(large), 1, out=x[:, 5])
    np.testing.assert_array_equal(gpu.get(x)[:, 5], large.max(1))


@pytest.mark.parametrize("axis", [0, -1])
def test_an_array_with_no_axes_takes_axis_0(gpu, axis):
    x = gpu.put(np.array(3, np.float32))
    for op, expected in {"sum": 3, "max": 3, "mean": 3, "argmax": 0}.items():
        result = gpu.get(redux.reduce(x, op, axis, keepdims=True))
        assert (result.shape, result) == ((), expected)
    with pytest.raises(np.exceptions.AxisError):
        redux.sum(x, 1)


def test_dtype_takes_names_and_types(gpu):
    x = gpu.put(np.array([100, 100, 100], np.int8))
    for dtype in ("int16", "i16", "i2", np.int16, np.dtype("int16")):
        assert gpu.get(redux.sum(x, dtype=dtype)) == np.int16(300)
    assert gpu.get(redux.sum(x, dtype="int8")) == 44
    assert gpu.get(redux.argmax(x, dtype="int32")).dtype == np.int32


def test_a_label_of_the_tuners_counts_bits(gpu):
    assert gpu.get(redux.sum(gpu.put(MATRIX), dtype="f16")).dtype == np.float16
    assert gpu.get(redux.argmax(gpu.put(MATRIX), dtype="i32")).dtype == np.int32


@changeable
@pytest.mark.parametrize("name", ["sum", "prod"])
def test_integers_do_not_wrap_on_their_way_to_a_float(gpu, name):
    x = np.full((3, 4), 2**62, np.int64)
    for view in (x, x.T, x[:, :2], x[::2, ::2]):
        for axis in (None, 0):
            total = getattr(redux, name)(gpu.put(view), axis, dtype=float)
            np.testing.assert_array_equal(gpu.get(total), getattr(np, name)(view, axis, float))


def test_views_give_integers_as_floats(gpu):
    assert gpu.get(redux.sum(gpu.put(BOX > 3), (0, 2), dtype="f4")).sum() == 116


@changeable
def test_a_plan_takes_no_out_of_another_dtype(gpu):
    x = gpu.put(MATRIX)
    with pytest.raises(TypeError, match="`out` is of int32, but the `dtype` is float32"):
        redux.Plan(x, "sum", 0)(x, out=gpu.put(np.zeros(6, np.int32)))


@only("interface")
def test_a_result_of_no_framework_can_be_read(gpu):
    x = gpu.put(MATRIX)
    assert not redux.all(x)
    assert float(redux.mean(x)) == 11.5
    assert int(redux.argmax(x, keepdims=True)) == 23
    assert redux.max(x, 1, keepdims=True).tolist() == [[5], [11], [17], [23]]
    assert redux.sum(x, 1, dtype="bfloat16").tolist() == [15, 51, 87, 123]
    assert redux.sum(gpu.put(BOX[:, :0]), (2, 3)).tolist() == [[], []]
    for misuse in (np.asarray, lambda result: result == 1, bool):
        with pytest.raises((TypeError, ValueError), match="tolist"):
            misuse(redux.sum(x, 0))


def test_an_exact_sum_is_the_true_one_in_any_layout(gpu):
    x = np.array([[2**40, 1, 5], [3, -(2**40), 7]], np.float32)
    for view in (x, x.T, x[:, :2], x[:, 1]):
        assert gpu.get(redux.sum(gpu.put(view), exact=True)) == np.float32(math.fsum(view.flat))
    assert gpu.get(redux.nansum(gpu.put(np.where(x == 1, np.nan, x)), exact=True)) == 15


@changeable
def test_stats_has_five_fields(gpu):
    view = BOX.transpose(3, 1, 0, 2)
    stats = redux.stats(gpu.put(view), 3, ddof=1)
    assert stats._fields == ("count", "mean", "variance", "min", "max")
    assert gpu.get(stats.count).dtype == np.int64
    expected = [np.full((5, 3, 2), 4), view.mean(3), view.var(3, ddof=1), view.min(3), view.max(3)]
    np.testing.assert_allclose([gpu.get(field) for field in stats], expected, rtol=1e-6)
    assert gpu.get(redux.stats(gpu.put(MATRIX)).count) == 24


def test_dot_takes_arrays_of_different_strides(gpu):
    x, y = MATRIX[:, 1], MATRIX[0, :4]
    assert gpu.get(redux.dot(gpu.put(x), gpu.put(y))) == x @ y


@pytest.mark.parametrize("axes", [(0,), (0, 2), (3, 1), (1, 2, 3)])
def test_an_index_counts_through_several_axes_in_row_major_order(gpu, axes):
    view = (BOX * 7 % 11).transpose(3, 1, 0, 2)
    last = np.moveaxis(view, sorted(axes), range(-len(axes), 0))
    expected = last.reshape(*last.shape[: -len(axes)], -1).argmax(-1)
    np.testing.assert_array_equal(gpu.get(redux.argmax(gpu.put(view), axes)), expected)


def test_a_dot_of_integers_as_a_float_does_not_wrap(gpu):
    x = gpu.put(np.full(8, 2**30, np.int32))
    assert gpu.get(redux.dot(x, x, dtype="f4")) == 2.0**63


def test_segments_take_any_strides():
    gpu = Interface()
    offsets = gpu.put(np.array([4, 9, 1, 9, 0], np.int32)[::-2])
    out = gpu.put(np.zeros(4, np.float32)[::-2])
    redux.segment_reduce(gpu.put(MATRIX[::-1, 1]), offsets, out=out)
    assert gpu.get(out).tolist() == [19, 13 + 7 + 1]


def test_an_out_of_no_framework_may_be_strided_or_lie_in_the_input():
    gpu = Interface()
    x = gpu.put(MATRIX)
    column = Interface.Array(x, x.__cuda_array_interface__ | {"shape": (4,), "strides": (24,)})
    redux.sum(x, 1, out=column)
    np.testing.assert_array_equal(gpu.get(x), np.c_[MATRIX.sum(1), MATRIX[:, 1:]])


def test_empty_segments_give_the_identity(gpu):
    x, offsets = gpu.put(MATRIX[0]), gpu.put(np.array([0, 0, 6], np.int32))
    assert gpu.get(redux.segment_reduce(x, offsets, "max")).tolist() == [-np.inf, 5]
    assert gpu.get(redux.segment_reduce(x, offsets, "argmax")).tolist() == [-1, 5]


def test_a_plan_serves_arrays_like_its_own(gpu):
    plan = redux.Plan(gpu.put(MATRIX), "var", 1, ddof=1, keepdims=True)
    expected = (2 * MATRIX).var(1, ddof=1, keepdims=True)
    np.testing.assert_allclose(gpu.get(plan(gpu.put(2 * MATRIX))), expected, rtol=1e-6)
    with pytest.raises(ValueError, match=r"plan is for float32 of shape \(4, 6\).* \(3, 6\)"):
        plan(gpu.put(MATRIX[1:]))
    with pytest.raises(TypeError, match="takes one array"):
        plan(gpu.put(MATRIX), gpu.put(MATRIX))


@only("interface", "torch")
def test_threads_may_call_at_once(gpu):
    def total(n):
        return gpu.get(redux.sum(gpu.put(np.ones(n, np.float32))))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(total, range(1, 200))) == list(range(1, 200))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, _: redux.sum(x, 2), np.exceptions.AxisError, "axis 2 is out of bounds"),
        (lambda x, _: redux.sum(x, (0, -2)), ValueError, "duplicate"),
        (lambda x, _: [redux.sum(x, 1), redux.sum(x, 1.0)], TypeError, "integer"),
        (lambda x, _: [redux.sum(x, 1), redux.sum(x, True)], TypeError, "not a bool"),
        (lambda x, _: redux.norm(x, 1), TypeError, "positional"),
        (lambda x, _: redux.segment_reduce(x, [0, 2]), TypeError, "`offsets`.* a list"),
        (lambda x, _: redux.var(x, dtype="int32"), TypeError, "cannot be stored as i32"),
        (lambda x, _: redux.var(x, dim=0), TypeError, "'dim'.*`axis`.*redux.torch"),
        (lambda x, _: redux.max(x, keepdim=True), TypeError, "`keepdims`.*redux.torch"),
        (lambda x, _: redux.norm(x, ord=np.nan), ValueError, "ord is NaN"),
        (lambda x, _: redux.reduce(x, "sum", ord=3), ValueError, "sum takes no ord"),
        (lambda x, put: redux.vecdot(x, put(MATRIX[0]), 0), ValueError, "count it from the end"),
        (lambda x, put: redux.dot(put(MATRIX[0]), put(MATRIX[0, :1])), ValueError, "shapes differ"),
        (lambda x, _: redux.sum(x, dtype=complex), TypeError, "no dtype complex"),
        (lambda x, _: redux.argmax(x, dtype="float32"), TypeError, "an index is int64"),
        (lambda x, _: redux.bit_or(x), TypeError, "takes integers"),
        (lambda x, _: redux.var(x, ddof=np.inf), ValueError, "ddof is inf"),
        (lambda x, _: redux.reduce(x, "sum", ddof=1), ValueError, "takes no ddof"),
        (lambda x, _: redux.sum([x], exact=True), ValueError, "not for segments, keys or lists"),
        (lambda x, _: redux.sum(x, mode="best"), ValueError, "mode is 'best'; use one of"),
        (lambda x, _: redux.sum(x, mode="fast", exact=True), TypeError, "cannot go with"),
        (lambda x, _: redux.reduce(x, "var", exact=True), ValueError, "no mode exact"),
        (lambda x, _: redux.mean(x, exact=True), TypeError, "unexpected keyword argument 'exact'"),
        (lambda x, _: redux.argmax(x, dtype="i8"), TypeError, "int8 to redux-tune, but int64 to"),
        (lambda x, _: redux.sum(x, dtype="u8"), TypeError, "uint8 to redux-tune, but uint64 to"),
        (lambda x, _: redux.reduce(x, "median"), ValueError, "no operator 'median'"),
        (lambda x, _: redux.reduce(x, "dot"), TypeError, "two arrays"),
        (lambda x, _: redux.dot(x, x), ValueError, "1-D"),
        (lambda x, put: redux.vecdot(x, put(MATRIX[1:])), ValueError, "shapes differ"),
        (lambda x, put: redux.vecdot(x, put(MATRIX.astype("i4"))), TypeError, "dtypes differ"),
        (lambda _, put: redux.max(put(MATRIX[:0]), 0), ValueError, "zero-size array"),
        (lambda _, put: redux.sum(put(np.ones(3, "c8"))), TypeError, "no dtype"),
        (lambda x, put: redux.sum(x, 0, out=put(MATRIX[:, 0])), ValueError, r"\(4,\).*\(6,\)"),
        (lambda x, put: redux.reduce(x, "minmax", out=put(MATRIX[0])), TypeError, "no `out`"),
        (lambda x, _: redux.sum(x, 0, out=MATRIX[0]), TypeError, "ndarray"),
        (lambda x, put: redux.segment_reduce(x, put(np.zeros((2, 1), "i4"))), ValueError, "1-D"),
        (lambda _, put: redux.segment_reduce(*[put(MATRIX[0])] * 2), TypeError, "offsets"),
    ],
)
@only("interface", "torch", "cupy", "jax")
def test_a_bad_call_names_its_cause(gpu, call, error, words):
    with pytest.raises(error, match=words):
        call(gpu.put(MATRIX), gpu.put)


@pytest.mark.parametrize("x", [MATRIX, [1, 2], 3.0, None])
def test_an_array_on_the_host_is_refused(x):
    with pytest.raises(TypeError, match="arrays on a CUDA GPU"):
        redux.sum(x)


def test_the_functions_are_ordinary_ones():
    assert pickle.loads(pickle.dumps(redux.nanvar)) is redux.nanvar
    assert (
        list(inspect.signature(redux.sum).parameters)
        == "x axis dtype keepdims out where each mode exact others".split()
    )
