"""A time limit is kept, and wastes no work. The clock is a fake that ticks when it is looked at."""

import warnings
from itertools import count
from math import inf

import pytest
from support import corpus, documents, problem, traced

import softmaxlite
from softmaxlite.fast import split_in_time
from softmaxlite.formats import read
from softmaxlite.inputs import read_samples
from softmaxlite.training import Clock


def ticking(monkeypatch):
    ticks = count()
    monkeypatch.setattr("softmaxlite.training.perf_counter", ticks.__next__)
    return ticks


@pytest.mark.parametrize("solver", ["gd", "newton", "lbfgs"])
@pytest.mark.parametrize("sparse", [False, True])
def test_time_limit_gives_a_model_wherever_it_strikes(monkeypatch, solver, sparse):
    X, y = documents(600, 20, 3) if sparse else problem(600, 4, 3, noise=0.2)
    for limit in [1, 100, 3000, 10_000, 30_000]:
        ticks = ticking(monkeypatch)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = softmaxlite.Model(solver=solver, backend="packed", time_limit=limit).fit(X, y)
        assert model.stop_reason_ == ("time_limit" if caught else "converged")
        assert next(ticks) <= limit + 10
        assert model.classes_ == [0, 1, 2] and len(model.predict(X)) == 600
    assert model.score(X, y) > 0.6 or solver == "gd"  # whose start is random


def test_on_the_reference_backend_time_limit_is_one_more_stop_rule(monkeypatch):
    X, y = problem(100, 4, 3)
    ticking(monkeypatch)
    with pytest.warns(softmaxlite.FitWarning, match="time_limit"):
        limited = softmaxlite.Model(1, time_limit=6).fit(X, y)
    with pytest.warns(softmaxlite.FitWarning, match="max_iter"):
        counted = softmaxlite.Model(1, max_iter=limited.n_iter_).fit(X, y)
    assert limited.n_iter_ > 1 and limited.coef_ == counted.coef_


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
@pytest.mark.parametrize("options", [{"l1_ratio": 0.5}, {"C": inf}, {}], ids=str)
def test_a_deadline_strikes_within_an_iteration_of_any_kind(monkeypatch, solver, options):
    X, y = problem(400, 5, 3, noise=3)
    ticks = ticking(monkeypatch)
    model = softmaxlite.Model(solver=solver, backend="packed", time_limit=1e9, **options)
    needed = model.fit(X[:100], y[:100], validation=(X[100:], y[100:])).history_[-1].seconds
    assert needed > 100 * model.n_iter_  # it looks at the clock often
    for limit in 0.3 * needed, 0.6 * needed, 0.9 * needed:
        began = next(ticks)
        with pytest.warns(softmaxlite.FitWarning, match="time_limit"):
            model.set_params(time_limit=limit).fit(X[:100], y[:100], validation=(X[100:], y[100:]))
        assert next(ticks) - began <= limit


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore:.*time_limit")
@pytest.mark.parametrize("kind", ["texts", "wide", "narrow"])
def test_more_time_is_never_clearly_worse(monkeypatch, lib, kind):
    X, y = {
        "texts": lambda: documents(4500, 1500, 16),
        "wide": lambda: problem(4500, 120, 6),
        "narrow": lambda: problem(10_000, 6, 4),
    }[kind]()
    clock = lib.Model.fit.__globals__["Clock"].__init__.__globals__  # the bundle has its own
    monkeypatch.setitem(clock, "perf_counter", count().__next__)
    scores, model = [], lib.Model(1, time_limit=1000)
    while not scores or model.stop_reason_ == "time_limit":
        model.set_params(time_limit=2 * model.time_limit).fit(X[2000:], y[2000:])
        scores.append(model.score(X[:2000], y[:2000]))
    assert len(set(scores)) > 2 and scores[-1] > 0.6
    assert all(later > earlier - 0.01 for earlier, later in zip(scores, scores[1:]))


@pytest.mark.parametrize("backend", ["auto", "packed"])
@pytest.mark.parametrize("n, period", [(151, 50), *((150 + 7 * i, 30 + i) for i in range(25))])
def test_an_ample_time_limit_changes_nothing_though_a_class_is_rare(backend, n, period):
    X, y = [[i] for i in range(n)], [i % period == 0 for i in range(n)]
    limited, free = (softmaxlite.Model(time_limit=x, backend=backend).fit(X, y) for x in (60, None))
    assert (limited.coef_, limited.intercept_) == (free.coef_, free.intercept_)


def test_nor_on_news_wires_with_rare_topics(data):
    wires = read(data / "text/reuters8-train.tsv.gz", label=1, text=2)
    limited, free = (wires.fit(time_limit=x) for x in (1e6, None))
    assert limited.converged_ and limited.coef_ == free.coef_


@pytest.mark.filterwarnings("ignore:.*time_limit")
def test_text_beside_categories_spends_no_time_on_samples(monkeypatch):
    texts, y = corpus(3000, 8)
    X = [{"text": text, "shop": f"s{i % 7}"} for i, text in enumerate(texts)]
    model = softmaxlite.Model(features=softmaxlite.Features(text="text"))
    converged = model.fit(X[600:], y[600:]).score(X[:600], y[:600])
    ticking(monkeypatch)
    calls = traced(lambda: model.set_params(time_limit=13_000).fit(X[600:], y[600:]))
    assert model.stop_reason_ == "time_limit" and ("fast.samples", "growing_samples") not in calls
    assert model.score(X[:600], y[:600]) > converged - 0.02


def test_a_slow_start_leaves_time_to_split_some_texts():
    texts, y = corpus(300, 2)
    clock = Clock(100)
    clock.began -= 50
    samples = read_samples(texts, y).fit_encoder()
    assert split_in_time(samples, clock).n == len(texts)


@pytest.mark.filterwarnings("ignore:.*time_limit")
def test_no_cut_among_the_samples_is_clearly_worse(monkeypatch):
    X, y = problem(3400, 150, 6, noise=3)
    X = [bytes(round(60 * x + 128) for x in row) for row in X]
    ticking(monkeypatch)
    scores = []
    for limit in range(1000, 4000, 150):
        model = softmaxlite.Model(time_limit=limit).fit(X[1000:], y[1000:])
        scores.append(model.score(X[:1000], y[:1000]))
    assert len(set(scores)) > 3
    assert all(score > max(scores[: i + 1]) - 0.015 for i, score in enumerate(scores))
