"""What a failure is raised as."""

from typing import Literal

Status = Literal[
    "no_device",
    "bad_table",
    "no_kernel",
    "cuda_error",
    "internal_error",
    "not_tuned",
    "tuner_failed",
]


class Error(RuntimeError):
    """The GPU, the compiler, the tuner or a table failed. `status` says how."""

    __module__ = "redux"

    def __init__(self, message: str, status: Status = "internal_error") -> None:
        super().__init__(message)
        self.status = status


_BUILT_IN: dict[str, type[Exception]] = {"refused": ValueError, "out_of_memory": MemoryError}


def exception_for(status: Status, message: bytes) -> Exception:
    """The native module raises this for a failed call of libredux."""
    text = message.decode(errors="replace")
    return _BUILT_IN[status](text) if status in _BUILT_IN else Error(text, status)
