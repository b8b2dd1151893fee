"""The regularisation path of one fold, and `C="auto"`, which follows it until the loss turns."""

from __future__ import annotations

from contextlib import suppress
from itertools import count, repeat
from math import inf, log, log10
from random import Random
from typing import Callable, Iterable, Iterator, Sequence

from .backend import prepare, score_rows
from .data.copies import count_independent
from .data.folds import Fold, Folding, stratified_folds
from .data.samples import Samples, class_totals
from .errors import InputError, OutOfTime, warn_caller
from .fitted import Fitted, for_each_class
from .linalg import Matrix, Vector, add_scaled
from .options import FIXED_C, Options
from .softmax import cross_entropy
from .training import Clock, Monitor, Note, Run

HELD_OUT_ROWS = 1500  # are enough to tell two values of C apart, so no more folds are fitted
SEARCH_FRACTION = 0.5  # of a time limit; the rest is for the fit itself

# The held-out loss settles long before the objective does, so the search fits only roughly.
SEARCH_TOL, SEARCH_ROUNDS = 0.01, 3

# The values of C are 10 ** (step / 2), rounded. So step 0 is C = 1, and a step up triples C.
LOWEST, HIGHEST = -16, 8
FIRST_VARIANCE = 10.0  # of a row's score under the first C; most sets want a little more

# A step must lower the held-out loss by this fraction. Going up needs more, as it slows the fit.
LEAST_GAIN_UP, LEAST_GAIN_DOWN = 0.025, 0.002
ROUNDING = 1e-6  # a smaller fraction of the loss is no change at all

# The default's sample has a quarter of the rows, within these limits.
LEAST_SAMPLE_ROWS, MOST_SAMPLE_ROWS, ROWS_PER_SAMPLED = 1000, 3000, 4
SAMPLE_FOLDS, SAMPLE_HELD_ROWS = 3, 20
SAMPLE_HIGHEST, STEEP = 4, 0.1  # its last step, and the most gain that it asks of one


class RegularisationPath:
    """One fold's fits at several C, up to `options.C`. Its columns are measured only once."""

    def __init__(self, samples: Samples, fold: Fold, options: Options, clock: Clock) -> None:
        training = samples.reweighted(fold.training).weighted(options.class_weight)
        if len(training.classes) == 1 and len(samples.classes) > 1:
            raise InputError(
                f"a fold would train on one class alone, {training.classes[0]!r}: use fewer folds,"
                " or more rows"
            )
        training = training.fit_encoder()
        self.held = samples.reweighted(fold.held).weighted(options.class_weight)
        self.held_rows = training.X.at(self.held.X.numbers).transformed()  # by this fold's encoder
        self.problem = prepare(training, options, clock)
        self.clock = clock
        self.Cs: Vector = []
        self.solutions: Matrix = []  # for the last two of those

    def fit(self, C: float) -> Fitted:
        return self.finished(self.problem.solve(C, Monitor(self.clock), self._start(C)), C)

    def finished(self, run: Run, C: float) -> Fitted:
        if run.reason == "time_limit":
            raise OutOfTime
        self.Cs.append(C)
        self.solutions = [*self.solutions[-1:], run.weights]
        return self.problem.fitted(run, C)

    def _start(self, C: float) -> Vector | None:
        """A guess at the weights, from the one or two solutions before."""
        options = self.problem.options
        if not self.Cs or options.has_textbook_solver:  # where descent stops depends on its start
            return None
        if len(self.Cs) == 1 or C == inf or options.l1_ratio:
            return self.solutions[-1]
        # The weights are nearly linear in log C, so carry on along that line.
        before, last = self.solutions
        ahead = min(1, log(C / self.Cs[-1]) / log(self.Cs[-1] / self.Cs[-2]))
        return add_scaled(last, ahead, add_scaled(last, -1, before))

    def held_scores(self, fitted: Fitted) -> Sequence[Sequence[float]]:
        backend = self.problem.options.backend
        scores = score_rows(fitted.predictor, self.held_rows, backend, self.clock)
        return for_each_class(scores, len(fitted.classes))

    def held_loss(self, fitted: Fitted) -> float:
        return self._summed_loss(self.held_scores(fitted))

    def base_loss(self) -> float:
        """That of the model which ignores the features."""
        training = self.problem.samples
        totals = class_totals(training.y, training.weights, len(training.classes))
        return self._summed_loss(repeat(list(map(log, totals))))

    def _summed_loss(self, scores: Iterable[Sequence[float]]) -> float:
        """Over the held-out rows, but for those of a class that this fold does not train on."""
        numbers = {label: k for k, label in enumerate(self.problem.samples.classes)}
        rows = zip(scores, self.held.labels(), self.held.weights)
        return sum(x * cross_entropy(z, numbers[label]) for z, label, x in rows if label in numbers)


def best_C(samples: Samples, options: Options, folding: Folding | None, clock: Clock) -> float:
    """The C of least held-out loss. Class weights count in that loss, as they do in the fit."""
    if len(samples.classes) == 1 or len(samples.classes) == samples.n:
        return FIXED_C  # there is nothing to learn, or no class has a row to spare
    folds = folding(samples) if folding else stratified_folds(samples, None, options.random_state)
    own_clock = Clock(SEARCH_FRACTION * (clock.limit - clock.elapsed()), clock.note)

    ever_better = [0]  # `extend` keeps the steps that it has taken, if time runs out
    with suppress(OutOfTime):
        weakest = options._replace(C=_C_at(HIGHEST))
        paths = _rough_paths(samples, folds, weakest, HELD_OUT_ROWS, own_clock)
        ever_better.extend(_steps(paths, clock.note, HIGHEST, lambda _: LEAST_GAIN_UP))
        return _C_at(ever_better[-1])

    # The loss may have been falling still, so a strong penalty is less safe than the default.
    C = _C_at(max(ever_better[-1], 0))
    warn_caller(f"time_limit cut the choice of C short, so it is {C:g}")
    return C


def search_sample(samples: Samples, options: Options, clock: Clock) -> float:
    """The default for many weights: the same search, on a sample and with fewer folds."""
    sample = _sample(samples)
    options = options._replace(solver="auto", tol=None, max_iter=None)
    try:
        folds = stratified_folds(sample, SAMPLE_FOLDS, seed=0)
        paths = _rough_paths(sample, folds, options, SAMPLE_HELD_ROWS, clock)
    except InputError:  # too few classes have a row to spare
        return FIXED_C
    # With more weights than rows, a larger C changes few answers and slows the fit. So it must gain
    # more, the larger that fit is than these. Past C = 1 it slows any fit of many weights.
    extra = samples.n / sample.n if paths[0].problem.n_weights > samples.n else 1

    def least_gain(step: int) -> float:
        return STEEP if step > 0 else min(LEAST_GAIN_UP * extra, STEEP)

    unit = count_independent(sample) / sum(sample.weights)
    *_, best = _steps(paths, clock.note, SAMPLE_HIGHEST, least_gain, unit)
    return unit * _C_at(best)


def _sample(samples: Samples) -> Samples:
    """The commonest classes give up rows first. The order of a small set plays no part."""
    order = list(range(samples.n))
    if samples.n <= LEAST_SAMPLE_ROWS:
        contents = samples.X.contents()
        if not isinstance(contents[0], frozenset):  # whose cells have no order
            order.sort(key=lambda i: [(type(x) is str, x) for x in contents[i]])
        return samples.take(order)
    Random(0).shuffle(order)
    counters = [count() for _ in samples.classes]
    order.sort(key=lambda i: next(counters[samples.y[i]]))
    size = min(max(samples.n // ROWS_PER_SAMPLED, LEAST_SAMPLE_ROWS), MOST_SAMPLE_ROWS)
    return samples.take(sorted(order[:size]))


def _rough_paths(
    samples: Samples, folds: list[Fold], options: Options, held_rows: int, clock: Clock
) -> list[RegularisationPath]:
    """For as many of the folds as it takes to hold out so many rows."""
    tol = options.tol if options.has_textbook_solver else max(options.tol or 0, SEARCH_TOL)
    paths: list[RegularisationPath] = []
    for fold in folds:
        if sum(path.held.n for path in paths) < held_rows:
            clock.note(f"choosing C: measuring fold {len(paths) + 1}")
            paths.append(RegularisationPath(samples, fold, options._replace(tol=tol), clock))
            problem = paths[-1].problem
            problem.plan = problem.plan._replace(rough_rounds=SEARCH_ROUNDS)
    return paths


def _steps(
    paths: list[RegularisationPath],
    note: Note,
    highest: int,
    least_gain: Callable[[int], float],
    unit: float = 1,
) -> Iterator[int]:
    """Ever better values of C, as steps from `unit`: to a weaker penalty, or else a stronger."""

    def loss_at(step: int) -> float:
        C = unit * _C_at(step)
        note(f"choosing C: trying {C:.2g}")
        return sum(path.held_loss(path.fit(C)) for path in paths)

    best = first = _first_step(paths[0])
    lowest, base = loss_at(first), sum(path.base_loss() for path in paths)
    yield best
    while best < highest:
        loss = loss_at(best + 1)
        # Too strong a penalty keeps the loss at that of the base rates, and each step gains little
        # or nothing. So near that loss, a step needs less gain.
        needed = least_gain(best + 1) * min(lowest, abs(base - lowest))
        if lowest - loss < needed - ROUNDING * lowest:
            break
        best, lowest = best + 1, loss
        yield best
    if best > first or loss < lowest:
        return
    while best > LOWEST and (loss := loss_at(best - 1)) < (1 - LEAST_GAIN_DOWN) * lowest:
        best, lowest = best - 1, loss
        yield best


def _C_at(step: int) -> float:
    """
    >>> [_C_at(step) for step in range(-2, 3)]
    [0.1, 0.3, 1.0, 3.0, 10.0]
    """
    return float(f"{10 ** (step / 2):.0e}")


EDGES = _C_at(LOWEST), _C_at(HIGHEST)


def _first_step(path: RegularisationPath) -> int:
    """C is the prior variance of a weight, so C |x|^2 is that of a row's score."""
    squared_length = sum((x.spread / x.scale) ** 2 for x in path.problem.scalings if x.scale)
    return round(2 * log10(FIRST_VARIANCE / max(squared_length, FIRST_VARIANCE)))
