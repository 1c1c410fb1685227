"""A bounded cache whose hits grow rarer by degrees as the keys in use outgrow it."""

import random
from collections.abc import Callable
from typing import Any, Generic, TypeVar

V = TypeVar("V")

Key = tuple[Any, ...]


class Cache(Generic[V]):
    """`get(key) or add(key)` is `make(*key)`.

    A full one drops an entry at random. Were it the oldest, a cycle of one key too many would miss
    every time.
    """

    def __init__(self, make: Callable[..., V], capacity: int) -> None:
        self._make, self.capacity = make, capacity
        self.entries: dict[Key, V] = {}
        self.get = self.entries.get  # so that a hit runs no Python
        self._keys: list[Key] = []
        self._random = random.Random(0).random  # leaves the program's own sequence alone

    def add(self, key: Key) -> V:
        made = self._make(*key)
        if len(self._keys) < self.capacity:
            self._keys.append(key)
        else:
            place = int(self._random() * self.capacity)
            dropped, self._keys[place] = self._keys[place], key
            self.entries.pop(dropped, None)  # two threads may have added the same key
        self.entries[key] = made
        return made
