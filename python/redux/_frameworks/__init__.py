"""Tells which framework an array is from. None is imported unless the caller has done so."""

import importlib
import operator
import sys

from redux._frameworks.base import Framework, Run

__all__ = ["Framework", "Run", "framework_of"]

_KNOWN = {"torch": ["Tensor", "fx.Proxy"], "cupy": ["ndarray"], "jax": ["Array", "core.Tracer"]}


def _framework_of(kind: type) -> Framework:
    for name, classes in _KNOWN.items():
        module = sys.modules.get(name)
        if module and issubclass(kind, operator.attrgetter(*classes)(module)):
            framework = _load(name)
            framework.check_class(kind)
            return framework
    return _load("other")


def _load(name: str) -> Framework:
    framework: Framework = importlib.import_module(f"redux._frameworks.{name}").FRAMEWORK
    return framework


class _ByClass(dict[type, Framework]):
    def __missing__(self, kind: type) -> Framework:
        return self.setdefault(kind, _framework_of(kind))


framework_of = _ByClass().__getitem__  # quicker than functools.cache
