from collections.abc import Sequence
from typing import Any, Literal

DTYPE_CODES: dict[str, int]  # by redux-tune's labels
MODE_CODES: dict[str, int]
ROLE_CODES: dict[str, int]  # of a map's operands

# The name, the code, the outputs and the count of inputs; and whether it needs elements, has a
# gradient, and can skip NaN.
OPERATORS: list[
    tuple[str, int, Literal["value", "index", "two values", "stats"], int, bool, bool, bool]
]

class Call:
    """One call of libredux, from the numbers that python/native/call.hpp lists."""

    def __init__(self, words: Sequence[int], /) -> None: ...
    def labels(self) -> tuple[str, str, str]:
        """Its dtype, its shape and its mode, as redux-tune writes them."""

    def for_xla(self, name: str, source: str, /) -> bytes:
        """The attribute of a custom call. The texts are those of a user's operator."""

    def value_dtype(self) -> int:
        """Checks the call, and gives the code of the value's dtype, or of the usual one."""

    def over(self, extent: Sequence[int], /) -> Call:
        """The same call, whose view is this outer, length, inner, outer and length stride."""

    def planned(self, most: Call, device: int, /) -> Call:
        """A copy with the kernels loaded for every shape from its own up to that of `most`."""

    def within(self, planned: Call, /) -> Call:
        """A copy that shares the kernels of such a one."""

    def choice(self) -> tuple[str, str, str, str]:
        """Of a planned copy: the config as JSON, the match, the source and the reason."""

    def outputs(self) -> tuple[int, int]:
        """Of a planned copy: the codes of the dtypes that its operator gives, or 0 for none."""

    def run(self, stream: int, input: int, other: int, output: int, second_output: int, /) -> None:
        """Launches. `other` is the second input or the offsets, and 0 stands for no address."""

    def run_and_wait(
        self, device: int, input: int, other: int, output: int, second_output: int, /
    ) -> None:
        """The same on the GPU's legacy stream."""

class MapCall:
    """One call of a map, from its description in JSON."""

    def __init__(self, description: str, /) -> None: ...
    def labels(self) -> tuple[str, str, str]: ...
    def text(self) -> str:
        """As redux-tune's --map takes it."""

    def element_dtype(self, result: int, /) -> int:
        """The code of the dtype in which a result's operator takes its values."""

    def planned(self, device: int, /) -> MapCall: ...
    def choice(self) -> tuple[str, str, str, str]: ...
    def run(
        self, stream: int, inputs: Sequence[int], scalars: bytes, outputs: Sequence[int], /
    ) -> None:
        """Launches. The inputs are the arrays, then any offsets. Each scalar is 8 bytes."""

    def run_and_wait(
        self, device: int, inputs: Sequence[int], scalars: bytes, outputs: Sequence[int], /
    ) -> None: ...

def promoted(dtype: int, other: int, /) -> int: ...

class Memory:
    """Device memory that is freed with the object."""

    address: int
    def __init__(self, size: int, device: int, /) -> None: ...

def device_of(address: int, /) -> int:
    """Negative for memory that no GPU holds."""

def wait_for_stream(device: int, stream: int, /) -> None: ...
def wait_for_all_streams(device: int, /) -> None: ...
def download(device: int, address: int, size: int, /) -> bytes: ...
def upload(device: int, address: int, data: bytes, /) -> None: ...
def version() -> str: ...
def use_tables(images: Sequence[tuple[str, bytes]], /) -> None:
    """Reads all the sources afresh, with these named tables first."""

def table_image(file: str, /) -> bytes:
    """The bytes of a table with all that the library would read from this file."""

def define_operator(source: str, name: str, /) -> int: ...
def xla_handler() -> object: ...
def read_dlpack(
    capsule: object, /
) -> tuple[object, int, list[int], list[int], tuple[int, int], int, bool]:
    """An owner to keep, the address, the shape, the strides, the dtype's code and bits, its lanes,
    and whether the array is read-only."""

def write_dlpack(
    owner: object,
    address: int,
    shape: Sequence[int],
    strides: Sequence[int],
    code: int,
    bits: int,
    device: int,
    /,
) -> Any:
    """An object with `__dlpack__`, which keeps the owner alive."""
