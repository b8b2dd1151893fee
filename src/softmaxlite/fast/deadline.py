"""Looks at the clock from inside long loops, so that a time limit is kept within an iteration."""

from __future__ import annotations

from math import inf
from typing import Iterable, Iterator, Sequence, TypeVar, overload

from ..training import Clock

Item = TypeVar("Item")


def watch(clock: Clock, items: Iterable[Item]) -> Iterable[Item]:
    """The same items, with a look at the clock before each. Free when there is no limit."""
    return items if clock.limit == inf else _checking(clock, items)


def watched(clock: Clock, items: Sequence[Item]) -> Sequence[Item]:
    """The same for a sequence. It lets the reference backend's loops keep a deadline unawares."""
    return items if clock.limit == inf else _Watched(clock, items)


def _checking(clock: Clock, items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        clock.check()
        yield item


class _Watched(Sequence[Item]):
    def __init__(self, clock: Clock, items: Sequence[Item]) -> None:
        self.clock = clock
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return _checking(self.clock, self.items)

    @overload
    def __getitem__(self, place: int) -> Item: ...

    @overload
    def __getitem__(self, place: slice) -> Sequence[Item]: ...

    def __getitem__(self, place: int | slice) -> Item | Sequence[Item]:
        self.clock.check()
        return self.items[place]
