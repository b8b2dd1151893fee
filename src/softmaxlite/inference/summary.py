"""The result of `summarize`, and its table."""

from __future__ import annotations

from math import exp, floor, inf, log, log10
from sys import float_info
from typing import NamedTuple

from ..data.labels import Label
from ..errors import printable
from ..linalg import Matrix
from ..metrics.wording import aligned, amount

MAX_EXPONENT = log(float_info.max)
DIGITS, MOST_DIGITS = 6, 16  # of an odds ratio
TELLING_DIGITS = 4  # that follow the zeros or nines of one that is near 1
WALD_NOTE = "Intervals and p are Wald's: from the estimate and its standard error."
FIRTH_NOTE = f"""\
The estimates have Firth's correction, and the log-likelihood is the plain one at those estimates.
{WALD_NOTE}
They are not from the profile likelihood, and are rough for a term that separates the classes."""


class Summary(NamedTuple):
    """The tables have a row for each of `classes`, against `base`, and a column for each term."""

    base: Label
    classes: list[Label]
    terms: list[str]
    coef: Matrix
    se: Matrix
    z: Matrix
    p: Matrix
    conf_int: list[Matrix]
    odds_ratio: Matrix
    n: float
    n_incomplete: float
    loglik: float
    loglik_null: float
    lr_chi2: float
    lr_df: int
    lr_p: float
    pseudo_r2: float
    aic: float
    bic: float
    odds_ratio_conf_int: list[Matrix]
    omitted: list[str]
    firth: bool
    standard_errors: str  # "model-based", "robust" or "clustered"
    survey: bool
    n_clusters: int | None
    df: int | None  # of the t distribution that p and the intervals come from; None for the normal
    label: str | None
    separated: list[str]
    n_separated: float
    left_out: list[str]

    def __str__(self) -> str:
        predicted = f"omitted with their {amount(self.n_separated)} rows"
        lists = {
            "left out, as many of their levels or words come only once:": self.left_out,
            f"{predicted}, as they predict a class without error:": self.separated,
            "omitted, as they are collinear with earlier terms:": self.omitted,
        }
        parts = [_heading(self)]
        parts += ["\n  ".join([title, *map(printable, x)]) for title, x in lists.items() if x]
        titles = ["term", "coef", "2.5%", "97.5%", "std err", "t" if self.df else "z", "p"]
        titles += ["odds ratio", "OR 2.5%", "OR 97.5%"]
        results = self.coef, self.conf_int, self.se, self.z, self.p
        for label, *tables in zip(self.classes, *results):
            rows = [
                [term, f"{b:.7g}", *(f"{x:.6g}" for x in ends), f"{se:.7g}", f"{z:.3f}", f"{p:.3g}"]
                + [_odds_ratio(x) for x in (b, *ends)]
                for term, b, ends, se, z, p in zip(self.terms, *tables)
            ]
            title = f"{self.label + ': ' if self.label else ''}{label} against {self.base}"
            parts.append(f"{printable(title)}\n{aligned([titles, *rows])}")
        parts.append(FIRTH_NOTE if self.firth else WALD_NOTE)
        if self.df:
            parts[-1] += f"\nThey use the t distribution, with {self.df:,} degrees of freedom."
        return "\n\n".join(parts)


def _odds_ratio(log_odds: float) -> str:
    """For a small unit, such as a dollar, all that it says comes after many zeros or nines.

    >>> _odds_ratio(2), _odds_ratio(1.234e-7)
    ('7.38906', '1.0000001234')
    """
    digits = TELLING_DIGITS - floor(log10(abs(log_odds))) if log_odds else DIGITS
    return f"{odds(log_odds):.{min(max(digits, DIGITS), MOST_DIGITS)}g}"


def _heading(x: Summary) -> str:
    left_out = f" ({amount(x.n_incomplete)} more have missing cells)" if x.n_incomplete else ""
    errors = f"{x.standard_errors} standard errors"
    if x.n_clusters:
        errors += f" ({x.n_clusters:,} clusters)"
    if x.survey:
        errors += ", with survey weights"
    size = f"{amount(x.n)} rows{left_out}"
    likelihoods = f"{x.loglik:.4f}, with intercepts alone {x.loglik_null:.4f}"
    r2 = f"pseudo R-squared (McFadden) {x.pseudo_r2:.4f}"
    if x.standard_errors != "model-based":
        return (
            f"{size}, {errors}\nlog-pseudolikelihood {likelihoods}\n{r2}\n"
            "The likelihood-ratio test is not valid with these errors, so it is left out."
        )
    return (
        f"{size}\nlog-likelihood {likelihoods}\n"
        f"likelihood-ratio chi2({x.lr_df}) {x.lr_chi2:.2f}, p {x.lr_p:.3g}\n"
        f"{r2}, AIC {x.aic:.2f}, BIC {x.bic:.2f}\n{errors}"
    )


def odds(log_odds: float) -> float:
    return exp(log_odds) if log_odds < MAX_EXPONENT else inf
