"""Draws the tutorial's pictures with the library's charts: python docs/pictures/draw.py"""

import doctest
import random
from math import inf
from pathlib import Path

from softmaxlite import Model, sigmoid
from softmaxlite.report import charts, regions


def tutorial_split():
    """The training and test sets, from the very lines of the tutorial that make them."""
    text = (Path(__file__).parent.parent / "tutorial.md").read_text("utf-8")
    section = text[text.index("### Training and test sets") : text.index(">>> for C in")]
    names = {"sigmoid": sigmoid}
    for example in doctest.DocTestParser().get_examples(section):
        exec(example.source, names)
    return names["train"], names["test"]


def pictures():
    steps = [i / 10 for i in range(-60, 61)]
    yield "sigmoid", charts.curves({"": [(z, sigmoid(z)) for z in steps]}, "score", "probability")

    draw, centres = random.Random(1), {"cat": (0, 0), "dog": (3, 1), "hen": (1, 3)}
    y = list(centres) * 30
    X = [[draw.gauss(centre, 1) for centre in centres[label]] for label in y]
    model = Model(C=1).fit(X, y)
    planes = [[*w, b] for w, b in zip(model.coef_, model.intercept_)]
    numbers = list(map(model.classes_.index, y))
    axes = regions.axes_for(X)
    found = regions.straight_regions(axes, planes)
    yield "regions", regions.draw(axes, found, model.classes_, list(zip(X, numbers)), ["x0", "x1"])

    paths = {}
    for name, solver in ("descent", "gd"), ("Newton", "newton"):
        history = Model(inf, solver=solver).fit(X, y).history_
        paths[name] = [(step.iteration, step.objective) for step in history]
    yield "solvers", charts.curves(paths, "iteration", "loss")

    train, test = tutorial_split()
    models = {half / 2: Model(10 ** (half / 2)).fit(*train) for half in range(-6, 5)}
    losses = {
        name: [(log_C, model.loss(*rows)) for log_C, model in models.items()]
        for name, rows in [("training set", train), ("test set", test)]
    }
    yield (
        "overfitting",
        charts.curves(losses, "log10 of C (a weaker penalty is to the right)", "loss"),
    )


if __name__ == "__main__":
    for name, svg in pictures():
        standalone = svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
        Path(__file__).with_name(f"{name}.svg").write_text(standalone + "\n")
