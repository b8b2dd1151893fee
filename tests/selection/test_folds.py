import json
import random
from datetime import date, timedelta

import pytest
from pytest import approx
from support import as_csv, problem

from softmaxlite import Features, FitWarning, InputError, Model
from softmaxlite.metrics import roc_auc_score
from softmaxlite.selection import choose_C, cross_val_score, forward_folds

X, Y = problem(60, 2, 2, noise=2)
GROUPS = [i // 4 for i in range(60)]


def held_rows(cv, y=Y, **options):
    """The row numbers that each fold tests on."""
    found = []

    def scorer(_model, rows, _labels):
        found.append([int(row[0]) for row in rows])
        return 0

    cross_val_score(Model(), [[i] for i in range(len(y))], y, cv=cv, scoring=scorer, **options)
    return found


@pytest.mark.parametrize("backend", ["lists", "packed"])
def test_a_table_of_counts_gives_what_its_repeated_rows_give(backend):
    rows, y, counts = [{"g": g} for g in "aabbcc"], [0, 1] * 3, [90, 10, 50, 50, 10, 90]
    repeated = [[x for x, n in zip(column, counts) for _ in range(n)] for column in (rows, y)]
    model = Model(backend=backend, tol=1e-12)
    table, long = choose_C(model, rows, y, counts, Cs=[1]), choose_C(model, *repeated, Cs=[1])
    assert (table.loss, table.accuracy, table.auc) == approx((long.loss, long.accuracy, long.auc))
    assert (table.accuracy, table.auc) == approx((0.75, 0.85), abs=0.04)
    scores = cross_val_score(model, rows, y, sample_weight=counts)
    assert scores == approx(cross_val_score(model, *repeated))
    huge = choose_C(model, rows, y, [n * 10**9 + 1 for n in counts], Cs=[1])
    assert huge.auc == approx(0.856, abs=0.005)


def test_groups_are_held_out_whole_and_the_classes_are_spread():
    y = [int(group < 5) for group in GROUPS]
    folds = held_rows(5, y, groups=GROUPS)
    assert sorted(i for fold in folds for i in fold) == list(range(60))
    for fold in folds:
        assert len({GROUPS[i] for i in fold}) == 3 and sum(y[i] for i in fold) == 4


def test_groups_and_splits_count_rows_of_no_weight_too():
    weights = [float(i % 5 > 0) for i in range(60)]
    kept = [i for i in range(60) if weights[i]]
    rows, y, groups = ([column[i] for i in kept] for column in (X, Y, GROUPS))
    expected = cross_val_score(Model(), rows, y, groups=groups)
    assert cross_val_score(Model(), X, Y, groups=GROUPS, sample_weight=weights) == expected


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss", "roc_auc"])
@pytest.mark.parametrize("splitter", ["GroupKFold", "TimeSeriesSplit", "StratifiedKFold"])
def test_splitters_and_scorers_agree_with_scikit_learn(splitter, scoring):
    np, selection = map(pytest.importorskip, ["numpy", "sklearn.model_selection"])
    from sklearn.metrics import get_scorer

    data, cv = (Model(), np.array(X), np.array(Y)), getattr(selection, splitter)(3)
    options = {"cv": cv, "groups": GROUPS if splitter == "GroupKFold" else None}
    expected = list(selection.cross_val_score(*data, scoring=scoring, **options))
    assert cross_val_score(*data, scoring=scoring, **options) == approx(expected)
    assert cross_val_score(*data, scoring=get_scorer(scoring), **options) == approx(expected)


def test_a_scorer_gets_rows_in_the_callers_form():
    pd, sparse, pa = map(pytest.importorskip, ["pandas", "scipy.sparse", "pyarrow"])
    frame = pd.DataFrame(X, columns=["a", "b"], index=range(60, 0, -1))
    records = frame.to_dict("records")
    for rows in frame, sparse.csr_matrix(X), pa.table(frame.to_dict("list")), records:

        def scorer(model, held, y, rows=rows):
            assert type(held) is type(rows)
            return model.score(held, y)

        labels = pd.Series(Y, index=frame.index)
        assert cross_val_score(Model(), rows, labels, scoring=scorer) == cross_val_score(
            Model(), X, Y
        )


def test_own_splits_with_raw_records_weights_and_a_threshold():
    records = [{"a": f"${a + 3:.2f}", "b": "uv"[b > 0]} for a, b in X]
    weights = [0.5 + i % 3 for i in range(60)]
    model = Model(features=Features(), threshold=0.2)
    options = {"cv": [(range(40), range(40, 60))], "sample_weight": weights}
    scores = [
        cross_val_score(model, iter(records), iter(Y), scoring=scoring, **options)[0]
        for scoring in ("accuracy", Model.score, "roc_auc")
    ]
    model.fit(records[:40], Y[:40], weights[:40])
    accuracy = model.score(records[40:], Y[40:], weights[40:])
    auc = roc_auc_score(Y[40:], model.predict_proba(records[40:]), sample_weight=weights[40:])
    assert scores == approx([accuracy, accuracy, auc])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": [0, 1] * 30}, "number of groups, which is 2"),
        ({"groups": GROUPS[1:]}, "groups has 59"),
        ({"groups": [None, *GROUPS[1:]]}, r"groups\[0\]"),
        ({"groups": [float("nan"), *GROUPS[1:]]}, r"groups\[0\]"),
        ({"groups": Y, "cv": 2}, "one class alone"),
        ({"cv": []}, "empty"),
        ({"cv": [(range(60), [])]}, "fold 1 is empty"),
        ({"cv": [([], range(60))]}, "fold 1 is empty"),
        ({"cv": [(range(31), range(30, 60))]}, "overlaps.*row 30"),
        ({"cv": [(range(30), range(30, 60))], "groups": GROUPS}, "overlaps.*group 7"),
        ({"cv": [(range(30), [60])]}, "row numbers"),
        ({"cv": [(range(30), [-1])]}, "row numbers"),
        ({"cv": [([True] * 60, [False] * 60)]}, "row numbers"),
        ({"cv": [0, 1]}, "pair"),
        ({"cv": "5"}, "cannot make"),
        ({"scoring": "f1"}, "scorer"),
        ({"cv": [(range(59), [59])], "scoring": "roc_auc"}, "no AUC"),
    ],
)
def test_bad_folds(options, cause):
    with pytest.raises(InputError, match=cause):
        cross_val_score(Model(), X, Y, **options)


def test_a_class_that_a_fold_never_saw_counts_as_wrong():
    rows, y = [[0], [1], [8], [9], [0], [9], [20]], list("aabbabc")
    with pytest.warns(FitWarning, match="never saw 'c'"):
        assert cross_val_score(Model(), rows, y, cv=[(range(4), [4, 5, 6])]) == [2 / 3]


@pytest.mark.parametrize("seed", range(30))
def test_each_forward_test_lies_strictly_after_its_training(seed):
    draw = random.Random(seed)
    times = [*range(6), *(int(12 * draw.random() ** 4) for _ in range(draw.randrange(80)))]
    draw.shuffle(times)
    folds = forward_folds(times)
    assert len(folds) == 5 and sorted(folds[-1][0] + folds[-1][1]) == list(range(len(times)))
    for (train, test), (later, _) in zip(folds, [*folds[1:], (range(len(times)), ())]):
        assert max(times[i] for i in train) < min(times[i] for i in test)
        assert sorted(train + test) == list(later)


@pytest.mark.parametrize(
    "spell",
    [
        lambda k: str(k * 4),
        lambda k: date(2023, 11, 1) + timedelta(20 * k),
        lambda k: f"{date(2023, 11, 15) + timedelta(20 * k):%d/%m/%Y}",
        lambda k: f"{2020 + k // 4}Q{k % 4 + 1}",
    ],
)
def test_times_as_people_write_them(spell):
    order = [i * 5 % 12 for i in range(12)]
    assert forward_folds(map(spell, order)) == forward_folds(order)
    assert [len(test) for _, test in forward_folds(order)] == [2] * 5


@pytest.mark.parametrize(
    "times",
    [[1, 1, 2], [1, None, 2, 3], ["May", "June", "July"], ["1", "2", "NA", "4"], [1, 2, ()]],
)
def test_bad_times(times):
    with pytest.raises(InputError, match="times"):
        forward_folds(times, 2)


@pytest.mark.parametrize(
    "times",
    [
        "2020-01-01T10:00+09:00,2020-01-01T05:00+00:00,2020-01-01T03:00-05:00,2020-01-01T12:00Z",
        "2020-01-02 00:10 +0530,2020-01-01 18:50 UTC,2020-01-01 15:30-03:30,2020-01-01 19:10 GMT",
        "2020-01-01 10:00:00,2020-01-01 10:00:00.1,2020-01-01 10:00:00.15,2020-01-01 10:00:00.2",
        "1/13/2020,1/13/2020 9:00:00.5 AM,1/13/2020 1:00 PM,1/14/2020 12:30 AM",
    ],
)
def test_offsets_and_fractions_of_a_second_count(times):
    expected = [([3], [2]), ([2, 3], [1]), ([1, 2, 3], [0])]
    assert forward_folds(times.split(",")[::-1], 3) == expected


@pytest.mark.parametrize("zones", [("EST", "PST"), ("", "+01:00")])
def test_times_on_clocks_that_cannot_be_compared(zones):
    with pytest.raises(InputError, match="offset"):
        forward_folds([f"2020-01-0{day} 10:00 {zones[day % 2]}" for day in range(1, 5)], 2)


def test_a_fold_may_test_only_classes_that_it_never_saw():
    rows, y = [*X, [9, 9], [8, 8]], [*Y, 2, 2]
    known, unseen = (range(40), range(40, 60)), (range(60), [60, 61])
    alone = choose_C(Model(), rows, y, Cs=[1], cv=[known])
    with pytest.warns(FitWarning, match="count as wrong"):
        both = choose_C(Model(), rows, y, Cs=[1], cv=[known, unseen])
        assert cross_val_score(Model(), rows, y, cv=[known, unseen])[1] == 0
        with pytest.raises(InputError, match="no fold"):
            choose_C(Model(), rows, y, Cs=[1], cv=[unseen])
    assert (both.loss, both.accuracy) == approx((alone.loss, alone.accuracy * 20 / 22))


def test_the_flags(cli, write):
    draw, rows = random.Random(0), []
    for i in range(240):
        rows.append({"day": i, "x": draw.random(), "y": i * 7 // 40 % 3 % 2, "id": f"p{i // 8}"})
    rows[3]["y"] = "?"
    for content in as_csv(rows), "\n".join(map(json.dumps, rows)):
        path = write(content)

        def auc(*flags, path=path):
            return json.loads(cli("cv", path, "--C", 1, "--json", *flags)[0])["auc"]

        assert auc("--label", "y") > 0.68 and auc("--groups", "id") < 0.6
        assert auc("--label", "y", "--ordered-by", "day") < 0.65
        assert auc("--groups", "id", "--ordered-by", "day") < 0.65
    rows[5]["id"] = ""
    assert "line 7 (id)" in cli("cv", write(as_csv(rows)), "--groups", "id", status=2)[1]
    assert "no column 'who'" in cli("cv", path, "--groups", "who", status=2)[1]


def test_the_published_cases(cli, data):
    def result(name, *flags):
        return json.loads(cli("cv", data / "stats" / name, "--C", 1, "--json", *flags)[0])

    ohio = "ohio.csv", "--label", "resp", "--categorical", "id"
    assert result(*ohio)["auc"] > 0.7 and result(*ohio, "--groups", "id")["auc"] == approx(
        0.55, abs=0.03
    )
    berkeley = result("ucb-admissions.csv", "--label", "Admit", "--drop", 1, "--weights", "Freq")
    assert berkeley["accuracy"] == approx(0.71, abs=0.01)
