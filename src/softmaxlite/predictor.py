"""A fitted model's numbers, and the scores that they give to rows."""

from __future__ import annotations

from functools import cached_property
from math import isfinite
from typing import Any

from .clock import Clock
from .errors import InputError
from .features import Term, byte_columns, check_widths, float_row, number
from .kernels.column import Column, picker
from .kernels.dots import CPYTHON
from .kernels.packed import PackedKernel
from .linalg import Matrix, Vector, dot, matvec, transpose


class Predictor:
    """scores = weights (x - centres) + biases.

    The centres are kept, since folding an offset like 1.7e9 into the bias would lose digits.
    `spreads` say how far each term typically is from its centre, and so what a weight is worth.
    `positional` means that the terms are in a known order, so that a row may be a sequence.
    `fill` means that a missing cell is taken to be at its centre.
    """

    def __init__(
        self,
        terms: list[Term],
        centres: Vector,
        spreads: Vector,
        weights: Matrix,
        biases: Vector,
        positional: bool,
        fill: bool,
    ) -> None:
        self.terms, self.centres, self.weights, self.biases = terms, centres, weights, biases
        self.spreads, self.positional, self.fill = spreads, positional, fill

    def scores(self, rows: list[Any], sparse: bool, clock: Clock) -> Matrix:
        """One list for each row, of one score for each row of the weights."""
        if sparse:
            scores = [self._mapping_scores(row, i) for i, row in enumerate(clock.watch(rows))]
        elif self.positional or not rows:
            scores = self._sequence_scores(rows, clock) if rows else []
        else:
            raise InputError("this model was fitted on mappings: pass rows like {name: value}")
        for i, z in enumerate(scores):
            if not isfinite(sum(z)):
                raise InputError(f"X[{i}] is so large that its scores overflow: check its units")
        return scores

    def _sequence_scores(self, rows: list[Any], clock: Clock) -> Matrix:
        check_widths(rows, len(self.terms))
        if packed := self._packed_scores(rows, clock):  # not bundled
            return packed
        scores = []
        for i, row in enumerate(clock.watch(rows)):
            cells = zip(float_row(row, i, self.fill), self.centres)
            z = matvec(self.weights, [x - centre if x == x else 0.0 for x, centre in cells])
            scores.append([x + b for x, b in zip(z, self.biases)])
        return scores

    def _packed_scores(self, rows: list[Any], clock: Clock) -> Matrix | None:  # not bundled
        """Many rows of pixels or counts are worth packing."""
        many = CPYTHON and len(rows) > 200 and len(self.terms) > 25
        codes, step = (many and byte_columns(rows, clock)) or ([], 0)
        if not codes or max(map(abs, self.centres)) > 256 * step:
            return None
        columns = [Column(x, c / step, 1 / step, 1) for x, c in zip(codes, self.centres)]
        scores = PackedKernel(columns, len(rows), clock, True).scores(self.weights)
        return transpose([x + b for x in z] for z, b in zip(scores, self.biases))

    @cached_property
    def _lookup(self) -> tuple[dict[Term, int], dict[int, float]]:
        """Each term's place, and the centred values of a row that has no keys."""
        places = {term: j for j, term in enumerate(self.terms)}
        return places, {j: -centre for j, centre in enumerate(self.centres) if centre}

    def _mapping_scores(self, row: Any, i: int) -> Vector:
        places, absent = self._lookup
        cells = dict(absent)
        for name, value in row.items():
            if isinstance(value, str):
                j, x = places.get((name, value)), 1.0
                if j is None and (name, None) in places:
                    raise InputError(f"X[{i}][{name!r}] is {value!r:.40}: it must be a number")
            else:
                j, x = places.get((name, None)), number(value, i, name, self.fill)
            if j is not None:
                cells[j] = x - self.centres[j] if x == x else 0.0
            elif self.positional:
                raise InputError(f"X[{i}] has the key {name!r}, which is not in terms_")
        pick = picker(list(cells))
        return [dot(pick(w), cells.values()) + b for w, b in zip(self.weights, self.biases)]
