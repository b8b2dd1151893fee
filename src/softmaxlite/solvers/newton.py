"""Newton's method: step to the bottom of the bowl that has the objective's slope and curvature."""

from __future__ import annotations

from ..linalg import Matrix, add_scaled, cholesky, cholesky_solve, dot
from ..objective import Objective, Point
from ..softmax import class_scores, softmax
from .descent import Path
from .lasso import proximal_step, subgradient
from .search import is_converged, line_search, straight


def newton(objective: Objective, point: Point, tol: float) -> Path:
    lasso = objective.lasso
    while True:
        gradient, hessian = objective.gradient(point), objective.hessian(point)
        if lasso:
            step = proximal_step(hessian, gradient, point.weights, lasso, objective.kernel.watch)
        else:
            step = cholesky_solve(factor_hessian(objective, hessian), [-g for g in gradient])
        growth = (abs(w + x) - abs(w) for w, x in zip(point.weights, step))
        slope = dot(gradient, step) + dot(lasso, growth)
        done = is_converged(point.value, slope, subgradient(gradient, point.weights, lasso), tol)
        change = objective.kernel.scores(objective.split(step))
        if done and not any(lasso + objective.ridge) and runs_away(objective, point, change):
            yield point, "separation"
        ends = [add_scaled(z, 1, dz) for z, dz in zip(point.scores, change)]
        point, t = line_search(straight(objective, point, step, ends), point, slope)
        yield point, "converged" if done else None if t else "stalled"


def factor_hessian(objective: Objective, hessian: Matrix) -> Matrix:
    """Adding one vector to every class's weights changes no probability, so H is flat that way.

    Bending it there makes a step sum to zero over the classes, and changes nothing else.
    """
    size, d = len(hessian), len(objective.kernel.columns)
    for j in range(d if size > d else 0):
        bend = min(hessian[i][i] for i in range(j, size, d))
        for row in hessian[j::d]:
            row[j::d] = [x + bend for x in row[j::d]]
    return cholesky(objective.kernel.watch(hessian))


def runs_away(objective: Objective, point: Point, change: Matrix) -> bool:
    """Does Newton's last step show that the optimum is infinitely far off?

    At a true optimum that step is tiny, and helps some rows as it harms others. When a plane
    separates some of the rows, it is still large, and it harms none.
    """
    helped = harmed = largest = 0.0
    rows = zip(objective.labels, objective.shares, zip(*point.scores), zip(*change))
    for label, share, z, dz in objective.kernel.watch(rows):
        moves = class_scores(dz)
        for chance, move in zip(softmax(class_scores(z)), moves):
            margin = moves[label] - move
            helped += share * chance * max(margin, 0) * margin
            harmed += share * chance * min(margin, 0) * margin
            largest = max(largest, margin)
    return largest > 0.1 and harmed < 1e-3 * helped
