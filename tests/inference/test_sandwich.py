import json
import random
from math import isnan, sqrt

import pytest
from pytest import approx
from support import as_csv, flat, problem

from softmaxlite import InputError, sigmoid
from softmaxlite.formats import read
from softmaxlite.inference import summarize
from softmaxlite.inference.distributions import critical_value, two_tails

X, Y = problem(120, 2, 2, noise=3)
IDS = [i % 17 for i in range(120)]


@pytest.mark.parametrize("n", [150, 2500])  # on lists, and in the fast backend
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("clustered", [False, True])
def test_against_statsmodels(n, classes, clustered):
    np, sm = map(pytest.importorskip, ["numpy", "statsmodels.api"])
    rows, y = problem(n, 3, classes, noise=4)
    rows = [[100 + 30 * a, b, c**3] for a, b, c in rows]
    ids = np.arange(n) % 40 if clustered else np.arange(n)
    options = {"cov_type": "cluster", "cov_kwds": {"groups": ids, "use_correction": False}}
    theirs = sm.MNLogit(y, sm.add_constant(np.array(rows))).fit(disp=0, **options)
    units = len(set(ids))
    ours = summarize(rows, y, robust=True, cluster=ids if clustered else None)
    assert flat(ours.se) == approx(flat(theirs.bse.T * sqrt(units / (units - 1))), rel=1e-5)


def test_survey_weights_against_statsmodels():
    np, sm = map(pytest.importorskip, ["numpy", "statsmodels.api"])
    weights = [random.Random(i).uniform(50, 5000) for i in range(120)]
    model = sm.GLM(Y, sm.add_constant(np.array(X)), sm.families.Binomial(), var_weights=weights)
    ours = summarize(X, Y, weights, survey=True)
    assert ours.se[0] == approx(list(model.fit(cov_type="HC0").bse * sqrt(120 / 119)), rel=1e-5)
    assert summarize(X, Y, [x / 1e7 for x in weights], survey=True).se[0] == approx(ours.se[0])
    assert str(ours).startswith("120 rows, robust standard errors, with survey weights")
    with pytest.raises(InputError, match="--survey"):
        summarize(X, Y, weights)


@pytest.mark.parametrize("clustered", [False, True])
def test_counts_are_repeated_rows_and_incomplete_rows_are_left_out(clustered):
    counts = [i % 4 for i in range(120)]
    rows, y, ids = ([x for x, n in zip(xs, counts) for _ in range(n)] for xs in (X, Y, IDS))
    long = summarize(rows, y, robust=True, cluster=ids if clustered else None)
    ids = ["other", *IDS] if clustered else None
    table = summarize([[None, 0], *X], [0, *Y], [5, *counts], robust=True, cluster=ids)
    assert table.se[0] == approx(long.se[0]) and table.n_clusters == (17 if clustered else None)


def test_the_table_says_which_errors_it_shows(cli, write):
    path = write(as_csv([{"a": a, "y": k, "id": i} for (a, _), k, i in zip(X, Y, IDS)]))
    plain, _ = cli("summary", path, "--label", "y")
    assert "model-based standard errors" in plain and "chi2" in plain
    shown, _ = cli("summary", path, "--cluster", "id")
    assert "clustered standard errors (17 clusters)" in shown and "16 degrees" in shown
    assert "chi2" not in shown and isnan(summarize(X, Y, robust=True).lr_p)
    fields = json.loads(cli("summary", path, "--cluster", "id", "--json")[0])
    assert fields["lr_p"] is None and fields["terms"] == ["intercept", "a"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cluster": [1] * 120}, "1 cluster is too few"),
        ({"cluster": IDS[1:]}, "119 items"),
        ({"cluster": [None, *IDS[1:]]}, r"cluster\[0\]"),
        ({"robust": True, "firth": True}, "Firth"),
        ({"survey": True}, "--weights"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(InputError, match=cause):
        summarize(X, Y, **options)


def test_ohio(cli, data):
    def errors(*flags):
        out, _ = cli("summary", data / "stats" / "ohio.csv", "--label", "resp", "--json", *flags)
        return json.loads(out)["se"][0]

    assert errors("--drop", "id", "--robust") == approx([0.082925, 0.052599, 0.123540], abs=1e-6)
    assert errors("--cluster", "id") == approx([0.114347, 0.043919, 0.178148], abs=1e-6)


def test_ohio_in_six_clusters(data):
    children = read(data / "stats/ohio.csv", label="resp")
    rows = [[x["age"], x["smoke"]] for x in children.X]
    result = summarize(rows, children.y, cluster=[x["id"] % 6 for x in children.X])
    assert result.df == 5 and result.p[0][1:] == approx([0.001867, 0.000445], abs=1e-6)


@pytest.mark.parametrize("df", [1, 2, 5, 19, 300, 10**4, 10**7])
def test_t_against_scipy(df):
    t = pytest.importorskip("scipy.stats").t
    values = [0, 1e-9, 0.3, -1, 1.7, 1.75, 1.96, 3, 8, 25, 1e4]
    expected = [2 * t.sf(abs(x), df) for x in values]
    assert [two_tails(x, df) for x in values] == approx(expected, rel=1e-7, abs=0)
    assert critical_value(df) == approx(t.isf(0.025, df), rel=1e-7)


# From R's survey 4.1.1: svyglm(y ~ a + b, design, family = quasibinomial()), with degf(design).
@pytest.mark.parametrize(
    "ids, p, low",
    [
        (None, [0.288646, 0.001126126, 0.0004091039], [-0.6977896, -1.013375, 0.3692205]),
        (IDS, [0.3621559, 0.003686637, 0.001247512], [-0.7959751, -1.033068, 0.3710488]),
    ],
)
def test_against_r(ids, p, low):
    result = summarize(X, Y, [1.5 + i % 7 for i in range(120)], survey=True, cluster=ids)
    assert result.p[0] == approx(p, rel=1e-5)
    assert [ends[0] for ends in result.conf_int[0]] == approx(low, rel=1e-5)


@pytest.mark.parametrize(
    "term, n_clusters",
    [
        (lambda i: i % 2, 2),  # constant in each
        (lambda i: X[i][1], 3),
        (lambda i: i % 12 == 0, 12),  # one cluster is treated
        (lambda i: i % 12 > 0, 12),  # or one is the reference
    ],
)
def test_clusters_that_cannot_support_the_terms(term, n_clusters):
    rows = [[a, term(i)] for i, (a, _) in enumerate(X)]
    with pytest.raises(InputError, match="too few for these terms"):
        summarize(rows, Y, cluster=[i % n_clusters for i in range(120)])


@pytest.mark.parametrize("n_clusters", [10, 20])
def test_no_effect_is_seldom_found(n_clusters):
    """Half of the clusters are treated, to no effect, and each has a rate of its own."""
    draw, n_found = random.Random(0), 0
    ids = [i for i in range(n_clusters) for _ in "ab"]
    for _ in range(1000):
        rates = [sigmoid(draw.gauss(0, 0.7)) for _ in range(n_clusters)]
        ill = [sum(draw.random() < rate for _ in range(30)) for rate in rates]
        counts = [n for k in ill for n in (30 - k, k)]
        result = summarize([[i % 2] for i in ids], [0, 1] * n_clusters, counts, cluster=ids)
        n_found += result.p[0][1] < 0.05
    assert 30 <= n_found <= 100
