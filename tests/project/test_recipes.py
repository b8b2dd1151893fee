"""The docs' commands that start from a user's own files, on files that are made here."""

import csv
import gzip
import random
import re
import struct
import sys
from datetime import date, timedelta

import pytest
from support import as_csv, blocks, corpus, defined, problem, run, shell

from softmaxlite import Model, sigmoid


@pytest.fixture
def follow(tmp_path):
    def follow(heading, page="docs/recipes.md", **files):
        for name, records in files.items():
            (tmp_path / f"{name}.csv").write_text(as_csv(records))
        [script] = blocks(page, "console", heading)
        return shell(script, tmp_path)

    return follow


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_readmes_tour(follow, tmp_path):
    X, y = problem(120, 2, 2, noise=3)
    rows = [{"id": i, "age": a, "debt": b, "paid": y[i]} for i, (a, b) in enumerate(X)]
    shown = follow("", "README.md", loans=rows[:60], held=rows[60:90], new=rows[90:])
    assert "id,answer,reason 1" in shown and "odds ratio" in shown
    assert "ROC curve" in (tmp_path / "report.html").read_text("utf-8")
    answers = Model.load(tmp_path / "model.json").predict(rows)
    assert list(map(defined(tmp_path / "predictor.py")["predict"], rows)) == answers


def test_a_stream_and_its_update(follow, tmp_path):
    X, y = problem(400, 2, 2, noise=0.1)
    rows = [{"a": a, "b": b, "clicked": label} for (a, b), label in zip(X, y)]
    follow("", "docs/online.md", clicks=rows[:1], today=rows[1:300])
    assert Model.load(tmp_path / "model.json").score(rows[300:], list(map(str, y[300:]))) > 0.9


def test_idx_files(follow, tmp_path):
    images = struct.pack(">4B3I", 0, 0, 8, 3, 2, 1, 2) + bytes([255, 0, 0, 255])
    labels = struct.pack(">4BI", 0, 0, 8, 1, 2) + bytes([7, 3])
    (tmp_path / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(images))
    (tmp_path / "train-labels-idx1-ubyte.gz").write_bytes(gzip.compress(labels))
    follow("IDX", "docs/formats.md")
    assert list(map(int, Model.load(tmp_path / "digits.json").predict([[200, 9], [9, 200]]))) == [
        7,
        3,
    ]


def test_churn(follow, tmp_path):
    X, y = problem(150, 2, 2)
    rows = [
        {"customerID": f"c-{i}", "tenure": a, "plan": "uv"[b > 0], "Churn": ["No", "Yes"][y[i]]}
        for i, (a, b) in enumerate(X)
    ]
    assert "AUC" in follow("From a churn", churn=rows[:50], held=rows[50:100], current=rows[100:])
    scored = read_csv(tmp_path / "scored.csv")
    assert [*scored[0]][:5] == ["customerID", "answer", "No", "Yes", "reason 1"]
    assert len(scored) == 50 and all("(" in row["reason 1"] for row in scored)
    assert all((row["answer"] == "Yes") == (float(row["Yes"]) >= 0.3) for row in scored)


def test_credit(follow, tmp_path):
    draw, loans = random.Random(0), []
    for i in range(700):
        debt, issued = round(draw.gauss(0, 1), 2), date(2020, 1, 1) + timedelta(i)
        outcome = "bad" if draw.random() < sigmoid(1.5 * debt - 3) else "good"
        loans.append({"id": f"L{i}", "issued": str(issued), "debt": debt, "outcome": outcome})
    assert "best" in follow("A credit model", loans=loans[:600], applications=loans[600:])
    model, exported = Model.load(tmp_path / "credit.json"), defined(tmp_path / "credit.py")
    bad = [p for p, _ in model.predict_proba(loans[600:])]
    expected = ["bad" if p >= 0.03 else "good" for p in bad]
    assert any(0.03 < p < 0.5 for p in bad) and "good" in expected
    assert [row["answer"] for row in read_csv(tmp_path / "decisions.csv")] == expected
    assert list(map(exported["predict"], loans[600:])) == expected


def test_routing(follow, tmp_path):
    texts, teams = corpus(600, 4, vocabulary=60)
    rows = [{"text": text, "team": f"t{team}"} for text, team in zip(texts, teams)]
    new = [{"id": i, "text": row["text"]} for i, row in enumerate(rows[400:])]
    shown = follow("Ticket routing", tickets=rows[:400], held=rows[400:], new=new)
    routed = read_csv(tmp_path / "routed.csv")
    coverage = sum(row["answer"] != "?" for row in routed) / len(routed)
    assert 0 < coverage < 1 and f"coverage {coverage:.1%}" in shown and "answer 3" in routed[0]


def test_embeddings(tmp_path):
    np = pytest.importorskip("numpy")
    X, y = map(np.array, problem(400, 100, 3, noise=25))
    arrays = {"X_train": X[:200], "y_train": y[:200], "X_test": X[200:], "y_test": y[200:]}
    np.savez(tmp_path / "embeddings.npz", **arrays)
    [script] = blocks("docs/recipes.md", "python", "A classifier on embeddings")
    assert "coverage" in run(sys.executable, "-c", script, cwd=tmp_path)
    loss = Model.load(tmp_path / "embeddings.json").loss(X[200:], y[200:])
    assert loss < 0.8 * Model(1).fit(X[:200], y[:200]).loss(X[200:], y[200:])


def test_odds_ratios(follow):
    draw, visits = random.Random(0), []
    for child in range(60):
        frailty = draw.gauss(0, 2)
        for age in range(7, 11):
            wheeze = int(draw.random() < sigmoid(frailty))
            visits.append({"id": child, "age": age, "smoke": child % 2, "wheeze": wheeze})
    shown = follow("Odds ratios", visits=visits)
    assert "clustered standard errors (60 clusters)" in shown and "AUC" in shown
    assert re.findall(r"(?m)^(intercept|id|age|smoke) ", shown) == ["intercept", "age", "smoke"]
