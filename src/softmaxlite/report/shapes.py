"""The shape of a model, as points to draw: each column's curve, and each class's region."""

from __future__ import annotations

from heapq import nlargest
from typing import Hashable

from ..data.rows import Rows
from ..fitted import Fitted, Rule, for_each_class, transform
from ..linalg import Matrix
from ..records.columns import Number
from .svg import XY

MAX_CURVES = 24  # columns; past that, those that move the scores most are drawn


def curve_points(fitted: Fitted, rows_of_weights: list[int]) -> dict[Hashable, list[list[XY]]]:
    """For each curved column and row of weights: what the column adds to the score at each knot."""
    predictor, encoder = fitted.predictor, fitted.schema.encoder
    places = {name: j for j, (name, level) in enumerate(predictor.terms) if level is None}

    def added(curve: Number, x: float, k: int) -> float:
        cells = ((places[name], float(value)) for name, value in curve.transform_one(x).items())
        return sum(predictor.weights[k][j] * (value - predictor.centres[j]) for j, value in cells)

    lines = {}
    columns = encoder.columns if encoder else ()
    for column in columns:
        if isinstance(column, Number) and column.ramps:
            knots = sorted({x for _, *ends in column.ramps for x in ends})
            lines[column.name] = [
                [(x, added(column, x, k)) for x in knots] for k in rows_of_weights
            ]

    def height(name: Hashable) -> float:
        return max(max(y for _, y in line) - min(y for _, y in line) for line in lines[name])

    return {name: lines[name] for name in nlargest(MAX_CURVES, lines, key=height)}


def two_numbers(fitted: Fitted) -> list[Hashable]:
    """The names of the model's columns, if it has just two, and both are numbers."""
    terms, encoder = fitted.predictor.terms, fitted.schema.encoder
    if encoder:
        is_numeric = [column.kind == "number" for column in encoder.columns]
        names = [column.name for column in encoder.columns]
    else:
        is_numeric = [level is None for _, level in terms]
        names = [name for name, _ in terms]
    return names if is_numeric == [True, True] else []


def row_points(fitted: Fitted, rows: Rows, names: list[Hashable]) -> list[XY]:
    """A missing cell is drawn where the model takes it to be."""
    predictor = fitted.predictor
    centres = [predictor.centres[predictor.terms.index((name, None))] for name in names]
    points = []
    for row in rows:
        cells = [row.get(name, 0) for name in names] if rows.is_sparse else row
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


def winners(fitted: Fitted, rule: Rule, names: list[Hashable], points: list[XY]) -> list[int]:
    """The class number that the model answers at each point."""
    scores = fitted.predictor.scores(
        transform(fitted, [dict(zip(names, point)) for point in points])
    )
    return list(map(rule.answer, for_each_class(scores, len(fitted.classes))))
