"""Examples, laid out for a kernel, and solved with whatever is quickest."""

from __future__ import annotations

from math import inf, isnan
from typing import NamedTuple, Sequence

from ..features.columns import Column, filled, in_order, mapping_columns, named_terms, with_zeros
from ..features.examples import Examples
from ..features.rows import Term
from ..linalg import Vector
from ..options import Options
from ..problem import Problem, choose_scale
from ..scaling import Scale, measure, scaled
from ..solvers import Path
from ..training import Clock, Monitor, Run
from .columns import dense_columns, tally
from .deadline import watch, watched
from .kernels.choose import dense_kernel
from .kernels.kernel import DenseColumn, Kernel
from .kernels.sparse import SparseKernel
from .objective import FastObjective
from .solvers.lbfgs import rounding_lbfgs
from .solvers.warmup import warm_up

PRECISE_BELOW = 1e-7  # a finer `tol` is out of L-BFGS's reach on a kernel that is built for speed
FAR = 8  # units from the centre, past which a cell may be an outlier
MAX_OUTLIER_SHARE = 0.05  # of a column; if more is far off, that is its shape, not an accident
ORDINARY_SQUARE = 20  # about what an ordinary row adds to the Hessian, in squared units
MAX_REACH = 1e12  # rows that one outlier may count for, which keeps sums of them finite


class Measured(NamedTuple):
    """A column with no gaps. `scale` is in the caller's units, and `step` is one of its codes."""

    column: Column
    step: float
    scale: Scale
    grid_unit: float  # its unit, even under descent, which fixed point needs to know
    has_outliers: bool


class FastProblem(Problem):
    """`reach` is how many ordinary rows each row counts for, by the size of its outliers."""

    def __init__(self, examples: Examples, options: Options, clock: Clock) -> None:
        terms, measured = _measure_columns(examples, options, clock)
        super().__init__(examples, options, terms, [x.scale for x in measured])
        self.clock = clock
        self.reach = [1.0] * examples.n
        if not self.n_weights:
            return
        kept = [measured[j] for j in self.kept]
        self.kernel = self._sparse(kept) if examples.rows.are_mappings else self._dense(kept)
        for j, x in enumerate(watch(clock, kept)):
            if x.has_outliers and self.plan.solver == "lbfgs":
                self._add_reach(j)

    def _dense(self, kept: list[Measured]) -> Kernel:
        columns = []
        for column, step, scale, grid_unit, _ in kept:
            centre = 0.0 if self.plan.solver == "gd" else scale.centre
            spread = grid_unit / step or 1.0
            columns.append(DenseColumn(column.values, centre / step, scale.unit / step, spread))
        if self.options.fit_intercept:
            columns.append(DenseColumn.of_ones(self.examples.n))
        precise = self.plan.solver != "lbfgs" or self.plan.tol < PRECISE_BELOW
        return dense_kernel(columns, self.options.backend, self.clock, precise=precise)

    def _sparse(self, kept: list[Measured]) -> Kernel:
        n = self.examples.n
        columns = [self._sparse_column(x.column, x.scale) for x in watch(self.clock, kept)]
        if self.options.fit_intercept:
            columns.append(Column(range(n), [1.0] * n))
        return SparseKernel(columns, n, self.clock)

    def _sparse_column(self, column: Column, scale: Scale) -> Column:
        if self.plan.solver == "gd":
            return Column(column.rows, list(column.values))
        if not scale.centre:
            return Column(column.rows, scaled(column.values, scale))
        # Centring moves the zeros that a mapping leaves out, and makes others.
        values = scaled(with_zeros(column, self.examples.n).values, scale)
        return Column([i for i, x in enumerate(values) if x], [x for x in values if x])

    def _add_reach(self, j: int) -> None:
        for i, x in zip(*self.kernel.cells(j)):
            if not -FAR < x < FAR:
                self.reach[i] += min(x * x / ORDINARY_SQUARE, MAX_REACH)

    def objective(self, C: float) -> FastObjective:
        return FastObjective(self.kernel, self.examples.labels, self.shares, self.penalty(C))

    def column(self, j: int) -> Vector:
        return self.kernel.column(j)

    def solve(self, C: float, monitor: Monitor, start: Vector | None = None) -> Run:
        """L-BFGS is the one that rounds. Given no `start`, it is warmed up first."""
        if self.plan.solver != "lbfgs" or not self.n_weights:
            return super().solve(C, monitor, start)
        objective = self.objective(C)
        run = Run(start or self.start(), self.plan, monitor, self.predictor)

        def path() -> Path:
            if not start and self.warms_up(C, monitor):
                for weights in warm_up(objective, run.weights, self.reach, self.plan.tol):
                    run.weights = weights  # no iteration on record, but kept if time runs out
            yield from rounding_lbfgs(objective, run.weights, self.plan.tol, self.reach)

        run.follow(self.guarded(path(), objective, C))
        return run

    def warms_up(self, C: float, monitor: Monitor) -> bool:
        """Validation must see the early weights, and the warm-ups know nothing of L1."""
        has_lasso = self.options.l1_ratio > 0 and C < inf
        if has_lasso or monitor.held_out_loss:
            return False
        return self.plan.solver == "lbfgs" and self.n_weights > 0


def _measure_columns(
    examples: Examples, options: Options, clock: Clock
) -> tuple[list[Term], list[Measured]]:
    n, repeats = examples.n, examples.repeats
    if examples.rows.are_mappings:
        timed = examples._replace(places=watched(clock, examples.places))
        found = dict(watch(clock, mapping_columns(timed, fill=options.fills_gaps)))
        terms, columns = in_order(found, examples.names)
        step = 1.0
    else:
        codes, step = dense_columns(examples, clock, fill=options.fills_gaps)
        terms = named_terms(examples.names)
        columns = [Column(range(n), values) for values in codes]

    total = sum(repeats)
    evenly_weighted = min(repeats) == max(repeats)
    measured = []
    for column in watch(clock, columns):
        weights = None
        zeros: float = n - len(column.rows)
        if not evenly_weighted:
            weights = [repeats[i] for i in column.rows] if zeros else repeats
            zeros = total - sum(weights) if zeros else 0
        levels, counts = tally(column.values, weights, zeros)
        if step != 1:
            levels = [level * step for level in levels]
        scale = robust = choose_scale(levels, counts, options)
        if options.solver == "gd":
            robust = measure(levels, counts, centred=options.fit_intercept)
        if options.fills_gaps and _has_gaps(column.values):
            column = filled(column, scale.centre)
        outliers = _has_outliers(levels, counts, robust)
        measured.append(Measured(column, step, scale, robust.unit, outliers))
    return terms, measured


def _has_gaps(values: Sequence[float]) -> bool:
    return not isinstance(values, bytearray) and any(map(isnan, values))


def _has_outliers(levels: Vector, counts: Vector, scale: Scale) -> bool:
    low, high = scale.centre - FAR * scale.unit, scale.centre + FAR * scale.unit
    if not scale.unit or low < levels[0] <= levels[-1] < high:
        return False
    far = sum(count for level, count in zip(levels, counts) if not low < level < high)
    return far < MAX_OUTLIER_SHARE * sum(counts)
