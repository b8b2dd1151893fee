import pytest
from pytest import approx
from support import Page, documents, problem

from softmaxlite import Features, Model
from softmaxlite.model import fitted_of
from softmaxlite.report import write_report
from softmaxlite.report.shapes import curve_points

ALWAYS = {"Loss curve", "Calibration", "Confusion matrix", "Scores for each class"}


@pytest.mark.parametrize("kind", ["plane", "images", "words", "letters"])
def test_the_page_stands_alone_and_labels_stay_text(tmp_path, kind):
    width, classes = {"plane": (2, 3), "images": (64, 3)}.get(kind, (9, 26))
    X, y = documents(60, 30, 2) if kind == "words" else problem(300, width, classes, noise=4)
    if kind == "images":
        X = [[round(4 * x + 8) for x in row] for row in X]
    y = [["<b>", '"><script>', "a&amp;"][k] if k < 3 else f"c{k}" for k in y]
    model = Model().fit(X, y, feature_names=["<i>", "</svg>"] if kind == "plane" else None)
    write_report(model, X, y, tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert not page.tags & {"script", "b", "i", "link", "img"}
    assert not page.attributes & {"src", "href", "onload"}
    assert {*ALWAYS, "Strongest features", *y, f"{model.score(X, y):.1%}"} <= page.texts
    assert ("Decision regions" in page.texts) == (kind == "plane")
    assert ("Weight images" in page.texts) == (kind == "images")


@pytest.mark.parametrize("classes", [2, 3, 9])
def test_curves_are_drawn_as_the_model_has_them(tmp_path, classes):
    X, y = problem(300, 2, classes, noise=2)
    records = [{"<i>": a**3, "b": b} for a, b in X]
    model = Model(features=Features(curves=True)).fit(records, y)
    write_report(model, records, y, tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert {"Curves", "Decision regions", "<i>"} <= page.texts and "i" not in page.tags

    (points,) = curve_points(fitted_of(model), [0])["b"]
    scores = model.decision_function([{"<i>": 0, "b": x} for x in [None, *dict(points)]])
    median, *others = scores if classes == 2 else [z[0] for z in scores]
    assert len(points) == 6 and [y for _, y in points] == approx([z - median for z in others])


def test_the_command_on_a_constant_column(cli, write, tmp_path):
    rows = write("height,same,y\n1,5,a\n2,5,a\n,5,b\n4,5,b\n")
    cli("train", rows, "-o", tmp_path / "model")
    cli("report", tmp_path / "model", rows, "-o", tmp_path / "page.html")
    assert {*ALWAYS, "height"} <= Page(tmp_path / "page.html").texts
