"""Runs a call on a batch of its values, as one call with one more axis."""

import math
from collections.abc import Sequence
from typing import Any

from redux._axes import reduced_axes
from redux._transforms import runs
from redux._transforms.call import Call, Slot
from redux._transforms.kit import Kit


def batched(kit: Kit, call: Call, values: list[Any], is_batched: Sequence[bool]) -> list[Any]:
    """The batch is the first axis of the values that are batched, and of all the results."""
    roles = {role for (role, _), batch in zip(call.slots, is_batched, strict=True) if batch}
    all_roles = {role for role, _ in call.slots}
    if roles == {"array"} and "item" not in all_roles and call.request.cut_by != "keys":
        return _of_arrays(kit, call, values, is_batched)
    if roles == {"item"} and "array" not in all_roles:
        return _of_lists(kit, call, values, is_batched)
    return _in_turn(kit, call, values, is_batched)


def _size_of_batch(values: list[Any], is_batched: Sequence[bool]) -> Any:
    return values[list(is_batched).index(True)].shape[0]


def _of_arrays(kit: Kit, call: Call, values: list[Any], is_batched: Sequence[bool]) -> list[Any]:
    xp, request = kit.xp, call.request
    arrays = [k for k, (role, _) in enumerate(call.slots) if role == "array"]
    rank = max([len(values[k].shape) - is_batched[k] for k in arrays])
    moved = list(values)
    for k in arrays:
        x = values[k] if is_batched[k] else values[k][None]
        x = x.reshape(x.shape[0], *[1] * (rank + 1 - len(x.shape)), *x.shape[1:])
        # Segments cut the first axis, so the batch lies across their rows.
        moved[k] = xp.swapaxes(x, 0, 1) if request.cut_by and rank else x
    if not request.cut_by:
        axes = tuple([axis + 1 for axis in reduced_axes(request.axis, rank)])
        return kit.reduce(call.asking(axis=axes), moved)
    if not rank:
        raise ValueError("segments run along the first axis, but this array has none")
    size = _size_of_batch(values, is_batched)
    return [
        xp.swapaxes(result, 0, 1) if result.shape else kit.broadcast(result, (size,))  # a flag
        for result in kit.reduce(call, moved)
    ]


def _of_lists(kit: Kit, call: Call, values: list[Any], is_batched: Sequence[bool]) -> list[Any]:
    """Each list is joined into one array, which a batch can have an axis of."""
    size = _size_of_batch(values, is_batched)
    lists: dict[str, list[Any]] = {}
    kept: dict[Slot, Any] = {}
    for slot, x, batch in zip(call.slots, values, is_batched, strict=True):
        if slot.role == "item":
            item = x if batch else kit.broadcast(x, (size, *x.shape))
            lists.setdefault(slot.name, []).append(item)
        else:
            kept[slot] = x
    shapes = [[item.shape for item in items] for items in lists.values()]
    if any([each != shapes[0] for each in shapes]):
        raise ValueError(f"the lists {', '.join(lists)} have arrays of different shapes")
    given = {Slot("array", name): runs.joined(kit, items, 1) for name, items in lists.items()}
    given |= kept
    if call.request.each:
        sizes = [math.prod(shape[1:]) for shape in shapes[0]]
        given[Slot("cuts", "offsets")] = runs.offsets_of_sizes(kit, sizes)
        call = call.asking(each=False, cut_by="offsets")
    call = Call(call.expressions, tuple(given), call.request)
    return _of_arrays(kit, call, [*given.values()], [role == "array" for role, _ in given])


def _in_turn(kit: Kit, call: Call, values: list[Any], is_batched: Sequence[bool]) -> list[Any]:
    """A launch has only one of each table, scalar and array of offsets."""

    def one(*members: Any) -> list[Any]:
        own = iter(members)
        pairs = zip(values, is_batched, strict=True)
        return kit.reduce(call, [next(own) if batch else x for x, batch in pairs])

    return kit.loop(one, [x for x, batch in zip(values, is_batched, strict=True) if batch])
