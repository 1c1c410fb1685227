"""Checks that a call's arrays are all of one framework."""

import contextlib
from collections.abc import Sequence
from typing import Any

from redux._frameworks import Framework, framework_of
from redux._frameworks.base import Signature, Signatures


def require_same_kind(framework: Framework, array: Any, what: str) -> None:
    if framework_of(type(array)) is not framework:
        raise TypeError(
            f"{what} is a {type(array).__name__}, but the input is one of {framework.name}"
        )


def signature_beside(
    framework: Framework, other: Any, what: str, is_input: bool = False
) -> Signature:
    require_same_kind(framework, other, what)
    try:
        return framework.signature(other, is_input)
    except TypeError as error:
        raise TypeError(f"{what}: {error}") from None


def signatures_in(framework: Framework, items: Sequence[Any], name: str) -> Signatures:
    """Of a list's arrays. Its error names the first item that is at fault."""
    with contextlib.suppress(Exception):
        if all(framework_of(kind) is framework for kind in set(map(type, items))):
            return framework.signatures(items)
    for number, item in enumerate(items):
        try:
            if framework_of(type(item)) is not framework:
                raise TypeError(
                    f"it is a {type(item).__name__}, but the input is of {framework.name}"
                )
            framework.check_kind(item)
            framework.signature(item, True)
        except TypeError as error:
            raise TypeError(f"item {number} of {name}: {error}") from None
    return framework.signatures(items)


def check_kinds(*arrays: Any) -> None:
    """After a call has failed on an array with no memory: diverts it, or raises a plainer error."""
    for each in arrays:
        framework_of(type(each)).check_kind(each)
