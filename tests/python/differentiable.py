"""The calls that have derivatives: each operator, in each layout."""

import math

import numpy as np
import pytest

import redux
from backends import is_scripted

PLAIN = (
    "sum prod min max asum absmax sumsq norm dot mean var std logsumexp minmax stats "
    "min_with_index max_with_index"
).split()
ORDERS = [0, 1, math.inf, -math.inf, 3, 1.5, 0.5, -2]
OPERATORS = [
    *(pytest.param(op, {}, id=op) for op in PLAIN),
    *(pytest.param(f"nan{op}", {}, id=f"nan{op}") for op in PLAIN),
    *(pytest.param("norm", {"ord": order}, id=f"norm {order}") for order in ORDERS),
    pytest.param("std", {"ddof": 0.5}, id="std 0.5"),
]
LAYOUTS = ["whole", "axis", "axes", "where", "offsets", "index", "keys", "list", "each"]

SHAPE = 6, 2, 2
MASK = np.array([[[1, 1]], [[1, 0]], [[1, 1]], [[0, 1]], [[1, 1]], [[1, 1]]], bool)


def cases(layouts=LAYOUTS):
    """With no GPU, each operator gets one layout in turn, and `var` gets them all."""
    return [
        pytest.param(*operator.values, layout, id=f"{operator.id}, {layout}")
        for number, operator in enumerate(OPERATORS)
        for layout in layouts
        if not is_scripted()
        or (
            operator.values[1].get("ord", 1) in (1, math.inf)
            and (operator.id == "var" or layout == layouts[number % len(layouts)])
        )
    ]


def sample(seed=0):
    """With no two magnitudes alike, and none near zero."""
    random = np.random.default_rng(seed)
    size = math.prod(SHAPE)
    return ((0.5 + random.permutation(size) / size) * random.choice([-1, 1], size)).reshape(SHAPE)


def floats_of(results):
    if isinstance(results, tuple):
        return tuple(array for each in results for array in floats_of(each))
    return (results,) if "float" in str(results.dtype) else ()


def function_of(op, options, layout, put):
    """Of an array like sample()'s. `put` makes the framework's array of NumPy's."""
    gaps = np.zeros(SHAPE)
    gaps[4, 1, 0] = gaps[0, 0, 0] = math.nan if op.startswith("nan") else 0
    gaps, mask = put(gaps), put(MASK)
    offsets, index = put(np.array([1, 3, 6])), put(np.array([0, 0, 0, 1, 1, 1]))
    keys = put(np.arange(24) // 5 % 2)

    def paired(x, to=lambda x: x):
        a = to(x + gaps)
        return redux.map("a", "b", a=a, b=to(x * x + 1)) if op.endswith("dot") else a

    def pieces(x):
        return [x[:2], x[2, :, 0], x[3:].swapaxes(0, 2)]

    call = {
        "whole": lambda x: redux.reduce(paired(x), op, **options),
        "axis": lambda x: redux.reduce(paired(x), op, 0, **options),
        "axes": lambda x: redux.reduce(paired(x), op, (0, -1), keepdims=True, **options),
        "where": lambda x: redux.reduce(paired(x), op, 0, where=mask, **options),
        "offsets": lambda x: redux.segment_reduce(
            paired(x, lambda x: x.reshape(6, 4)[:, 1:]), offsets, op, **options
        ),
        "index": lambda x: redux.segment_reduce(
            paired(x), op=op, index=index, count=2, wait=False, **options
        ),
        "keys": lambda x: redux.reduce_by_key(keys, paired(x, lambda x: x.ravel()), op, **options),
        "list": lambda x: redux.reduce(paired(x, pieces), op, **options),
        "each": lambda x: redux.reduce(paired(x, pieces), op, each=True, **options),
    }[layout]
    return lambda x: floats_of(call(x))
