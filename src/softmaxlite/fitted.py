"""What a fit gives: the numbers that score a row, and how they were found."""

from __future__ import annotations

from functools import cached_property
from math import isfinite, log
from operator import add
from typing import Hashable, Iterable, Mapping, NamedTuple, Protocol, Sequence

from .data.labels import Label, class_numbers, read_labels
from .data.rows import Rows, float_row
from .data.samples import LEAST_CLASS_WEIGHT
from .data.terms import LARGEST, Term, number
from .errors import InputError, listed
from .inputs import Schema, as_input
from .linalg import (
    Matrix,
    SparseVector,
    Vector,
    add_scaled,
    column_means,
    dot,
    matvec,
    sparse_matvec,
)
from .options import FIXED_C
from .records.labels import affirmative, in_type_of
from .softmax import class_scores, softmax

REASONS = "converged max_iter time_limit validation callback separation stalled online".split()


class Step(NamedTuple):
    """One iteration, as `history_` holds it."""

    iteration: int
    objective: float
    seconds: float


class Evidence(NamedTuple):
    """The curvature that online learning has summed for each weight: see solvers/online.py.

    `units` has each term's scale. That is 0, and so is the curvature, until the term is met.
    """

    units: Vector
    for_weights: Matrix
    for_biases: Vector


class Window(NamedTuple):
    """What is kept of a numeric term's values in a stream: see online/windows.py."""

    n: float = 0  # values other than 0, since its centre and scale were last measured
    mean: float = 0.0
    deviation: float = 0.0  # the root of the sum of their squared distances from that mean
    n_earlier: float = 0  # values before those
    first_row: float = 0  # rows before those, and any since in which the term was missing
    norm: float = 0.0  # the root of the sum of all its values' squared distances from the centre
    n_outliers: float = 0  # among the latest values, with no ordinary one between


class Predictor:
    """scores = weights (x - centres) + biases.

    The centres are kept, since folding an offset like 1.7e9 into the bias would lose digits.
    `spreads` say how far each term typically is from its centre, and so what a weight is worth.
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
        fill: bool,
    ) -> None:
        self.terms = terms
        self.centres = centres
        self.spreads = spreads
        self.weights = weights
        self.biases = biases
        self.fill = fill

    def with_weights(self, weights: Matrix, biases: Vector) -> Predictor:
        """Another predictor of the same terms."""
        terms, centres, spreads = list(self.terms), list(self.centres), list(self.spreads)
        return Predictor(terms, centres, spreads, weights, biases, fill=self.fill)

    def intercepts(self) -> Vector:
        """The scores of a row of zeros."""
        return [bias - dot(w, self.centres) for w, bias in zip(self.weights, self.biases)]

    def scores(self, rows: Rows) -> Matrix:
        """One list for each row, of one score for each row of the weights."""
        products: Iterable[Iterable[float]]
        if rows.is_sparse:
            products = (sparse_matvec(self.weights, x) for x in self.centred(rows))
        else:
            products = (matvec(self.weights, x) for x in self._centred_sequences(rows))
        return self.add_biases(products)

    def add_biases(self, products: Iterable[Iterable[float]]) -> Matrix:
        scores = [list(map(add, row, self.biases)) for row in products]
        for i, z in enumerate(scores):
            if not isfinite(sum(z)):
                raise InputError(f"X[{i}] is so large that its scores overflow: check its units")
        return scores

    def centred(self, rows: Rows) -> Iterable[SparseVector]:
        return map(self.centred_cells, self.cells(rows))

    def centred_cells(self, cells: SparseVector) -> SparseVector:
        """x - centre for each term, where an absent key is 0 and a missing cell is its centre."""
        centred, centres = self.row_of_zeros.copy(), self.centres
        for j, x in cells.items():
            centred[j] = x - centres[j] if x == x else 0.0
        return centred

    def cells(self, rows: Rows, new_terms: dict[Term, int] | None = None) -> Iterable[SparseVector]:
        """Each row's values, by their terms' places. A missing one is NaN.

        An unknown term is left out, unless there are `new_terms` to give it a place among.
        """
        if rows.is_sparse:
            return (self._cells_of_mapping(x, i, rows, new_terms) for i, x in enumerate(rows))
        return (dict(enumerate(float_row(row, i, fill=self.fill))) for i, row in enumerate(rows))

    def _centred_sequences(self, rows: Rows) -> Iterable[Vector]:
        for i, row in enumerate(rows):
            cells = zip(float_row(row, i, fill=self.fill), self.centres)
            yield [x - centre if x == x else 0.0 for x, centre in cells]  # NaN differs from itself

    def _cells_of_mapping(
        self, row: Mapping[Hashable, object], i: int, rows: Rows, new_terms: dict[Term, int] | None
    ) -> SparseVector:
        cells, places = {}, self.places
        for name, value in row.items():
            term: Term
            if type(value) is float and abs(value) < LARGEST:  # most cells, and quick
                term, x = (name, None), value
            elif isinstance(value, str):
                term, x = (name, value), 1.0
            else:
                term, x = (name, None), number(value, i, name, fill=self.fill)
            j = places.get(term)
            if j is not None:
                cells[j] = x
            elif (name, None) in places:
                raise InputError(f"X[{i}][{name!r}] is {value!r:.40}: it must be a number")
            elif rows.names is not None:
                raise InputError(f"X[{i}] has the key {name!r}, which is not in terms_")
            elif new_terms is not None and x == x:
                cells[new_terms.setdefault(term, len(places) + len(new_terms))] = x
        return cells

    @cached_property
    def places(self) -> dict[Term, int]:
        """Where each term is among the terms."""
        return {term: j for j, term in enumerate(self.terms)}

    @cached_property
    def row_of_zeros(self) -> SparseVector:
        """A row in which every cell is 0, once it has been centred."""
        return {j: -centre for j, centre in enumerate(self.centres) if centre}

    def move_centre(self, j: int, centre: float) -> None:
        """For an online learner's own predictor. The biases move too, so no score changes."""
        shift, zeros = centre - self.centres[j], self.row_of_zeros
        biases = [bias + w[j] * shift for w, bias in zip(self.weights, self.biases)]
        self.biases[:], self.centres[j], zeros[j] = biases, centre, -centre
        if not centre:
            del zeros[j]


class Fitted(NamedTuple):
    """It is built once, and nothing in it is ever edited."""

    schema: Schema
    predictor: Predictor
    classes: list[Label]
    history: list[Step]
    stop_reason: str
    C: float = FIXED_C
    totals: Sequence[float] = ()  # the sample weight of each class, if that is known
    # The rest is what online learning needs to go on.
    evidence: Evidence | None = None
    windows: Sequence[Window | None] = ()  # for each term; a level or a token has none
    n_online_rows: int = 0


class Classifier(Protocol):
    """What it takes to answer a row. A `Fitted` is one, and so is an `OnlineLearner`."""

    @property
    def schema(self) -> Schema: ...

    @property
    def predictor(self) -> Predictor: ...

    @property
    def classes(self) -> list[Label]: ...

    @property
    def history(self) -> list[Step]: ...

    @property
    def stop_reason(self) -> str: ...

    @property
    def C(self) -> float: ...

    @property
    def totals(self) -> Sequence[float]: ...


class Rule(NamedTuple):
    """From a row's scores to its answer: the likeliest class, or one of two by a threshold."""

    positive: int = 1
    threshold: float | None = None

    def answer(self, scores: Sequence[float]) -> int:
        if self.threshold is None:
            return likeliest(scores)
        is_flagged = softmax(scores)[self.positive] >= self.threshold
        return self.positive if is_flagged else 1 - self.positive


def make_rule(classes: list[Label], threshold: float | None, positive: Label | None) -> Rule:
    if threshold is None and positive is None:
        return Rule()
    is_real = hasattr(threshold, "__round__")
    if threshold is not None and not (is_real and 0 <= threshold <= 1):
        raise InputError(f"the threshold is {threshold!r}: it must be a probability, from 0 to 1")
    if len(classes) < 2:
        return Rule()
    if len(classes) > 2:
        raise InputError(f"a threshold or a positive class is for two classes, not {len(classes)}")
    if positive is None:
        k = affirmative(classes)
    else:
        [k] = class_numbers(in_type_of(classes, read_labels([positive])), classes)
    if k is None:
        raise InputError(
            f"the threshold could be for either of {listed(classes)}: name its class with"
            " --positive (in Python, positive=)"
        )
    return Rule(k, None if threshold is None else float(threshold))


def usual_positive(classes: list[Label], totals: Sequence[float]) -> int:
    """The class to report on: the one that means yes, or else the rarer in training."""
    k = affirmative(classes)
    if k is None:
        return 0 if totals and totals[0] < totals[-1] else 1
    return k


def transform(classifier: Classifier, X: object) -> Rows:
    """The caller's rows, as the predictor takes them."""
    return as_input(X, classifier.schema, classifier.predictor.terms)


def for_each_class(scores: Matrix, n_classes: int) -> Sequence[Sequence[float]]:
    """A predictor's scores, with one for every class: the first of two classes scores 0."""
    return list(map(class_scores, scores)) if n_classes == 2 else scores


def likeliest(scores: Sequence[float]) -> int:
    """The number of the class with the highest score. A tie goes to the first."""
    return scores.index(max(scores))


def weights_of_each_class(predictor: Predictor, n_classes: int) -> tuple[Matrix, Vector]:
    """A row of weights and a bias for every class. Two classes get half of their one row each."""
    if n_classes != 2:
        return predictor.weights, predictor.biases
    [row], [bias] = predictor.weights, predictor.biases
    return [[-x / 2 for x in row], [x / 2 for x in row]], [-bias / 2, bias / 2]


def with_unweighted_classes(fitted: Fitted, all_classes: list[Label]) -> Fitted:
    """A class whose rows all had a weight of 0 is still a class, with next to no probability.

    It scores far below the mean of the other classes' scores, and so far below the best of them.
    """
    n_weighted = len(fitted.classes)
    if n_weighted == len(all_classes):
        return fitted
    weights, biases = weights_of_each_class(fitted.predictor, n_weighted)
    mean_weights = column_means(weights)
    low_bias = sum(biases) / n_weighted + log(LEAST_CLASS_WEIGHT)
    own = dict(zip(fitted.classes, zip(weights, biases, fitted.totals)))
    rows = [own.get(label) or (list(mean_weights), low_bias, 0.0) for label in all_classes]
    weights, biases, totals = map(list, zip(*rows))
    if len(all_classes) == 2:
        weights, biases = [add_scaled(weights[1], -1, weights[0])], [biases[1] - biases[0]]
    else:
        biases = zero_sum_biases(fitted.predictor.with_weights(weights, biases))
    predictor = fitted.predictor.with_weights(weights, biases)
    return fitted._replace(predictor=predictor, classes=all_classes, totals=totals)


def zero_sum_biases(predictor: Predictor) -> Vector:
    """Biases that give the same probabilities, and whose intercepts sum to zero."""
    shift = sum(predictor.intercepts()) / len(predictor.biases)
    return [bias - shift for bias in predictor.biases]
