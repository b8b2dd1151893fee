"""Examples, made ready for a solver; and the solver's weights, made ready for the caller.

`Problem` is what both storeys share. `ListProblem` holds the rows as lists, on the ground floor.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from math import hypot, inf, isfinite, sqrt

from .errors import InputError
from .features.columns import Column, filled, read_columns, weighted_values, with_zeros
from .features.examples import Examples
from .features.labels import class_totals
from .features.learning import text_scales
from .features.rows import Term
from .fitted import Fitted, Predictor
from .linalg import Dense, Sparse, Vector, dot, split
from .objective import Objective, Penalty, best_intercepts, make_penalty
from .options import Options, make_plan
from .scaling import Scale, lower_median, measure, scaled, unscaled
from .solvers import Path
from .solvers.descent import random_weights
from .solvers.separation import Likelihood, until_separated
from .training import Monitor, Run, downhill

TINY_SHARE = 1e-300  # stands in for a row's share that has rounded to 0, so that it can divide


class Problem(ABC):
    """The solver sees the `kept` terms, and then a column of ones for the intercept."""

    def __init__(
        self, examples: Examples, options: Options, terms: list[Term], scales: list[Scale]
    ) -> None:
        self.examples = examples
        self.options = options
        self.terms = terms
        self.scales = scales
        self.kept = [j for j, scale in enumerate(scales) if scale.unit]
        self.width = len(self.kept) + 1 if options.fit_intercept else len(self.kept)
        self.n_weights = examples.n_weight_rows * self.width if len(examples.classes) > 1 else 0
        self.plan = make_plan(options, examples.n, self.n_weights)
        total = sum(examples.weights)
        share_of = {weight: weight / total or TINY_SHARE for weight in set(examples.weights)}
        self.shares = [share_of[weight] for weight in examples.weights]

    @abstractmethod
    def objective(self, C: float) -> Likelihood:
        """The loss of these rows, plus the penalty for this C."""

    @abstractmethod
    def column(self, j: int) -> Vector:
        """The solver's column j."""

    def solve(self, C: float, monitor: Monitor, start: Vector | None = None) -> Run:
        """Minimise the objective, from `start` if one is given."""
        run = Run(start or self.start(), self.plan, monitor, self.predictor)
        if self.n_weights:
            objective = self.objective(C)
            path = downhill(objective, run.weights, self.plan)
            run.follow(self.guarded(path, objective, C))
        return run

    def guarded(self, path: Path, objective: Likelihood, C: float) -> Path:
        """With no penalty there may be no optimum. Descent is left to its own stop rules."""
        if C == inf and self.plan.solver != "gd":
            return until_separated(objective, path, self.plan.solver)
        return path

    def penalty(self, C: float) -> Penalty:
        """It falls on the solver's weights, or else on those in the caller's units."""
        options, examples = self.options, self.examples
        factors = [1.0 if options.standardize else 1 / self.scales[j].unit for j in self.kept]
        if options.fit_intercept:
            factors.append(0.0)
        ridge, lasso = make_penalty(C, sum(examples.weights), options.l1_ratio, factors)
        return Penalty(ridge * examples.n_weight_rows, lasso * examples.n_weight_rows)

    def start(self) -> Vector:
        """Random weights for descent; else the best model that ignores the features."""
        options, examples = self.options, self.examples
        if self.plan.solver == "gd" and self.n_weights:
            shape = examples.n_weight_rows, len(self.kept)
            return random_weights(*shape, options.random_state, intercept=options.fit_intercept)
        weights = [0.0] * (examples.n_weight_rows * self.width)
        if options.fit_intercept:
            totals = class_totals(examples.labels, examples.weights, len(examples.classes))
            weights[self.width - 1 :: self.width] = best_intercepts(totals)
        return weights

    def predictor(self, solved: Vector) -> Predictor:
        """The solver's weights, in the caller's units."""
        options = self.options
        rows = split(solved, self.width) if self.width else [[]] * self.examples.n_weight_rows
        centres = [scale.centre for scale in self.scales]
        biases = [row[-1] if options.fit_intercept else 0.0 for row in rows]
        if self.plan.solver == "gd":  # it saw x itself, but a predictor takes x - centre
            weights = [row[: len(self.terms)] for row in rows]
            biases = [bias + dot(w, centres) for w, bias in zip(weights, biases)]
        else:
            weights = [unscaled(row, self.scales) for row in rows]
        if not all(isfinite(sum(w)) for w in weights):
            raise InputError("a column's values are too tiny to have a weight: rescale them")
        predictor = Predictor(
            self.terms,
            centres,
            [scale.spread for scale in self.scales],
            weights,
            biases,
            positional=self.examples.names is not None,
            fill=options.fills_gaps,
        )
        if len(weights) > 1 and options.l1_ratio and options.C < inf:
            # Make the intercepts sum to zero, as the solvers do by themselves without L1.
            shift = sum(predictor.intercepts()) / len(biases)
            predictor.biases = [bias - shift for bias in biases]
        return predictor

    def fitted(self, run: Run) -> Fitted:
        return Fitted(self.predictor(run.weights), self.examples.classes, run.history, run.reason)


class ListProblem(Problem):
    def __init__(self, examples: Examples, options: Options) -> None:
        terms, columns = read_columns(examples, fill=options.fills_gaps)
        samples = weighted_values(columns, examples.repeats)
        given = text_scales(examples.encoder) if examples.encoder else {}
        scales = [
            given.get(x) or choose_scale(*sample, options) for x, sample in zip(terms, samples)
        ]
        super().__init__(examples, options, terms, scales)

        columns = [self._for_solver(columns[j], scales[j]) for j in self.kept]
        if options.fit_intercept:
            columns.append(Column(range(examples.n), [1.0] * examples.n))
        self.X: Dense | Sparse
        if examples.rows.are_mappings:
            self.X = Sparse([dict(zip(*column)) for column in columns], examples.n)
        else:
            self.X = Dense([list(column.values) for column in columns])

    def _for_solver(self, column: Column, scale: Scale) -> Column:
        if self.options.fills_gaps:
            column = filled(column, scale.centre)
        if self.plan.solver == "gd":
            return column
        if scale.centre:  # centring moves the zeros that a mapping leaves out
            column = with_zeros(column, self.examples.n)
        return Column(column.rows, scaled(column.values, scale))

    def objective(self, C: float) -> Objective:
        return Objective(self.X, self.examples.labels, self.shares, self.penalty(C))

    def column(self, j: int) -> Vector:
        return self.X.column(j)


def choose_scale(values: Vector, weights: Vector, options: Options) -> Scale:
    """Descent takes a column as it is. It needs a centre only if that is to fill gaps."""
    if options.solver != "gd":
        return measure(values, weights, centred=options.fit_intercept)
    needs_centre = options.fills_gaps and options.fit_intercept
    centre = lower_median(values, weights) if needs_centre else 0.0
    return Scale(centre, unit=1.0, spread=_standard_deviation(values, weights))


def _standard_deviation(values: Vector, weights: Vector) -> float:
    total = sum(weights)
    shares = [weight / total for weight in weights]
    mean = dot(shares, values)
    return hypot(*[sqrt(share) * (x - mean) for share, x in zip(shares, values)])
