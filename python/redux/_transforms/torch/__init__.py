"""Hands a call to PyTorch. Importing this registers the operators `torch.ops.redux.*`."""

from typing import Any

import torch

from redux._diversion import is_compiling
from redux._transforms.call import Call, Slot, plain_number
from redux._transforms.torch import registration  # noqa: F401
from redux._transforms.torch.autograd import dispatched


def reduce(call: Call, values: list[Any], out: Any) -> list[Any]:
    values = [_checked(slot, value) for slot, value in zip(call.slots, values, strict=True)]
    if is_compiling():
        call, values = _with_floats_on_gpu(call, values)
    if out is None:
        return dispatched(call, values)
    if not isinstance(out, torch.Tensor):
        raise TypeError(f"`out` is a {type(out).__name__}, but the input is of PyTorch tensors")
    if [len(place) for place in call.places()] != [1] or isinstance(call.request.ops, tuple):
        raise TypeError("this call gives several results, so it takes no `out`")
    dtype = call.request.dtype
    result, *flag = dispatched(call.asking(dtype=out.dtype if dtype is None else dtype), values)
    if out.shape != result.shape or out.dtype != result.dtype or out.device != result.device:
        raise ValueError(f"`out` is {_described(out)}, but the result is {_described(result)}")
    return [out.copy_(result), *flag]


def _with_floats_on_gpu(call: Call, values: list[Any]) -> tuple[Call, list[Any]]:
    """torch.compile would trace again for each new float that an operator is given."""
    from torch.fx.experimental.symbolic_shapes import has_static_value  # slow to import

    slots, moved = list(call.slots), list(values)
    for k, value in enumerate(values):
        if isinstance(value, float) and not has_static_value(value):
            device = next(each.device for each in values if isinstance(each, torch.Tensor))
            slots[k] = Slot("device_scalar", slots[k].name)
            moved[k] = torch.ones((), dtype=torch.float64, device=device) * value
    return Call(call.expressions, tuple(slots), call.request), moved


def _described(x: Any) -> str:
    return f"{x.dtype} of shape {tuple(x.shape)} on {x.device}"


def _checked(slot: Slot, value: Any) -> Any:
    if slot.role == "scalar":
        is_plain = isinstance(value, int | float | torch.SymInt | torch.SymFloat)
        return value if is_plain else plain_number(slot, value)
    if not isinstance(value, torch.Tensor):
        raise TypeError(
            f"`{slot.name}` is a {type(value).__name__}, but the input is of PyTorch tensors"
        )
    return value
