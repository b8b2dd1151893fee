"""The mean loss, with one class's weights held at zero, so that the others' are identified."""

from __future__ import annotations

from math import inf

from ..linalg import Matrix, Vector, add_scaled, cholesky, split
from ..objective import Point
from ..problem import Problem


class AgainstBase:
    """Its weights are those of the other classes, row after row. The base is class 0."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.objective = problem.objective(inf)
        self.n_fixed = problem.width if len(problem.samples.classes) > 2 else 0
        self.free = range(self.n_fixed, problem.n_weights)

    def own_weights(self, solved: Vector) -> Vector:
        """From a solver's, which has a row for the base too if there are over two classes."""
        if not self.n_fixed:
            return solved
        base, *others = split(solved, self.problem.width)
        return [x for row in others for x in add_scaled(row, -1, base)]

    def at(self, weights: Vector) -> Point:
        _, value, gradient = self.objective.at([0.0] * self.n_fixed + weights)
        return Point(weights, value, gradient[self.n_fixed :])

    def hessian_root(self, weights: Vector) -> Matrix | None:
        """Cholesky's factor of the Hessian; None if the loss is flat in some direction."""
        whole = self.objective.hessian([0.0] * self.n_fixed + weights)
        lower = cholesky([whole[i][self.n_fixed :] for i in self.free])
        return None if any(row[-1] == inf for row in lower) else lower
