"""Draws the tutorial's pictures with the library's charts: python docs/pictures/draw.py"""

import random
from math import inf
from pathlib import Path

from softmaxlite import Model, sigmoid
from softmaxlite.report import charts, regions


def pictures():
    steps = [i / 10 for i in range(-60, 61)]
    yield "sigmoid", charts.curves({"": [(z, sigmoid(z)) for z in steps]}, "score", "probability")

    draw, homes = random.Random(1), {"cat": (0, 0), "dog": (3, 1), "hen": (1, 3)}
    y = list(homes) * 30
    X = [[draw.gauss(centre, 1) for centre in homes[label]] for label in y]
    model = Model().fit(X, y)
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


if __name__ == "__main__":
    for name, svg in pictures():
        standalone = svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
        Path(__file__).with_name(f"{name}.svg").write_text(standalone + "\n")
