"""Ways to minimise. A solver sees a function of some weights, and never the data behind it.

Each is a generator of `Progress`: first at its start, and then after every iteration. Limits on
time and iterations, validation and callbacks are the caller's business (training.py).
"""

from __future__ import annotations

from typing import Iterator, NamedTuple, Protocol, Sequence

from ..linalg import Vector
from ..objective import Penalty, Point


class Function(Protocol):
    """All that a solver may ask of an objective."""

    width: int  # the number of weights for one class
    penalty: Penalty

    def at(self, weights: Vector) -> Point: ...

    def hessian(self, weights: Vector) -> Sequence[Vector]: ...


class Progress(NamedTuple):
    """`status` is the solver's own reason to stop here, if it has one."""

    weights: Vector
    value: float
    status: str | None = None


Iterates = Iterator[Progress]
