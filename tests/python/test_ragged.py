"""Lists, segments of rows, an index and keys: what their calls take, give and refuse."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import redux
from backends import only

ROWS = np.arange(12, dtype=np.float32).reshape(6, 2)
INDEX = np.array([0, 0, 2, 2, 2, 3], np.int32)
BY_INDEX = [[2, 4], [0, 0], [18, 21], [10, 11], [0, 0]]
KEYS = np.array([7, 7, -1, 7, 7, 7], np.int8)


def floats(gpu, *lists, dtype=np.float32):
    return [gpu.put(np.array(each, dtype)) for each in lists]


def test_a_list_is_reduced_as_if_joined_or_array_by_array(gpu):
    arrays = floats(gpu, [[1, 2], [2, 0]], [], 4)
    assert gpu.get(redux.norm(arrays)).tolist() == 5
    assert gpu.get(redux.argmax(tuple(arrays))).tolist() == 4
    assert gpu.get(redux.sumsq(arrays, each=True)).tolist() == [9, 0, 16]
    assert gpu.get(redux.dot(arrays, arrays)).tolist() == 25


def test_mixed_floats_give_the_wider_one(gpu):
    total = gpu.get(redux.sum([*floats(gpu, [2048], dtype=np.float16), *floats(gpu, [0.25])]))
    assert (total.dtype, total.tolist()) == (np.float32, 2048.25)


def test_lists_are_operands_and_masks_beside_scalars(gpu):
    a, (scale,) = floats(gpu, [1, 2], [3]), floats(gpu, 10)
    mask = floats(gpu, [1, 0], [1], dtype=bool)
    made = redux.map("a * scale + s", "i", a=a, scale=scale, s=0.5)
    assert [gpu.get(each).tolist() for each in redux.sum(made, where=mask)] == [41, 2]


def test_new_arrays_of_the_same_shapes_take_the_same_recipe(gpu):
    assert gpu.get(redux.sum(floats(gpu, [1, 2, 3], [4]))) == 10
    recipes = len(redux._map_recipes.LIST_RECIPES.entries)
    assert gpu.get(redux.sum(floats(gpu, [5, 6, 7], [8]))) == 26
    assert len(redux._map_recipes.LIST_RECIPES.entries) == recipes


@only("dlpack", "torch")
def test_a_list_may_hold_a_hundred_thousand(gpu):
    arrays = floats(gpu, [1, 2], [], [3], 4) * 25_000
    assert gpu.get(redux.sum(arrays)) == 250_000
    assert gpu.get(redux.sum(arrays, each=True)).tolist() == [3, 0, 3, 4] * 25_000


def test_a_bad_list_is_refused_by_its_item(gpu):
    x, y = floats(gpu, [1, 2], [3])
    (integers,) = floats(gpu, [1], dtype=np.int32)
    for error, words, call in [
        (ValueError, "the list x is empty", lambda: redux.sum([])),
        (TypeError, "item 2 of x: .*NoneType", lambda: redux.sum([x, y, None])),
        (TypeError, "item 1 of x: .*ndarray", lambda: redux.sum([x, ROWS])),
        (ValueError, "item 1 of the list is of i32", lambda: redux.sum([x, integers])),
        (ValueError, "item 1 of .* has the shape", lambda: redux.dot([x, x], [x, y])),
        (ValueError, "has 2 arrays, but .* has 1", lambda: redux.dot([x, x], [x])),
        (ValueError, "b is one array", lambda: redux.sum(redux.map("a * b", a=[x], b=x))),
        (TypeError, "item 0 of where` is of float32", lambda: redux.sum([x], where=[x])),
        (TypeError, r"list\(...\)", lambda: redux.sum(each for each in (x, y))),
        (TypeError, "has no axis", lambda: redux.sum([x], 0)),
        (TypeError, "each=True is for a list", lambda: redux.sum(x, each=True)),
        (ValueError, "zero-size", lambda: redux.max(floats(gpu, [], []))),
    ]:
        with pytest.raises(error, match=words):
            call()


@only("torch")
def test_a_list_checks_each_tensor_as_a_call_checks_one(gpu):
    arrays = floats(gpu, *[[1, 2]] * 20)
    assert redux.sum(arrays).item() == 60
    *others, last = arrays
    for unlike in [last[:1], last[:1].expand(2), last.half()]:
        assert redux.sum([*others, unlike]).item() == 57 + unlike.sum().item()
    with pytest.raises(TypeError, match="item 19 of x: .*x.cuda()"):
        redux.sum([*others, last.cpu()])
    with pytest.raises(TypeError, match="item 19 of x: .*resolve_neg"):
        redux.sum([*others, last._neg_view()])
    trained = [*others, last.clone().requires_grad_()]
    with gpu.torch.no_grad():
        assert redux.sum(trained).item() == 60
    redux.sum(trained).backward()
    assert trained[-1].grad.tolist() == [1, 1]
    arrays[13].untyped_storage().resize_(4)
    with pytest.raises(ValueError, match="reaches past its storage"):
        redux.sum(arrays)


@only("torch", "cupy")
def test_a_captured_list_keeps_its_own_arrays(gpu):
    first, second = floats(gpu, [1, 2], [3]), floats(gpu, [10, 20], [30])
    redux.sum(first)
    totals, replay = gpu.capture(lambda: (redux.sum(first), redux.sum(second)))
    gpu.overwrite(first[1], second[1])
    redux.sum(second)
    replay()
    assert [gpu.get(each).tolist() for each in totals] == [33, 60]


@only("torch")
def test_the_example_clips_as_pytorch_does_and_skips_a_broken_step(gpu, capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/clip_gradients.py"))
    gradients = floats(gpu, [3, 0], [[4]])
    assert [each.item() for each in example["clip"](gradients, 1.0)] == [5, 0]
    assert gpu.get(gradients[0]).tolist() == pytest.approx([0.6, 0])
    example["main"]()
    assert [
        line.split()[0] for line in capsys.readouterr().out.splitlines()
    ] == "norm norm skipped norm norm".split()


def test_a_list_has_a_plan(gpu):
    plan = redux.Plan(floats(gpu, [1, 2], [3]), "sum", each=True)
    assert gpu.get(plan(floats(gpu, [4, 5], [6]))).tolist() == [9, 6]
    assert plan.explain().problem == "sum f32, at each 2:3:uniform"
    with pytest.raises(ValueError, match=r"item 0 of x is float32 of shape \(1,\)"):
        plan(floats(gpu, [4], [5, 6]))


def test_segments_run_along_the_first_axis(gpu):
    offsets = gpu.put(np.array([0, 2, 2, 5, 6, 6], np.int32))
    assert gpu.get(redux.segment_reduce(gpu.put(ROWS), offsets)).tolist() == BY_INDEX
    weighted = redux.map("x * w", x=gpu.put(ROWS), w=gpu.put(ROWS[:, :1].copy()))
    assert gpu.get(redux.segment_reduce(weighted, offsets, "max"))[2].tolist() == [64, 72]


def test_an_index_stands_for_offsets(gpu):
    by_index = dict(index=gpu.put(INDEX), count=5)
    assert gpu.get(redux.segment_reduce(gpu.put(ROWS), **by_index)).tolist() == BY_INDEX
    sums, fault = redux.segment_reduce(gpu.put(ROWS), **by_index, wait=False)
    assert (gpu.get(sums).tolist(), gpu.get(fault).tolist()) == (BY_INDEX, 0)


@pytest.mark.parametrize(("row", "number"), [(3, 1), (5, 5), (0, -1), (5, 2**31 - 1)])
def test_a_bad_index_never_passes(gpu, row, number):
    index = INDEX.copy()
    index[row] = number
    by_index = dict(index=gpu.put(index), count=5)
    with pytest.raises(Exception, match=f"unsorted or out of range at row {row}"):
        gpu.get(redux.segment_reduce(gpu.put(ROWS), **by_index))
    assert gpu.get(redux.segment_reduce(gpu.put(ROWS), **by_index, wait=False)[1]) == 1


@only("dlpack")
def test_a_bad_index_leaves_out_as_it_was(gpu):
    out = gpu.put(np.ones((2, 2), np.float32))
    with pytest.raises(ValueError, match="at row"):
        redux.segment_reduce(gpu.put(ROWS), index=gpu.put(INDEX), count=2, out=out)
    assert gpu.get(out).tolist() == [[1, 1], [1, 1]]
    with pytest.raises(ValueError, match="at row"):
        redux.segment_reduce(gpu.put(ROWS), index=gpu.put(INDEX), count=0)


def test_keys_give_arrays_of_the_right_length(gpu):
    keys, (sums, highest) = redux.reduce_by_key(
        gpu.put(KEYS), gpu.put(ROWS[:, 1]), ("sum", "argmax")
    )
    assert gpu.get(keys).dtype == np.int8
    assert [gpu.get(each).tolist() for each in (keys, sums, highest)] == [
        [7, -1, 7],
        [4, 5, 27],
        [1, 0, 2],
    ]
    nothing = redux.reduce_by_key(gpu.put(KEYS[:0]), gpu.put(ROWS[:0, 0]))
    assert [each.shape for each in nothing] == [(0,), (0,)]


def test_bad_cuts_are_refused_by_name(gpu):
    rows, values, index = gpu.put(ROWS), gpu.put(ROWS[:, 0].copy()), gpu.put(INDEX)
    for error, words, call in [
        (TypeError, "or else", lambda: redux.segment_reduce(rows)),
        (TypeError, "or else", lambda: redux.segment_reduce(rows, index=index)),
        (
            TypeError,
            "or else",
            lambda: redux.segment_reduce(rows, index, index=index, count=5),
        ),
        (ValueError, "`count` is -1", lambda: redux.segment_reduce(rows, index=index, count=-1)),
        (
            TypeError,
            "index cannot be float32",
            lambda: redux.segment_reduce(rows, index=values, count=5),
        ),
        (
            ValueError,
            "one number for each row",
            lambda: redux.segment_reduce(gpu.put(ROWS[:5]), index=index, count=5),
        ),
        (ValueError, "dot takes two arrays", lambda: redux.reduce_by_key(index, values, "dot")),
        (TypeError, "keys cannot be float32", lambda: redux.reduce_by_key(values, values)),
        (ValueError, "values are a 1-D array", lambda: redux.reduce_by_key(index, rows)),
    ]:
        with pytest.raises(error, match=words):
            call()
