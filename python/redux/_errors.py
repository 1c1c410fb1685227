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


# Both by redux_status.
_BUILT_IN: dict[int, type[Exception]] = {1: ValueError, 2: ValueError, 6: MemoryError}
_STATUSES: dict[int, Status] = {
    3: "no_device",
    4: "bad_table",
    5: "no_kernel",
    7: "cuda_error",
    8: "internal_error",
    9: "not_tuned",
}


def exception_for(status: int, message: bytes) -> Exception:
    """The native module raises this for a failed call of libredux."""
    text = message.decode(errors="replace")
    return _BUILT_IN[status](text) if status in _BUILT_IN else Error(text, _STATUSES[status])
