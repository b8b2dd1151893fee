"""`converged_` keeps its promise on problems that tempt a solver to stop early."""

import random

import battery
import pytest
from pytest import approx

import softmaxlite
from softmaxlite.formats import read

HARDEST = [66, 96, 378, 385, 392, 488, 496, 618]  # full-sized seeds that can fool a stop rule


@pytest.mark.parametrize(
    "seed, quick", [*((seed, True) for seed in range(120)), *((seed, False) for seed in HARDEST)]
)
def test_the_battery(seed, quick):
    model, share = battery.judge(softmaxlite.Model, *battery.make(seed, quick=quick))
    assert model.stop_reason_ == "separation" or (model.converged_ and share <= 1)


def test_the_battery_catches_a_fit_that_stops_early():
    def hasty(**options):
        return softmaxlite.Model(**{**options, "tol": 0.1, "solver": "lbfgs", "backend": "packed"})

    shares = [battery.judge(hasty, *battery.make(seed, quick=True))[1] for seed in range(10)]
    assert max(filter(None, shares)) > 1


def test_a_faint_signal_in_wide_columns_that_share_a_level(lib):
    draw, X, y = random.Random(0), [], []
    for _ in range(300):
        level, signal = draw.gauss(0, 1), [draw.gauss(0, 1) for _ in range(400)]
        X.append([level + 0.03 * x for x in signal])
        y.append(sum(signal[:10]) > sum(signal[10:20]))
    model = lib.Model().fit(X, y)
    assert model.converged_ and model.history_[-1].objective == approx(0.63, abs=0.01)
    assert model.score(X, y) > 0.75


@pytest.mark.parametrize("backend", ["lists", "packed"])
def test_descent_that_oscillates_has_not_converged(data, backend):
    wine = read(data / "uci/wine.data", label=1)
    with pytest.warns(softmaxlite.FitWarning, match="learning rate"):
        model = wine.fit(solver="gd", learning_rate=1e-3, backend=backend)
    assert not model.converged_
