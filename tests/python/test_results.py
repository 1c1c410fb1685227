"""The dtypes of results, where a wrong one would lose the answer."""

import numpy as np
import pytest

import redux
from backends import is_scripted


def counter(result, body="count", more=""):
    return f"""struct Operator {{
      using Element = float;
      using Accumulator = u64;
      static u64 identity() {{ return 0; }}
      static u64 fold(u64 count, float, u64) {{ return count + 1; }}
      static u64 combine(u64 a, u64 b) {{ return a + b; }}
      static {result} result(u64 count) {{ return {body}; }}
      {more}
    }};"""


def test_an_operators_64_bit_result_is_not_rounded(gpu):
    x = gpu.put(np.ones(3, "f4"))
    large = redux.Operator(counter("u64", "count + (1ULL << 60)"))
    if gpu.nearest("u8") != "u8":
        with pytest.raises(TypeError, match="name a `dtype`"):
            redux.reduce(x, large)
        return
    result = gpu.get(redux.reduce(x, large))
    assert result.dtype == "u8"
    assert result == (3 if is_scripted() else 2**60 + 3)  # the scripted driver plays it as a sum
    assert gpu.get(redux.reduce(x, redux.Operator(counter("int")))).dtype == "f8"


def test_an_index_needs_the_structs_own(gpu):
    x = gpu.put(np.ones(3, "f4"))
    with pytest.raises(ValueError, match="has no index"):
        redux.reduce(x, redux.Operator(counter("int"), index=True))
    indexed = counter("int", more="static i64 index(u64) { return 0; }")
    assert gpu.get(redux.reduce(x, redux.Operator(indexed, index=True))[0]) == 3


@pytest.mark.parametrize("name", ["sum", "prod"])
@pytest.mark.parametrize("bools", [[True] * 256, [True, False], [False]])
def test_bools_may_be_summed_and_multiplied_as_bools(gpu, name, bools):
    result = gpu.get(getattr(redux, name)(gpu.put(np.array(bools)), dtype=bool))
    np.testing.assert_array_equal(result, getattr(np, name)(bools, dtype=bool), strict=True)


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_all_may_be_a_float(gpu, dtype):
    x = np.array([[1, 2], [3, 0]], "i4")
    result = gpu.get(redux.all(gpu.put(x), 1, dtype=dtype))
    np.testing.assert_array_equal(result, np.all(x, 1, out=np.empty(2, dtype)), strict=True)
