"""The result of `summarize`, and its table."""

from __future__ import annotations

from math import exp, inf, log
from sys import float_info
from typing import NamedTuple

from ..data.labels import Label
from ..linalg import Matrix
from ..metrics.wording import aligned, amount

MAX_EXPONENT = log(float_info.max)
FEW_CLUSTERS = 30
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

    def __str__(self) -> str:
        parts = [_heading(self)]
        if self.omitted:
            parts.append(
                "\n  ".join(["omitted, as they are collinear with earlier terms:", *self.omitted])
            )
        titles = "term,coef,95% from,to,std err,z,p,odds ratio,95% from,to".split(",")
        results = self.coef, self.conf_int, self.se, self.z, self.p
        for label, *tables in zip(self.classes, *results):
            rows = [
                [term, f"{b:.7g}", *(f"{x:.6g}" for x in ends), f"{se:.7g}", f"{z:.3f}", f"{p:.3g}"]
                + [f"{odds(x):.6g}" for x in (b, *ends)]
                for term, b, ends, se, z, p in zip(self.terms, *tables)
            ]
            parts.append(f"{label} against {self.base}\n" + aligned([titles, *rows]))
        parts.append(FIRTH_NOTE if self.firth else WALD_NOTE)
        if self.n_clusters and self.n_clusters < FEW_CLUSTERS:
            parts[-1] += f"\nWith under {FEW_CLUSTERS} clusters, both tend to be too small."
        return "\n\n".join(parts)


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
