"""Newton's step, by whichever likeness of the Hessian costs least."""

from __future__ import annotations

from math import inf
from typing import Sequence

from ...linalg import Vector, add_scaled
from ..objective import FastObjective, Position
from .bowl import Aim, Bowl, Step
from .outliers import BowlWithOutliers, outlying_rows
from .pairs import Bends, draw_bends, mistakes
from .precondition import Preconditioner
from .sampled import Sampled
from .written import Written, write_out, writing_cost

# The sample's size. About half of this many pairs are drawn, as each has two classes.
PAIRS_PER_WEIGHT = 20
PAIRS_PER_ROW = 0.8  # at most, or a product would cost a good part of a pass
PAIRS_PER_SCORE = 0.08  # or so many for each row and class, if that is more
LEAST_PAIRS = 3000
PAIR_COST = 8000  # nanoseconds; a Hessian that is written out draws for as long as a pass takes
MOST_PAIRS_PER_WEIGHT = 200  # even then
SAMPLE_GROWTH = 2  # after a step that promised more than it gave
ALL_PAIRS = 1e15  # asking for so many draws every pair that floats can see
MOST_CROWDING = 5  # rows that one takes the place of, in the sample; the rest of its reach is extra

# What other work may cost, in products with the sample.
WRITING_PRODUCTS = 10
BUILDING_PRODUCTS = 8  # a preconditioner
LIFETIME = 30  # times what it cost, after which a larger one is built
TRIFLE = 2e7  # nanoseconds that are not worth saving

DAMPING = 0.6  # at full caution, as if a row with every column's largest cell had this bend
ORDINARY_SIZE = 5  # units, for a column's largest cell
FURTHEST_DAMPED = 100  # units; beyond them, damping would freeze the column
HARMLESS_DAMPING = 2  # times the ridge: it cannot hide much more gain than it shows
MISTAKE_CAUTION = 0.1  # from which wrong rows get all of their extra bend
STEEP = 100  # times its class's doubt: a diagonal so large is an outlier's doing


class StepFinder:
    """`reach` is how many ordinary rows each counts for. `sizes` are the columns' largest cells."""

    def __init__(self, objective: FastObjective, reach: Sequence[float], sizes: Vector) -> None:
        self.objective = objective
        self.reach = reach
        kernel, ridge = objective.kernel, objective.penalty.ridge
        n_rows = len(ridge) // kernel.width
        self.damping = [DAMPING * min(x, FURTHEST_DAMPED) ** 2 / kernel.n for x in sizes] * n_rows
        self.ordinary_damping = DAMPING * ORDINARY_SIZE**2 / kernel.n
        # A thin valley's gain is lost from sight under much more damping than it has curvature.
        weakest = objective.penalty.weakest_ridge(kernel.width)
        self.harmless_caution = HARMLESS_DAMPING * weakest / self.ordinary_damping
        self.outliers = outlying_rows(objective, reach)

        wanted = min(
            PAIRS_PER_WEIGHT * len(ridge), kernel.n * max(PAIRS_PER_ROW, PAIRS_PER_SCORE * n_rows)
        )
        self.n_pairs = max(LEAST_PAIRS, wanted)
        in_one_pass = n_rows * kernel.cost(kernel.n) / PAIR_COST
        self.n_written_pairs = max(
            self.n_pairs, min(in_one_pass, MOST_PAIRS_PER_WEIGHT * len(ridge))
        )
        self.crowding = sum([x if x < MOST_CROWDING else MOST_CROWDING for x in reach]) / kernel.n
        self.n_draws = 0

        self.written: Written | None = None
        self.preconditioner: Preconditioner | None = None
        self.budget = self.spent = 0.0  # on building the preconditioner, and on products since

    def enlarge_sample(self) -> None:
        if self.n_pairs < ALL_PAIRS:
            self.n_pairs *= SAMPLE_GROWTH
            self.n_written_pairs *= SAMPLE_GROWTH

    def forget(self) -> None:
        """The Hessian has changed since it was written out."""
        self.written = None

    def find(self, here: Position, gradient: Vector, aim: Aim) -> Step:
        if self.outliers:
            return self._around_outliers(here, gradient, aim)
        hessian = self.written or self._hessian(here, aim)
        guess = hessian if isinstance(hessian, Written) else self._guess(hessian, aim.caution)
        may_be_last = aim.caution <= self.harmless_caution
        bowl = Bowl(self.objective, hessian, guess, aim if may_be_last else aim._replace(small=0.0))
        step = bowl.descend(here.weights, gradient, [aim.caution * x for x in self.damping])
        self.spent += bowl.n_products * hessian.cost
        slopes = self.objective.slopes(here.weights, gradient)
        hidden = self._hidden_by_outliers(slopes, guess.squares, aim.doubts)
        return step._replace(left=step.left + hidden if may_be_last else inf)

    def _hessian(self, here: Position, aim: Aim) -> Sampled | Written:
        objective, n_classes = self.objective, len(aim.doubts)
        n_drawn = min(self.n_pairs, objective.kernel.n * n_classes) / 2
        n_groups = min(n_classes * (n_classes - 1) / 2, n_drawn)
        product_cost = n_groups * objective.kernel.cost(n_drawn / n_groups)
        affordable = max(WRITING_PRODUCTS * product_cost, TRIFLE)
        if writing_cost(objective.width, n_classes, n_drawn) < affordable:
            self.written = Written(objective, self._draw(here, aim, self.n_written_pairs))
            return self.written
        return Sampled(objective, self._draw(here, aim, self.n_pairs))

    def _draw(self, here: Position, aim: Aim, n_pairs: float) -> Bends:
        self.n_draws += 1
        for_each_class = n_pairs / self.crowding / len(aim.doubts)
        rates = [for_each_class / doubt for doubt in aim.doubts]
        drawn = draw_bends(self.objective, here, rates, self.reach, seed=self.n_draws)
        strength = min(1, aim.caution / MISTAKE_CAUTION)
        wrong = mistakes(self.objective, here, strength, rates, self.reach, seed=-self.n_draws)
        for pair, extra in wrong.items():
            bends = drawn.setdefault(pair, {})
            for i, bend in extra.items():
                bends[i] = bends.get(i, 0.0) + bend
        return drawn

    def _guess(self, hessian: Sampled, caution: float) -> Preconditioner:
        """The last one, until products have cost so much that a better one would pay."""
        if not self.preconditioner or self.spent > LIFETIME * self.budget:
            kernel, (ridge, lasso) = self.objective.kernel, self.objective.penalty
            self.budget = max(BUILDING_PRODUCTS * hessian.cost, self.spent / 4, TRIFLE)
            self.spent = 0.0
            # Under L1 only some weights are free to move, which spoils all but a diagonal.
            budget = 0.0 if lasso else self.budget
            # It outlives the damping, so it takes only the part that is for large cells.
            extra = [max(x - self.ordinary_damping, 0) for x in self.damping[: kernel.width]]
            floors = add_scaled(ridge, caution, extra)
            self.preconditioner = Preconditioner(kernel, hessian, self.reach, floors, budget)
        return self.preconditioner

    def _hidden_by_outliers(self, gradient: Vector, squares: Vector, doubts: Vector) -> float:
        """An outlier's curvature may vanish as a weight moves. This is the gain, if it does."""
        if not self.objective.kernel.far.count:
            return 0.0
        width = self.objective.width
        each = [doubt for doubt in doubts[-(len(gradient) // width) :] for _ in range(width)]
        weights = zip(gradient, squares, each)
        return max((g * g / x for g, square, x in weights if square > STEEP * x), default=0.0)

    def _around_outliers(self, here: Position, gradient: Vector, aim: Aim) -> Step:
        objective = self.objective
        drawn = self._draw(here, aim, self.n_written_pairs)
        for bends in drawn.values():
            for i in self.outliers:
                bends.pop(i, None)
        matrix = write_out(objective, drawn)
        for j, ridge in enumerate(objective.penalty.ridge):
            matrix[j][j] += ridge
        bowl = BowlWithOutliers(objective.loss_of(self.outliers), here, gradient, matrix)
        return bowl.descend(aim.small / here.value)
