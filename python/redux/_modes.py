"""The modes, which say how far a float result may depend on the order of its work."""

from typing import Literal

from redux import _native

Mode = Literal["repeatable", "invariant", "fast", "exact"] | None


def mode_of(mode: Mode, exact: bool) -> Mode:
    """For the calls that take `exact=True` in place of `mode="exact"`."""
    if not exact:
        return mode
    if mode not in (None, "exact"):
        raise TypeError(f"exact={exact!r} is mode 'exact', so it cannot go with mode={mode!r}")
    return "exact"


def code_of(mode: Mode) -> int:
    """With no mode named, libredux follows REDUX_MODE."""
    if mode is None:
        return 0
    if mode not in _native.MODE_CODES:
        raise ValueError(f"mode is {mode!r}; use one of {', '.join(map(repr, _native.MODE_CODES))}")
    return _native.MODE_CODES[mode]
