"""What a summary leaves out, and what it refuses."""

import json
import random

import pytest
from pytest import approx
from support import flat, problem

from softmaxlite import Features, InputError
from softmaxlite.inference import summarize

X, Y = problem(120, 2, 2, noise=3)
RECORDS = [{"a": a, "town": "pqr"[i % 3]} for i, (a, _) in enumerate(X)]


@pytest.mark.parametrize("n", [120, 3000])  # on lists, and in the fast backend
@pytest.mark.parametrize("town", ["a", "z"])  # it would be the reference level, or not
@pytest.mark.parametrize("label", [0, 1])
def test_a_level_that_predicts_is_left_out_with_its_rows(n, town, label):
    rows, y = problem(n, 3, 2, noise=3)
    records = [
        {"a": a, "b": b, "c": 2 * a - b, "town": "pqr"[i % 3]} for i, (a, b, _) in enumerate(rows)
    ]
    extra = [{**record, "town": town} for record in records[:3]]
    result = summarize(records + extra, y + [label] * 3, [1] * n + [2] * 3)
    assert (result.separated, result.n_separated, result.n) == ([f"town={town}"], 6, n)
    assert (result.omitted, result.n_incomplete) == (["c"], 0) and f"town={town}" in str(result)
    plain = summarize([[x["a"], x["b"], x["town"] == "q", x["town"] == "r"] for x in records], y)
    assert flat(result.coef + result.se) == approx(flat(plain.coef + plain.se))
    assert summarize(records[:60] + extra, y[:60] + [label] * 3, firth=True).separated == []


@pytest.mark.parametrize("usual, rare", [(0, 1), (1, 0), (5, 7)])
def test_so_is_an_indicator_and_then_one_that_it_hid(usual, rare):
    rows = [[a, usual, 0] for a, _ in X] + [[0, rare, 1], [1, rare, 0], [0, usual, 1]]
    result = summarize(rows, [*Y, 1, 1, 0], cluster=range(123))
    assert (result.separated, result.n_separated, result.omitted) == (["x1", "x2"], 3, [])
    assert result.coef[0] == approx(summarize([[a] for a, _ in X], Y).coef[0])
    assert result.n_clusters == 120


def test_a_chosen_reference_level_must_have_both_classes():
    with pytest.raises(InputError, match="'town' has no level 'z'"):
        summarize([*RECORDS, {"a": 0, "town": "z"}], [*Y, 1], reference={"town": "z"})


@pytest.mark.parametrize(
    "rows, y, culprit",
    [
        ([*RECORDS, {"a": 0, "town": "z"}], [i // 3 % 3 for i in range(121)], "town=z"),
        ([{**x, "dose": k * i % 4} for i, (x, k) in enumerate(zip(RECORDS, Y))], Y, "dose"),
        ([{**x, "sign": "-+"[k] + "ve"} for x, k in zip(RECORDS, Y)], Y, "sign"),
        ([{"a": a, "b": b} for a, b in X], [int(a > b) for a, b in X], "a, b"),
    ],
)
def test_other_separation_is_an_error_that_counts_the_incomplete_rows(rows, y, culprit):
    gaps = [{**rows[0], "a": None}] * 17
    with pytest.raises(InputError, match=rf"separation: {culprit}.*17 rows.*--firth"):
        summarize(rows + gaps, y + y[:17])


def test_tickets_and_texts_are_left_out_and_cost_no_rows():
    draw = random.Random(0)
    records = [
        {**x, "ticket": f"T{draw.randrange(200)}" if i % 2 else None, "note": f"it was so w{i}"}
        for i, x in enumerate(RECORDS)
    ]
    result = summarize(records, Y)
    assert result.left_out == ["ticket", "note"] and result.coef == summarize(RECORDS, Y).coef
    named = Features(categorical="ticket")
    assert summarize(records, Y, features=named, firth=True).left_out == ["note"]


def test_titanic_as_stata_has_it(cli, data):
    path = data / "tables/titanic-train.csv"
    flags = "--label Survived --use Sex,SibSp --categorical SibSp --json".split()
    result = json.loads(cli("summary", path, *flags)[0])
    assert (result["separated"], result["n"]) == (["SibSp=5", "SibSp=8"], 879)
    assert result["terms"][1:3] == ["Sex=male", "SibSp=1"]
    found = result["coef"][0][1:3] + result["se"][0][1:3]
    assert found == approx([-2.588353, 0.387494, 0.176151, 0.197646], abs=1e-6)


@pytest.mark.parametrize(
    "name, label, n",
    [
        ("titanic-train.csv", "Survived", 712),
        ("telco-churn.csv.gz", "Churn", 7032),
        ("adult-train.csv.gz", "column15", 30088),
    ],
)
def test_ordinary_tables_need_only_their_label(cli, data, name, label, n):
    out, _ = cli("summary", data / "tables" / name, "--label", label)
    assert out.startswith(f"{n:,} rows") and f"{label}: " in out and "intercept" in out
