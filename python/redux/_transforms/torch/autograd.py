"""A call as a node of autograd, in both directions and to any order."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch._C._functorch import unwrap_if_dead
from torch.autograd import forward_ad

from redux._diversion import is_compiling
from redux._frameworks.torch import has_tangent, is_traced
from redux._spec import Ints
from redux._transforms.call import Call
from redux._transforms.derivatives import Derivative, Outline
from redux._transforms.kit import Function, Kit
from redux._transforms.torch.schema import encoded
from redux._transforms.wiring import wiring_of

Launcher = Callable[[list[Any]], list[Any]]

_PLAIN = frozenset((torch.Tensor, torch.nn.Parameter, int, float, bool))


class TorchKit(Kit):
    xp = torch

    def __init__(self, device: Any) -> None:
        self.device = device

    def reduce(self, call: Call, values: list[Any]) -> list[Any]:
        return dispatched(call, values)

    def cast(self, x: Any, dtype: Any) -> Any:
        return x if x.dtype == dtype else x.to(dtype)

    def broadcast(self, x: Any, shape: Ints) -> Any:
        return x.expand(shape)

    def rows(self, x: Any, index: Any) -> Any:
        return x.index_select(0, index)

    def add_rows(self, x: Any, index: Any, count: int) -> Any:
        zeros = x.new_zeros(count, *x.shape[1:])
        return zeros.index_add(0, index, x) if count else zeros

    def is_float(self, x: Any) -> bool:
        return bool(x.dtype.is_floating_point)

    def arange(self, stop: int) -> Any:
        return torch.arange(stop, device=self.device)

    def loop(self, function: Function, arrays: list[Any]) -> list[Any]:
        if not len(arrays[0]):
            raise ValueError("an empty batch cannot vary offsets, an index, keys or a table")
        results = [function(*members) for members in zip(*arrays, strict=True)]
        return [torch.stack(each) for each in zip(*results, strict=True)]


def dispatched(call: Call, values: list[Any]) -> list[Any]:
    """Where only autograd is watching, a call saves the dispatcher's time."""
    if not is_compiling():
        if torch._C._is_tracing():
            raise RuntimeError("torch.jit.trace cannot record a call of redux; use torch.export")
        if not is_traced() and _PLAIN.issuperset(map(type, values)):
            return recorded(call, values, functools.partial(launched, call))
    operator, arguments = encoded(call, values)
    return list(operator(*arguments))


def launched(call: Call, values: list[Any]) -> list[Any]:
    """PyTorch takes no views as results, and the fields of `stats` and results by key are views."""
    results, request = call.launch(values), call.request
    if request.cut_by == "keys" or any([op.outputs == "stats" for op in request.listed_ops]):
        return [result.clone() for result in results]
    return results


def recorded(call: Call, values: list[Any], launch: Launcher) -> list[Any]:
    """What `launch` gives, with a node for the derivatives if any are needed."""
    tensors = [each for each in values if isinstance(each, torch.Tensor)]
    needs_gradient = torch.is_grad_enabled() and any([each.requires_grad for each in tensors])
    # A tracer would record the look for a tangent, so there the Function looks.
    if needs_gradient or is_traced() or any(map(has_tangent, tensors)):
        # Function.apply would go back to the outermost transform of torch.func. Each of those comes
        # here in its turn, as it does to PyTorch's own operators.
        return list(
            super(torch.autograd.Function, Redux).apply(call, launch, needs_gradient, *values)
        )
    return launch(values)


class Redux(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        ctx: Any, call: Call, launch: Launcher, needs_gradient: bool, *values: Any
    ) -> tuple[Any, ...]:
        results = launch(list(values))
        ctx.call, ctx.count, ctx.kit = call, len(results), TorchKit(results[0].device)
        ctx.paths, ctx.kept, ctx.refusal = wiring_of(ctx.kit, call, results)
        if ctx.refusal and needs_gradient:
            raise RuntimeError(ctx.refusal)
        places = {path.place for path in ctx.paths}
        ctx.mark_non_differentiable(*[x for place, x in enumerate(results) if place not in places])
        ctx.set_materialize_grads(False)

        # As PyTorch does, it keeps only what it will read: the rest may be freed, or changed.
        arrays = [*values, *results]
        ctx.outlines = [Outline(x.shape, x.dtype) for x in arrays] if places else []
        kept = [arrays[place] for place in ctx.kept]
        ctx.save_for_backward(*kept)
        ctx.save_for_forward(*kept)
        return tuple(results)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        derivative = _derivative(ctx, [unwrap_if_dead(x) for x in ctx.saved_tensors])
        return None, None, None, *derivative.gradients(gradients, ctx.needs_input_grad[3:])

    @staticmethod
    def jvp(ctx: Any, _call: None, _launch: None, _needs: None, *tangents: Any) -> tuple[Any, ...]:
        if ctx.refusal:
            raise RuntimeError(ctx.refusal)
        if not ctx.paths:
            return (None,) * int(ctx.count)
        # So that an outer jvp sees this work, and this one does not see it again.
        with forward_ad._set_fwd_grad_enabled(True):
            kept = [forward_ad.unpack_dual(x, level=0).primal for x in ctx.saved_tensors]
            found = _derivative(ctx, kept).tangents(tangents)
        for place in {path.place for path in ctx.paths if found[path.place] is None}:
            shape, dtype = ctx.outlines[len(tangents) + place]
            found[place] = torch.zeros(shape, dtype=dtype, device=ctx.kit.device)
        return tuple(found)


def _derivative(ctx: Any, kept: list[Any]) -> Derivative:
    arrays, count = list(ctx.outlines), len(ctx.call.slots)
    for place, array in zip(ctx.kept, kept, strict=True):
        arrays[place] = array
    return Derivative(ctx.kit, ctx.call, ctx.paths, arrays[:count], arrays[count:])
