"""Kernels against exact arithmetic and the reference backend; derivatives against differences."""

import random
from collections import Counter
from itertools import cycle

import pytest
from pytest import approx
from support import flat

from softmaxlite import Model
from softmaxlite.check import check_gradient
from softmaxlite.fast import FastProblem
from softmaxlite.fast.kernels.lanes import Lanes
from softmaxlite.fast.measure import measure_sorted
from softmaxlite.fast.solvers import sampled
from softmaxlite.fast.solvers.pairs import draw_pairs
from softmaxlite.fast.solvers.sampled import Sampled
from softmaxlite.fast.solvers.written import write_out
from softmaxlite.inputs import read_samples
from softmaxlite.linalg import add_scaled, cholesky, cholesky_solve, matvec, split, times, transpose
from softmaxlite.model import options_of
from softmaxlite.problem import ListProblem
from softmaxlite.scaling import measure
from softmaxlite.training import Clock


@pytest.mark.parametrize("seed", range(150))
def test_lanes_are_exact_at_their_extremes(seed):
    draw = random.Random(seed)
    width, count, n = draw.randint(1, 6), draw.choice([1, 2, 9, 90]), draw.choice([1, 2, 7, 300])
    lanes, top = Lanes(width, draw.choice([2, 3, 7])), 256**width - 1
    rows = [
        [top] + [draw.choice([0, top, draw.randint(0, top)]) for _ in range(count)]
        for _ in range(n)
    ]
    planes = [bytes(x >> 8 * byte & 255 for x in flat(rows)) for byte in range(width)]
    vectors = lanes.pack(planes, count + 1)
    budget = lanes.budget
    for total in budget - 1, budget, budget + 1, 2 * budget, 64 * n, 2**70:
        even = [total // n + (i < total % n) for i in range(n)]
        for multipliers in even, [-m for m in even], [m * draw.randint(-1, 1) for m in even]:
            exact = [sum(m * x for m, x in zip(multipliers, column)) for column in zip(*rows)]
            assert list(lanes.combine(vectors, multipliers, count + 1)) == exact


def rows_of(kind, n, draw):
    """Between them, these kinds fill each part of a kernel."""
    if kind == "bytes":
        return [bytes([7, *draw.choices([0, 3, 255], k=3)]) for _ in range(n)]
    if kind == "steps":
        return [[draw.choice([0, 1, 200]) / 255 for _ in range(3)] for _ in range(n)]
    rows = [[draw.gauss(0, 1), draw.gauss(1.7e9, 1), draw.gauss(0, 1e-5)] for _ in range(n)]
    if kind == "outlier":
        rows[0][0] = 1e3
    if kind == "mappings":
        return [{"x": row[0], "word": f"w{i % min(29, n // 2)}"} for i, row in enumerate(rows)]
    return rows


KINDS = ["bytes", "steps", "floats", "outlier", "mappings"]


def objectives(kind, n, classes, **options):
    """The reference backend's objective and the fast one, of the same rows; and some weights."""
    draw = random.Random(n)
    X, y = rows_of(kind, n, draw), [i % classes for i in range(n)]
    samples = read_samples(X, y, [draw.uniform(0.5, 2) for _ in y])
    options = options_of(Model(**{"solver": "newton", **options}))
    plain = ListProblem(samples, options).objective(0.1)
    fast = FastProblem(samples, options, Clock()).objective(0.1)
    return plain, fast, [draw.gauss(0, 1) for _ in plain.penalty.ridge]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n, classes", [(8, 2), (60, 6), (2200, 3)])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_kernels_agree_with_the_reference_backend(kind, n, classes, fit_intercept):
    plain, fast, weights = objectives(kind, n, classes, fit_intercept=fit_intercept)
    assert flat(fast.scores(weights)) == approx(flat(plain.scores(weights)), rel=1e-9, abs=1e-9)
    assert fast.at(weights).value == approx(plain.at(weights).value, rel=1e-10)
    assert fast.at(weights).gradient == approx(plain.at(weights).gradient, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_a_rounded_step_has_exact_scores(kind):
    plain, fast, weights = objectives(kind, 300, 2)
    rounded = fast.kernel.rounded(weights, 0.1)
    [scores] = fast.kernel.scores([rounded], 0.1)
    assert rounded != approx(weights, abs=1e-6)
    assert list(scores) == approx(flat(plain.scores(rounded)), rel=1e-9, abs=1e-9)
    assert list(scores) == approx(flat(plain.scores(weights)), abs=1)


def test_residuals_far_below_the_quantum_still_add_up():
    _, fast, _ = objectives("bytes", 2000, 2)
    residuals = [[0.1] * 2000]
    [exact], [rough] = (fast.kernel.gradient(residuals, [quantum]) for quantum in (0.0, 1.0))
    assert rough != approx(exact) and rough[-1] == approx(exact[-1], rel=0.2)


@pytest.mark.parametrize("backend", [0, 1])
@pytest.mark.parametrize("kind", ["bytes", "floats", "mappings"])
@pytest.mark.parametrize("classes", [2, 4])
def test_gradient_and_hessian_match_finite_differences(backend, kind, classes):
    *both, weights = objectives(kind, 30, classes)
    objective = both[backend]

    def gradient(w):
        return objective.at(w).gradient

    assert check_gradient(lambda w: objective.at(w).value, gradient, weights) < 1e-8
    for j, row in list(enumerate(objective.hessian(weights)))[:: 1 + len(weights) // 12]:
        assert check_gradient(lambda w, j=j: gradient(w)[j], lambda _, r=row: r, weights) < 1e-7


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("least_rows", [0, 25, 100])
def test_all_the_pairs_make_the_whole_hessian(monkeypatch, kind, classes, least_rows):
    """Whether all the pairs of classes have a kernel of their own, or some, or none."""
    sizes = cycle([10, 60])
    monkeypatch.setattr(sampled, "deserves_kernel", lambda *_: next(sizes) > least_rows)
    plain, fast, weights = objectives(kind, 60, classes)
    drawn = draw_pairs(fast, fast.position(weights), [1e30] * classes, [1.0] * 60, seed=0)
    v = weights[::-1]
    expected = add_scaled(matvec(plain.hessian(weights), v), -1, times(plain.penalty.ridge, v))
    assert Sampled(fast, drawn).times(v, 0.0, 0.0) == approx(expected, abs=1e-8)
    assert matvec(write_out(fast, drawn), v) == approx(expected, abs=1e-8)


def test_a_sample_of_the_pairs_is_right_on_average():
    plain, fast, weights = objectives("floats", 60, 4)
    here, totals = fast.position(weights), Counter()
    for seed in range(400):
        drawn = draw_pairs(fast, here, [50, 100, 50, 200], [1.0, 3.0] * 30, seed)
        assert sum(map(len, drawn.values())) < 120  # of 360
        totals.update({pair: sum(curvatures.values()) / 400 for pair, curvatures in drawn.items()})
    assert len(totals) == 6
    hessian = plain.hessian(weights)
    intercepts = [row[-1] for row in split(list(range(len(weights))), fast.width)]
    for (k, m), total in totals.items():
        assert total == approx(-hessian[intercepts[k]][intercepts[m]], rel=0.1)


@pytest.mark.parametrize("seed", range(60))
def test_measuring_sorted_values_agrees_with_counting_them(seed):
    draw = random.Random(seed)
    levels = [0.0, *(draw.gauss(0, 1) * 100 ** draw.randint(0, 2) for _ in range(seed % 12))]
    values = sorted(draw.choices(levels, k=draw.randint(1, 30)))
    counts = Counter(values)
    for centred in True, False:
        expected = measure(list(counts), list(counts.values()), centred=centred)
        assert measure_sorted(values, centred=centred) == approx(expected, rel=1e-12)


def test_cholesky_solves():
    draw = random.Random(0)
    A = [[draw.gauss(0, 1) for _ in range(6)] for _ in range(9)]
    gram, x = [matvec(transpose(A), column) for column in transpose(A)], A[0]
    assert cholesky_solve(cholesky(gram), matvec(gram, x)) == approx(x)
