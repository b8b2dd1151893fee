import re
from html.parser import HTMLParser

import pytest
from support import documents, problem

from softmaxlite import Model
from softmaxlite.report import write_report

ALWAYS = {"Loss curve", "Calibration", "Confusion matrix", "Scores for each class"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        assert not re.search(r"\b(nan|inf)\b", str(attributes))

    def handle_data(self, text):
        self.texts.add(text)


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


def test_the_command_on_a_constant_column(cli, write, tmp_path):
    rows = write("height,same,y\n1,5,a\n2,5,a\n,5,b\n4,5,b\n")
    cli("train", rows, "-o", tmp_path / "model")
    cli("report", tmp_path / "model", rows, "-o", tmp_path / "page.html")
    assert {*ALWAYS, "height"} <= Page(tmp_path / "page.html").texts
