"""What the operators do at each stage of PyTorch's dispatcher."""

import functools
from typing import Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from redux._diversion import Directly
from redux._dtypes import FLOAT64, INT64
from redux._frameworks.torch import FRAMEWORK, HALVES, is_autocast
from redux._map_operands import Kind
from redux._map_recipes import settle
from redux._map_runs import ByKey, side_outputs
from redux._spec import Spec
from redux._transforms.batching import batched
from redux._transforms.call import Call
from redux._transforms.torch.autograd import TorchKit, launched, recorded
from redux._transforms.torch.schema import LIBRARY, REDUCE, REDUCE_AND_WAIT, decoded, encoded

_AUTOCAST = torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastCUDA)


def _launch(operator: Any, *arguments: Any) -> list[Any]:
    return launched(*decoded(operator, *arguments))


def _kinds(call: Call, values: list[Any]) -> tuple[Kind, ...]:
    kinds: list[Kind] = []
    for name, value in call.operands(values).items():
        role = next(slot.role for slot in call.slots if slot.name == name)
        if role == "scalar":
            is_float = isinstance(value, float | torch.SymFloat)
            kinds.append((name, role, FLOAT64 if is_float else INT64))
        elif role == "item":
            signatures = zip(*[FRAMEWORK.signature(item, False) for item in value], strict=True)
            kinds.append((name, "mask_list" if name == "where" else "list", tuple(signatures)))
        else:
            signature = FRAMEWORK.signature(value if role == "array" else value.array, False)
            kinds.append((name, "mask" if name == "where" else role, signature))
    return tuple(kinds)


def _fake(operator: Any, *arguments: Any) -> list[Any]:
    """Results with no elements, from the same code that lays out the real ones."""
    call, values = decoded(operator, *arguments)
    with Directly():
        cuts = FRAMEWORK.signature(values[-1], False) if call.request.cut_by else None
        kinds = _kinds(call, values)
        jobs, sources, _ = settle(FRAMEWORK, call.expressions, kinds, cuts, None, call.request)
    shape, strides = sources.runs.result()
    dtypes = [
        dtype
        for job in jobs
        for dtype in ((*[FLOAT64] * 4, INT64) if job.op.outputs == "stats" else job.results)
    ]
    if isinstance(sources.runs, ByKey):
        shape = (torch.library.get_ctx().new_dynamic_size(),)
        specs = [Spec(dtype, shape, (1,)) for dtype in (*dtypes, sources.runs.inputs[1].dtype)]
    else:
        specs = [Spec(dtype, shape, strides) for dtype in dtypes] + side_outputs(sources.runs)
    device = arguments[0][0].device
    return [
        torch.empty_strided(shape, strides, dtype=getattr(torch, dtype.name), device=device)
        for dtype, shape, strides in specs
    ]


def _autograd(operator: Any, keys: Any, *arguments: Any) -> list[Any]:
    call, values = decoded(operator, *arguments)
    modes = torch.is_grad_enabled(), forward_ad._is_fwd_grad_enabled()

    def below(values: list[Any]) -> Any:
        """A Function turns both modes off, but any outer transform of torch.func needs them."""
        arrays = [each for each in values if isinstance(each, torch.Tensor)]
        with (
            torch.set_grad_enabled(modes[0]),
            forward_ad._set_fwd_grad_enabled(modes[1]),
            torch._C._AutoDispatchBelowAutograd(),
        ):
            rest = keys & torch._C._after_autograd_keyset
            return operator.redispatch(rest, arrays, *arguments[1:])

    with enable_single_level_autograd_function():
        return recorded(call, values, below)


def _autocast(operator: Any, *arguments: Any) -> Any:
    """Names the dtypes that an eager call would give, since compiled code runs with no autocast."""
    call, values = decoded(operator, *arguments)
    pairs = zip(call.slots, values, strict=True)
    arrays = [x for (role, _), x in pairs if role in ("array", "item", "table")]
    floats = [x.dtype for x in arrays if x.dtype.is_floating_point]
    if floats and max(floats, key=lambda dtype: dtype.itemsize) in HALVES:
        asked = zip(call.request.listed_ops, call.request.dtypes, strict=True)
        dtypes = [dtype or ("float32" if is_autocast(op) else None) for op, dtype in asked]
        _, arguments = encoded(call.asking(dtype=tuple(dtypes)), values)
    with torch._C._ExcludeDispatchKeyGuard(_AUTOCAST):
        return operator(*arguments)


def _vmap(operator: Any, _: Any, axes: tuple[Any, ...], *arguments: Any) -> tuple[Any, Any]:
    pairs = list(zip(arguments[0], axes[0], strict=True))
    arrays = [x if axis is None else x.movedim(axis, 0) for x, axis in pairs]
    call, values = decoded(operator, arrays, *arguments[1:])
    of_arrays = iter([axis is not None for axis in axes[0]])
    is_batched = [role != "scalar" and next(of_arrays) for role, _ in call.slots]
    results = batched(TorchKit(arrays[0].device), call, values, is_batched)
    return results, [0] * len(results)


for _operator in (REDUCE, REDUCE_AND_WAIT):
    LIBRARY.impl(_operator, functools.partial(_launch, _operator), "CompositeExplicitAutograd")
    LIBRARY.impl(_operator, functools.partial(_autograd, _operator), "Autograd", with_keyset=True)
    LIBRARY.impl(_operator, functools.partial(_autocast, _operator), "AutocastCUDA")
    torch.library.register_fake(_operator, functools.partial(_fake, _operator), lib=LIBRARY)
    torch.library.register_vmap(_operator, functools.partial(_vmap, _operator), lib=LIBRARY)
