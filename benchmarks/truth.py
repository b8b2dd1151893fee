"""Objectives, recomputed with NumPy from `coef_` and `intercept_` alone."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csc_matrix, diags, issparse
from scipy.special import logsumexp, softmax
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


def optimum_near(coef, intercept, X, y):
    """For images, where that takes too long: L-BFGS, with each class's curvature undone."""
    n = len(X)
    X, ridge = np.c_[X, np.ones(n)], np.r_[np.ones(X.shape[1]), 0]
    start, own = np.c_[coef, intercept], np.eye(len(coef))[y]
    roots = []
    for p in softmax(X @ start.T, 1).T:
        rows = X[p > 1e-4] * np.sqrt(p * (1 - p))[p > 1e-4, None]
        roots.append(np.linalg.inv(np.linalg.cholesky(rows.T @ rows + np.eye(len(ridge)))))
    roots = np.array(roots)

    def total_and_slopes(u):
        W = start + (u.reshape(len(start), 1, -1) @ roots)[:, 0]
        z = X @ W.T
        total = np.sum(logsumexp(z, 1)) - np.sum(z * own) + np.sum(ridge * W**2) / 2
        gradient = (softmax(z, 1) - own).T @ X + ridge * W
        return total, (roots @ gradient[:, :, None]).ravel()

    options = {"ftol": 1e-7, "maxcor": 30}
    zeros = np.zeros(start.size)
    return minimize(total_and_slopes, zeros, jac=True, method="L-BFGS-B", options=options).fun / n


def in_our_scales(rows, terms):
    """The rows as a matrix with a column for each term, divided by its scale; and the scales."""
    if isinstance(rows[0], dict):
        vectorizer = DictVectorizer(sort=False)
        X = csc_matrix(vectorizer.fit_transform(rows))
        X = X[:, [vectorizer.vocabulary_[term] for term in terms]]
    else:
        X = np.array(rows)
    columns = (X[:, [j]].toarray()[:, 0] if issparse(X) else X[:, j] for j in range(X.shape[1]))
    scales = np.array(list(map(_scale, columns)))
    return X @ diags(1 / scales), scales


def _scale(column):
    distances = np.abs(column - np.quantile(column, 0.5, method="lower"))
    distances = distances[distances > 0]
    if not len(distances):
        return 1.0
    return (
        np.mean(np.minimum(distances, 10 * np.quantile(distances, 0.5, method="lower")) ** 2) ** 0.5
    )
