"""Turns a call off the short path, where a framework must see it: to differentiate, batch or trace it."""

from contextvars import ContextVar
from typing import Any


class Diverted(BaseException):
    """Raised by a look at an array. It is no error, so no handler of errors is to see it."""


_IS_DIRECT = ContextVar("is_direct", default=False)
is_direct = _IS_DIRECT.get


def divert() -> None:
    if not is_direct():
        raise Diverted


class Directly:
    """Within it no call is diverted: the framework has seen the call, or nothing is launched."""

    __slots__ = ("_token",)

    def __enter__(self) -> None:
        self._token = _IS_DIRECT.set(True)

    def __exit__(self, *_: Any) -> None:
        _IS_DIRECT.reset(self._token)


def is_compiling() -> bool:
    """torch.compile reads a call's Python and does not run it, so it must be sent aside first."""
    return False


# It reads this in that function's place. To ask PyTorch would cost every eager call 0.1 us.
is_compiling._torchdynamo_inline = lambda: True  # type: ignore[attr-defined]
