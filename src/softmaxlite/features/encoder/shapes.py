"""Terms that let a linear model bend: a curve for one column, and products of two."""

from __future__ import annotations

from typing import Sequence, Tuple

from .fields import Field, Terms, Value

Ramp = Tuple[str, float, float]  # its term's name, and where it starts and ends


class Curve(Field):
    """A number's straight term, and ramps beside it. Each rises from 0 to 1 between two knots.

    Any weights for them make a line that bends at the knots, and nowhere else.

    >>> Curve(Field("x", set()), ramps=[("low", 0, 10), ("high", 10, 50)]).terms(20)
    {'x': 20, 'low': 1.0, 'high': 0.25}
    """

    kind = "curve"

    def __init__(self, number: Field, *, ramps: Sequence[Ramp]) -> None:
        super().__init__(number.name, number.markers)
        self.number = number
        self.ramps = ramps

    def parse(self, cell: Value) -> Value:
        return self.number.parse(cell)

    def terms(self, value: float) -> Terms:
        terms: Terms = {self.name: value}
        for title, low, high in self.ramps:
            if value <= low:
                terms[title] = 0.0
            elif value >= high:
                terms[title] = 1.0
            else:  # NaN comes here too, and stays NaN
                terms[title] = (value - low) / (high - low)
        return terms


class Pair:
    """Each term of one column times each term of another.

    Numbers are measured from their `origins`, the medians, so that an offset changes nothing,
    and a missing cell is at its median here too.

    >>> x, job = Field("x", set()), Field("job", set())
    >>> Pair(x, job, origins={"x": 10}).terms(12, "cook")
    {'x:job=cook': 2.0}
    """

    def __init__(self, left: Field, right: Field, *, origins: dict[str, float]) -> None:
        self.left = left
        self.right = right
        self.origins = origins

    def terms(self, left: Value, right: Value) -> Terms:
        lefts = self._factors(self.left.terms(left))
        rights = self._factors(self.right.terms(right))
        return {a + ":" + b: x * y for a, x in lefts for b, y in rights}

    def _factors(self, terms: Terms) -> list[tuple[str, float]]:
        factors = []
        for name, value in terms.items():
            if isinstance(value, str):
                factors.append((f"{name}={value}", 1.0))
            elif value == value:
                factors.append((str(name), value - self.origins.get(str(name), 0.0)))
        return factors
