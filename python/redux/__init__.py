"""Auto-tuned CUDA reductions for PyTorch, CuPy, JAX and any other array on a GPU.

>>> redux.sum(x)
>>> redux.argmax(x, axis=1)
>>> redux.mean(redux.map("(a - b) * (a - b)", a=a, b=b))
>>> redux.norm(list_of_arrays)
>>> redux.segment_reduce(x, offsets, "max")
"""

from redux import _functions, _native
from redux._array import Array
from redux._calls import reduce, reduce_by_key, segment_reduce
from redux._errors import Error
from redux._functions import *  # noqa: F403
from redux._maps import Map, map, table
from redux._operators import Operator
from redux._plans import Choice, Plan, explain
from redux._recipes import Stats
from redux._tables import load
from redux._tuning import tune

__version__ = _native.version()

__all__ = ["Array", "Choice", "Error", "Map", "Operator", "Plan", "Stats"]
__all__ += ["explain", "load", "map", "reduce", "reduce_by_key", "segment_reduce", "table", "tune"]
__all__ += _functions.__all__
