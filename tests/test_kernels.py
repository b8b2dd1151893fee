"""The fast kernels against exact arithmetic and the plain one; derivatives against differences."""

import random

import pytest
from pytest import approx
from support import flat

from softmaxlite.check import check_gradient
from softmaxlite.clock import Clock
from softmaxlite.kernels.column import Column
from softmaxlite.kernels.lanes import Lanes
from softmaxlite.kernels.lists import ListKernel
from softmaxlite.kernels.narrow import NarrowKernel
from softmaxlite.kernels.packed import PackedKernel
from softmaxlite.kernels.sparse import SparseKernel
from softmaxlite.linalg import cholesky, cholesky_solve, matvec, transpose
from softmaxlite.objective import Objective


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
        return [Column(bytearray(draw.choices([0, 3, 255], k=n)), 3, 90, 90) for _ in range(4)]
    floats = [[draw.gauss(0, 1) for _ in range(n)] for _ in range(3)]
    return [
        Column(floats[0], 0.1, 1, 1),
        Column([1.7e9 + x for x in floats[1]], 1.7e9, 1, 1),
        Column([*floats[2][1:], 1e6 if kind == "outlier" else 0], 0, 1, 1),
        Column(bytearray(n), -1, 1, 0),
    ]


def as_sparse(columns, n, clock, precise):
    columns = [Column(column.floats(), 0, 1, 1, range(n)) for column in columns]
    return SparseKernel(columns, n, clock, precise)


@pytest.mark.parametrize("fast", [PackedKernel, NarrowKernel, as_sparse])
@pytest.mark.parametrize("kind", ["bytes", "floats", "outlier"])
@pytest.mark.parametrize("n, classes", [(5, 1), (50, 6), (4200, 3)])
def test_fast_kernels_agree_with_the_plain_one(fast, kind, n, classes):
    draw = random.Random(n)
    columns = columns_of(kind, n, draw)
    plain, kernel = (make(columns, n, Clock(), True) for make in (ListKernel, fast))
    weights = [[draw.gauss(0, 2) for _ in columns] for _ in range(classes)]
    labels, shares = draw.choices(range(max(2, classes)), k=n), [1 / n] * n
    scores = plain.scores(weights)
    assert flat(kernel.scores(weights)) == approx(flat(scores), rel=1e-9, abs=1e-9)
    loss, residuals = plain.loss(scores, labels, shares)
    assert kernel.loss(scores, labels, shares)[0] == approx(loss, rel=1e-12)
    assert flat(kernel.loss(scores, labels, shares)[1]) == approx(flat(residuals), abs=1e-15)
    assert flat(kernel.gradient(residuals)) == approx(flat(plain.gradient(residuals)), abs=1e-9)
    rounded, rough = kernel.rough_scores(weights, [0.1] * classes, [[0.0] * n] * classes)
    assert flat(rough) == approx(flat(plain.scores(rounded)), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("make", [ListKernel, PackedKernel, as_sparse])
@pytest.mark.parametrize("classes", [2, 4])
def test_gradient_and_hessian_match_finite_differences(make, classes):
    draw, n, size = random.Random(classes), 30, 4 * (classes if classes > 2 else 1)
    kernel = make(columns_of("floats", n, draw), n, Clock(), True)
    labels, shares = draw.choices(range(classes), k=n), [draw.random() / n for _ in range(n)]
    objective = Objective(kernel, labels, shares, [draw.random() for _ in range(size)], [])
    weights = [draw.gauss(0, 1) for _ in range(size)]

    def gradient(w):
        return objective.gradient(objective.at(w))

    assert check_gradient(lambda w: objective.at(w).value, gradient, weights) < 1e-8
    for j, row in enumerate(objective.hessian(objective.at(weights))):
        assert check_gradient(lambda w, j=j: gradient(w)[j], lambda _, r=row: r, weights) < 1e-7


def test_cholesky_solves():
    draw = random.Random(0)
    A = [[draw.gauss(0, 1) for _ in range(6)] for _ in range(9)]
    gram, x = [matvec(transpose(A), column) for column in transpose(A)], A[0]
    assert cholesky_solve(cholesky(gram), matvec(gram, x)) == approx(x)
