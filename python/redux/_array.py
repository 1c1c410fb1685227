"""A view of GPU memory, for the arrays of frameworks that the package does not know."""

import itertools
import math
import struct
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from redux import _native
from redux._dtypes import dtype_of
from redux._spec import Ints, Spec

DLPACK_CUDA = 2

_FORMATS = dict(
    zip("f64 f32 bf16 f16 i8 i16 i32 i64 u8 u16 u32 u64 bool".split(), "dffebhiqBHIQ?", strict=True)
)


@dataclass(frozen=True, eq=False, repr=False)
class Array:
    """A result on the GPU, for any framework to take by DLPack or `__cuda_array_interface__`."""

    _owner: object
    _address: int
    _spec: Spec
    _device: int
    _is_read_only: bool = False

    @staticmethod
    def _empty(spec: Spec, device: int) -> "Array":
        memory = _native.Memory(spec.span().stop, device)
        return Array(memory, memory.address, spec, device)

    @staticmethod
    def _from_bytes(data: bytes, dtype: str, shape: Ints, device: int) -> "Array":
        array = Array._empty(Spec.dense(dtype_of(dtype), shape), device)
        array._fill(data)
        return array

    def _fill(self, data: bytes) -> None:
        if data:
            _native.upload(self._device, self._address, data)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy holds the elements, since the address ends with this array."""
        return Array._from_bytes, (self.tobytes(), self.dtype, self.shape, self._device)

    @property
    def shape(self) -> Ints:
        return self._spec.shape

    @property
    def dtype(self) -> str:
        return self._spec.dtype.name

    def __repr__(self) -> str:
        return f"<redux.Array of {self.dtype}, shape {self.shape}, on GPU {self._device}>"

    def tolist(self) -> Any:
        """Copies the elements to the host, as nested lists; with no axes, as one number."""
        data, dtype = self.tobytes(), self._spec.dtype
        if dtype.name == "bfloat16":  # the upper half of a float32
            data = b"".join(b"\0\0" + data[i : i + 2] for i in range(0, len(data), 2))
        items: list[Any] = [item for (item,) in struct.iter_unpack(_FORMATS[dtype.label], data)]
        for axis in reversed(range(len(self.shape))):
            size, count = self.shape[axis], math.prod(self.shape[:axis])
            items = [items[i * size : (i + 1) * size] for i in range(count)]
        return items[0]

    def item(self) -> Any:
        """Copies the only element to the host."""
        if math.prod(self.shape) != 1:
            raise ValueError(f"an array of shape {self.shape} is not one number; see tolist()")
        return self._view(Spec(self._spec.dtype, (), ())).tolist()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __eq__(self, _: object) -> NoReturn:
        raise TypeError("a redux.Array has no arithmetic; compare its item() or tolist()")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            "a redux.Array is on the GPU; copy it to the host with tolist() or tobytes()"
        )

    def tobytes(self) -> bytes:
        """Copies the elements to the host, in row-major order."""
        dtype, span = self._spec.dtype, self._spec.span()
        if not span:
            return b""
        data = _native.download(self._device, self._address + span.start, len(span))
        elements = memoryview(data).cast({1: "B", 2: "H", 4: "I", 8: "Q"}[dtype.itemsize])  # type: ignore[call-overload]
        *outer, (length, step) = self._spec.merged() or [(1, 1)]

        def line(start: int) -> bytes:
            run: bytes = elements[start :: step or 1][: length if step else 1].tobytes()
            return run if step else run * length

        starts = itertools.product(*([i * stride for i in range(n)] for n, stride in outer))
        return b"".join(line(sum(parts) - span.start // dtype.itemsize) for parts in starts)

    def _view(self, spec: Spec, skipped: int = 0) -> "Array":
        return replace(self, _spec=spec, _address=self._address + skipped)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        dtype, shape, strides = self._spec
        if dtype.typestr is None:
            raise AttributeError(f"__cuda_array_interface__ has no name for {dtype}; use DLPack")
        return {
            "version": 3,
            "typestr": dtype.typestr,
            "shape": shape,
            "strides": tuple(step * dtype.itemsize for step in strides),
            "data": (self._address if 0 not in shape else 0, False),
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._device

    def __dlpack__(self, *, stream: object = None, **options: Any) -> Any:
        """The work that filled it has ended, so any stream may use it."""
        dtype, shape, strides = self._spec
        exporter = _native.write_dlpack(
            self, self._address, shape, strides, *dtype.dlpack, self._device
        )
        return exporter.__dlpack__(**options)
