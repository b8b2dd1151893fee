import json
import random
from math import isnan, sqrt

import pytest
from pytest import approx
from support import as_csv, flat, problem

from softmaxlite import FitWarning, InputError
from softmaxlite.inference import summarize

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
    with pytest.warns(FitWarning, match="--survey"):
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
    assert "clustered standard errors (17 clusters)" in shown and "under 30 clusters" in shown
    assert "chi2" not in shown and isnan(summarize(X, Y, robust=True).lr_p)
    fields = json.loads(cli("summary", path, "--cluster", "id", "--json")[0])
    assert fields["lr_p"] is None and fields["terms"] == ["intercept", "a"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cluster": [1] * 120}, "only one cluster"),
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
