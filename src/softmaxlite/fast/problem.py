"""Samples, measured for the fast backend, and solved by the method that suits their shape."""

from __future__ import annotations

from functools import cached_property
from itertools import islice
from math import inf, sqrt
from typing import Iterator

from ..data.samples import Samples
from ..data.terms import TermColumn
from ..fitted import Predictor
from ..linalg import Matrix, Vector, dot, times
from ..objective import Penalty, probability_slopes
from ..options import NEWTON_BUDGET, Options
from ..problem import Problem, text_scalings
from ..records.encoder import same_name_error
from ..solvers import Iterates, Progress
from ..solvers.newton import newton_cost
from ..solvers.table import LBFGS, NEWTON
from ..training import Clock, Monitor, Run, minimize
from .columns import read_table
from .deadline import watch
from .encode import Encoded, Needs, encode
from .kernels.dots import sum_of_squares
from .leverage import thinned
from .measure import Measured, Ruler
from .objective import FastObjective, penalty_of
from .rows import CodedRows
from .solvers.coordinates import coordinate_descent
from .solvers.dual import Dual
from .solvers.newton import MARGIN, SampledNewton
from .solvers.rounds import Rounds, SkewedColumns

# A large fit's weights are so uncertain that the last 2% of its objective is worth nothing.
LARGE_WEIGHTS, LARGE_WORK = 5000, 1e6  # the second is multiply-adds in a pass
LARGE_TOL = 4e-3
PROMISE = 10  # times `tol`: how far above its minimum a converged objective may be

WEIGHTS_PER_ROW = 4  # data with more is wide
CELLS_PER_WEIGHT = 25  # and so is data with fewer
MANY_CLASSES = 5  # the dual visits them all at once, so it is the first to have a rough fit
LEAST_ROW_CELLS = 12  # a shorter row costs a visit as much as this
PRECISE_BELOW = 1e-7  # a finer `tol` wants lanes that are built for digits, not for speed
CELL_STEP = 8  # times the root of tol * ridge: what rounding hides then costs more than it gains
REPORTED_STEP = 2e-6  # times the root of n: the objective is then reported to about six digits
POOR_START = 1.0  # a loss from the outliers alone
HEAD_START_TOL, HEAD_START_ITERATIONS = 1e-6, 12  # for Newton, when a whole Hessian is costly
LEAST_HESSIAN_ROWS, HESSIAN_ROWS_PER_COLUMN = 300, 5  # in the evidence's sample


class FastProblem(Problem):
    most_products = 25  # with the Hessian, for one step; then a fresh gradient is worth more

    def __init__(self, samples: Samples, options: Options, clock: Clock) -> None:
        others = samples.X.select(texts=False)
        terms, columns, self.table = read_table(others, clock, fill=options.fills_missing)
        ruler = Ruler(samples, options, self.table.step if self.table else 1.0)
        self.measured = list(map(ruler.measure, watch(clock, columns)))
        self.text_scalings = text_scalings(samples.X)
        for name, _ in terms:
            if (name, None) in self.text_scalings:
                raise same_name_error(name)
        scalings = [*(x.scaling for x in self.measured), *self.text_scalings.values()]
        super().__init__(samples, options, [*terms, *self.text_scalings], scalings)
        self.clock = clock
        self.has_seen_all = False  # has the dual visited every row?
        self.earlier: tuple[float, Rounds] | None = None  # the last C and its dual, on a path

        self.n_cells = sum(len(column.rows) for column in columns)
        if self.text_scalings:
            self.n_cells += samples.X.select(texts=True).count_cells()
        if self._is_large():
            self.plan = self.plan._replace(tol=LARGE_TOL)

    def _is_large(self) -> bool:
        options, n_rows = self.options, self.samples.n_weight_rows
        if options.tol is not None or options.l1_ratio or self.plan.solver is not LBFGS:
            return False
        return n_rows * len(self.kept) >= LARGE_WEIGHTS and n_rows * self.n_cells >= LARGE_WORK

    @property
    def is_wide(self) -> bool:
        """The rule that chooses the solver. docs/fast.md gives its reasons."""
        if self.plan.solver is not LBFGS or self.options.C == inf or not self.kept:
            return False
        # The dual visits a cell once for all the classes, and coordinate descent once for each.
        n = self.samples.n
        n_weights_served = self.width if self.options.l1_ratio else self.n_weights
        has_few_cells = max(self.n_cells, LEAST_ROW_CELLS * n) < CELLS_PER_WEIGHT * n_weights_served
        is_rough = self.plan.rough_rounds and self.samples.n_weight_rows >= MANY_CLASSES
        per_row = 1 if is_rough else WEIGHTS_PER_ROW
        return has_few_cells or self.n_weights > per_row * n

    @cached_property
    def encoded(self) -> Encoded:
        """Made when first asked for, as the dual has no use for it."""
        measured = self.measured
        if self.text_scalings:
            terms, found, _ = read_table(self.samples.X.select(texts=True), self.clock, fill=True)
            column_of = dict(zip(terms, found))
            measured = list(measured)
            for term, scaling in self.text_scalings.items():
                column = column_of.get(term, TermColumn((), ()))
                high = max(column.values, default=0.0)
                measured.append(Measured(column, scaling, scaling, 0.0, high))
        if not self.is_wide:
            self.measured = []  # the dual will not want them, and they are as large as the data
        return encode(measured, self.table, self._needs(), self.clock)

    def _needs(self) -> Needs:
        plan, n = self.plan, self.samples.n
        precise = plan.solver is not LBFGS or plan.tol < PRECISE_BELOW
        ridge = min(self.penalty(self.options.given_C).ridge[: len(self.kept)], default=0)
        step = min(CELL_STEP * sqrt(plan.tol * ridge), REPORTED_STEP * sqrt(n))
        return Needs(
            n=n,
            step=0.0 if precise else step,
            precise=precise,
            has_intercept=self.options.fit_intercept,
            centred=not plan.solver.is_textbook,
        )

    def objective(self, C: float) -> FastObjective:
        kernel = self.encoded.kernel
        return FastObjective(kernel, self.samples.y, self.normalised_weights, self.penalty(C))

    def column(self, j: int) -> Vector:
        return self.encoded.kernel.column(j)

    def class_hessians(self, weights: Vector, row_weights: Vector) -> Iterator[Matrix]:
        """Each is summed over a sample of the rows, if they are many."""
        objective, (kernel, leverages, _) = self.objective(inf), self.encoded
        p = objective.probabilities(objective.position(weights))
        size = max(LEAST_HESSIAN_ROWS, HESSIAN_ROWS_PER_COLUMN * self.width)
        for k in range(len(p)):
            curvatures = times(row_weights, probability_slopes(p, k, k))
            rows, raised = thinned(dict(enumerate(curvatures)), leverages, size)
            columns = map(kernel.take(rows).column, range(self.width))
            yield sum_of_squares(columns, list(map(abs, raised)), self.clock)

    def start_like(self, predictor: Predictor) -> Vector | None:
        """The solver's weights for the same scores, where a term that it lacks gets 0.

        None if they would be a poor start: an outlier that it never saw may be wildly wrong.
        """
        places = {term: j for j, term in enumerate(predictor.terms)}
        found = [places.get(self.terms[j], -1) for j in self.kept]
        scales = [self.scalings[j].scale for j in self.kept]
        old_centres = [*predictor.centres, 0.0]
        moves = [self.scalings[j].centre - old_centres[old] for j, old in zip(self.kept, found)]
        solved: Vector = []
        for old_weights, bias in zip(watch(self.clock, predictor.weights), predictor.biases):
            weights = [old_weights[j] if j >= 0 else 0.0 for j in found]
            solved += times(weights, scales)
            if self.options.fit_intercept:
                solved.append(bias + dot(weights, moves))
        far_rows = self.encoded.kernel.far.occupied() if self.n_weights else []
        if not far_rows:
            return solved
        loss = self.objective(inf).loss_of(far_rows).position(solved).value
        return solved if loss < POOR_START else None

    def solve(self, C: float, monitor: Monitor, start: Vector | None = None) -> Run:
        run = Run(start or self.start(), self.plan, monitor, self.predictor)
        if self.is_wide:
            self.earlier = self.earlier if start else None
            run.follow(self._wide_iterates(C, run))
        elif self.n_weights:
            objective = self.objective(C)
            if self.plan.solver is LBFGS:  # the only one that this backend replaces
                iterates = self._newton_iterates(objective, run.start, self.plan.tol)
            else:
                iterates = self._reference_iterates(objective, run)
            run.follow(self.guarded(iterates, objective, C))
        return run

    def _newton_iterates(self, objective: FastObjective, start: Vector, tol: float) -> Iterates:
        newton = SampledNewton(objective, self.encoded, tol, self.most_products)
        yield from newton.iterates(newton.rounded(start))

    # A head start leaves no iteration on record, but its weights are kept if time runs out.

    def _reference_iterates(self, objective: FastObjective, run: Run) -> Iterates:
        is_costly = newton_cost(self.samples.n, self.n_weights) > NEWTON_BUDGET
        if self.plan.solver is NEWTON and is_costly and not run.monitor.held_out_loss:
            head_start = self._newton_iterates(objective, run.start, HEAD_START_TOL)
            for progress in islice(head_start, 1, HEAD_START_ITERATIONS):
                run.weights = progress.weights
                if progress.status:
                    break
        yield from minimize(objective, run.weights, self.plan)

    def _wide_iterates(self, C: float, run: Run) -> Iterates:
        """If the solver for wide data ends before it has converged, Newton's method finishes."""
        penalty, weights = self.penalty(C), run.start
        if penalty.lasso:
            # L1's finer default `tol` would take ten times as long, to settle a few tiny weights.
            tol = LBFGS.tol if self.options.tol is None else self.options.tol
            for progress in coordinate_descent(self.objective(C), weights, PROMISE * tol):
                weights = progress.weights
                yield progress
        else:
            yield Progress(weights, inf)
            rounds = self._rounds(penalty)
            if rounds:
                if self.earlier:
                    rounds.resume(self.earlier[1], growth=C / self.earlier[0])
                self.earlier = (C, rounds) if C < (self.options.C or inf) else None
                try:
                    yield from rounds.iterates(MARGIN * self.plan.tol, run)
                finally:
                    self.has_seen_all = rounds.dual.n_rounds > 0
                weights = rounds.weights()
            del rounds
        yield from islice(self._newton_iterates(self.objective(C), weights, self.plan.tol), 1, None)

    def _rounds(self, penalty: Penalty) -> Rounds | None:
        """None if the dual cannot be used."""
        samples, width, row_weights = self.samples, self.width, self.normalised_weights
        ridge, intercepts = penalty.ridge[:width], self.start()[width - 1 :: width]
        if len(intercepts) == 1:  # two rows of weights, each half the size
            ridge, intercepts = [2 * x for x in ridge], [-intercepts[0] / 2, intercepts[0] / 2]
        if not all(ridge[: len(self.kept)]):
            return None
        columns = [x for x in self.measured if x.scaling.scale]
        rows = CodedRows(samples, columns, ridge, self.clock)
        dual = Dual(rows, samples.y, row_weights, intercepts)
        if not dual.fits_lanes:
            return None
        skewed = None
        if rows.skewed:
            own = [*rows.skewed, width - 1] if self.options.fit_intercept else rows.skewed
            places = [start + j for start in range(0, self.n_weights, width) for j in own]
            encoded = encode([columns[j] for j in rows.skewed], None, self._needs(), self.clock)
            own_penalty = penalty_of(penalty, places)
            objective = FastObjective(encoded.kernel, samples.y, row_weights, own_penalty)
            skewed = SkewedColumns(objective, encoded, places)
        return Rounds(dual, skewed, penalty, self.clock)
