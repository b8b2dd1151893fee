"""Samples, laid out for a kernel, and solved with whatever is quickest."""

from __future__ import annotations

from functools import cached_property
from itertools import islice
from math import inf, sqrt
from typing import NamedTuple, Sequence

from ..data.samples import Samples
from ..data.terms import TermColumn
from ..features.encoder import same_name_error
from ..fitted import Predictor
from ..linalg import Vector, dot, times
from ..options import NEWTON_BUDGET, Options, newton_cost
from ..problem import Problem, text_scalings
from ..solvers import Iterates, Progress
from ..training import Clock, Monitor, Run, minimize
from .columns import read_table
from .deadline import watch
from .encode import WELL_FILLED, Needs, byte_kernel, largest_cells, mixed_kernel
from .kernels.kernel import Kernel
from .measure import Measured, Ruler
from .objective import FastObjective
from .reach import row_reach
from .rows import CodedRows
from .solvers.dual import Dual
from .solvers.newton import MARGIN, SampledNewton
from .solvers.steps import StepFinder

# A large fit's weights are so uncertain that the last 2% of its objective is worth nothing.
LARGE_WEIGHTS, LARGE_WORK = 5000, 1e6  # the second is multiply-adds in a pass
LARGE_TOL = 4e-3

WEIGHTS_PER_ROW = 4  # past this, Newton spends longer on its vectors than on sparse data
PRECISE_BELOW = 1e-7  # a finer `tol` wants lanes that are built for digits, not for speed
CELL_STEP = 8  # times the root of tol * ridge: what rounding hides then costs more than it gains
REPORTED_STEP = 2e-6  # times the root of n: the objective is then reported to about six digits
POOR_START = 1.0  # a loss from the outliers alone
HEAD_START_TOL, HEAD_START_ITERATIONS = 1e-6, 12  # for Newton, when a whole Hessian is dear


class ForNewton(NamedTuple):
    """The kernel, each row's reach, and each column's largest cell."""

    kernel: Kernel
    reach: Sequence[float]
    sizes: Vector


def allows_dual(options: Options, monitor: Monitor) -> bool:
    """It needs a ridge alone, and has no early iterations for validation to see."""
    is_ridge = options.C < inf and not options.l1_ratio
    return is_ridge and options.solver in ("auto", "lbfgs") and not monitor.held_out_loss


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
        self.step = ruler.step
        self.has_seen_all = False  # has the dual visited every row?

        self.n_cells = sum(len(column.rows) for column in columns)
        if self.text_scalings:
            self.n_cells += samples.X.select(texts=True).count_cells()
        self.is_sparse = self.n_cells < WELL_FILLED * samples.n * len(self.terms)
        if self._is_large():
            self.plan = self.plan._replace(tol=LARGE_TOL)

    @cached_property
    def layout(self) -> ForNewton:
        """Made when first asked for, as the dual has no use for it."""
        n, clock, measured = self.samples.n, self.clock, self.measured
        if self.text_scalings:
            terms, found, _ = read_table(self.samples.X.select(texts=True), clock, fill=True)
            column_of, unused = dict(zip(terms, found)), TermColumn((), ())
            columns = (
                (column_of.get(x, unused), scaling) for x, scaling in self.text_scalings.items()
            )
            measured = measured + [
                Measured(x, scaling, scaling, 0.0, max(x.values, default=0.0))
                for x, scaling in columns
            ]
        kept = [measured[j] for j in self.kept]
        needs = self._needs()
        if self.table:
            kernel = byte_kernel(self.table, measured, needs, clock)
        else:
            kernel = mixed_kernel(kept, n, needs, clock)
        sizes = largest_cells(kept, needs)
        if self.options.fit_intercept:
            sizes.append(0.0)  # the intercept is never damped
        reach = row_reach(watch(clock, kept), n, self.width, self.step)
        if not self.text_scalings and not self.is_sparse:
            self.measured = []  # the dual will not want them, and they are as large as the data
        return ForNewton(kernel, reach, sizes)

    def _is_large(self) -> bool:
        options, n_rows = self.options, self.samples.n_weight_rows
        if options.tol is not None or options.l1_ratio or self.plan.solver != "lbfgs":
            return False
        return n_rows * len(self.kept) >= LARGE_WEIGHTS and n_rows * self.n_cells >= LARGE_WORK

    def _needs(self) -> Needs:
        plan, n = self.plan, self.samples.n
        precise = plan.solver != "lbfgs" or plan.tol < PRECISE_BELOW
        ridge = min(self.penalty(self.options.C).ridge[: len(self.kept)], default=0)
        step = min(CELL_STEP * sqrt(plan.tol * ridge), REPORTED_STEP * sqrt(n))
        return Needs(
            step=0.0 if precise else step,
            precise=precise,
            has_intercept=self.options.fit_intercept,
            centred=plan.solver != "gd",
        )

    def objective(self, C: float) -> FastObjective:
        return FastObjective(
            self.layout.kernel, self.samples.y, self.normalised_weights, self.penalty(C)
        )

    def column(self, j: int) -> Vector:
        return self.layout.kernel.column(j)

    def start_like(self, predictor: Predictor) -> Vector | None:
        """The solver's weights for the same scores, where a term that it lacks gets 0.

        None if they would be a poor start: an outlier that it never saw may be wildly wrong.
        """
        places = {term: j for j, term in enumerate(predictor.terms)}
        found = [places.get(self.terms[j], -1) for j in self.kept]
        units = [self.scalings[j].scale for j in self.kept]
        old_centres = [*predictor.centres, 0.0]
        moves = [self.scalings[j].centre - old_centres[old] for j, old in zip(self.kept, found)]
        solved: Vector = []
        for old_weights, bias in zip(watch(self.clock, predictor.weights), predictor.biases):
            weights = [old_weights[j] if j >= 0 else 0.0 for j in found]
            solved += times(weights, units)
            if self.options.fit_intercept:
                solved.append(bias + dot(weights, moves))
        far_rows = self.layout.kernel.far.occupied() if self.n_weights else []
        if (
            far_rows
            and not self.objective(inf).loss_of(far_rows).position(solved).value < POOR_START
        ):
            return None
        return solved

    def suits_dual(self, monitor: Monitor) -> bool:
        is_wide = self.is_sparse and self.n_weights > WEIGHTS_PER_ROW * self.samples.n
        if self.plan.solver != "lbfgs" or not self.n_weights or not self.kept:
            return False
        return allows_dual(self.options, monitor) and (is_wide or bool(self.text_scalings))

    def solve(self, C: float, monitor: Monitor, start: Vector | None = None) -> Run:
        run = Run(start or self.start(), self.plan, monitor, self.predictor)
        if self.suits_dual(monitor):
            run.follow(self._dual_path(C, run))
        elif self.n_weights:
            objective = self.objective(C)
            if self.plan.solver == "lbfgs":
                path = self._newton(objective, self.plan.tol).path(run.weights)
            else:
                path = self._textbook_path(objective, run, may_skip_ahead=not monitor.held_out_loss)
            run.follow(self.guarded(path, objective, C))
        return run

    # A head start leaves no iteration on record, but its weights are kept if time runs out.

    def _dual_path(self, C: float, run: Run) -> Iterates:
        """All its rounds are one iteration. It starts afresh, as weights give no dual variables."""
        samples, penalty = self.samples, self.penalty(C)
        ridge, intercepts = penalty.ridge[: self.width], self.start()[self.width - 1 :: self.width]
        value = None
        if len(intercepts) == 1:  # two rows of weights, each half the size
            ridge, intercepts = [2 * x for x in ridge], [-intercepts[0] / 2, intercepts[0] / 2]
        if all(ridge[: len(self.kept)]):
            columns = (x for x in watch(self.clock, self.measured) if x.scaling.scale)
            dual = Dual(
                CodedRows(samples, columns, ridge), samples.y, self.normalised_weights, intercepts
            )
            try:
                value = dual.solve(MARGIN * self.plan.tol, penalty, self.clock)
            finally:
                self.has_seen_all = dual.rounds > 0
                if dual.has_moved:
                    run.weights = dual.weights()
            del dual
        if value is None:
            yield from self._newton(self.objective(C), self.plan.tol).path(run.weights)
        else:
            yield Progress(run.start, inf)
            yield Progress(run.weights, value, "converged")

    def _textbook_path(
        self, objective: FastObjective, run: Run, *, may_skip_ahead: bool
    ) -> Iterates:
        is_dear = newton_cost(self.samples.n, self.n_weights) > NEWTON_BUDGET
        if self.plan.solver == "newton" and is_dear and may_skip_ahead:
            path = self._newton(objective, HEAD_START_TOL).path(run.weights)
            for progress in islice(path, 1, HEAD_START_ITERATIONS):
                run.weights = progress.weights
                if progress.status:
                    break
        yield from minimize(objective, run.weights, self.plan)

    def _newton(self, objective: FastObjective, tol: float) -> SampledNewton:
        finder = StepFinder(objective, self.layout.reach, self.layout.sizes)
        return SampledNewton(objective, finder, tol, self.most_products)
