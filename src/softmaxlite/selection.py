"""Cross-validation: how well a model does on rows that it has not seen, and which C does best."""

from __future__ import annotations

from contextlib import suppress
from itertools import compress
from math import inf, nan
from typing import Any, Callable, Iterable, Mapping, NamedTuple, Sequence, TypeVar

from .choice import solve_at_own_C
from .data.arrays import as_list, plain_scalar, take_rows
from .data.folds import (
    Fold,
    Folding,
    Split,
    forward_splits,
    held_out,
    held_out_groups,
    read_folding,
    read_groups,
)
from .data.labels import class_numbers, read_labels, sorted_classes
from .data.rows import Rows, plain_rows
from .data.samples import Samples, class_totals
from .errors import InputError, OutOfTime, warn_caller
from .fitted import Fitted, make_rule, with_unweighted_classes
from .inputs import as_input, read_samples, split_label
from .linalg import Vector, dot
from .metrics.evaluation import Judged, mean
from .metrics.wording import against_base_rates, aligned, figure
from .model import Model, options_of, with_fitted
from .options import AUTO, Options, check_options
from .records.gather import raw_rows
from .records.labels import LabelColumn
from .records.options import Features
from .records.times import read_times
from .softmax import entropy
from .training import Clock, Monitor, Note, advice_for
from .tuning import RegularisationPath, best_C

__all__ = ["Choice", "choose_C", "cross_val_score", "forward_folds", "train_test_split"]

GRID = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0]
SCORINGS = "accuracy", "neg_log_loss", "roc_auc"

Score = TypeVar("Score")


class Choice(NamedTuple):
    """The C of least held-out loss, with its results; and the results of all the `Cs` tried."""

    C: float
    loss: float
    accuracy: float
    Cs: Vector
    losses: Vector
    accuracies: Vector
    auc: float | None
    aucs: Sequence[float | None]
    baseline_accuracy: float
    baseline_loss: float

    def __str__(self) -> str:
        rows = [["C", "loss", "accuracy", "AUC", ""]]
        for C, *results in zip(self.Cs, self.losses, self.accuracies, self.aucs):
            mark = "best" if C == self.C and len(self.Cs) > 1 else ""
            rows.append([f"{C:g}", *map(figure, results), mark])
        base = self.baseline_accuracy, self.baseline_loss
        rows.append(
            ["base rates", *map(figure, [self.baseline_loss, self.baseline_accuracy, 0.5]), ""]
        )
        comparison = against_base_rates(self.accuracy, self.loss, self.auc, *base)
        return f"{aligned(rows)}\n{comparison}".rstrip()


class Result(NamedTuple):
    """Means over one fold's held-out rows, and the weight of the rows that each is over."""

    loss: float
    loss_weight: float  # leaves out any class that the fold did not train on
    accuracy: float
    weight: float
    auc: float | None


def train_test_split(
    X: Any, y: Any, *, test_size: float = 0.25, groups: Any = None, random_state: int | None = 0
) -> tuple[Any, Any, Any, Any]:
    """X_train, X_test, y_train and y_test. Each class is divided alike.

    A group stays on one side, as a row and its copies do. `test_size` is a fraction, or a count.

    >>> train_test_split([[1], [2], [3], [4]], ["a", "a", "b", "b"], test_size=0.5)[2:]
    (['a', 'b'], ['a', 'b'])
    """
    X, y = split_label(X, y)
    labels = read_labels(y, X.shape[0] if hasattr(X, "shape") else len(as_list(X, "X")))
    n, size = len(labels), plain_scalar(test_size)
    if not (isinstance(size, (int, float)) and 0 < size < (n if isinstance(size, int) else 1)):
        raise InputError(f"test_size is {size!r}: give a fraction below 1, or fewer rows than {n}")
    numbers, weights = class_numbers(labels, sorted_classes(labels)), [1.0] * n
    fraction = size if size < 1 else size / n
    if groups is None:
        fold = held_out(_comparable_rows(X), numbers, weights, fraction, random_state)
    else:
        ids = read_groups(groups, n, "groups")
        fold = held_out_groups(ids, numbers, weights, fraction, random_state)
    train, test = (list(compress(range(n), side)) for side in (fold.training, fold.held))
    y_train, y_test = take_rows(y, train), take_rows(y, test)
    if isinstance(y, LabelColumn):
        y_train, y_test = LabelColumn(y_train, y.name), LabelColumn(y_test, y.name)
    return take_rows(X, train), take_rows(X, test), y_train, y_test


def _comparable_rows(X: Any) -> Rows:
    """As a model would read them, which leaves out their ids; or else as they are written."""
    try:
        return as_input(X)
    except InputError:
        return plain_rows([dict(enumerate(map(repr, _cells(row)))) for row in raw_rows(X)])


def _cells(row: Any) -> Iterable[object]:
    if isinstance(row, Mapping):
        return row.items()
    return row if isinstance(row, Iterable) else [row]


def forward_folds(times: Any, n_folds: int = 5) -> list[Split]:
    """Pairs of row numbers, (train, test), in which each test lies strictly after its training.

    The rows are cut into `n_folds + 1` periods of about one size. Each but the first is a test.

    >>> forward_folds([2024, 2022, 2023, 2022], n_folds=2)
    [([1, 3], [2]), ([1, 2, 3], [0])]
    """
    values = read_times(as_list(times, "times"), Features())
    return forward_splits(values, [1.0] * len(values), plain_scalar(n_folds))


def cross_val_score(
    model: Model,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    scoring: str | Callable[..., float] = "accuracy",
    groups: Any = None,
    sample_weight: Any = None,
) -> Vector:
    """One score for each fold. The model itself is not changed.

    `scoring` is "accuracy", "neg_log_loss", "roc_auc", or a function `scorer(model, X, y)`.
    """
    if not (callable(scoring) or scoring in SCORINGS):
        raise InputError(f"scoring is {scoring!r}: use one of {SCORINGS}, or scorer(model, X, y)")
    options = options_of(model)
    X, y = split_label(X, y, options.features)
    samples = read_samples(X, y, sample_weight, None, options.class_weight, options.features)
    groups = None if groups is None else as_list(groups, "groups")  # it is read twice
    folding = read_folding(cv, X, y, groups, options.random_state)

    def score(path: RegularisationPath, fitted: Fitted) -> float:
        if not callable(scoring):
            return _named_score(_result(path, fitted), scoring)
        held = path.held
        fitted = with_unweighted_classes(fitted, samples.all_classes)
        fitted = fitted._replace(schema=fitted.schema.with_source(X))
        weights = {} if sample_weight is None else {"sample_weight": held.sample_weight}
        rows, labels = take_rows(X, held.positions), take_rows(y, held.positions)
        return float(scoring(with_fitted(model, fitted, X, y), rows, labels, **weights))

    clock = Clock(options.time_limit)
    inner = None if groups is None else read_folding(None, X, y, groups, options.random_state)
    paths = _paths(samples, options, [options.C], folding(samples), clock, score, inner)
    return [fold_score for [fold_score] in paths]


def _named_score(result: Result, scoring: str) -> float:
    if scoring != "roc_auc":
        return result.accuracy if scoring == "accuracy" else -result.loss
    if result.auc is None:
        raise InputError("a fold tests rows of one class alone, so it has no AUC: use fewer folds")
    return result.auc


def choose_C(
    model: Model,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    Cs: Any = None,
    cv: Any = 5,
    groups: Any = None,
) -> Choice:
    """Cross-validate the model's other options at each C. The model itself is not changed."""
    options = options_of(model)
    X, y = split_label(X, y, options.features)
    samples = read_samples(X, y, sample_weight, None, options.class_weight, options.features)
    folding = read_folding(cv, X, y, groups, options.random_state)
    return search(samples, options, Cs, folding, note=None)


def search(
    samples: Samples, options: Options, Cs: Any, folding: Folding, note: Note | None
) -> Choice:
    given = GRID if Cs is None else as_list(Cs, "Cs")
    if not given or AUTO in given or None in given:
        raise InputError(f"Cs is {given!r:.100}: give at least one value of C, and only numbers")
    tried = sorted({check_options(options._replace(C=C)).given_C for C in given})
    folds = folding(samples)
    paths = _paths(samples, options, tried, folds, Clock(options.time_limit, note), _result)
    losses, accuracies, aucs = [], [], []
    for results in zip(*paths):
        loss, loss_weights, accuracy, weights, auc = zip(*results)
        if not any(loss_weights):
            raise InputError("no fold tests a class that it trained on: use other folds")
        aucs.append(mean([x for x in auc if x is not None]))
        losses.append(sum(x * w for x, w in zip(loss, loss_weights) if w) / sum(loss_weights))
        accuracies.append(dot(accuracy, weights) / sum(weights))
    tried = tried[: len(losses)]
    best = losses.index(min(losses))
    if len(tried) > 2 and best in (0, len(tried) - 1) and tried[best] < inf:
        end, beyond = ("largest", "larger") if best > 0 else ("smallest", "smaller")
        message = f"the best C, {tried[best]:g}, is at the edge of the grid: it is the {end} tried"
        warn_caller(f"{message}, and a {beyond} one may be better")
    held = [sum(weights) for weights in zip(*(fold.held for fold in folds))]
    totals = class_totals(samples.y, held, len(samples.classes))
    return Choice(
        C=tried[best],
        loss=losses[best],
        accuracy=accuracies[best],
        Cs=tried,
        losses=losses,
        accuracies=accuracies,
        auc=aucs[best],
        aucs=aucs,
        baseline_accuracy=max(totals) / sum(totals),
        baseline_loss=entropy(totals),
    )


def _paths(
    samples: Samples,
    options: Options,
    Cs: Sequence[Any],
    folds: list[Fold],
    clock: Clock,
    score: Callable[[RegularisationPath, Fitted], Score],
    inner: Folding | None = None,
) -> list[list[Score]]:
    """For each fold, a score for each C; fewer of either if `time_limit` runs out.

    With no number for C, each fold chooses its own. For "auto", `inner` divides its training rows.
    """
    make_rule(samples.all_classes, options.threshold, options.positive)  # checked before the work
    options = options.for_rows(samples.X)
    paths: list[list[Score]] = []
    reasons: set[str] = set()
    with suppress(OutOfTime):
        for number, fold in enumerate(folds, 1):
            paths.append([])
            place = f"cross-validating: fold {number} of {len(folds)}"
            clock.note(place)
            own_Cs = Cs
            if Cs == [AUTO]:
                own_Cs = [best_C(samples.reweighted(fold.training), options, inner, clock)]
            path = RegularisationPath(samples, fold, options._replace(C=max(own_Cs)), clock)
            for C in own_Cs:
                fitted = path.fit(C) if C else _default_fit(path)
                paths[-1].append(score(path, fitted))
                reasons.add(fitted.stop_reason)
                clock.note(f"{place}, {len(paths[-1])} of {len(Cs)} values of C")
            del path  # before the next is made, as each is as large as the data
    if not paths[0]:
        raise InputError("time_limit ran out before one fold was fitted: raise it")
    if len(paths[-1]) < len(Cs):
        paths = paths[:-1] or paths
        cut = f"{len(paths)} of {len(folds)} folds and {len(paths[0])} of {len(Cs)} values of C"
        warn_caller(f"time_limit cut cross-validation short, at {cut}")
    advice = advice_for(options.solver)
    for reason in sorted(reasons & advice.keys()):
        warn_caller(f"in cross-validation, {advice[reason]}")
    return paths


def _default_fit(path: RegularisationPath) -> Fitted:
    return path.finished(*solve_at_own_C(path.problem, Monitor(path.clock)))


def _result(path: RegularisationPath, fitted: Fitted) -> Result:
    options, held = path.problem.options, path.held
    judged = Judged(path.held_scores(fitted), held.labels(), held.sample_weight, fitted.classes)
    rule = make_rule(fitted.classes, options.threshold, options.positive)
    auc = judged.auc(rule.positive)
    known = sum(x for k, x in zip(judged.truth, judged.weights) if k < judged.n_known)
    if not known:
        warn_caller("a fold tests only classes that it never trained on: its rows count as wrong")
    loss = judged.loss() if known else nan
    return Result(loss, known, judged.accuracy(rule), sum(held.sample_weight), auc)
