"""Describes a map's operands, from their signatures."""

from collections.abc import Sequence
from typing import Any

from redux._frameworks import Framework
from redux._frameworks.base import Signature
from redux._map_launch import Operand
from redux._spec import Spec

# An operand's name and role, and its signature. A scalar has its dtype, and a list its signatures.
Kind = tuple[str, str, Any]

LISTS = "list", "mask_list"


def signatures_of(kinds: Sequence[Kind]) -> list[Signature]:
    """Of all the arrays that are not scalars."""
    return [
        each
        for _, role, kind in kinds
        if role not in ("scalar", "device_scalar")
        for each in (zip(*kind, strict=True) if role in LISTS else [kind])
    ]


def operands_of(framework: Framework, kinds: Sequence[Kind]) -> tuple[list[Operand], int]:
    """And the GPU that they are all on."""
    first_on: dict[int, str] = {}

    def spec_of(name: str, role: str, signature: Signature) -> Spec:
        try:
            spec, device = framework.describe(signature)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        if role.startswith("mask") and spec.dtype.kind != "b":
            raise TypeError(f"`{name}` is of {spec.dtype}, but a mask is of bool; pass `mask != 0`")
        first_on.setdefault(device, name)
        return spec

    has_lists = any(role in LISTS for _, role, _ in kinds)
    operands = []
    for name, role, kind in kinds:
        if role == "scalar":
            spec = Spec(framework.nearest(kind), (), ())
            operands.append(Operand(name, framework.scalar_role, spec, is_number=True))
        elif role in LISTS:
            numbered = enumerate(zip(*kind, strict=True))
            items = [spec_of(f"item {n} of {name}", role, each) for n, each in numbered]
            operands.append(Operand.of_list(name, role, tuple(items)))
        else:
            spec = spec_of(name, role, kind)
            is_scalar = has_lists and role == "array" and not spec.shape
            operands.append(Operand(name, "device_scalar" if is_scalar else role, spec))
    if len(first_on) > 1:
        places = ", ".join(f"{name} on {device}" for device, name in first_on.items())
        raise ValueError(f"the arrays are on different GPUs: {places}")
    return operands, next(iter(first_on))
