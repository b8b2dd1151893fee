"""The distributions that turn an estimate and its standard error into p and an interval."""

from __future__ import annotations

from math import erfc, exp, isnan, lgamma, log, log1p, sqrt

SIGNIFICANCE = 0.05
FRACTION_DEPTH = 200  # of the continued fraction, which has all of a float's digits well before


def two_tails(t: float, degrees: int | None) -> float:
    """The probability of lying beyond -t or t: for Student's t, or with None for the normal.

    >>> round(two_tails(1.959964, None), 6), round(two_tails(1, degrees=1), 6)
    (0.05, 0.5)
    """
    if degrees is None or t == 0 or isnan(t):
        return erfc(abs(t) / sqrt(2))
    # It is the incomplete beta function I_x(a, 1/2), at x = 1 / (1 + ratio).
    a, ratio = degrees / 2, t * t / degrees
    log_beta = lgamma(a) + lgamma(0.5) - lgamma(a + 0.5)
    front = abs(t) / sqrt(degrees) * exp(-(a + 0.5) * log1p(ratio) - log_beta)
    # The fraction converges quickly for x < (a + 1) / (a + b + 2). Past that, use 1 - x.
    if ratio > 1.5 / (a + 1):
        return front / _beta_fraction(a, 0.5, 1 / (1 + ratio))
    return 1 - front / _beta_fraction(0.5, a, ratio / (1 + ratio))


def _beta_fraction(a: float, b: float, x: float) -> float:
    """Formula 8.17.22 of NIST's Digital Library of Mathematical Functions, from its far end."""
    value = 1.0
    for m in reversed(range(FRACTION_DEPTH)):
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        value = 1 + odd / (1 + even / value)
    return a * value


def critical_value(degrees: int | None) -> float:
    """The standard errors on each side of a 95% interval, by bisection.

    >>> round(critical_value(None), 3), round(critical_value(5), 3)
    (1.96, 2.571)
    """
    low, high = 1.0, 13.0  # for one degree of freedom, it is 12.7
    while low < (middle := (low + high) / 2) < high:
        if two_tails(middle, degrees) > SIGNIFICANCE:
            low = middle
        else:
            high = middle
    return middle


def chi2_tail(x: float, degrees: int) -> float:
    """The probability that a chi-squared variable exceeds x: a finite sum, for whole degrees.

    >>> round(chi2_tail(3.841459, 1), 6), chi2_tail(2, 2) == exp(-1)
    (0.05, True)
    """
    if x <= 0:
        return 1.0
    half = x / 2
    if degrees % 2:
        tail = erfc(sqrt(half))
        powers = [i + 0.5 for i in range(degrees // 2)]
    else:
        tail = 0.0
        powers = list(range(degrees // 2))
    tail += sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, tail)
