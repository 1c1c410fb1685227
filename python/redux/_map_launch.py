"""Describes a map's call to libredux."""

import functools
import json
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from redux import _native
from redux._dtypes import BY_CODE, FLOAT32, Dtype
from redux._launch import AlongAxes, Job
from redux._map_runs import ByKey, MapRuns, described, side_outputs
from redux._spec import Ints, Spec, broadcast_shape, fullest


class Operand(NamedTuple):
    name: str
    role: str  # one of _native.ROLE_CODES
    spec: Spec  # of a list, as if its arrays were joined
    items: tuple[Spec, ...] = ()  # of a list
    is_number: bool = False  # the caller gave no array

    @staticmethod
    def of_list(name: str, role: str, items: tuple[Spec, ...]) -> "Operand":
        codes = {each.dtype.code for each in items}
        if len(codes) > 1:
            codes.add(FLOAT32.code)
        size = sum([math.prod(each.shape) for each in items])
        dtype = BY_CODE[functools.reduce(_native.promoted, codes)]
        return Operand(name, role, Spec(dtype, (size,), (1,)), items)

    @property
    def is_broadcast(self) -> bool:
        return self.role in ("array", "mask")

    def summary(self) -> str:
        return f"a list of {len(self.items)} arrays" if self.items else str(self.spec)

    def described(self) -> dict[str, Any]:
        dtype, shape, strides = self.spec
        if self.is_broadcast and not shape:  # to libredux, no shape means the call's own
            shape, strides = (1,), (0,)
        role = _native.ROLE_CODES[self.role]
        items = [(item.dtype.code, item.shape, item.strides) for item in self.items]
        return dict(
            name=self.name, role=role, dtype=dtype.code, shape=shape, strides=strides, items=items
        )


def broadcast(operands: Sequence[Operand]) -> Spec:
    """The fullest array, as it is broadcast to the shape of them all."""
    arrays = [each for each in operands if each.is_broadcast]
    if not arrays:
        raise ValueError("a map needs an array, besides its scalars and tables, to give it a shape")
    shape = broadcast_shape([each.spec.shape for each in arrays])
    if shape is None:
        shapes = ", ".join(f"{each.name} {each.spec.shape}" for each in arrays)
        raise ValueError(f"the operands' shapes do not broadcast: {shapes}")
    return fullest([each.spec.broadcast_to(shape) for each in arrays])


def promoted_dtype(operands: Sequence[Operand]) -> Dtype | None:
    codes = [each.spec.dtype.code for each in operands if each.role in ("array", "table", "list")]
    return BY_CODE[functools.reduce(_native.promoted, codes)] if codes else None


class Sources(NamedTuple):
    """What a map's call reads."""

    expressions: tuple[str, ...]
    operands: list[Operand]
    runs: MapRuns

    def arrays(self) -> list[Spec]:
        """Those that are in the GPU's memory, with any offsets, index or keys."""
        specs = [
            spec
            for each in self.operands
            if not each.is_number
            for spec in each.items or [each.spec]
        ]
        return specs + self.runs.inputs[1:]

    def is_like(self, other: "Sources") -> bool:
        """In whichever order the operands were named."""
        return self.expressions == other.expressions and set(self.operands) == set(other.operands)

    def first_difference(self, other: "Sources") -> str:
        """Among the arrays of lists, which __str__() leaves out."""
        pairs = (
            f"; item {number} of {ours.name} is {mine}, not {its}"
            for ours, theirs in zip(self.operands, other.operands, strict=False)
            for number, (mine, its) in enumerate(zip(ours.items, theirs.items, strict=False))
            if mine != its
        )
        return next(pairs, "")

    def __str__(self) -> str:
        operands = "; ".join(f"{each.name}: {each.summary()}" for each in self.operands)
        return f"{', '.join(self.expressions)} ({operands})"

    def is_plain(self, jobs: Sequence[Job]) -> bool:
        """Whether it only names one array or list, and so needs no map in libredux."""
        first = self.operands[0]
        is_one = len(self.operands) == len(jobs) == 1 and self.expressions == (first.name,)
        is_spaced_by_key = isinstance(self.runs, ByKey) and not first.spec.is_contiguous()
        return is_one and not is_spaced_by_key and not isinstance(self.runs, AlongAxes)

    def described(self, jobs: Sequence[Job], result_strides: Ints) -> str:
        """python/native/map_call.cpp reads this."""
        results = [
            dict(
                op=0 if op.source else op.code,
                name=op.name,
                source=op.source,
                skip_nan=op.skips_nan,
                dtypes=codes,
            )
            for op, _, _, codes, _, _ in jobs
        ]
        operands = [each.described() for each in self.operands]
        if any(
            "\0" in text for text in (*self.expressions, *(each.name for each in self.operands))
        ):
            raise ValueError("an expression or a name has a NUL in it")
        call = dict(expressions=self.expressions, operands=operands, results=results)
        options = dict(is_plain=self.is_plain(jobs), mode=jobs[0].mode, ddof=jobs[0].ddof)
        runs = dict(described(self.runs, result_strides), shape=self.runs.inputs[0].shape)
        return json.dumps(call | options | runs)


@dataclass(eq=False, slots=True)
class MapLaunch:
    jobs: list[Job]
    sources: Sources
    device: int
    description: str
    call: _native.MapCall
    results: list[Spec]  # that it fills, of one job after another, and then any side outputs
    scalars: struct.Struct  # packs their values

    @staticmethod
    def of(jobs: list[Job], sources: Sources, device: int, out: Spec | None = None) -> "MapLaunch":
        shape, strides = sources.runs.result() if out is None else out[1:]
        description = sources.described(jobs, strides)
        results = [spec for job in jobs for spec in job.specs(shape, strides)]
        results += side_outputs(sources.runs)
        kinds = [each.spec.dtype.kind for each in sources.operands if each.role == "scalar"]
        scalars = struct.Struct("".join("d" if kind == "f" else "q" for kind in kinds))
        call = _native.MapCall(description)
        return MapLaunch(jobs, sources, device, description, call, results, scalars)
