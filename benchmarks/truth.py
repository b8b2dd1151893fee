"""Objectives, recomputed with NumPy from `coef_` and `intercept_` alone."""

import numpy as np
from scipy.sparse import csc_matrix, diags, issparse
from scipy.special import logsumexp
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression


def objective(coef, intercept, X, y):
    """The mean loss plus the penalty at C = 1."""
    coef, labels = np.array(coef), np.unique(y, return_inverse=True)[1]
    z = X @ coef.T + intercept
    z = np.hstack([0 * z, z]) if len(coef) == 1 else z
    return (np.sum(logsumexp(z, 1) - z[np.arange(len(z)), labels]) + np.sum(coef**2) / 2) / len(z)


def optimum(X, y):
    best = LogisticRegression(solver="newton-cg", tol=1e-9, max_iter=1000).fit(X, y)
    return objective(best.coef_, best.intercept_, X, y)


def in_our_units(rows, terms):
    """The rows as a matrix with a column for each term, divided by its unit; and the units."""
    if isinstance(rows[0], dict):
        vectorizer = DictVectorizer(sort=False)
        X = csc_matrix(vectorizer.fit_transform(rows))
        X = X[:, [vectorizer.vocabulary_[term] for term in terms]]
    else:
        X = np.array(rows)
    columns = (X[:, [j]].toarray()[:, 0] if issparse(X) else X[:, j] for j in range(X.shape[1]))
    units = np.array(list(map(_unit, columns)))
    return X @ diags(1 / units), units


def _unit(column):
    distances = np.abs(column - np.quantile(column, 0.5, method="lower"))
    distances = distances[distances > 0]
    if not len(distances):
        return 1.0
    return (
        np.mean(np.minimum(distances, 10 * np.quantile(distances, 0.5, method="lower")) ** 2) ** 0.5
    )
