"""Stratified cross-validation, and the choice of C."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from copy import copy
from math import inf, log
from random import Random
from typing import Any, Iterator, NamedTuple
from warnings import warn

from .clock import Clock, OutOfTime
from .errors import FitWarning, InputError
from .labels import as_list
from .linalg import Vector, add_scaled, dot
from .metrics import aligned
from .model import ADVICE, Model
from .problem import Examples, Problem
from .softmax import class_scores, cross_entropy
from .training import Run

__all__ = ["Choice", "choose_C", "cross_val_score"]

GRID = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0]


class Choice(NamedTuple):
    """The C of least held-out loss, with its results; and the results of all the `Cs` tried."""

    C: float
    loss: float
    accuracy: float
    Cs: Vector
    losses: Vector
    accuracies: Vector

    def __str__(self) -> str:
        rows = [
            [
                f"{C:g}",
                f"{loss:.4f}",
                f"{accuracy:.4f}",
                "best" * (C == self.C and len(self.Cs) > 1),
            ]
            for C, loss, accuracy in zip(self.Cs, self.losses, self.accuracies)
        ]
        return aligned([["C", "loss", "accuracy", ""], *rows])


class Result(NamedTuple):
    """Means over one fold's held-out rows, and their total weight."""

    loss: float
    accuracy: float
    weight: float


def cross_val_score(
    model: Model, X: Any, y: Any, *, cv: int = 5, scoring: str = "accuracy"
) -> Vector:
    """One score for each fold: "accuracy" or "neg_log_loss". The model itself is not changed."""
    if scoring not in ("accuracy", "neg_log_loss"):
        raise InputError(f'scoring is {scoring!r}: it must be "accuracy" or "neg_log_loss"')
    results = [path[0] for path in _paths(model, X, y, None, [model.C], cv)]
    return [x.accuracy if scoring == "accuracy" else -x.loss for x in results]


def choose_C(
    model: Model, X: Any, y: Any, sample_weight: Any = None, *, Cs: Any = None, cv: int = 5
) -> Choice:
    """Cross-validate the model's other options at each C. The model itself is not changed."""
    Cs = GRID if Cs is None else as_list(Cs, "Cs")
    for C in Cs or [None]:
        copy(model).set_params(C=C)._check_options()
    Cs = sorted(set(Cs))
    losses, accuracies = [], []
    for results in zip(*_paths(model, X, y, sample_weight, Cs, cv)):
        loss, accuracy, weights = zip(*results)
        losses.append(dot(loss, weights) / sum(weights))
        accuracies.append(dot(accuracy, weights) / sum(weights))
    best = losses.index(min(losses))
    return Choice(Cs[best], losses[best], accuracies[best], Cs[: len(losses)], losses, accuracies)


def stratified_folds(labels: list[int], count: int, seed: int | None) -> list[int]:
    """Each row's fold. The rows of each class are shuffled, and dealt round like cards.

    The only row of a class is in no fold (-1): it always trains, so every fold has every class.
    """
    sizes = Counter(labels)
    order = [i for i, label in enumerate(labels) if sizes[label] > 1]
    if not (isinstance(count, int) and 2 <= count <= len(order)):
        raise InputError(
            f"cannot make {count!r} folds: use from 2 up to the number of rows that share their"
            f" class, which is {len(order)}"
        )
    Random(seed).shuffle(order)
    folds = [-1] * len(labels)
    for place, i in enumerate(sorted(order, key=labels.__getitem__)):
        folds[i] = place % count
    return folds


def _paths(
    model: Model, X: Any, y: Any, sample_weight: Any, Cs: Vector, cv: int
) -> list[list[Result]]:
    """For each fold, a result for each C; fewer of either if `time_limit` runs out."""
    model._check_options()
    clock = Clock(model.time_limit or inf)
    examples = model._examples(X, y, sample_weight, None)
    folds = stratified_folds(examples.labels, cv, model.random_state)
    paths: list[list[Result]] = []
    reasons: set[str] = set()
    with suppress(OutOfTime):
        for fold in range(cv):
            paths.append([])
            for result, reason in _path(model, examples, [x == fold for x in folds], Cs, clock):
                paths[-1].append(result)
                reasons.add(reason)
    if not paths[0]:
        raise InputError("time_limit ran out before one fold was fitted: raise it")
    if len(paths[-1]) < len(Cs):
        paths = paths[:-1] or paths
        cut = f"{len(paths)} of {cv} folds and {len(paths[0])} of {len(Cs)} values of C"
        warn(f"time_limit cut cross-validation short, at {cut}", FitWarning, stacklevel=3)
    for reason in sorted(reasons & ADVICE.keys()):
        warn(f"in cross-validation, {ADVICE[reason]}", FitWarning, stacklevel=3)
    return paths


def _path(
    model: Model, examples: Examples, held: list[bool], Cs: Vector, clock: Clock
) -> Iterator[tuple[Result, str]]:
    """The columns are measured and packed once, and each fit starts from those before it."""
    test = examples.take([i for i, out in enumerate(held) if out])
    training = examples.take([i for i, out in enumerate(held) if not out])
    problem = Problem(model, training.weighted(model.class_weight), clock)
    run, rows, total = Run(problem, clock), [test.rows[i] for i in test.places], sum(test.repeats)
    before = run.weights
    for i, C in enumerate(Cs):
        last = run.weights
        if problem.raw:
            run.weights = problem.start()  # where descent stops depends on where it starts
        elif i > 1 and C < inf and not model.l1_ratio:  # the weights are nearly linear in log C
            ahead = min(1, log(C / Cs[i - 1]) / log(Cs[i - 1] / Cs[i - 2]))
            run.weights = add_scaled(last, ahead, add_scaled(last, -1, before))
        before = last
        run.solve(C, i > 0, None, None)
        scores = problem.predictor(run.weights).scores(rows, examples.sparse, clock)
        scores = list(map(class_scores, scores)) if len(examples.classes) > 1 else scores  # type: ignore[arg-type]
        loss = dot(test.repeats, map(cross_entropy, scores, test.labels))
        hits = dot(test.repeats, [z.index(max(z)) == k for z, k in zip(scores, test.labels)])
        yield Result(loss / total, hits / total, total), run.reason
