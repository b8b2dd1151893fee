"""A number's centre and scale in a stream, measured again each time that its values have doubled.

Each measurement uses only the *window* of values since the last, so the first values are soon
forgotten, however odd they were. A `Window` holds their moments, and none of the values.
"""

from __future__ import annotations

from math import hypot, sqrt
from typing import Sequence

from ..fitted import Window
from ..scaling import Scaling

OUTLYING = 4  # scales from the centre; the moments count a value as no further than this
FEW_VALUES = 32  # a window has at least these; with fewer, no value can be called an outlier
LONGEST_RUN = 5  # of outliers; one more shows that the column itself has changed
LARGEST = 1e290  # scale, so that sums stay finite


def extended(
    window: Window, values: Sequence[float], centre: float, scale: float
) -> tuple[Window, float]:
    """The window with these values too, and the scale, which may have had to grow to meet them.

    The moments are by Welford's method, and `hypot` keeps their squares from overflowing.

    >>> window, scale = extended(Window(), [1, 1, 5, 5], centre=0, scale=1)
    >>> window.mean, window.deviation, scale
    (3.0, 4.0, 5)
    """
    n, mean, deviation, n_earlier, first_row, norm, n_outliers = window
    has_few = n_earlier + n + len(values) < FEW_VALUES
    cap = OUTLYING * scale
    for x in values:
        distance = abs(x - centre)
        if distance <= cap:
            n_outliers = 0
        else:
            n_outliers += 1
            if has_few or n_outliers > LONGEST_RUN:
                scale, n_outliers = min(distance, LARGEST), 0
                cap = OUTLYING * scale
            x = min(max(x, centre - cap), centre + cap)
            distance = min(distance, max(norm, cap), LARGEST)
        norm = hypot(norm, distance)
        if x:
            n += 1
            deviation = hypot(deviation, (x - mean) * sqrt(1 - 1 / n))
            mean += (x - mean) / n
    return Window(n, mean, deviation, n_earlier, first_row, norm, n_outliers), scale


def measured(window: Window, n_rows: float, *, centred: bool) -> Scaling:
    """The mean and standard deviation over `n_rows` rows, in which any other value was 0.

    A term that is mostly 0 keeps that for its centre, so that its rows stay sparse.

    >>> measured(Window(n=4, mean=3, deviation=4), n_rows=4, centred=True)
    Scaling(centre=3.0, scale=2.0, spread=2.0)
    >>> measured(Window(n=4, mean=3, deviation=0), n_rows=16, centred=True)
    Scaling(centre=0.0, scale=3.0, spread=1.5)
    """
    density, deviation = window.n / n_rows, window.deviation / sqrt(window.n or 1)
    if centred and density > 0.5:
        scale = sqrt(density) * hypot(deviation, window.mean * sqrt(1 - density))
        return Scaling(density * window.mean, scale, spread=scale)
    scale = hypot(deviation, window.mean)
    return Scaling(0.0, scale, spread=scale * sqrt(density))
