"""The picture of a model of two numbers: where each class wins, under the rows."""

from __future__ import annotations

from itertools import groupby
from typing import Callable, NamedTuple

from ..data.labels import Label
from ..linalg import Matrix
from .charts import KEY_LABEL, LABEL, marker
from .svg import COLOURS, GREY, XY, Axes, picture, span, tag, text

CELL = 4  # pixels on a side, where a curved border is found by trying each


class Region(NamedTuple):
    number: int  # of its class
    fill: str
    middle: XY  # in the picture


def axes_for(points: list[XY]) -> Axes:
    xs, ys = zip(*points)
    return Axes(span(xs, margin=0.06), span(ys, margin=0.06), width=720, height=480)


def straight_regions(axes: Axes, planes: Matrix) -> list[Region]:
    """`planes` has each class's two weights and its intercept."""
    (left, right), (low, high) = axes.x, axes.y
    found = []
    for k, plane in enumerate(planes):
        corners = [(left, low), (right, low), (right, high), (left, high)]
        for other in planes:
            corners = _clipped(corners, *[a - b for a, b in zip(plane, other)])
        if corners:
            fill = tag("polygon", points=axes.points(corners), **_shade(k), stroke=GREY)
            found.append(Region(k, fill, _mean(list(map(axes.at, corners)))))
    return found


def curved_regions(axes: Axes, winners: Callable[[list[XY]], list[int]]) -> list[Region]:
    """`winners` gives the class at each of some points."""
    xs = range(axes.left, axes.right - CELL + 1, CELL)
    strips: dict[int, list[tuple[int, int, int]]] = {}  # each one's corner, and its length
    for y in range(axes.top, axes.bottom - CELL + 1, CELL):
        answers = winners([axes.data_at((x + CELL / 2, y + CELL / 2)) for x in xs])
        x = axes.left
        for k, cells in groupby(answers):
            length = CELL * len(list(cells))
            strips.setdefault(k, []).append((x, y, length))
            x += length
    found = []
    for k, parts in sorted(strips.items()):
        outline = "".join(f"M{x} {y}h{length}v{CELL}h-{length}z" for x, y, length in parts)
        # The mean of a crescent lies outside it, so the caption goes on the middle strip.
        x, y, length = parts[len(parts) // 2]
        found.append(Region(k, tag("path", d=outline, **_shade(k)), (x + length / 2, y)))
    return found


def draw(
    axes: Axes,
    regions: list[Region],
    classes: list[Label],
    rows: list[tuple[XY, int]],
    names: list[str],
) -> str:
    halo: dict[str, str | float] = {"stroke": "#fff", "stroke_width": 4, "paint_order": "stroke"}
    captions = [
        text(*middle, classes[k], "middle", LABEL, font_weight=700, font_size=15, **halo)
        for k, _, middle in regions
    ]
    key = []
    for k, label in enumerate(classes):
        x, y = 734 + 150 * (k // 26), 18 + 17 * (k % 26)
        key += [marker((x, y), k), text(x + 10, y, label, "start", KEY_LABEL)]
    dots = [marker(axes.at(point), k) for point, k in rows[:: len(rows) // 1500 + 1]]
    parts = [*axes.frame(*names), *(region.fill for region in regions), *dots, *captions, *key]
    return picture(730 + 150 * ((len(classes) + 25) // 26), 480, "decision regions", parts)


def _shade(k: int) -> dict[str, str]:
    return {"fill": COLOURS[k % len(COLOURS)], "fill_opacity": "0.13"}


def _mean(points: list[XY]) -> XY:
    x, y = (sum(values) / len(points) for values in zip(*points))
    return x, y


def _clipped(corners: list[XY], a: float, b: float, c: float) -> list[XY]:
    """The part of a convex polygon where a x + b y + c >= 0."""
    kept = []
    for (x, y), (next_x, next_y) in zip(corners, corners[1:] + corners[:1]):
        here, there = a * x + b * y + c, a * next_x + b * next_y + c
        if here >= 0:
            kept.append((x, y))
        if (here >= 0) != (there >= 0):
            t = here / (here - there)
            kept.append((x + t * (next_x - x), y + t * (next_y - y)))
    return kept
