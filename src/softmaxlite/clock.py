"""The deadline behind `time_limit`."""

from __future__ import annotations

from math import inf
from time import perf_counter
from typing import Any, Callable, Iterable, TypeVar

Item = TypeVar("Item")
Watch = Callable[[Iterable[Any]], Iterable[Any]]


class OutOfTime(Exception):
    """Abandons the work in hand. Training catches it and keeps the best weights so far."""


class Clock:
    def __init__(self, limit: float = inf) -> None:
        self.start, self.limit = perf_counter(), limit

    def elapsed(self) -> float:
        return perf_counter() - self.start

    def check(self) -> None:
        if self.elapsed() > self.limit:
            raise OutOfTime

    def watch(self, items: Iterable[Item]) -> Iterable[Item]:
        """The same items, with a look at the clock before each. Free when there is no limit."""
        return items if self.limit == inf else self._watched(items)

    def _watched(self, items: Iterable[Item]) -> Iterable[Item]:
        for item in items:
            self.check()
            yield item
