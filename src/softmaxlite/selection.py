"""Stratified cross-validation, and the choice of C."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from itertools import zip_longest
from math import inf, log
from random import Random
from typing import Any, Iterator, NamedTuple, Sequence
from warnings import warn

from .backend import prepare, score_rows
from .data.arrays import as_list, plain_scalar
from .data.rows import Rows
from .data.samples import Samples, read_samples
from .errors import FitWarning, InputError, OutOfTime
from .fitted import Predictor, for_each_class, likeliest
from .linalg import Matrix, Vector, add_scaled, dot
from .metrics.evaluation import Judged, entropy, mean
from .metrics.ranking import area_under_roc
from .metrics.wording import against_base_rates, aligned, figure
from .model import Model, options_of
from .options import Options, check_options
from .softmax import cross_entropy
from .training import Clock, Monitor, Note, advice_for

__all__ = ["Choice", "choose_C", "cross_val_score"]

GRID = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0]


class _Fields(NamedTuple):
    C: float
    loss: float
    accuracy: float
    Cs: Vector
    losses: Vector
    accuracies: Vector


class Choice(_Fields):
    """The C of least held-out loss, with its results; and the results of all the `Cs` tried.

    It unpacks into the fields above. These are attributes alone.
    """

    auc: float | None = None
    aucs: Sequence[float | None] = ()
    baseline_accuracy = 0.0
    baseline_loss = 0.0

    def __str__(self) -> str:
        rows = [["C", "loss", "accuracy", "AUC", ""]]
        for C, *results in zip_longest(self.Cs, self.losses, self.accuracies, self.aucs):
            mark = "best" if C == self.C and len(self.Cs) > 1 else ""
            rows.append([f"{C:g}", *map(figure, results), mark])
        if not self.baseline_accuracy:
            return aligned(rows)
        base = self.baseline_accuracy, self.baseline_loss
        rows.append(
            ["base rates", *map(figure, [self.baseline_loss, self.baseline_accuracy, 0.5]), ""]
        )
        return f"{aligned(rows)}\n{against_base_rates(self.accuracy, self.loss, *base)}".rstrip()


class Result(NamedTuple):
    """Means over one fold's held-out rows, and their total weight."""

    loss: float
    accuracy: float
    weight: float
    auc: float | None


def cross_val_score(
    model: Model, X: Any, y: Any, *, cv: int = 5, scoring: str = "accuracy"
) -> Vector:
    """One score for each fold: "accuracy" or "neg_log_loss". The model itself is not changed."""
    if scoring not in ("accuracy", "neg_log_loss"):
        raise InputError(f'scoring is {scoring!r}: it must be "accuracy" or "neg_log_loss"')
    options = options_of(model)
    clock = Clock(options.time_limit)
    samples = read_samples(X, y, None, None, options.class_weight, options.features)
    results = [path[0] for path in _paths(samples, options, [options.C], cv, clock)]
    return [result.accuracy if scoring == "accuracy" else -result.loss for result in results]


def choose_C(
    model: Model, X: Any, y: Any, sample_weight: Any = None, *, Cs: Any = None, cv: int = 5
) -> Choice:
    """Cross-validate the model's other options at each C. The model itself is not changed."""
    return search(options_of(model), X, y, sample_weight, Cs, cv, note=None)


def search(
    options: Options, X: Any, y: Any, sample_weight: Any, Cs: Any, cv: int, note: Note | None
) -> Choice:
    clock = Clock(options.time_limit, note)
    given = GRID if Cs is None else as_list(Cs, "Cs")
    if not given:
        raise InputError("Cs is empty: give at least one value of C")
    tried = sorted({check_options({**options._asdict(), "C": C}).C for C in given})
    samples = read_samples(X, y, sample_weight, None, options.class_weight, options.features)
    losses, accuracies, aucs = [], [], []
    for results in zip(*_paths(samples, options, tried, cv, clock)):
        loss, accuracy, weights, auc = zip(*results)
        aucs.append(mean([x for x in auc if x is not None]))
        losses.append(dot(loss, weights) / sum(weights))
        accuracies.append(dot(accuracy, weights) / sum(weights))
    tried = tried[: len(losses)]
    best = losses.index(min(losses))
    choice = Choice(tried[best], losses[best], accuracies[best], tried, losses, accuracies)
    totals = samples.class_totals()
    choice.auc, choice.aucs = aucs[best], aucs
    choice.baseline_accuracy, choice.baseline_loss = max(totals) / sum(totals), entropy(totals)
    return choice


def stratified_folds(labels: list[int], count: int, seed: int | None) -> list[int | None]:
    """Each row's fold. The rows of each class are shuffled, and dealt round like cards.

    The only row of a class is in no fold: it always trains, so every fold has every class.
    """
    sizes = Counter(labels)
    order = [i for i, label in enumerate(labels) if sizes[label] > 1]
    if not (isinstance(count, int) and 2 <= count <= len(order)):
        raise InputError(
            f"cannot make {count!r} folds: use from 2 up to the number of rows that share their"
            f" class, which is {len(order)}"
        )
    Random(seed).shuffle(order)
    folds: list[int | None] = [None] * len(labels)
    for place, i in enumerate(sorted(order, key=labels.__getitem__)):
        folds[i] = place % count
    return folds


def _paths(
    samples: Samples, options: Options, Cs: Vector, cv: int, clock: Clock
) -> list[list[Result]]:
    """For each fold, a result for each C; fewer of either if `time_limit` runs out."""
    cv = plain_scalar(cv)
    folds = stratified_folds(samples.y, cv, options.random_state)
    paths: list[list[Result]] = []
    reasons: set[str] = set()
    with suppress(OutOfTime):
        for fold in range(cv):
            paths.append([])
            clock.note(f"cross-validating: fold {fold + 1} of {cv}")
            held = samples.take([i for i, its_fold in enumerate(folds) if its_fold == fold])
            training = samples.take([i for i, its_fold in enumerate(folds) if its_fold != fold])
            training = training.fit_encoder(options.features)
            rows = training.X.at(held.X.numbers).transformed()  # by the encoder of this fold
            for predictor, reason in _fits(training, options, Cs, clock):
                paths[-1].append(_result(predictor, rows, held, options, clock))
                reasons.add(reason)
                done = f"{len(paths[-1])} of {len(Cs)} values of C"
                clock.note(f"cross-validating: fold {fold + 1} of {cv}, {done}")
    if not paths[0]:
        raise InputError("time_limit ran out before one fold was fitted: raise it")
    if len(paths[-1]) < len(Cs):
        paths = paths[:-1] or paths
        cut = f"{len(paths)} of {cv} folds and {len(paths[0])} of {len(Cs)} values of C"
        warn(f"time_limit cut cross-validation short, at {cut}", FitWarning, stacklevel=3)
    advice = advice_for(options.solver)
    for reason in sorted(reasons & advice.keys()):
        warn(f"in cross-validation, {advice[reason]}", FitWarning, stacklevel=3)
    return paths


def _fits(
    samples: Samples, options: Options, Cs: Vector, clock: Clock
) -> Iterator[tuple[Predictor, str]]:
    """A model for each C, and why it stopped. The columns are measured and laid out only once."""
    problem = prepare(samples.weighted(options.class_weight), options._replace(C=max(Cs)), clock)
    solutions: Matrix = []
    for i, C in enumerate(Cs):
        run = problem.solve(C, Monitor(clock), _next_start(solutions, Cs[: i + 1], options))
        if run.reason == "time_limit":
            raise OutOfTime
        solutions = [*solutions[-1:], run.weights]
        yield problem.predictor(run.weights), run.reason


def _next_start(solutions: Matrix, Cs: Vector, options: Options) -> Vector | None:
    """A guess at the weights for the last of `Cs`, from the one or two solutions before it."""
    if not solutions or options.solver == "gd":  # where descent stops depends on where it starts
        return None
    if len(solutions) == 1 or Cs[-1] == inf or options.l1_ratio:
        return solutions[-1]
    # The weights are nearly linear in log C, so carry on along that line.
    before, last = solutions
    ahead = min(1, log(Cs[-1] / Cs[-2]) / log(Cs[-2] / Cs[-3]))
    return add_scaled(last, ahead, add_scaled(last, -1, before))


def _result(
    predictor: Predictor, rows: Rows, held: Samples, options: Options, clock: Clock
) -> Result:
    scores = for_each_class(score_rows(predictor, rows, options.backend, clock), len(held.classes))
    loss = dot(held.sample_weight, map(cross_entropy, scores, held.y))
    correct = sum(x for x, z, k in zip(held.sample_weight, scores, held.y) if likeliest(z) == k)
    total = sum(held.sample_weight)
    judged = Judged(scores, held.y, held.sample_weight, list(range(len(held.classes))))
    auc = mean([area_under_roc(curve) for curve in judged.rankings(positive=1)])
    return Result(loss / total, correct / total, total, auc)
