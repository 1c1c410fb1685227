"""PyTorch's reductions, with its own names, signatures, defaults and result dtypes.

import redux.torch

values, indices = redux.torch.max(x, dim=1)
"""

from redux._transforms import torch as _registration  # noqa: F401
from redux.torch import _functions, linalg, masked
from redux.torch._functions import *  # noqa: F403

__all__ = ["linalg", "masked"]
__all__ += _functions.__all__
