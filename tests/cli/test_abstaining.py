import csv
import json

import pytest
from pytest import approx
from support import Page, as_csv, problem

from softmaxlite import Model

X, NUMBERS = problem(150, 3, 4, noise=2)
Y = [["=a", "b", "c", "d"][k] for k in NUMBERS]
WEIGHTS = [1 + i % 3 for i in range(150)]


@pytest.fixture
def files(cli, write, tmp_path):
    path = write(as_csv([dict(zip("uvwny", [*x, n, y])) for x, n, y in zip(X, WEIGHTS, Y)]))
    cli("train", path, "--drop", "n", "-o", tmp_path / "m")
    model = Model.load(tmp_path / "m")
    ranks = [sorted(zip(p, model.classes_), reverse=True) for p in model.predict_proba(X)]
    return tmp_path / "m", path, ranks


@pytest.mark.parametrize(("top", "n_shown"), [(1, 1), (3, 3), (9, 4)])
def test_top(cli, files, top, n_shown):
    *paths, ranks = files
    header, *rows = csv.reader(cli("predict", *paths, "--top", top)[0].splitlines())
    titles = "answer,probability,answer 2,probability 2,answer 3,probability 3".split(",")
    assert header[:6] == titles[: 2 * n_shown] and len(header) == 2 * n_shown
    for row, ranked in zip(rows, ranks):
        assert row[::2] == [x.replace("=", "'=") for _, x in ranked[:n_shown]]
        assert list(map(float, row[1::2])) == approx([p for p, _ in ranked[:n_shown]])


def test_coverage(cli, files, tmp_path):
    *paths, ranks = files
    expected = [label if p >= 0.65 else "?" for (p, label), *_ in ranks]
    assert cli("predict", *paths, "--min-probability", 0.65)[0].split() == expected
    answered = [(x == y, n) for x, y, n in zip(expected, Y, WEIGHTS) if x != "?"]
    total = sum(n for _, n in answered)
    truth = [total / sum(WEIGHTS), sum(n for right, n in answered if right) / total]
    flags = "--min-probability", 0.65, "--weights", "n"
    result = json.loads(cli("evaluate", *paths, *flags, "--json")[0])
    assert [result["coverage"], result["covered_accuracy"]] == approx(truth) and truth[0] < 1
    assert result["coverages"][0] == approx([0, 1, result["accuracy"]])
    assert f"coverage {truth[0]:.1%}" in cli("evaluate", *paths, *flags)[0]
    nothing = json.loads(cli("evaluate", *paths, "--min-probability", 1, "--json")[0])
    assert (nothing["coverage"], nothing["covered_accuracy"]) == (0, None)
    cli("report", *paths, "-o", tmp_path / "r.html")
    assert "Coverage and accuracy" in Page(tmp_path / "r.html").texts


@pytest.mark.parametrize("flags", [["--top", 0], ["--min-probability", 70]])
def test_bad_flags(cli, files, flags, capsys):
    with pytest.raises(SystemExit):
        cli("predict", *files[:2], *flags)
    assert flags[0] in capsys.readouterr().err
