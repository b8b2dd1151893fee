"""The pictures: numbers in, SVG out. Colour is never the only cue."""

from __future__ import annotations

from itertools import groupby
from math import cos, dist, pi, sin, sqrt
from operator import itemgetter

from ..data.labels import Label
from ..linalg import Vector, dot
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

N_BINS = 10  # of calibration
LABEL = 22  # characters of a class that fit beside a chart
TERM_LABEL = 32  # beside a bar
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
            parts.append(tag("path", d=f"M260 {y}h28", stroke=COLOURS[k], stroke_width=2, **style))
            parts.append(text(254, y, name, "end", ROOMY))
    return picture(axes.width, axes.height, f"{y_title} against {x_title}", parts)


def calibration(rows: list[tuple[float, bool, float]], x_title: str) -> str:
    """For each tenth of the rows, the mean predicted probability against how often it came true."""
    dots = calibration_dots(rows)
    high = min(max(max(probability, observed) for probability, observed, _ in dots) * 1.1, 1) or 1
    ends = span([0, high])
    axes = Axes(ends, ends)
    parts = axes.frame(x_title, "observed frequency")
    parts.append(axes.line([(0, 0), (high, high)], GREY, stroke_width=1, stroke_dasharray="4 4"))
    for probability, observed, weight in dots:
        x, y = axes.at((probability, observed))
        note = tag(
            "title", f"{weight:,.0f} rows: {probability:.1%} predicted, {observed:.1%} observed"
        )
        parts.append(tag("circle", note, cx=x, cy=y, r=5, fill=BLUE, stroke="#fff"))
    return picture(axes.width, axes.height, "calibration", parts)


def calibration_dots(rows: list[tuple[float, bool, float]]) -> list[tuple[float, float, float]]:
    """From each row's probability, outcome and weight, to each bin's. Ties stay together.

    >>> calibration_dots([(0.5, True, 1), (0.5, False, 3), (0.25, False, 1)])
    [(0.25, 0.0, 1), (0.5, 0.25, 4)]
    """
    bins: list[list[tuple[float, bool, float]]] = [[] for _ in range(N_BINS)]
    total, before = sum(weight for _, _, weight in rows), 0.0
    for _, group in groupby(sorted(row for row in rows if row[2]), itemgetter(0)):
        tied = list(group)
        weight = sum(weight for _, _, weight in tied)
        bins[min(int(N_BINS * (before + weight / 2) / total), N_BINS - 1)] += tied
        before += weight
    dots = []
    for probabilities, outcomes, weights in (zip(*found) for found in bins if found):
        weight = sum(weights)
        dots.append((dot(probabilities, weights) / weight, dot(outcomes, weights) / weight, weight))
    return dots


def trade_off(points: list[XY], guessing: list[XY], chosen: XY, x_title: str, y_title: str) -> str:
    """A curve over all thresholds, the dashed line of guessing, and a dot for the one in use."""
    top = max(y for _, y in [*points, *guessing])  # a rare class's precision is small throughout
    axes = Axes((-0.04, 1.04), (-0.04 * top, 1.04 * top))
    parts = axes.frame(x_title, y_title)
    parts.append(axes.line(guessing, GREY, stroke_width=1, stroke_dasharray="4 4"))
    kept = points[:1]
    for point in points:  # only those that a screen can tell apart
        if dist(axes.at(point), axes.at(kept[-1])) >= 1 or point is points[-1]:
            kept.append(point)
    x, y = axes.at(chosen)
    parts.append(axes.line(kept, BLUE))
    parts.append(tag("circle", cx=x, cy=y, r=5, fill=ORANGE, stroke="#fff"))
    return picture(axes.width, axes.height, f"{y_title} against {x_title}", parts)


def confusion(classes: list[Label], counts: list[Vector], totals: Vector) -> str:
    counts = [[round(count, 1) for count in row] for row in counts]
    digits = max(len(f"{count:.10g}") for row in counts for count in row)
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
                parts.append(
                    text(x + cell / 2, y + cell / 2, f"{count:.10g}", "middle", ROOMY, fill=ink)
                )
    turned = f"translate(9 {top + size // 2}) rotate(-90)"
    parts.append(text(left + size / 2, 9, "answer", "middle", ROOMY, fill=GREY))
    parts.append(text(0, 0, "true class", "middle", ROOMY, fill=GREY, transform=turned))
    width = left + size + 2 + slant
    return picture(width, top + size + 2, "confusion matrix", parts)


def bars(values: list[tuple[str, float]], largest: float, decimals: int = 2) -> str:
    """Named values on one scale, each with its sign written out."""
    parts = []
    for i, (name, value) in enumerate(values):
        y, length = 10 + 20 * i, 1 + 164 * abs(value) / largest
        parts.append(
            tag("g", tag("title", safe(name)) + text(236, y, _shortened(name), "end", ROOMY))
        )
        colour = BLUE if value > 0 else ORANGE
        parts.append(tag("rect", x=243, y=y - 6, width=length, height=12, rx=2, fill=colour))
        parts.append(text(248 + length, y, f"{value:+.{decimals}f}", "start", ROOMY, fill=GREY))
    return picture(464, 20 * len(values), "bar chart", parts)


def _shortened(name: str) -> str:
    """Both ends are kept: the column, and its level."""
    return name if len(name) <= TERM_LABEL else f"{name[:14]}\u2026{name[15 - TERM_LABEL :]}"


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
