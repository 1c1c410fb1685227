"""The dtypes, under the names that Python, libredux and DLPack give them."""

import functools
import importlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from redux import _native


@dataclass(frozen=True, eq=False)
class Dtype:
    name: str  # in NumPy, PyTorch and JAX
    label: str  # in redux-tune
    dlpack_code: int
    kind: str  # as in NumPy: "f", "i", "u" or "b"
    itemsize: int

    def __str__(self) -> str:
        return self.name

    @functools.cached_property
    def code(self) -> int:
        """A redux_dtype."""
        return _native.DTYPE_CODES[self.label]

    @property
    def dlpack(self) -> tuple[int, int]:
        """DLPack's code, and the bits."""
        return self.dlpack_code, 8 * self.itemsize

    @property
    def typestr(self) -> str | None:
        """As in `__cuda_array_interface__`, which has only NumPy's own dtypes."""
        if self.name.startswith(("bfloat", "float8")):
            return None
        return f"{'<' if self.itemsize > 1 else '|'}{self.kind}{self.itemsize}"


DTYPES = (
    FLOAT32 := Dtype("float32", "f32", 2, "f", 4),
    FLOAT64 := Dtype("float64", "f64", 2, "f", 8),
    Dtype("float16", "f16", 2, "f", 2),
    Dtype("bfloat16", "bf16", 4, "f", 2),
    Dtype("int8", "i8", 0, "i", 1),
    Dtype("int16", "i16", 0, "i", 2),
    INT32 := Dtype("int32", "i32", 0, "i", 4),
    INT64 := Dtype("int64", "i64", 0, "i", 8),
    Dtype("uint8", "u8", 1, "u", 1),
    Dtype("uint16", "u16", 1, "u", 2),
    Dtype("uint32", "u32", 1, "u", 4),
    Dtype("uint64", "u64", 1, "u", 8),
    Dtype("bool", "bool", 6, "b", 1),
    Dtype("float8_e4m3fn", "f8e4m3", 10, "f", 1),
    Dtype("float8_e5m2", "f8e5m2", 12, "f", 1),
)

BY_CODE = {dtype.code: dtype for dtype in DTYPES}

_BY_NAME = {"float": FLOAT64, "int": INT64} | {
    name: dtype for dtype in DTYPES for name in (dtype.name, dtype.label)
}

# redux-tune counts bits, and NumPy bytes.
_AMBIGUOUS = {"i8": ("int8", "int64"), "u8": ("uint8", "uint64")}


def refuse_ambiguous(name: str) -> None:
    if name in _AMBIGUOUS:
        ours, numpys = _AMBIGUOUS[name]
        raise TypeError(f"{name!r} is {ours} to redux-tune, but {numpys} to NumPy; write either")


def name_of(given: Any) -> str:
    """A NumPy dtype in the other byte order prints as ">f4", and so is refused."""
    # torch.compile cannot follow a class's __name__.
    text = str(given).removesuffix("'>")
    return (
        text.split("'")[-1].split(".")[-1]
        if isinstance(given, type)
        else text.removeprefix("torch.")
    )


def dtype_of(given: Any) -> Dtype:
    """Takes a name, a label, a Python or NumPy type, or any framework's dtype."""
    if isinstance(given, Dtype):
        return given
    name = name_of(given)
    refuse_ambiguous(name)
    if name not in _BY_NAME:
        with suppress(ImportError, TypeError):  # such as "f4" and "double"
            name = str(importlib.import_module("numpy").dtype(given))
    return look_up(_BY_NAME, name)


def look_up(dtypes: dict[Any, Dtype], key: object) -> Dtype:
    if key not in dtypes:
        raise TypeError(f"redux has no dtype {key}; it takes {', '.join(map(str, DTYPES))}")
    return dtypes[key]
