"""A mapping that is bounded by the total size of its values."""

from collections import OrderedDict
from collections.abc import Hashable


class Lru[K: Hashable, V]:
    """Past `capacity`, the least recently used go first. A value that is larger by itself is not kept."""

    def __init__(self, capacity: int) -> None:
        self._room = self._capacity = capacity
        self._items: OrderedDict[K, tuple[V, int]] = OrderedDict()

    def get(self, key: K) -> V | None:
        if (item := self._items.get(key)) is None:
            return None
        self._items.move_to_end(key)
        return item[0]

    def put(self, key: K, value: V, size: int) -> None:
        self.discard(key)
        if size > self._capacity:
            return
        self._items[key] = value, size
        self._room -= size
        while self._room < 0:
            self.discard(next(iter(self._items)))

    def discard(self, key: K) -> None:
        if item := self._items.pop(key, None):
            self._room += item[1]

    def all_keys(self) -> list[K]:
        return list(self._items)
