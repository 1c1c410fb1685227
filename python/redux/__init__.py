"""Auto-tuned CUDA reductions for PyTorch, CuPy, JAX and any other array on a GPU.

>>> redux.sum(x)
>>> redux.argmax(x, axis=1)
>>> redux.segment_reduce(x, offsets, "max")
"""

from redux import _native
from redux._array import Array
from redux._calls import reduce, segment_reduce
from redux._errors import Error
from redux._functions import (
    absmax,
    all,
    any,
    argmax,
    argmin,
    asum,
    bit_and,
    bit_or,
    bit_xor,
    count_nonzero,
    dot,
    logsumexp,
    max,
    mean,
    min,
    minmax,
    nanargmax,
    nanargmin,
    nanmax,
    nanmean,
    nanmin,
    nanprod,
    nanstd,
    nansum,
    nanvar,
    norm,
    prod,
    stats,
    std,
    sum,
    sumsq,
    var,
    vecdot,
)
from redux._operators import Operator
from redux._plans import Choice, Explanation, Plan, explain
from redux._recipes import Stats
from redux._tables import load
from redux._tuning import tune

__version__ = _native.version()

__all__ = [
    "Array",
    "Choice",
    "Error",
    "Explanation",
    "Operator",
    "Plan",
    "Stats",
    "absmax",
    "all",
    "any",
    "argmax",
    "argmin",
    "asum",
    "bit_and",
    "bit_or",
    "bit_xor",
    "count_nonzero",
    "dot",
    "explain",
    "load",
    "logsumexp",
    "max",
    "mean",
    "min",
    "minmax",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "prod",
    "reduce",
    "segment_reduce",
    "stats",
    "std",
    "sum",
    "sumsq",
    "tune",
    "var",
    "vecdot",
]
