"""The summary against closed forms, Stata, R and statsmodels."""

import csv
import json
from math import log, nan, sqrt

import pytest
from pytest import approx
from support import B_X, B_Y, flat, problem

from softmaxlite import InputError
from softmaxlite.inference import summarize


def test_a_two_by_two_table_has_woolfs_standard_error():
    result = summarize([*B_X, [nan]], [*B_Y, "a"])
    assert result.coef == [approx([log(1 / 3), log(9)])] and result.odds_ratio[0][1] == approx(9)
    assert result.se == [approx([sqrt(1 / 3 + 1), sqrt(1 / 3 + 1 + 1 + 1 / 3)])]
    assert (result.n, result.n_incomplete, result.loglik_null) == (8, 1, approx(8 * log(0.5)))
    assert summarize(B_X, B_Y, base="b").coef == [approx([log(3), -log(9)])]


@pytest.fixture
def published(data):
    return json.loads((data / "stats/published.json").read_text())


def assert_tables_match(ours, theirs, names):
    for name in names:
        order = [ours["terms"].index(term) for term in theirs["terms"]]
        assert [row[j] for row in ours[name] for j in order] == approx(
            flat(theirs[name]), rel=1e-6, abs=theirs["suggested_abs_tolerance"]
        )


def test_stata_on_the_election_study(data, published):
    theirs = published["anes96"]
    with open(data / "stats/anes96.csv") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quotechar="'"))
    names = theirs["terms"][:-1]
    X = [[log(float(x["popul"]) + 0.1), *(float(x[name]) for name in names[1:])] for x in rows]
    ours = summarize(X, [x["PID"] for x in rows], feature_names=names)._asdict()
    assert_tables_match(ours, theirs, ["coef", "se", "z", "p"])
    intervals = flat(flat([*row[1:], row[0]] for row in ours["conf_int"]))
    assert intervals == approx(flat(flat(theirs["conf_int_95"])), rel=1e-6, abs=1e-6)
    for name in "loglik", "loglik_null", "lr_chi2", "pseudo_r2", "aic", "bic":
        assert ours[name] == approx(theirs[name], rel=1e-6)


def test_r_on_admissions(data, published, cli):
    theirs = published["ucla_binary"]
    command = ["summary", data / "stats/binary.csv", "--label", "admit", "--categorical", "rank"]
    ours = json.loads(cli(*command, "--json")[0])
    assert_tables_match(ours, theirs, ["coef", "se"])
    assert [-2 * ours["loglik"], ours["aic"]] == approx(
        [theirs["deviance"], theirs["aic"]], abs=5e-3
    )
    assert "1 against 0" in cli(*command)[0]


def test_statsmodels():
    api = pytest.importorskip("statsmodels.api")
    X, y = problem(200, 3, 4, noise=4)
    ours, theirs = summarize(X, y), api.MNLogit(y, api.add_constant(X)).fit(disp=False)
    for a, b in (ours.coef, theirs.params), (ours.se, theirs.bse), (ours.p, theirs.pvalues):
        assert flat(a) == approx(flat(b.T), rel=1e-6)
    assert [ours.lr_p, ours.bic] == approx([theirs.llr_pvalue, theirs.bic], rel=1e-4)


@pytest.mark.parametrize(
    "X, y, message",
    [
        ([[3, 5] for _ in B_X], B_Y, "no column varies"),
        ([[1, -2], [0, -1], [1, 1], [0, 2]], list("aabb"), "separation: v .*--firth"),
    ],
)
def test_a_refusal_names_the_columns(X, y, message):
    with pytest.raises(InputError, match=message):
        summarize(X, y, feature_names=["u", "v"])


def test_the_table_shows_a_small_unit_and_has_distinct_headings():
    result = summarize([[1e7 * x] for [x] in B_X], B_Y)
    *_, headings, _, money = str(result).split("\n\n")[1].splitlines()
    titles = [title.strip() for title in headings.split("  ") if title.strip()]
    assert len(set(titles)) == len(titles) == len(money.split())
    assert log(float(money.split()[titles.index("odds ratio")])) == approx(log(9) / 1e7, rel=1e-3)


def test_a_categorical_label_has_its_own_order():
    pd = pytest.importorskip("pandas")
    X, y = problem(90, 1, 3, noise=4)
    order = ["low", "mid", "high"]
    grade = pd.Series(pd.Categorical([order[k] for k in y], ["none", *order]), name="grade")
    frame = pd.DataFrame({"x": flat(X), "grade": grade})
    for result in summarize(X, grade), summarize(frame, "grade"):
        assert [result.label, result.base, *result.classes] == ["grade", *order]
        assert flat(result.coef) == approx(flat(summarize(X, y).coef))
