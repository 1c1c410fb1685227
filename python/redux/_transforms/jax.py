"""Hands a call to JAX, with its rules for `jvp` and `vmap`. JAX derives `grad` from the first."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_batching import custom_vmap
from jax.custom_derivatives import SymbolicZero

from redux._frameworks.jax import NO_OUT
from redux._spec import Ints
from redux._transforms.batching import batched
from redux._transforms.call import Call, Slot, plain_number
from redux._transforms.derivatives import Derivative
from redux._transforms.kit import Function, Kit
from redux._transforms.wiring import wiring_of


class _JaxKit(Kit):
    xp = jnp

    def reduce(self, call: Call, values: list[Any]) -> list[Any]:
        return list(_compiled(call, *map(_gathered, values)))

    def cast(self, x: Any, dtype: Any) -> Any:
        return x.astype(dtype)

    def broadcast(self, x: Any, shape: Ints) -> Any:
        return jnp.broadcast_to(x, shape)

    def rows(self, x: Any, index: Any) -> Any:
        return x[index]

    def add_rows(self, x: Any, index: Any, count: int) -> Any:
        return jax.ops.segment_sum(x, index, count, indices_are_sorted=True)

    def is_float(self, x: Any) -> bool:
        return bool(jnp.issubdtype(x.dtype, jnp.floating))

    def arange(self, stop: int) -> Any:
        return jnp.arange(stop)

    def loop(self, function: Function, arrays: list[Any]) -> list[Any]:
        return list(jax.lax.map(lambda members: function(*members), arrays))


_KIT = _JaxKit()


def _gathered(x: Any) -> Any:
    """XLA gathers what a custom call reads. With explicit sharding, JAX's types must say so too."""
    sharding = jax.typeof(x).sharding
    return jax.reshard(x, sharding.update(spec=jax.P())) if any(sharding.spec) else x


def _varying_axes(x: Any) -> frozenset[Any]:
    return frozenset(jax.typeof(x).manual_axis_type.varying)


def _varying(x: Any, axes: frozenset[Any]) -> Any:
    missing = axes - _varying_axes(x)
    return jax.lax.pcast(x, tuple(missing), to="varying") if missing else x


def _launch(call: Call, *values: Any) -> list[Any]:
    def alone(*values: Any) -> list[Any]:
        # Under shard_map, JAX would take a custom call's results to be the same on every shard.
        axes = frozenset().union(*map(_varying_axes, values))
        results = call.launch([_varying(x, axes) for x in values])
        return [_varying(x, axes) for x in results]

    def in_batch(_: int, is_batched: Sequence[bool], *values: Any) -> tuple[list[Any], list[bool]]:
        results = batched(_KIT, call, list(values), is_batched)
        return results, [True] * len(results)

    batchable = custom_vmap(alone)
    batchable.def_vmap(in_batch)
    return list(batchable(*values))


def _with_tangents(
    call: Call, values: Sequence[Any], tangents: Sequence[Any]
) -> tuple[list[Any], list[Any]]:
    results = _KIT.reduce(call, list(values))
    given = [None if isinstance(each, SymbolicZero) else each for each in tangents]
    found = [None] * len(results)
    if any(each is not None for each in given):
        paths, _, refusal = wiring_of(_KIT, call, results)
        if refusal:
            raise RuntimeError(refusal)
        if paths:
            found = Derivative(_KIT, call, paths, list(values), results).tangents(given)
    return results, [
        _no_change(result) if tangent is None else tangent
        for result, tangent in zip(results, found, strict=True)
    ]


def _no_change(x: Any) -> Any:
    return SymbolicZero(jax.typeof(x).to_tangent_aval())


_differentiable = jax.custom_jvp(_launch, nondiff_argnums=(0,))
_differentiable.defjvp(_with_tangents, symbolic_zeros=True)
_compiled = jax.jit(_differentiable, static_argnums=0)


def reduce(call: Call, values: list[Any], out: Any) -> list[Any]:
    if out is not None:
        raise TypeError(NO_OUT)
    for name, option in call.request._asdict().items():
        if isinstance(option, jax.Array):
            raise TypeError(
                f"`{name}` must be a Python value; under jit, make it a static argument"
            )
    slots = [_slot_of(call, slot, value) for slot, value in zip(call.slots, values, strict=True)]
    pairs = zip(slots, values, strict=True)
    values = [_checked(slot, value) for slot, value in pairs]
    return _KIT.reduce(Call(call.expressions, tuple(slots), call.request), values)


def _slot_of(call: Call, slot: Slot, value: Any) -> Slot:
    """Under `jit`, a Python number is traced as an array with a weak type."""
    is_number = slot.role == "array" and not value.shape and getattr(value, "weak_type", False)
    return Slot("scalar", slot.name) if is_number and call.computes else slot


def _checked(slot: Slot, value: Any) -> Any:
    if isinstance(value, jax.Array):
        return value
    if slot.role != "scalar":
        raise TypeError(
            f"`{slot.name}` is a {type(value).__name__}, but the input is of JAX arrays"
        )
    return plain_number(slot, value)
