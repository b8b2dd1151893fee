"""Newton's step: draw a sample of the Hessian, and minimise the quadratic model that it gives."""

from __future__ import annotations

from itertools import cycle
from math import inf

from ...linalg import Vector, add_scaled
from ..encode import Encoded
from ..objective import FastObjective, Position
from .outliers import Outliers
from .pairs import Pairs, draw_pairs, misclassified_pairs
from .precondition import Preconditioner
from .quadratic import QuadraticModel, Request, Step
from .sampled import Sampled
from .walls import STEEP, ModelWithWalls
from .written import Written, is_worth_writing

# The sample's size. About half of this many pairs are drawn, as each has two classes.
PAIRS_PER_WEIGHT = 20
PAIRS_PER_ROW = 0.8  # at most, or a product would cost a good part of a pass
PAIRS_PER_SCORE = 0.08  # or so many for each row and class, if that is more
LEAST_PAIRS = 2000
ALL_PAIRS = 1e15  # asking for so many draws every pair that floats can see
MOST_CROWDING = 5  # rows that one takes the place of, in the sample; any more leverage is extra
WEAK_RIDGE = 0.1  # times 1 / n; with less, one unlucky sample can hide an ill-conditioned direction

BUILDING_PRODUCTS = 8  # that a preconditioner may cost
LIFETIME = 30  # times what it cost, after which a larger one is built
TRIFLE = 2e7  # nanoseconds that are not worth saving

DAMPING = 0.6  # at its fullest, as if a row with every column's largest cell had this curvature
SLIGHT_DAMPING = 1e-9  # in its place, beside walls; not 0, since we divide by it
ORDINARY_SIZE = 5  # scales, for a column's largest cell
FURTHEST_DAMPED = 100  # scales; beyond them, damping would freeze the column
HARMLESS_DAMPING = 2  # times the ridge: it cannot hide much more decrease than it shows
MISCLASSIFIED_DAMPING = 0.1  # from which misclassified rows get all of their extra curvature
SMALL_MOVE = 0.1  # in a score; a row that moves less keeps its curvature


class StepFinder:
    def __init__(self, objective: FastObjective, encoded: Encoded) -> None:
        self.objective = objective
        kernel, self.leverages, self.sizes = encoded
        ridge = objective.penalty.ridge
        n_rows = len(ridge) // kernel.width
        self.outliers = Outliers(objective, self.leverages)
        # The walls are what a sample would miss, so with them damping would only slow the fit.
        per_square = (SLIGHT_DAMPING if self.outliers.patterns else DAMPING) / kernel.n
        self.full_damping = [per_square * min(x, FURTHEST_DAMPED) ** 2 for x in self.sizes] * n_rows
        self.ordinary_damping = per_square * ORDINARY_SIZE**2
        # Much more damping than a direction has curvature hides what is to be gained along it.
        weakest = objective.penalty.weakest_ridge(kernel.width)
        self.harmless_damping = HARMLESS_DAMPING * weakest / self.ordinary_damping
        # In each of these, a few rows or weights decide the curvature, which comes and goes.
        is_weak, has_outliers = weakest < WEAK_RIDGE / kernel.n, max(self.leverages) > kernel.n
        self.is_hard = is_weak or has_outliers or bool(objective.penalty.lasso)

        most = kernel.n * max(PAIRS_PER_ROW, PAIRS_PER_SCORE * n_rows)
        self.n_pairs = max(LEAST_PAIRS, min(PAIRS_PER_WEIGHT * len(ridge), most))
        capped = [x if x < MOST_CROWDING else MOST_CROWDING for x in self.leverages]
        self.crowding = sum(capped) / kernel.n
        self.n_draws = 0

        self.preconditioner: Preconditioner | None = None
        self.budget = self.spent = 0.0  # on building the preconditioner, and on products since

    def enlarge_sample(self) -> None:
        self.n_pairs = min(2 * self.n_pairs, ALL_PAIRS)

    def forget_preconditioner(self) -> None:
        self.preconditioner = None

    def find(self, here: Position, gradient: Vector, request: Request) -> Step:
        objective = self.objective
        drawn = self._draw(here, request)
        walls = self.outliers.take_pairs(drawn)
        may_be_last = request.damping <= self.harmless_damping
        if not may_be_last:
            request = request._replace(small=0.0)
        hessian: Sampled | Written
        preconditioner: Preconditioner | Written
        if self.is_hard and is_worth_writing(objective):
            hessian = preconditioner = Written(objective, drawn)
        else:
            hessian = Sampled(objective, drawn)
            preconditioner = self._preconditioner(hessian, request.damping)
        model = QuadraticModel(objective, hessian, preconditioner, request)
        if self.outliers.patterns:
            model = ModelWithWalls(objective, hessian, preconditioner, request)
            model.add_outliers(self.outliers, walls, here)
        damping = [request.damping * x for x in self.full_damping]
        step = model.minimise(here.weights, gradient, damping)
        self.spent += model.n_products * hessian.cost
        slopes = objective.slopes(here.weights, gradient)
        hidden = self._hidden_by_outliers(slopes, preconditioner.squares, request.class_curvatures)
        return step._replace(remaining=step.remaining + hidden if may_be_last else inf)

    def _draw(self, here: Position, request: Request) -> Pairs:
        self.n_draws += 1
        objective, leverages = self.objective, self.leverages
        for_each_class = self.n_pairs / self.crowding / len(request.class_curvatures)
        rates = [for_each_class / total for total in request.class_curvatures]
        drawn = draw_pairs(objective, here, rates, leverages, seed=self.n_draws)
        strength = min(1, request.damping / MISCLASSIFIED_DAMPING)
        extras = misclassified_pairs(objective, here, strength, rates, leverages, -self.n_draws)
        for pair, extra in extras.items():
            curvatures = drawn.setdefault(pair, {})
            for i, curvature in extra.items():
                curvatures[i] = curvatures.get(i, 0.0) + curvature
        return drawn

    def _preconditioner(self, hessian: Sampled, damping: float) -> Preconditioner:
        """The last one, until products have cost so much that a better one would pay."""
        if not self.preconditioner or self.spent > LIFETIME * self.budget:
            kernel, (ridge, lasso) = self.objective.kernel, self.objective.penalty
            self.budget = max(BUILDING_PRODUCTS * hessian.cost, self.spent / 4, TRIFLE)
            self.spent = 0.0
            # Under L1 only some weights are free to move, which spoils all but a diagonal.
            budget = 0.0 if lasso else self.budget
            # It outlives the damping, so it takes only the part that is for large cells.
            extra = [max(x - self.ordinary_damping, 0) for x in self.full_damping[: kernel.width]]
            floors = add_scaled(ridge, damping, extra)
            self.preconditioner = Preconditioner(kernel, hessian, self.leverages, floors, budget)
        return self.preconditioner

    def _hidden_by_outliers(self, slopes: Vector, squares: Vector, by_class: Vector) -> float:
        """An outlier's curvature may vanish as a weight moves. This is the decrease, if it does."""
        if not self.objective.kernel.far.count:
            return 0.0
        width = self.objective.width
        ordinary = [total for total in by_class[-(len(slopes) // width) :] for _ in range(width)]
        hidden = 0.0
        for slope, curvature, usual, size in zip(slopes, squares, ordinary, cycle(self.sizes)):
            if curvature > STEEP * usual and abs(slope) / curvature * size > SMALL_MOVE:
                hidden = max(hidden, slope * slope / usual)
        return hidden
