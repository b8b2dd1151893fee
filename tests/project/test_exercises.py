"""Each solution shows what the tutorial says that it will."""

from math import inf
from types import SimpleNamespace

from pytest import approx
from support import ROOT, defined, problem

from softmaxlite import Model
from softmaxlite.check import check_gradient

solutions = SimpleNamespace(**defined(ROOT / "examples" / "exercises.py"))
X, y = problem(200, 4, 2, noise=2)
LOSS = solutions.mean_loss(X, y)
BEST = Model(inf).fit(X, y)


def excess(weights):
    return LOSS.at(weights).value - BEST.loss(X, y)


def test_the_plot_has_a_shrinking_bar_for_each_iteration(capsys):
    model = Model(solver="gd").fit(X, y)
    solutions.plot_loss(model)
    bars = [line.count("#") for line in capsys.readouterr().out.splitlines()]
    assert len(bars) == model.n_iter_ and bars == sorted(bars, reverse=True)
    assert bars[0] == 40 > bars[-1] > 0


def test_accuracy_settles_before_the_loss_does():
    model = Model(solver="gd")
    accuracies = solutions.accuracy_by_iteration(model, X, y)
    assert len(accuracies) == model.n_iter_ and accuracies[-1] == model.score(X, y)
    assert accuracies[0] + 0.1 < accuracies[-10] == approx(accuracies[-1], abs=0.02)


def test_momentum_is_quicker_and_ends_at_the_optimum():
    plain = solutions.with_momentum(LOSS, 50, momentum=0)
    assert 0 < excess(solutions.with_momentum(LOSS, 50)) < excess(plain) / 10
    assert solutions.with_momentum(LOSS, 400) == approx(
        [*BEST.coef_[0], *BEST.intercept_], abs=1e-6
    )


def test_batches_get_further_in_the_same_passes():
    whole = solutions.in_batches(X, y, passes=10, n_batches=1)
    assert whole == approx(solutions.with_momentum(LOSS, 10, momentum=0))
    assert 0 < excess(solutions.in_batches(X, y, passes=10)) < excess(whole) / 10


def test_the_smooth_penalty_has_the_right_gradient_and_evens_the_weights():
    smooth = solutions.Smooth(LOSS, strength=5)
    point = [1, -2, 0.5, 3, 1]
    assert (
        check_gradient(lambda w: smooth.at(w).value, lambda w: smooth.at(w).gradient, point) < 1e-8
    )
    *weights, _ = solutions.with_momentum(smooth, 300)
    assert max(weights) - min(weights) < (max(BEST.coef_[0]) - min(BEST.coef_[0])) / 10
