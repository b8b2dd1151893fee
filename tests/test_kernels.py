"""Kernels against exact arithmetic and the ground floor; derivatives against differences."""

import random

import pytest
from pytest import approx
from support import flat

from softmaxlite.check import check_gradient
from softmaxlite.fast.kernels.kernel import DenseColumn, ListKernel
from softmaxlite.fast.kernels.lanes import Lanes
from softmaxlite.fast.kernels.narrow import NarrowKernel
from softmaxlite.fast.kernels.packed import PackedKernel
from softmaxlite.fast.kernels.sparse import SparseKernel
from softmaxlite.fast.objective import FastObjective
from softmaxlite.features.columns import Column
from softmaxlite.linalg import Dense, Sparse, cholesky, cholesky_solve, matvec, split, transpose
from softmaxlite.objective import Objective, Penalty
from softmaxlite.training import Clock


@pytest.mark.parametrize("seed", range(150))
def test_lanes_are_exact_at_their_extremes(seed):
    draw = random.Random(seed)
    width, count, n = draw.randint(1, 6), draw.randint(1, 9), draw.choice([1, 2, 7, 700])
    lanes, top = Lanes(width, draw.choice([1, 2, 3, 7]), 8), 256**width - 1
    rows = [
        [top] + [draw.choice([0, top, draw.randint(0, top)]) for _ in range(count)]
        for _ in range(n)
    ]

    def encoded(numbers):
        return b"".join(x.to_bytes(8, "little") for x in numbers)

    vectors = [lanes.pack(encoded(row)) for row in rows]
    assert lanes.across([encoded(column) for column in zip(*rows)]) == vectors
    for total in [
        lanes.budget - 1,
        lanes.budget,
        lanes.budget + 1,
        2 * lanes.budget,
        64 * n,
        2**70,
    ]:
        even = [total // n + (i < total % n) for i in range(n)]
        for multipliers in even, [-m for m in even], [m * draw.randint(-1, 1) for m in even]:
            exact = [sum(m * x for m, x in zip(multipliers, column)) for column in zip(*rows)]
            assert lanes.combine(vectors, multipliers, count + 1) == exact


def columns_of(kind, n, draw):
    if kind == "bytes":
        return [DenseColumn(bytearray(draw.choices([0, 3, 255], k=n)), 3, 90, 90) for _ in range(4)]
    floats = [[draw.gauss(0, 1) for _ in range(n)] for _ in range(3)]
    return [
        DenseColumn(floats[0], 0.1, 1, 1),
        DenseColumn([1.7e9 + x for x in floats[1]], 1.7e9, 1, 1),
        DenseColumn([*floats[2][1:], 1e6 if kind == "outlier" else 0], 0, 1, 1),
        DenseColumn.of_ones(n),
    ]


KERNELS = [ListKernel, PackedKernel, NarrowKernel, SparseKernel]


def objective_on(table, columns, *rest):
    """The objective on a ground-floor table or a kernel of this kind."""
    floats = [column.floats() for column in columns]
    n = len(floats[0])
    if table is Dense:
        return Objective(Dense(floats), *rest)
    if table is Sparse:
        return Objective(Sparse([{i: x for i, x in enumerate(c) if x} for c in floats], n), *rest)
    if table is SparseKernel:
        return FastObjective(SparseKernel([Column(range(n), x) for x in floats], n, Clock()), *rest)
    return FastObjective(table(columns, Clock(), precise=True), *rest)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("kind", ["bytes", "floats", "outlier"])
@pytest.mark.parametrize("n, classes", [(5, 1), (50, 6), (4200, 3)])
def test_kernels_agree_with_the_ground_floor(kernel, kind, n, classes):
    draw = random.Random(n)
    columns = columns_of(kind, n, draw)
    weights = [draw.gauss(0, 2) for _ in range(4 * classes)]
    rest = draw.choices(range(max(2, classes)), k=n), [1 / n] * n, Penalty([0.1] * len(weights), [])
    plain, fast = (objective_on(table, columns, *rest) for table in (Dense, kernel))
    assert flat(fast.scores(weights)) == approx(flat(plain.scores(weights)), rel=1e-9, abs=1e-9)
    assert fast.at(weights).value == approx(plain.at(weights).value, rel=1e-10)
    assert fast.at(weights).gradient == approx(plain.at(weights).gradient, rel=1e-9, abs=1e-9)

    rounded, scores = fast.kernel.rounded_scores(split(weights, 4)[0], 0.1, [0.0] * n)
    assert list(scores) == approx(flat(plain.scores(rounded)), rel=1e-9, abs=1e-9)
    update = fast.kernel.gradient_tracker()
    for grain in 2**-10, 2**-20, 2**-15:  # residuals on the grid, so that rounding loses nothing
        residuals = [draw.randint(-100, 100) * grain for _ in range(n)]
        assert update(residuals, grain) == approx(plain.X.sum_of_rows(residuals), 1e-9, 1e-8)


@pytest.mark.parametrize("table", [Dense, Sparse, *KERNELS])
@pytest.mark.parametrize("classes", [2, 4])
def test_gradient_and_hessian_match_finite_differences(table, classes):
    draw, n, size = random.Random(classes), 30, 4 * (classes if classes > 2 else 1)
    labels, shares = draw.choices(range(classes), k=n), [draw.random() / n for _ in range(n)]
    penalty = Penalty([draw.random() for _ in range(size)], [])
    objective = objective_on(table, columns_of("floats", n, draw), labels, shares, penalty)
    weights = [draw.gauss(0, 1) for _ in range(size)]

    def gradient(w):
        return objective.at(w).gradient

    assert check_gradient(lambda w: objective.at(w).value, gradient, weights) < 1e-8
    for j, row in enumerate(objective.hessian(weights)):
        assert check_gradient(lambda w, j=j: gradient(w)[j], lambda _, r=row: r, weights) < 1e-7


def test_cholesky_solves():
    draw = random.Random(0)
    A = [[draw.gauss(0, 1) for _ in range(6)] for _ in range(9)]
    gram, x = [matvec(transpose(A), column) for column in transpose(A)], A[0]
    assert cholesky_solve(cholesky(gram), matvec(gram, x)) == approx(x)
