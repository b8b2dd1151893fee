"""Samples, made ready for a solver; and the solver's weights, made ready for the caller.

`Problem` is what both backends share. `ListProblem` is the reference backend, on lists.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from math import hypot, inf, isfinite, sqrt
from typing import Callable, Iterator, Optional, Tuple

from .data.rows import Rows, ValueCounter, filled, with_zeros
from .data.samples import Samples, class_totals
from .data.terms import Term, TermColumn
from .errors import InputError
from .fitted import Fitted, Predictor, Step, zero_sum_biases
from .inputs import schema_of
from .linalg import Dense, Matrix, Sparse, Vector, dot, split, times
from .objective import Objective, Penalty, best_intercepts, make_penalty, probability_slopes
from .options import Options, make_plan
from .scaling import Scaling, lower_median, measure, scaled, unscaled
from .softmax import entropy
from .solvers import Iterates
from .solvers.descent import random_weights
from .solvers.separation import Likelihood, until_separated
from .training import Monitor, Run, minimize

TINY_WEIGHT = 1e-300  # stands in for a normalised weight that rounds to 0, so that it can divide


class Problem(ABC):
    """The solver sees the `kept` terms, and then a column of ones for the intercept."""

    def __init__(
        self, samples: Samples, options: Options, terms: list[Term], scalings: list[Scaling]
    ) -> None:
        self.samples = samples
        self.options = options
        self.terms = terms
        self.scalings = scalings
        self.kept = [j for j, scaling in enumerate(scalings) if scaling.scale]
        self.width = len(self.kept) + 1 if options.fit_intercept else len(self.kept)
        self.n_weights = samples.n_weight_rows * self.width if len(samples.classes) > 1 else 0
        self.plan = make_plan(options, samples.n, self.n_weights)
        total = sum(samples.weights)
        normalised = {weight: weight / total or TINY_WEIGHT for weight in set(samples.weights)}
        self.normalised_weights = [normalised[weight] for weight in samples.weights]

    @abstractmethod
    def objective(self, C: float) -> Likelihood:
        """The loss of these rows, plus the penalty for this C."""

    @abstractmethod
    def column(self, j: int) -> Vector:
        """The solver's column j."""

    @abstractmethod
    def class_hessians(self, weights: Vector, row_weights: Vector) -> Iterator[Matrix]:
        """The blocks on the diagonal of the Hessian of the loss, with its rows weighted so."""

    def solve(self, C: float, monitor: Monitor, start: Vector | None = None) -> Run:
        """Minimise the objective, from `start` if one is given."""
        run = Run(start or self.start(), self.plan, monitor, self.predictor)
        if self.n_weights:
            objective = self.objective(C)
            iterates = minimize(objective, run.weights, self.plan)
            run.follow(self.guarded(iterates, objective, C))
        return run

    def guarded(self, iterates: Iterates, objective: Likelihood, C: float) -> Iterates:
        """With no penalty there may be no optimum. Descent is left to its own stop rules."""
        if C == inf and not self.plan.solver.is_textbook:
            return until_separated(objective, iterates, self.plan.solver)
        return iterates

    def penalty(self, C: float) -> Penalty:
        """It falls on the solver's weights, or else on those in the caller's units."""
        options, samples = self.options, self.samples
        factors = [1.0 if options.standardize else 1 / self.scalings[j].scale for j in self.kept]
        if options.fit_intercept:
            factors.append(0.0)
        ridge, lasso = make_penalty(C, sum(samples.weights), options.l1_ratio, factors)
        return Penalty(ridge * samples.n_weight_rows, lasso * samples.n_weight_rows)

    def start(self) -> Vector:
        """Random weights for descent; else the best model that ignores the features."""
        options, samples = self.options, self.samples
        if self.plan.solver.is_textbook and self.n_weights:
            shape = samples.n_weight_rows, len(self.kept)
            return random_weights(*shape, options.random_state, intercept=options.fit_intercept)
        weights = [0.0] * (samples.n_weight_rows * self.width)
        if options.fit_intercept:
            totals = class_totals(samples.y, samples.weights, len(samples.classes))
            weights[self.width - 1 :: self.width] = best_intercepts(totals)
        return weights

    def base_loss(self) -> float:
        """The mean loss of the model that ignores the features."""
        samples = self.samples
        return entropy(class_totals(samples.y, samples.weights, len(samples.classes)))

    def predictor(self, solved: Vector) -> Predictor:
        """The solver's weights, in the caller's units."""
        options = self.options
        rows = split(solved, self.width) if self.width else [[]] * self.samples.n_weight_rows
        centres = [scaling.centre for scaling in self.scalings]
        biases = [row[-1] if options.fit_intercept else 0.0 for row in rows]
        if self.plan.solver.is_textbook:  # it saw x itself, but a predictor takes x - centre
            weights = [row[: len(self.terms)] for row in rows]
            biases = [bias + dot(w, centres) for w, bias in zip(weights, biases)]
        else:
            weights = [unscaled(row, self.scalings) for row in rows]
        if not all(isfinite(sum(w)) for w in weights):
            raise InputError(
                "a column's values are so small that its weight overflows: rescale them"
            )
        spreads, fill = [scaling.spread for scaling in self.scalings], options.fills_missing
        predictor = Predictor(self.terms, centres, spreads, weights, biases, fill=fill)
        if len(weights) > 1 and options.l1_ratio and options.C != inf:
            # Make the intercepts sum to zero, as the solvers do by themselves without L1.
            return predictor.with_weights(weights, zero_sum_biases(predictor))
        return predictor

    def fitted(self, run: Run, C: float) -> Fitted:
        return make_fitted(self.samples, self.predictor(run.weights), run.history, run.reason, C)


Solve = Callable[[Problem, Monitor, Optional[Vector]], Tuple[Run, float]]  # from a start, to its C


class ListProblem(Problem):
    def __init__(self, samples: Samples, options: Options) -> None:
        terms, columns = samples.X.columns(fill=options.fills_missing)
        counter, of_texts = ValueCounter(samples.sample_weight), text_scalings(samples.X)
        scalings = [
            of_texts.get(term) or choose_scaling(*counter.count(column), options)
            for term, column in zip(terms, columns)
        ]
        super().__init__(samples, options, terms, scalings)

        columns = [self._for_solver(columns[j], scalings[j]) for j in self.kept]
        if options.fit_intercept:
            columns.append(TermColumn(range(samples.n), [1.0] * samples.n))
        self.X: Dense | Sparse
        if samples.X.is_sparse:
            self.X = Sparse([{i: x for i, x in zip(*cells) if x} for cells in columns], samples.n)
        else:
            self.X = Dense([list(column.values) for column in columns])

    def _for_solver(self, column: TermColumn, scaling: Scaling) -> TermColumn:
        column = filled(column, scaling.centre)
        if self.plan.solver.is_textbook:
            return column
        if scaling.centre:  # centring moves the zeros that a mapping leaves out
            column = with_zeros(column, self.samples.n)
        return TermColumn(column.rows, scaled(column.values, scaling))

    def objective(self, C: float) -> Objective:
        return Objective(self.X, self.samples.y, self.normalised_weights, self.penalty(C))

    def column(self, j: int) -> Vector:
        return self.X.column(j)

    def class_hessians(self, weights: Vector, row_weights: Vector) -> Iterator[Matrix]:
        p = self.objective(inf).probabilities(weights)
        for k in range(len(p)):
            yield self.X.sum_of_squares(times(row_weights, probability_slopes(p, k, k)))


def make_fitted(
    samples: Samples, predictor: Predictor, history: list[Step], reason: str, C: float
) -> Fitted:
    schema, totals = schema_of(samples.X), samples.class_totals()
    return Fitted(schema, predictor, samples.classes, history, reason, float(C), totals)


def text_scalings(rows: Rows) -> dict[Term, Scaling]:
    """A text's terms are used as they are: scales of their own would undo their TF-IDF."""
    return {
        (name, None): Scaling(0.0, 1.0, spread)
        for column in rows.text_columns()
        for name, spread in zip(column.frequencies, column.spreads())
    }


def choose_scaling(values: Vector, weights: Vector, options: Options) -> Scaling:
    """Descent takes a column as it is. It needs a centre only if that is to fill missing cells."""
    if not options.has_textbook_solver:
        return measure(values, weights, centred=options.fit_intercept)
    needs_centre = options.fills_missing and options.fit_intercept
    centre = lower_median(values, weights) if needs_centre else 0.0
    return Scaling(centre, scale=1.0, spread=_standard_deviation(values, weights))


def _standard_deviation(values: Vector, weights: Vector) -> float:
    total = sum(weights)
    normalised = [weight / total for weight in weights]
    mean = dot(normalised, values)
    return hypot(*[sqrt(weight) * (x - mean) for weight, x in zip(normalised, values)])
