"""The shape of a model, as points to draw: each column's curve, and each class's region."""

from __future__ import annotations

from heapq import nlargest
from typing import Hashable

from ..features.encoder.shapes import Curve
from ..features.rows import Rows
from ..fitted import Fitted, for_each_class, likeliest
from ..linalg import Matrix
from .svg import XY

MAX_CURVES = 24  # columns; past that, those that move the scores most are drawn


def curve_points(fitted: Fitted, rows_of_weights: list[int]) -> dict[Hashable, list[list[XY]]]:
    """For each curved column and row of weights: what the column adds to the score at each knot."""
    predictor = fitted.predictor
    places = {name: j for j, (name, level) in enumerate(predictor.terms) if level is None}

    def added(curve: Curve, x: float, k: int) -> float:
        cells = ((places[name], float(value)) for name, value in curve.terms(x).items())
        return sum(predictor.weights[k][j] * (value - predictor.centres[j]) for j, value in cells)

    lines = {}
    for field in fitted.encoder.fields if fitted.encoder else ():
        if isinstance(field, Curve):
            knots = sorted({x for _, *ends in field.ramps for x in ends})
            lines[field.name] = [[(x, added(field, x, k)) for x in knots] for k in rows_of_weights]

    def reach(name: Hashable) -> float:
        return max(max(y for _, y in line) - min(y for _, y in line) for line in lines[name])

    return {name: lines[name] for name in nlargest(MAX_CURVES, lines, key=reach)}


def two_numbers(fitted: Fitted) -> list[Hashable]:
    """The names of the model's columns, if it has just two, and both are numbers."""
    terms = fitted.predictor.terms
    if fitted.encoder:
        is_numeric = [field.kind in ("number", "curve") for field in fitted.encoder.fields]
        names = [field.name for field in fitted.encoder.fields]
    else:
        is_numeric = [level is None for _, level in terms]
        names = [name for name, _ in terms]
    return names if is_numeric == [True, True] else []


def row_points(fitted: Fitted, rows: Rows, names: list[Hashable]) -> list[XY]:
    """A missing cell is drawn where the model takes it to be."""
    predictor = fitted.predictor
    centres = [predictor.centres[predictor.terms.index((name, None))] for name in names]
    points = []
    for row in rows.items:
        cells = [row.get(name, 0) for name in names] if rows.are_mappings else row
        x, y = (
            centre if cell is None or cell != cell else float(cell)
            for cell, centre in zip(cells, centres)
        )
        points.append((x, y))
    return points


def planes(fitted: Fitted) -> Matrix:
    """Each class's weights, and then its intercept."""
    predictor = fitted.predictor
    rows = [[*w, b] for w, b in zip(predictor.weights, predictor.intercepts())]
    return [[0.0] * len(rows[0]), *rows] if len(fitted.classes) == 2 else rows


def winners(fitted: Fitted, names: list[Hashable], points: list[XY]) -> list[int]:
    """The class number that the model answers at each point."""
    scores = fitted.predictor.scores(fitted.rows([dict(zip(names, point)) for point in points]))
    return list(map(likeliest, for_each_class(scores, len(fitted.classes))))
