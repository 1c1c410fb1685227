"""The operators that libredux runs in place of those that it lacks.

Most are written as a user's operator is, so they work with every layout, and can be tuned.
"""

import math
import os
from importlib import resources

from redux._dtypes import FLOAT64, Dtype
from redux._modes import Mode
from redux._operators import OPS, Op, own_op

_AS_GOOD_AS_INFINITY = 1e30  # as an order: only the leading element then counts


def _from_file(file: str, name: str, types: dict[str, str], **constants: float) -> Op:
    lines = [f"using {alias} = {meaning};" for alias, meaning in types.items()]
    for constant, value in constants.items():
        kind = "bool" if isinstance(value, bool) else "f64"
        lines.append(f"constexpr {kind} {constant} = {str(value).lower()};")
    lines.append(resources.files(__name__).joinpath(file).read_text(encoding="utf-8"))
    return own_op("value", name, "\n".join(lines))


def norm_of_order(op: Op, order: float, of: Dtype, result: Dtype, mode: Mode) -> Op:
    """`op` is norm or nannorm."""
    if math.isnan(order):
        raise ValueError("ord is NaN; use a real number or an infinity")
    if order in (1, 2):
        return op if order == 2 else OPS[op.name.replace("norm", "asum")]
    is_widened = of.kind == "f" and (result is of or result.itemsize >= max(of.itemsize, 4))
    if order == math.inf and is_widened and not op.skips_nan:
        return OPS["absmax"]
    # The quick logarithm and power of f32 may differ between GPUs.
    is_invariant = (mode or os.environ.get("REDUX_MODE")) == "invariant"
    is_wide = is_invariant or of.kind != "f" or FLOAT64 in (of, result)
    return _from_file(
        "norm_of_order.cu",
        f"{op.name} of order {order:g}",
        {"Real": "f64" if is_wide else "f32"},
        order=float(max(-_AS_GOOD_AS_INFINITY, min(order, _AS_GOOD_AS_INFINITY))),
        skips_nan=op.skips_nan,
    )


def converting(op: Op, of: Dtype, asked: Dtype) -> Op | None:
    """For a `dtype` that changes the elements' values, or else the way that they add up."""
    name = op.plain_name
    if op.source is not None or name not in ("sum", "prod", "mean") or asked.kind == "f":
        return None
    if name != "mean" and of.kind != "f" and (asked.kind != "b" or of.kind == "b"):
        return None  # integers wrap to the same result, whether early or late
    return _from_file(
        "converting.cu",
        f"{op.name} as {asked}",
        {"Result": asked.label},
        multiplies=name == "prod",
        averages=name == "mean",
        skips_nan=op.skips_nan,
    )
