"""What C is when the caller gives none. docs/penalty.md has the same rule as a table."""

from __future__ import annotations

from contextlib import suppress

from .data.copies import count_independent
from .data.samples import class_totals
from .errors import OutOfTime
from .evidence import Fit, maximise_evidence
from .linalg import Vector, split
from .options import FIXED_C, SECONDS_PER_UNIT, choose_solver
from .problem import Problem
from .softmax import entropy
from .solvers.table import NEWTON
from .training import Clock, Monitor, Reporter, Run

EVIDENCE, SEARCH = "evidence", "search"
# To invert a class's Hessian is cubic work. It must be slight, or in proportion to the fit's own.
SLIGHT_WORK, WORK_PER_CELL = 4e6, 6
LEAST_ROWS_TO_SEARCH = 20
ROWS_TO_COUNT = 1000  # with more, the rule does not spend time on finding their copies
ROUGH_TOL, ROUGH_ITERATIONS = 0.03, 8  # C settles long before the objective does

# A table is long if its base rates' summed loss is this large, in all and for each weight.
LONG_LOSS, LONG_LOSS_PER_WEIGHT = 2000, 50
SLIGHT_PENALTY = 0.02  # of the base rates' loss; a larger C could gain about as much


def way_to_choose_C(problem: Problem) -> str | None:
    """None if C stays at 1."""
    samples, options, n_terms = problem.samples, problem.options, len(problem.kept)
    is_scaled_ridge = options.standardize and not (options.l1_ratio or options.has_textbook_solver)
    if not (is_scaled_ridge and samples.X.has_fixed_columns() and n_terms and problem.n_weights):
        return None
    n_rows = count_independent(samples) if samples.n < ROWS_TO_COUNT else samples.n
    n_cells = samples.X.count_cells()
    has_few_terms = n_terms**3 <= max(SLIGHT_WORK / samples.n_weight_rows, WORK_PER_CELL * n_cells)
    # With more weights than rows, Laplace's approximation makes the evidence's C far too small.
    if has_few_terms and (len(samples.classes) - 1) * n_terms < n_rows:
        return EVIDENCE
    is_dense = 2 * n_cells > samples.n * n_terms
    return SEARCH if n_rows >= LEAST_ROWS_TO_SEARCH and (has_few_terms or is_dense) else None


def solve_at_own_C(
    problem: Problem, monitor: Monitor, start: Vector | None = None
) -> tuple[Run, float]:
    """Minimise, at the C of the problem's options or else at one that suits it. Return that too."""
    options = problem.options
    way = None if options.C else way_to_choose_C(problem)
    if not way:
        return problem.solve(options.given_C, monitor, start), options.given_C
    is_long = _is_long(problem)
    if not (is_long or options.time_limit):
        return _choose_and_solve(way, problem, monitor, start)

    # C = 1 comes first. A long table seldom needs another, and a time limit may allow no other.
    first = problem.solve(FIXED_C, monitor, start)
    penalty = problem.penalty(FIXED_C).value(first.weights)
    is_enough = is_long and penalty < SLIGHT_PENALTY * problem.base_loss()
    if is_enough or first.reason in ("time_limit", "callback"):
        return first, FIXED_C
    with suppress(OutOfTime):
        run, C = _choose_and_solve(way, problem, monitor, first.weights if is_long else start)
        if run.reason != "time_limit":
            return run, C
    first.reason = "time_limit"
    return first, FIXED_C


def _is_long(problem: Problem) -> bool:
    """Are the rows too many to overfit? Those of a rare class count for most."""
    samples = problem.samples
    counts = class_totals(samples.y, [1.0] * samples.n, len(samples.classes))
    n_rows = min(samples.n, sum(samples.weights))  # light rows would make C = 1 a strong penalty
    return n_rows * entropy(counts) > max(LONG_LOSS, LONG_LOSS_PER_WEIGHT * problem.n_weights)


def _choose_and_solve(
    way: str, problem: Problem, monitor: Monitor, start: Vector | None
) -> tuple[Run, float]:
    samples, options, clock = problem.samples, problem.options, monitor.clock
    if way == SEARCH:
        from .tuning import search_sample

        C = search_sample(samples, options, clock)
    else:
        C, weights = _by_evidence(problem, clock, start)
        # Whoever follows the iterations, or picks their solver, means those from the usual start.
        has_callback = monitor.callback and not isinstance(monitor.callback, Reporter)
        is_followed = has_callback or monitor.held_out_loss or options.max_iter
        if options.solver == "auto" and not is_followed:
            start = weights
    C = float(f"{C:.2g}")
    return problem.solve(C, monitor, start), C


def _by_evidence(
    problem: Problem, clock: Clock, weights: Vector | None
) -> tuple[float, Vector | None]:
    """C, and the weights of the last rough fit."""
    clock.note("choosing C")
    samples, plan = problem.samples, problem.plan
    usual = choose_solver(problem.options._replace(solver="auto"), samples.n, problem.n_weights)
    solver = NEWTON if usual == "newton" else plan.solver
    rough = plan._replace(solver=solver, tol=ROUGH_TOL, max_iter=ROUGH_ITERATIONS)
    # The evidence must count independent rows, whatever their weights sum to.
    n_rows = count_independent(samples)
    row_weights = [n_rows * weight for weight in problem.normalised_weights]
    C_per_variance = n_rows / sum(samples.weights)
    # The evidence's own arithmetic does not look at the clock.
    seconds_to_invert = SECONDS_PER_UNIT * problem.n_weights * problem.width**2 / 3

    def fit_at(variance: float) -> Fit:
        nonlocal weights
        C = variance * C_per_variance
        penalty = problem.objective(C).penalty  # the rows are now encoded for the true `tol`
        problem.plan = rough
        run = problem.solve(C, Monitor(clock), weights)
        problem.plan = plan
        if run.reason == "time_limit" or clock.elapsed() + seconds_to_invert > clock.limit:
            raise OutOfTime
        weights = run.weights
        loss = run.history[-1].objective - penalty.value(weights)
        penalised = [w for row in split(weights, problem.width) for w in row[: len(problem.kept)]]
        return Fit(penalised, n_rows * loss, list(problem.class_hessians(weights, row_weights)))

    return C_per_variance * maximise_evidence(fit_at, n_rows, problem.base_loss()), weights
