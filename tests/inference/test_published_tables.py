"""`summary` on counts, with reference levels, redundant terms and Firth's correction."""

import json
from math import exp

import pytest
from pytest import approx
from support import flat, problem

from softmaxlite import Features, InputError
from softmaxlite.inference import summarize


@pytest.fixture
def summary(cli, data):
    def summary(name, *flags):
        found = json.loads(cli("summary", data / name, *flags, "--json")[0])
        return found, dict(zip(found["terms"], zip(found["coef"][0], found["se"][0])))

    return summary


# The values in the next three tests are statsmodels's.


def test_berkeleys_admissions(summary):
    flags = "--label Admit --weights Freq --drop rownames --base Rejected".split()
    found, terms = summary("stats/ucb-admissions.csv", *flags)
    assert found["n"] == 4526 and found["loglik"] == approx(-2593.744247, abs=1e-6)
    assert terms["Gender=Male"] == approx((-0.099870, 0.080846), abs=1e-6)
    interval = found["odds_ratio_conf_int"][0][found["terms"].index("Gender=Male")]
    assert interval == approx([0.772343, 1.060336], abs=1e-6)


def test_birth_weights(summary):
    flags = "--label low --drop rownames,ptl,ht,ui,ftv,bwt --reference race=3".split()
    found, terms = summary("stats/birthwt.csv", *flags, "--interactions", "smoke:lwt")
    assert found["loglik"] == approx(-106.831999, abs=1e-6)
    assert terms["race=1"] == approx((-0.86140, 0.42225), abs=1e-5)
    assert terms["smoke:lwt"] == approx((0.01206, 0.01282), abs=1e-5)


def test_churn_in_one_run(summary):
    found, _ = summary("tables/telco-churn.csv.gz", "--drop", "customerID")
    assert (found["n"], len(found["omitted"]), len(found["terms"]) - 1) == (7032, 7, 23)
    assert found["loglik"] == approx(-2913.136182, abs=1e-6)


def test_redundant_terms_change_nothing_and_are_named():
    X, y = problem(80, 2, 3, noise=3)
    found = summarize([[a, 5, b, 1e9 + a - 2 * b] for a, b in [map(round, x) for x in X]], y)
    plain = summarize([list(map(round, x)) for x in X], y)
    assert found.omitted == ["x1", "x3"] and found.terms == ["intercept", "x0", "x2"]
    assert flat(found.se) == approx(flat(plain.se)) and "x3" in str(found)
    ends = flat(flat(found.conf_int))
    assert flat(flat(found.odds_ratio_conf_int)) == approx(list(map(exp, ends)))


@pytest.mark.parametrize("features", [None, Features(interactions="g:x")])
def test_a_reference_level_changes_the_terms_and_not_the_fit(features):
    X, y = problem(200, 2, 2, noise=3)
    rows = [{"g": "123"[round(a) % 3], "x": b} for a, b in X]
    first, third = (summarize(rows, y, features=features, reference={"g": x}) for x in ("1", 3))
    assert third.loglik == approx(first.loglik) and not [x for x in third.terms if "g=3" in x]
    coef = [dict(zip(x.terms, x.coef[0])) for x in (first, third)]
    assert coef[1]["g=1"] == approx(-coef[0]["g=3"]) and not third.omitted
    for wrong in {"g": "4"}, {"other": "1"}:
        with pytest.raises(InputError, match=r"level|column"):
            summarize(rows, y, features=features, reference=wrong)


def test_firth_on_a_table_adds_a_half_to_each_count():
    X, y, counts = [[0], [1], [1]], [*"aab"], [5, 3, 2]
    with pytest.raises(InputError, match="--firth"):
        summarize(X, y, counts)
    found = summarize(X, y, counts, firth=True)
    assert found.coef[0] == approx([-2.397895, 2.061423], abs=1e-6) and "Wald" in str(found)


# From R: brglm2 0.9.2 (Kosmidis), with type = "AS_mean". logistf 1.26.1 (Heinze and others) gives
# the same binary estimates, to every digit here.
FIRTH_X = [[i, i * i % 7] for i in range(24)]
FIRTH_COUNTS = [1 + i % 3 for i in range(24)]


def test_firth_for_two_classes_equals_rs():
    found = summarize(FIRTH_X, [u + v > 14 for u, v in FIRTH_X], FIRTH_COUNTS, firth=True)
    assert found.coef == [approx([-15.7984353556, 0.9599084815, 1.4074705816])]
    assert found.se == [approx([5.6896505050, 0.3703979661, 0.7222636931])]
    assert found.loglik == approx(-2.172233065)


def test_firth_for_three_classes_equals_rs():
    y = ["a" if u < 8 else "bc"[(u + v) % 2] for u, v in FIRTH_X]
    found = summarize(FIRTH_X, y, FIRTH_COUNTS, firth=True)
    assert found.coef[0] == approx([-17.06883923, 2.169988189, 0.9830666861])
    assert found.coef[1] == approx([-18.48879869, 2.283712959, 1.0877367757])
    assert found.se[0] == approx([9.805268033, 1.263850052, 0.9783973330])
    assert found.se[1] == approx([9.846251478, 1.265351620, 0.9887775838])
