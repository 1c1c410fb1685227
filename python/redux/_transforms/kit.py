"""What the rules need of a framework, besides the functions that PyTorch and NumPy name alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from redux._spec import Ints
from redux._transforms.call import Call

Function = Callable[..., Any]


class Kit(ABC):
    xp: Any  # torch, or jax.numpy

    @abstractmethod
    def reduce(self, call: Call, values: list[Any]) -> list[Any]:
        """The call itself, as the framework sees it. So it can be transformed again."""

    @abstractmethod
    def cast(self, x: Any, dtype: Any) -> Any: ...

    @abstractmethod
    def broadcast(self, x: Any, shape: Ints) -> Any: ...

    @abstractmethod
    def rows(self, x: Any, index: Any) -> Any: ...

    @abstractmethod
    def add_rows(self, x: Any, index: Any, count: int) -> Any:
        """The transpose of rows(), for an array of so many."""

    @abstractmethod
    def is_float(self, x: Any) -> bool: ...

    @abstractmethod
    def arange(self, stop: int) -> Any:
        """On the call's GPU."""

    @abstractmethod
    def loop(self, function: Function, arrays: list[Any]) -> list[Any]:
        """Applies it along their first axis, and stacks each array of the list that it gives."""
