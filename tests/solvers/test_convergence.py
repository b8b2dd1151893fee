"""`converged_` keeps its promise on problems that tempt a solver to stop early."""

import random

import battery
import pytest
from pytest import approx

import softmaxlite
from softmaxlite.formats import read

HARDEST = [  # full-sized problems that can fool a stop rule
    *((seed, battery.sorted_rows) for seed in (66, 96, 496)),
    *((seed, battery.few_rows) for seed in (378, 488, 618)),
    (385, battery.rare_classes),
    (392, battery.powers),
    (1185, battery.powers),
    (115, battery.many_classes),
]


@pytest.mark.sweep
@pytest.mark.parametrize("seed, kind", [*((seed, None) for seed in range(130)), *HARDEST])
def test_the_battery(seed, kind):
    model, fraction = battery.judge(softmaxlite.Model, *battery.make(seed, kind, quick=not kind))
    assert model.stop_reason_ == "separation" or (model.converged_ and fraction <= 1)


def test_the_battery_catches_a_fit_that_stops_early():
    def hasty(**options):
        return softmaxlite.Model(**{**options, "tol": 0.1, "solver": "lbfgs", "backend": "packed"})

    fractions = [battery.judge(hasty, *battery.make(seed, quick=True))[1] for seed in range(10)]
    assert max(filter(None, fractions)) > 1


def test_a_faint_signal_in_wide_columns_that_fraction_a_level(lib):
    draw, X, y = random.Random(0), [], []
    for _ in range(300):
        level, signal = draw.gauss(0, 1), [draw.gauss(0, 1) for _ in range(400)]
        X.append([level + 0.03 * x for x in signal])
        y.append(sum(signal[:10]) > sum(signal[10:20]))
    model = lib.Model(1).fit(X, y)
    assert model.converged_ and model.history_[-1].objective == approx(0.63, abs=0.01)
    assert model.score(X, y) > 0.75


@pytest.mark.parametrize("backend", ["lists", "packed"])
def test_descent_that_oscillates_has_not_converged(data, backend):
    wine = read(data / "uci/wine.data", label=1)
    with pytest.warns(softmaxlite.FitWarning, match="learning rate"):
        model = wine.fit(solver="gd", learning_rate=1e-3, backend=backend)
    assert not model.converged_
