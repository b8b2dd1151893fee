"""Training rows, made ready for a solver; and the solver's weights, made ready for the caller."""

from __future__ import annotations

from itertools import chain
from math import inf, isfinite, log
from typing import TYPE_CHECKING, Any, NamedTuple, Sequence

from .clock import Clock
from .errors import InputError
from .features import Term, dense_columns, sparse_columns
from .kernels.choose import make_kernel
from .kernels.column import Column
from .labels import class_factors
from .linalg import Vector, dot
from .objective import Objective
from .predictor import Predictor
from .solvers.descent import random_weights
from .units import column_unit, lower_median, tally

if TYPE_CHECKING:
    from .model import Model

MAX_WEIGHTS = 10_000_000
MAX_NEWTON_WEIGHTS = 3000
DEFAULT_TOL = {"gd": 0.01, "newton": 1e-10, "lbfgs": 1e-4}


class Examples(NamedTuple):
    """The arguments of `fit`, checked. The last four lists have an item for each row used."""

    rows: list[Any]
    sparse: bool
    names: list[Any] | None
    classes: list[Any]
    places: list[int]  # which rows take part
    labels: list[int]
    repeats: Vector  # sample weights
    weights: Vector  # sample weights times class weights

    def take(self, kept: list[int]) -> Examples:
        return Examples._make([*self[:4], *([values[i] for i in kept] for values in self[4:])])

    def weighted(self, class_weight: Any) -> Examples:
        factors = class_factors(class_weight, self.classes, self.labels, self.repeats)
        return self._replace(weights=[x * factors[k] for x, k in zip(self.repeats, self.labels)])


class Problem:
    """Solvers work on (x - centre) / unit, leaving out constant columns. Descent works on x."""

    def __init__(self, model: Model, examples: Examples, clock: Clock) -> None:
        self.model, self.examples, self.raw = model, examples, model.solver == "gd"
        self.n = n = len(examples.places)
        self.reach = [1.0] * n
        self.centres: Vector = []
        self.spreads: Vector = []
        self.units: dict[int, float] = {}  # of the terms that the solver sees
        columns = self._columns(clock)
        if model.fit_intercept:
            ones = Column([1.0] * n, 0, 1, 1, range(n))
            columns.append(ones if examples.sparse else Column(bytearray(n), -1, 1, 0))

        classes = len(examples.classes)
        self.weight_rows = classes if classes > 2 else 1
        self.size = size = self.weight_rows * len(columns) * (classes > 1)
        self.solver = model.solver
        if model.solver == "auto":  # a Newton iteration costs n size^2, and its solve size^3
            self.solver = "newton" if (n + size) * size * size < 5e6 else "lbfgs"
        limit = MAX_NEWTON_WEIGHTS if self.solver == "newton" else MAX_WEIGHTS
        if size > limit:
            raise InputError(
                f"{size:,} weights are too many for {self.solver} (the limit is {limit:,}):"
                ' use fewer features or classes, and solver="auto"'
            )
        # Under L1 the predicted gain is too low, and whether a weight is zero is decided late.
        tol = min(DEFAULT_TOL[self.solver], 1e-9 if model.l1_ratio else 1)
        self.tol = tol if model.tol is None else model.tol
        precise = self.solver != "lbfgs" or self.tol < 1e-7
        if size:
            self.kernel = make_kernel(columns, n, model.backend, precise, clock)

    def _columns(self, clock: Clock) -> list[Column]:
        rows, sparse, names, _, places, _, repeats, _ = self.examples
        fill, n, total = self.model.missing == "median", self.n, sum(repeats)
        even = min(repeats) == max(repeats)
        self.terms: list[Term] = [(name, None) for name in names or ()]
        cells: list[tuple[Sequence[int], Sequence[float]]]
        if sparse:
            found, step = sparse_columns(rows, places, fill, clock), 1.0
            self.terms = self.terms or list(found)
            cells = [found.pop(term, ((), ())) for term in self.terms]
            if found:
                raise InputError(f"X has the term {min(map(str, found))}: add it to feature_names")
        else:
            dense, step = dense_columns(rows, places, fill, clock)
            cells = [((), values) for values in dense]

        columns = []
        for j, (where, values) in enumerate(clock.watch(cells)):
            weights = None if even else [repeats[i] for i in where] if sparse else repeats
            zeros = n - len(values)
            unlisted = total - sum(weights) if weights and zeros else zeros
            levels, counts = tally(values, weights, unlisted)
            centre = lower_median(levels, counts) if self.model.fit_intercept else 0.0
            spread = column_unit(levels, counts, centre)
            central = counts[levels.index(centre)] if centre in levels else 0
            self.centres.append(centre * step)
            self.spreads.append(spread * step * max(1 - central / total, 0) ** 0.5)
            if not (spread or self.raw):
                continue
            if fill and not isinstance(values, bytearray):
                values = [x if x == x else centre for x in values]
            unit = self.units[j] = 1.0 if self.raw else spread * step
            column = Column(values, 0 if self.raw else centre, unit / step, spread or 1, where)
            if sparse and (column.centre or not where):  # mostly full, so write out its zeros
                full = [-column.centre] * n
                for i, x in zip(where, values):
                    full[i] = x - column.centre
                where = [i for i, x in enumerate(full) if x] or [0]
                column = Column([full[i] for i in where], 0, unit, spread, where)
            low, high = centre - 8 * spread, centre + 8 * spread
            if spread and not low < levels[0] <= levels[-1] < high:
                far = sum(weight for x, weight in zip(levels, counts) if not low < x < high)
                if far < sum(counts) / 20:  # any more, and they are no outliers
                    for i, x in zip(where or range(n), column.floats()):
                        if not -8 < x < 8:
                            self.reach[i] += min(x * x / 20, 1e12)
            columns.append(column)
        return columns

    def objective(self, C: float) -> Objective:
        weights, ratio = self.examples.weights, self.model.l1_ratio
        total = sum(weights)
        strength = min(1 / C / total, 1e100)
        scales = [1 if self.model.standardize else min(1 / u, 1e100) for u in self.units.values()]
        scales += [0] * self.model.fit_intercept
        ridge = [(1 - ratio) * strength * x * x for x in scales] * self.weight_rows
        lasso = [ratio * strength * x for x in scales] * self.weight_rows
        shares = [weight / total or 1e-300 for weight in weights]
        return Objective(self.kernel, self.examples.labels, shares, ridge, lasso)

    def start(self) -> Vector:
        """Random weights for descent; else the best model that ignores the features."""
        model, d = self.model, len(self.units)
        if self.raw and self.size:
            return random_weights(self.weight_rows, d, model.fit_intercept, model.random_state)
        totals = [0.0] * len(self.examples.classes)
        for label, weight in zip(self.examples.labels, self.examples.weights):
            totals[label] += weight
        logs = list(map(log, totals))
        base = logs[0] if self.weight_rows == 1 else sum(logs) / len(logs)
        rows = ([0.0] * d + [x - base] * model.fit_intercept for x in logs[-self.weight_rows :])
        return list(chain.from_iterable(rows))

    def predictor(self, flat: Vector) -> Predictor:
        """The solver's weights in the caller's units."""
        weights, biases, d = [], [], len(flat) // self.weight_rows
        for k in range(self.weight_rows):
            row, solved = [0.0] * len(self.terms), flat[k * d : k * d + d]
            for (j, unit), weight in zip(self.units.items(), solved):
                row[j] = weight / unit
            if not isfinite(sum(row)):
                raise InputError("a column's values are too tiny to have a weight: rescale them")
            weights.append(row)
            bias = solved[-1] if self.model.fit_intercept else 0.0
            biases.append(bias + dot(row, self.centres) if self.raw else bias)
        if len(weights) > 1 and self.model.l1_ratio and self.model.C < inf:
            # Without L1 the solvers keep these summing to zero.
            shift = sum(b - dot(w, self.centres) for w, b in zip(weights, biases)) / len(biases)
            biases = [b - shift for b in biases]
        positional, fill = self.examples.names is not None, self.model.missing == "median"
        return Predictor(self.terms, self.centres, self.spreads, weights, biases, positional, fill)
