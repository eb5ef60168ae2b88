"""Caches for the hot loop, which are built lazily and never pickled."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

V = TypeVar("V")

_MAX_WORDS = 100_000  # about 20 MB
_MAX_LENGTH = 40


class Memo(dict[str, V]):
    """A bounded cache by word. A hit is a plain look-up, which is cheaper than `lru_cache`."""

    def __init__(self, compute: Callable[[str], V]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> V:
        value = self._compute(word)
        if len(self) >= _MAX_WORDS:
            self.clear()
        if len(word) <= _MAX_LENGTH:
            self[word] = value
        return value


class Cached:
    """An object whose cached properties stay behind when it is pickled."""

    def __getstate__(self) -> dict[str, Any]:
        kind = type(self)
        return {k: v for k, v in vars(self).items() if not isinstance(getattr(kind, k, None), cached_property)}
