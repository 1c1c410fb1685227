from collections.abc import Sequence
from typing import Any

class Call:
    """One call of libredux, from the fields of a `Request`."""

    def __init__(self, fields: Sequence[int], /) -> None: ...
    def __bytes__(self) -> bytes: ...
    def value_dtype(self) -> int:
        """Checks the call, and gives the code of the value's dtype, or of the usual one."""

    def planned(self) -> Call:
        """A copy with its kernels loaded, for the current context's GPU."""

    def choice(self) -> tuple[str, int, str, str]:
        """Of such a copy: the config as JSON, the match, the source and the reason."""

    def outputs(self) -> tuple[int, int]:
        """Of such a copy: the codes of the dtypes that its operator gives, or 0 for none."""

    def run(self, stream: int, input: int, other: int, output: int, second_output: int, /) -> None:
        """Launches. `other` is the second input or the offsets, and 0 stands for no address."""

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
