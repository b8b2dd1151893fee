"""What comes back up from a fit: the numbers that score a row, and how they were found."""

from __future__ import annotations

from functools import cached_property
from math import isfinite
from typing import Hashable, Iterable, NamedTuple, Sequence

from .errors import InputError
from .features.arrays import are_records, plain_rows
from .features.encoder.whole import Encoder
from .features.labels import Label
from .features.layout import Layout
from .features.lists import as_list
from .features.records import encode_rows
from .features.rows import MappingReader, Rows, Term, check_widths, float_row
from .linalg import Matrix, Vector, dot, matvec, sparse_dot
from .softmax import class_scores

REASONS = "converged max_iter time_limit validation callback separation stalled online".split()


class Step(NamedTuple):
    """One iteration, as `history_` holds it."""

    iteration: int
    objective: float
    seconds: float


class Evidence(NamedTuple):
    """How firmly online learning holds each weight, in its term's unit: see solvers/online.py.

    The unit is 0, and so is the evidence, until the term is met.
    """

    units: Vector
    for_weights: Matrix
    for_biases: Vector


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
        *,
        positional: bool,
        fill: bool,
    ) -> None:
        self.terms = terms
        self.centres = centres
        self.spreads = spreads
        self.weights = weights
        self.biases = biases
        self.positional = positional
        self.fill = fill

    def intercepts(self) -> Vector:
        """The scores of a row of zeros."""
        return [bias - dot(w, self.centres) for w, bias in zip(self.weights, self.biases)]

    def scores(self, rows: Rows) -> Matrix:
        """One list for each row, of one score for each row of the weights."""
        if not rows.items:
            return []
        if rows.are_mappings:
            centred = (self.mappings.centred(row, i) for i, row in enumerate(rows.items))
            products = ([sparse_dot(x, w) for w in self.weights] for x in centred)
        else:
            self.check_sequences(rows)
            products = (matvec(self.weights, x) for x in self.centred_sequences(rows))
        return self.add_biases(products)

    def check_sequences(self, rows: Rows) -> None:
        if not self.positional:
            raise InputError("this model was fitted on mappings: pass rows like {name: value}")
        check_widths(rows.items, len(self.terms))

    def add_biases(self, products: Iterable[Sequence[float]]) -> Matrix:
        scores = [[x + bias for x, bias in zip(row, self.biases)] for row in products]
        for i, z in enumerate(scores):
            if not isfinite(sum(z)):
                raise InputError(f"X[{i}] is so large that its scores overflow: check its units")
        return scores

    def centred_sequences(self, rows: Rows) -> Iterable[Vector]:
        for i, row in enumerate(rows.items):
            cells = zip(float_row(row, i, fill=self.fill), self.centres)
            yield [x - centre if x == x else 0.0 for x, centre in cells]  # NaN differs from itself

    @cached_property
    def mappings(self) -> MappingReader:
        return MappingReader(self.terms, self.centres, strict=self.positional, fill=self.fill)


class Fitted(NamedTuple):
    """`layout` is how the training file was split, if there was one.

    With an `encoder`, the model takes raw records. `totals` are the weights of each class's rows,
    if they are known. `columns` are those of the frame that it was fitted on, if any.
    """

    predictor: Predictor
    classes: list[Label]
    history: list[Step]
    stop_reason: str
    layout: Layout | None = None
    encoder: Encoder | None = None
    totals: Sequence[float] = ()
    evidence: Evidence | None = None
    columns: Sequence[Hashable] = ()

    def rows(self, X: object) -> Rows:
        """The caller's rows, as the predictor takes them."""
        encoder, terms, positional = self.encoder, self.predictor.terms, self.predictor.positional
        if encoder and not positional:
            return encode_rows(X, encoder)
        if encoder:  # of a table of plain numbers, so that rows of plain numbers can pass it by
            X = X if hasattr(X, "shape") else as_list(X, "X")
            if are_records(X, encoder):
                return encode_rows(X, encoder)
        return plain_rows(X, terms, self.columns, positional=positional)


def for_each_class(scores: Matrix, n_classes: int) -> Sequence[Sequence[float]]:
    """A predictor's scores, with one for every class: the first of two classes scores 0."""
    return list(map(class_scores, scores)) if n_classes == 2 else scores


def likeliest(scores: Sequence[float]) -> int:
    """The number of the class with the highest score. A tie goes to the first."""
    return scores.index(max(scores))
