"""The calls that a framework must see, to differentiate, batch or trace them.

The rules are written once, in `derivatives` and `batching`. `torch` and `jax` hand them to their
frameworks.
"""

import sys
from typing import Any

from redux._diversion import is_compiling
from redux._map_recipes import Request
from redux._transforms.call import take_apart


def reduce_transformed(
    x: Any, other: Any, where: Any, cut_by: Any, out: Any, request: Request
) -> Any:
    call, values = take_apart(x, other, where, cut_by, request)
    torch = sys.modules.get("torch")
    if torch and any([isinstance(each, torch.Tensor) for each in (*values, out)]):
        from redux._transforms.torch import reduce
    elif torch and is_compiling():
        from redux._calls import reduce_any

        return torch.compiler.disable(reduce_any)(x, other, where, cut_by, out, request)
    else:
        from redux._transforms.jax import reduce
    return call.presented(reduce(call, values, out))
