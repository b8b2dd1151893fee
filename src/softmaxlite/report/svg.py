"""Just enough SVG for the charts: escaped text, and a pair of axes."""

from __future__ import annotations

from html import escape
from math import ceil, floor, log10
from typing import Iterable, Sequence, Tuple

XY = Tuple[float, float]

# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#555555"]
BLUE, ORANGE = COLOURS[:2]
INK, GREY, GRID = "#1c2430", "#5b6575", "#e3e7ed"

ROOMY = 60  # characters, for text that has the picture's width to itself
MOST_STEPS = 6.5  # between the ticks of an axis
LEAST_STEP = 55  # pixels, for a tick's label


def safe(value: object, limit: int = 200) -> str:
    """A user's text, shortened and fit for a page."""
    shown = "".join(c if c.isprintable() else "\ufffd" for c in " ".join(str(value).split()))
    return escape(shown if len(shown) <= limit else shown[: limit - 1] + "\u2026")


def tag(name: str, inside: str = "", /, **attributes: str | float) -> str:
    """An element. `inside` is markup, so pass users' text through `safe` first."""
    values = {k: f"{x:.1f}" if isinstance(x, float) else x for k, x in attributes.items()}
    pairs = "".join(f' {key.replace("_", "-")}="{value}"' for key, value in values.items())
    return f"<{name}{pairs}>{inside}</{name}>" if inside else f"<{name}{pairs}/>"


def text(
    x: float, y: float, value: object, anchor: str, limit: int, /, **style: str | float
) -> str:
    """A user's text, cut to `limit` characters."""
    return tag("text", safe(value, limit), x=x, y=y, dy=".35em", text_anchor=anchor, **style)


def picture(width: float, height: float, title: str, parts: Iterable[str]) -> str:
    inside = tag("rect", width="100%", height="100%", fill="#fff") + "".join(parts)
    size: dict[str, str | float] = {
        "viewBox": f"0 0 {width:.0f} {height:.0f}",
        "width": round(width),
    }
    font: dict[str, str | float] = {
        "font_family": "system-ui,sans-serif",
        "font_size": 12,
        "fill": INK,
    }
    return tag("svg", inside, role="img", aria_label=safe(title), **size, **font)


def tint(colour: str, strength: float) -> str:
    """The colour, thinned with white."""
    channels = (int(colour[i : i + 2], 16) for i in (1, 3, 5))
    return "#" + "".join(f"{round(255 + (c - 255) * strength):02x}" for c in channels)


def span(values: Sequence[float], margin: float = 0.04) -> XY:
    low, high = min(values), max(values)
    pad = max((high - low) * margin, abs(high) * 1e-9, 1e-300) if high > low else abs(high) / 2 or 1
    return low - pad, high + pad


class Axes:
    """Maps data to a picture's coordinates, and draws the grid and its labels."""

    def __init__(self, x: XY, y: XY, width: int = 460, height: int = 320) -> None:
        self.x, self.y = x, y
        self.width, self.height = width, height
        longest_label = max((len(f"{value:g}") for value in _ticks(*y)), default=0)
        self.left, self.right = max(72, 28 + 8 * longest_label), width - 14
        self.top, self.bottom = 12, height - 44

    def at(self, point: XY) -> XY:
        across = (point[0] - self.x[0]) / (self.x[1] - self.x[0])
        up = (point[1] - self.y[0]) / (self.y[1] - self.y[0])
        x = self.left + across * (self.right - self.left)
        return x, self.bottom - up * (self.bottom - self.top)

    def data_at(self, place: XY) -> XY:
        """The inverse of `at`."""
        across = (place[0] - self.left) / (self.right - self.left)
        up = (self.bottom - place[1]) / (self.bottom - self.top)
        x = self.x[0] + across * (self.x[1] - self.x[0])
        return x, self.y[0] + up * (self.y[1] - self.y[0])

    def points(self, points: Iterable[XY]) -> str:
        return " ".join("{:.1f},{:.1f}".format(*self.at(point)) for point in points)

    def line(self, points: Iterable[XY], colour: str, /, **style: str | float) -> str:
        style = {"fill": "none", "stroke_width": 2, "stroke_linejoin": "round", **style}
        return tag("polyline", points=self.points(points), stroke=colour, **style)

    def frame(self, x_title: str, y_title: str, *, whole_x: bool = False) -> list[str]:
        parts = []
        most = min(MOST_STEPS, (self.right - self.left) / LEAST_STEP)
        for value in _ticks(*self.x, least=1 if whole_x else 0, most=most):
            parts.append(self.line([(value, y) for y in self.y], GRID, stroke_width=1))
            across = self.at((value, 0))[0]
            parts.append(
                text(across, self.bottom + 12, f"{value:.10g}", "middle", ROOMY, fill=GREY)
            )
        for value in _ticks(*self.y):
            parts.append(self.line([(x, value) for x in self.x], GRID, stroke_width=1))
            parts.append(
                text(self.left - 6, self.at((0, value))[1], f"{value:g}", "end", ROOMY, fill=GREY)
            )
        turned = f"translate(9 {(self.top + self.bottom) // 2}) rotate(-90)"
        parts.append(text((self.left + self.right) / 2, self.height - 11, x_title, "middle", ROOMY))
        return [*parts, text(0, 0, y_title, "middle", 40, transform=turned)]


def _ticks(low: float, high: float, least: float = 0, most: float = MOST_STEPS) -> list[float]:
    """Round numbers in a range, at `least` so far apart, and at `most` so many steps across it.

    >>> _ticks(-0.3, 10.3)
    [0, 2, 4, 6, 8, 10]
    """
    power = 10 ** floor(log10((high - low) / floor(most)))
    step = max(least, next(m * power for m in (1, 2, 5, 10) if (high - low) / (m * power) <= most))
    return [i * step for i in range(ceil(low / step), floor(high / step) + 1)]
