"""Curves and interactions, against terms that NumPy builds and scikit-learn fits."""

import random

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from support import flat, problem

from softmaxlite import Features, Model
from softmaxlite.records.curves import knots


def test_knots_are_quantiles():
    values = [random.Random(i).lognormvariate(0, 2) for i in range(1001)]
    expected = np.quantile(values, np.linspace(0.02, 0.98, 6), method="inverted_cdf")
    assert knots(dict.fromkeys(values, 1.0)) == list(expected)


def test_the_fit_is_scikit_learns_on_the_same_terms(lib):
    X, y = problem(101, 2, 3, noise=3)
    jobs = [["cook", "clerk"][i % 2] for i in range(101)]
    records = [{"a": a, "b": b, "job": job} for (a, b), job in zip(X, jobs)]
    features = lib.Features(curves=True, interactions=[("a", "b"), ("b", "job")])
    model = lib.Model(standardize=False, tol=1e-12, features=features).fit(records, y)

    def curve(x):
        at = np.quantile(x, np.linspace(0.02, 0.98, 6), method="inverted_cdf")
        terms = np.array([x, *(np.interp(x, ends, [0, 1]) for ends in zip(at, at[1:]))])
        return terms - np.median(terms, axis=1, keepdims=True)

    a, b = map(curve, np.array(X).T)
    job = [np.array(jobs) == level for level in ("cook", "clerk")]
    products = [u * v for left, right in ((a, b), (b, job)) for u in left for v in right]
    terms = np.array([*a, *b, *job, *products]).T
    peer = LogisticRegression(tol=1e-12, max_iter=10_000).fit(terms, y)
    assert flat(model.predict_proba(records)) == approx(flat(peer.predict_proba(terms)), abs=1e-4)


@pytest.mark.parametrize(
    "options, rule",
    [
        ({"curves": True}, lambda a, b: a * a + b * b < 2.5),
        ({"interactions": "x0:x1"}, lambda a, b: a * b > 0),
    ],
)
def test_borders_that_no_line_can_draw(options, rule):
    X, _ = problem(1200, 2, 2)
    y = [rule(*x) for x in X]
    assert Model().fit(X[:900], y[:900]).score(X[900:], y[900:]) < 0.65
    assert Model(features=Features(**options)).fit(X[:900], y[:900]).score(X[900:], y[900:]) > 0.93


def test_units_and_offsets_change_nothing():
    X, y = problem(200, 2, 2, noise=3)
    moved = [[1000 * a + 1.7e9, b / 50 - 3] for a, b in X]
    model = Model(features=Features(curves=True, interactions="x0:x1"), tol=1e-12)
    expected = approx(flat(model.fit(X, y).predict_proba(X)), abs=1e-5)
    assert flat(model.fit(moved, y).predict_proba(moved)) == expected


def test_a_weight_counts_as_repeated_rows():
    X, y = problem(60, 2, 2, noise=3)
    counts = [i % 4 for i in range(60)]
    model = Model(features=Features(curves=True, interactions="x0:x1"))
    expected = approx(flat(model.fit(X, y, counts).predict_proba(X)), abs=1e-6)
    places = [i for i, count in enumerate(counts) for _ in range(count)]
    model.fit([X[i] for i in places], [y[i] for i in places])
    assert flat(model.predict_proba(X)) == expected


def test_a_column_of_two_values_needs_no_curve():
    model = Model(features=Features(curves=True)).fit([[0, 1], [1, 2], [1, 4]], [0, 1, 1])
    assert model.terms_ == ["x0", "x1", "x1[1..2]", "x1[2..4]"]
