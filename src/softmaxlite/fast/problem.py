"""Examples, laid out for a kernel, and solved with whatever is quickest."""

from __future__ import annotations

from itertools import islice
from math import inf, sqrt

from ..features.examples import Examples
from ..fitted import Predictor
from ..linalg import Vector, dot, times
from ..options import NEWTON_BUDGET, Options, newton_cost
from ..problem import Problem
from ..solvers import Path
from ..training import Clock, Monitor, Run, downhill
from .columns import read_table
from .deadline import watch
from .encode import WELL_FILLED, Needs, byte_kernel, largest_cells, mixed_kernel
from .measure import Ruler
from .objective import FastObjective
from .reach import row_reach
from .solvers.dual import WEIGHTS_PER_ROW, dual_ascent, suits_dual
from .solvers.newton import SampledNewton
from .solvers.steps import StepFinder

# A large fit's weights are so uncertain that the last 2% of its objective is worth nothing.
LARGE_WEIGHTS, LARGE_WORK = 5000, 1e6  # the second is multiply-adds in a pass
LARGE_TOL = 4e-3

PRECISE_BELOW = 1e-7  # a finer `tol` wants lanes that are built for digits, not for speed
CELL_STEP = 8  # times the root of tol * ridge: what rounding hides then costs more than it gains
REPORTED_STEP = 2e-6  # times the root of n: the objective is then reported to about six digits
POOR_START = 1.0  # a loss from the outliers alone
HEAD_START_TOL, HEAD_START_ITERATIONS = 1e-6, 12  # for Newton, when a whole Hessian is dear


class FastProblem(Problem):
    most_products = 25  # with the Hessian, for one step; then a fresh gradient is worth more

    def __init__(self, examples: Examples, options: Options, clock: Clock) -> None:
        terms, columns, table = read_table(examples, clock, fill=options.fills_gaps)
        ruler = Ruler(examples, options, table.step if table else 1.0)
        measured = list(map(ruler.measure, watch(clock, columns)))
        super().__init__(examples, options, terms, [x.scale for x in measured])
        self.clock = clock
        self.n_cells = sum(len(column.rows) for column in columns)
        self.is_sparse = self.n_cells < WELL_FILLED * examples.n * len(terms)
        if not self.n_weights:
            return
        if self._is_large():
            self.plan = self.plan._replace(tol=LARGE_TOL)

        kept = [measured[j] for j in self.kept]
        needs = self._needs()
        if table:
            self.kernel = byte_kernel(table, measured, needs, clock)
        else:
            self.kernel = mixed_kernel(kept, examples.n, needs, clock)
        self.reach = row_reach(watch(clock, kept), examples.n, self.width, ruler.step)
        self.sizes = largest_cells(kept, needs)
        if options.fit_intercept:
            self.sizes.append(0.0)  # the intercept is never damped

    def _is_large(self) -> bool:
        options, n_rows = self.options, self.examples.n_weight_rows
        if options.tol is not None or options.l1_ratio or self.plan.solver != "lbfgs":
            return False
        return n_rows * len(self.kept) >= LARGE_WEIGHTS and n_rows * self.n_cells >= LARGE_WORK

    def _needs(self) -> Needs:
        plan, n = self.plan, self.examples.n
        precise = plan.solver != "lbfgs" or plan.tol < PRECISE_BELOW
        ridge = min(self.penalty(self.options.C).ridge[: len(self.kept)], default=0)
        step = min(CELL_STEP * sqrt(plan.tol * ridge), REPORTED_STEP * sqrt(n))
        is_wide = self.n_weights > max(WEIGHTS_PER_ROW * n, self.width)
        return Needs(
            step=0.0 if precise else step,
            precise=precise,
            packs=not (self.is_sparse and is_wide),  # the dual wants every cell as a float
            has_intercept=self.options.fit_intercept,
            centred=plan.solver != "gd",
        )

    def objective(self, C: float) -> FastObjective:
        return FastObjective(self.kernel, self.examples.labels, self.shares, self.penalty(C))

    def column(self, j: int) -> Vector:
        return self.kernel.column(j)

    def start_like(self, predictor: Predictor) -> Vector | None:
        """The solver's weights for the same scores, where a term that it lacks gets 0.

        None if they would be a poor start: an outlier that it never saw may be wildly wrong.
        """
        places = {term: j for j, term in enumerate(predictor.terms)}
        found = [places.get(self.terms[j], -1) for j in self.kept]
        units = [self.scales[j].unit for j in self.kept]
        old_centres = [*predictor.centres, 0.0]
        moves = [self.scales[j].centre - old_centres[old] for j, old in zip(self.kept, found)]
        solved: Vector = []
        for old_weights, bias in zip(watch(self.clock, predictor.weights), predictor.biases):
            weights = [old_weights[j] if j >= 0 else 0.0 for j in found]
            solved += times(weights, units)
            if self.options.fit_intercept:
                solved.append(bias + dot(weights, moves))
        far_rows = self.kernel.far.occupied() if self.n_weights else []
        if (
            far_rows
            and not self.objective(inf).loss_of(far_rows).position(solved).value < POOR_START
        ):
            return None
        return solved

    def begins_with_dual(self, monitor: Monitor) -> bool:
        """Its first round gives a good model, from no start. But validation must see early ones."""
        if not self.n_weights or self.plan.solver != "lbfgs" or monitor.held_out_loss:
            return False
        return suits_dual(self.kernel, self.penalty(self.options.C))

    def solve(self, C: float, monitor: Monitor, start: Vector | None = None) -> Run:
        run = Run(start or self.start(), self.plan, monitor, self.predictor)
        if self.n_weights:
            objective = self.objective(C)
            may_skip_ahead = not monitor.held_out_loss
            if self.plan.solver == "lbfgs":
                path = self._rough_path(objective, run, may_use_dual=may_skip_ahead and not start)
            else:
                path = self._textbook_path(objective, run, may_skip_ahead=may_skip_ahead)
            run.follow(self.guarded(path, objective, C))
        return run

    # A head start leaves no iteration on record, but its weights are kept if time runs out.

    def _rough_path(self, objective: FastObjective, run: Run, *, may_use_dual: bool) -> Path:
        floor = -inf
        if may_use_dual and suits_dual(self.kernel, objective.penalty):
            for weights, proven in dual_ascent(objective, self.plan.tol):
                run.weights, floor = weights, proven
        yield from self._newton(objective, self.plan.tol).path(run.weights, floor)

    def _textbook_path(self, objective: FastObjective, run: Run, *, may_skip_ahead: bool) -> Path:
        is_dear = newton_cost(self.examples.n, self.n_weights) > NEWTON_BUDGET
        if self.plan.solver == "newton" and is_dear and may_skip_ahead:
            path = self._newton(objective, HEAD_START_TOL).path(run.weights)
            for progress in islice(path, 1, HEAD_START_ITERATIONS):
                run.weights = progress.weights
                if progress.verdict:
                    break
        yield from downhill(objective, run.weights, self.plan)

    def _newton(self, objective: FastObjective, tol: float) -> SampledNewton:
        finder = StepFinder(objective, self.reach, self.sizes)
        return SampledNewton(objective, finder, tol, self.most_products)
