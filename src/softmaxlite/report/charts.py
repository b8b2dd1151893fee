"""The pictures: numbers in, SVG out. Colour is never the only cue."""

from __future__ import annotations

from math import cos, pi, sin, sqrt
from typing import Sequence

from ..features.labels import Label
from ..linalg import Vector
from .svg import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    ORANGE,
    ROOMY,
    XY,
    Axes,
    picture,
    safe,
    span,
    tag,
    text,
    tint,
)

LABEL = 22  # characters of a class or a term that fit beside a chart
KEY_LABEL = 20  # and in a column of a key


def curves(series: dict[str, list[XY]], x_title: str, y_title: str) -> str:
    xs, ys = zip(*(point for points in series.values() for point in points))
    axes = Axes(span(xs), span(ys))
    parts = axes.frame(x_title, y_title, whole_x=all(isinstance(x, int) for x in xs))
    for k, (name, points) in enumerate(series.items()):
        style = {"stroke_dasharray": ["none", "7 4", "2 3"][k % 3]}
        parts.append(
            axes.line(points[:: len(points) // 400 + 1] + points[-1:], COLOURS[k], **style)
        )
        if len(points) <= 30:
            parts += [marker(axes.at(point), k) for point in points]
        if len(series) > 1:
            y = 24 + 18 * k
            parts.append(tag("path", d=f"M410 {y}h28", stroke=COLOURS[k], stroke_width=2, **style))
            parts.append(text(404, y, name, "end", ROOMY))
    return picture(axes.width, axes.height, f"{y_title} against {x_title}", parts)


def calibration(chances: Vector, outcomes: Sequence[bool], x_title: str) -> str:
    """For each tenth of the range, the mean predicted chance against how often it came true."""
    bins: list[list[XY]] = [[] for _ in range(10)]
    for chance, outcome in zip(chances, outcomes):
        bins[min(int(10 * chance), 9)].append((chance, outcome))
    axes = Axes((-0.04, 1.04), (-0.04, 1.04))
    parts = axes.frame(x_title, "how often it was so")
    parts.append(axes.line([(0, 0), (1, 1)], GREY, stroke_width=1, stroke_dasharray="4 4"))
    for rows in filter(None, bins):
        chance, share = (sum(column) / len(rows) for column in zip(*rows))
        (x, y), radius = axes.at((chance, share)), 2.5 + 9 * sqrt(len(rows) / len(chances))
        note = tag("title", f"{len(rows):,} rows: {chance:.1%} predicted, {share:.1%} seen")
        parts.append(tag("circle", note, cx=x, cy=y, r=radius, fill=BLUE, stroke="#fff"))
    return picture(axes.width, axes.height, "calibration", parts)


def confusion(classes: list[Label], counts: list[list[int]], totals: list[int]) -> str:
    digits = len(str(max(map(max, counts))))
    cell = max(10 + 7 * digits, min(64, 380 // len(classes)))
    longest = min(LABEL, max(len(str(label)) for label in classes))
    slanted = 7 * longest > cell
    slant = 5 * longest if slanted else 0  # how far a slanted label reaches, up and across
    left, top = 34 + 7 * longest, 40 + slant
    size = cell * len(classes)
    parts = []
    for i, (label, row, total) in enumerate(zip(classes, counts, totals)):
        middle, y = left + cell * (i + 0.5), top + cell * i
        turn = {"transform": f"rotate(-45 {middle} {top - 10})"} if slanted else {}
        parts.append(text(middle, top - 10, label, "start" if slanted else "middle", LABEL, **turn))
        parts.append(text(left - 7, y + cell / 2, label, "end", LABEL))
        for j, count in enumerate(row):
            x, strength = left + cell * j, sqrt(count / (total or 1))
            colour = tint(BLUE if i == j else ORANGE, strength) if count else "#f6f7f9"
            parts.append(tag("rect", x=x, y=y, width=cell - 1, height=cell - 1, fill=colour))
            if count:
                ink = "#fff" if strength > 0.8 else INK
                parts.append(text(x + cell / 2, y + cell / 2, count, "middle", ROOMY, fill=ink))
    turned = f"translate(9 {top + size // 2}) rotate(-90)"
    parts.append(text(left + size / 2, 9, "answer", "middle", ROOMY, fill=GREY))
    parts.append(text(0, 0, "true class", "middle", ROOMY, fill=GREY, transform=turned))
    width = left + size + 2 + slant
    return picture(width, top + size + 2, "confusion matrix", parts)


def bars(values: list[tuple[str, float]], largest: float) -> str:
    """Named values on one scale, each with its sign written out."""
    parts = []
    for i, (name, value) in enumerate(values):
        y, length = 10 + 20 * i, 1 + 110 * abs(value) / largest
        parts.append(tag("g", tag("title", safe(name)) + text(146, y, name, "end", LABEL)))
        colour = BLUE if value > 0 else ORANGE
        parts.append(tag("rect", x=153, y=y - 6, width=length, height=12, rx=2, fill=colour))
        parts.append(text(158 + length, y, f"{value:+.2f}", "start", ROOMY, fill=GREY))
    return picture(314, 20 * len(values), "strongest features", parts)


def image(values: Vector, width: int, largest: float) -> str:
    """Blue above zero and orange below, in one path for each shade."""
    shades: dict[int, list[str]] = {}
    for i, value in enumerate(values):
        shade = round(10 * max(-1, min(1, value / largest)))
        shades.setdefault(shade, []).append(f"M{i % width} {i // width}h1v1h-1z")
    paths = [
        tag("path", d="".join(cells), fill=tint(BLUE if shade > 0 else ORANGE, abs(shade) / 10))
        for shade, cells in shades.items()
    ]
    scale = 168 / max(width, len(values) // width)
    group = tag("g", "".join(paths), transform=f"scale({scale})", shape_rendering="crispEdges")
    return picture(scale * width, scale * (len(values) // width), "weights as an image", [group])


def column_curves(lines: list[list[XY]], scores: XY, name: str) -> str:
    """What one column adds to each class's score, on a scale of `scores` that all columns share."""
    axes = Axes(span([x for x, _ in lines[0]]), scores, width=314, height=210)
    parts = axes.frame(name, "added to the score")
    for k, points in enumerate(lines):
        parts.append(axes.line(points, COLOURS[k]))
        parts += [marker(axes.at(point), k) for point in points]
    return picture(axes.width, axes.height, f"the curve of {name}", parts)


def key(classes: list[Label]) -> str:
    parts = []
    for k, label in enumerate(classes):
        x, y = 8 + 160 * (k % 6), 10 + 18 * (k // 6)
        parts += [marker((x, y), k), text(x + 10, y, label, "start", KEY_LABEL)]
    return picture(160 * min(len(classes), 6), 20 + 18 * ((len(classes) - 1) // 6), "key", parts)


def marker(point: XY, k: int) -> str:
    """Four shapes and seven colours: 28 classes before one repeats."""
    x, y = point
    style = {"fill": COLOURS[k % len(COLOURS)], "stroke": "#fff", "stroke_width": ".5"}
    if k % 4 == 0:
        return tag("circle", cx=x, cy=y, r="3.6", **style)
    sides, start = [(3, -pi / 2), (4, pi / 4), (3, pi / 2)][k % 4 - 1]
    angles = [start + 2 * pi * i / sides for i in range(sides)]
    corners = " ".join(f"{x + 4.8 * cos(a):.1f},{y + 4.8 * sin(a):.1f}" for a in angles)
    return tag("polygon", points=corners, **style)
