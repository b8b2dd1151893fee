"""Which columns a model relies on: shuffle one, and see how far the loss rises (Breiman, 2001).

A score is a sum, so only the shuffled column's part of it is computed again.
"""

from __future__ import annotations

from bisect import bisect
from itertools import accumulate
from random import Random
from typing import Any, Hashable, Iterator, Sequence

from ..data.rows import Rows, plain_rows
from ..fitted import Classifier, Predictor
from ..inputs import as_input
from ..linalg import SparseVector, Vector, add_scaled, sparse_matvec
from ..model import Model, classifier_of, with_labels
from ..records.columns import Column, Terms
from ..records.encoder import Interaction
from ..records.rows import EncodedRows
from ..softmax import class_scores, cross_entropy
from .evaluation import Judged, judge

LEAST_DRAWS, MOST_DRAWS = 200, 5000
WORK = 2e6  # draws, times the cells of a row, times the rows of weights: a few seconds


def importance(
    model: Model, X: Any, y: Any, sample_weight: Any = None
) -> list[tuple[Hashable, float]]:
    """Each column, with the rise in the mean loss when it is shuffled. The largest comes first."""
    X, y = with_labels(model, X, y)
    judged = judge(model, X, y, sample_weight)
    judged.loss()  # which says if the model lacks any of these labels
    return rises_in_loss(classifier_of(model), X, judged)


def rises_in_loss(classifier: Classifier, X: Any, judged: Judged) -> list[tuple[Hashable, float]]:
    predictor, encoder = classifier.predictor, classifier.schema.encoder
    rows = as_input(X, classifier.schema, predictor.terms, is_stream=True)  # with cells unencoded
    work = (rows.count_cells() / len(rows) + 1) * len(predictor.weights)
    n_draws = min(max(int(WORK / work), LEAST_DRAWS), MOST_DRAWS)
    rises = dict.fromkeys(encoder.names if encoder else (name for name, _ in predictor.terms), 0.0)
    for i, other, weight in _pairs(judged, n_draws):
        scores, label, pair = judged.scores[i], judged.truth[i], rows.take([i, other])
        before = cross_entropy(scores, label)
        for column, change in _changes(predictor, pair):
            moves = sparse_matvec(predictor.weights, change)
            after = cross_entropy(add_scaled(scores, 1, class_scores(moves)), label)
            rises[column] += weight * (after - before)
    return sorted(rises.items(), key=lambda rise: -rise[1])


def _pairs(judged: Judged, n_draws: int) -> list[tuple[int, int, float]]:
    """A row, the row that it takes a cell from, and the pair's weight. The weights sum to 1.

    Each class has as many draws, so that a rare one is not missed.
    """
    random = Random(0)
    members: dict[int, list[int]] = {}
    for i, (label, weight) in enumerate(zip(judged.truth, judged.weights)):
        if weight and label < judged.n_known:
            members.setdefault(label, []).append(i)
    each = n_draws // len(members) + 1
    total = sum(judged.weights[i] for rows in members.values() for i in rows)
    pairs = []
    for rows in members.values():
        weights = [judged.weights[i] for i in rows]
        others = _stratified_draws(judged.weights, each, random)
        random.shuffle(others)
        share = sum(weights) / total / each
        own = _stratified_draws(weights, each, random)
        pairs += [(rows[k], other, share) for k, other in zip(own, others)]
    return pairs


def _stratified_draws(weights: Vector, count: int, random: Random) -> list[int]:
    """A place from each of `count` equal slices of the weight. A heavy row may come many times."""
    totals = list(accumulate(weights))
    points = ((k + random.random()) / count * totals[-1] for k in range(count))
    return [bisect(totals, point, hi=len(totals) - 1) for point in points]


def _changes(predictor: Predictor, pair: Rows) -> Iterator[tuple[Hashable, SparseVector]]:
    """Each column, and how the first row's terms change if it takes the second's cell there."""
    if isinstance(pair, EncodedRows) and pair.is_sparse:
        encoder = pair.encoder
        own, other = (dict(zip(encoder.names, x)) for x in pair.table.tuples(encoder.names))
        for column in (x for x in encoder.columns if own[x.name] != other[x.name]):
            records = own, {**own, column.name: other[column.name]}
            terms = [_terms(column, encoder.interactions, record) for record in records]
            yield column.name, _difference(predictor, plain_rows(terms))
    else:
        changes: dict[Hashable, SparseVector] = {}
        for j, change in _difference(predictor, pair).items():
            changes.setdefault(predictor.terms[j][0], {})[j] = change
        yield from changes.items()


def _terms(column: Column, pairs: Sequence[Interaction], record: dict[Hashable, Any]) -> Terms:
    """Those of a record that depend on this column."""
    terms = dict(column.transform_one(record[column.name]))
    for pair in pairs:
        if column.name in (pair.left.name, pair.right.name):
            terms.update(pair.transform_one(record[pair.left.name], record[pair.right.name]))
    return terms


def _difference(predictor: Predictor, pair: Rows) -> SparseVector:
    """The second row's terms less the first's. A missing cell is at its centre."""
    old, new = (
        {j: x if x == x else predictor.centres[j] for j, x in cells.items()}
        for cells in predictor.cells(pair)
    )
    return {j: change for j in {**old, **new} if (change := new.get(j, 0.0) - old.get(j, 0.0))}
