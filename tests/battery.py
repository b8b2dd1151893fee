"""Seeded problems that tempt a solver to stop early, and their optima by NumPy.

Nothing here but `judge` uses the library. The benchmarks run this too, on many more seeds.
"""

import warnings
from math import inf

import numpy as np
from scipy.special import logsumexp


def labels_for(scores, draw):
    """Drawn from the softmax of the scores."""
    return (scores + draw.gumbel(size=scores.shape)).argmax(1)


def linear(signal, classes, draw, strength=3):
    hidden = draw.normal(size=(signal.shape[1], classes)) * strength / signal.shape[1] ** 0.5
    return labels_for(signal @ hidden, draw)


def spectra(draw, n, d, classes):
    """Many columns that share a level, and at times a few smooth shapes. The signal is the rest."""
    d, n = 8 * d, min(n, 400)
    signal = draw.normal(size=(n, d))
    waves = np.cos(np.outer(np.arange(draw.choice([1, 12])), np.linspace(0, 3, d)))
    shapes = draw.normal(size=(n, len(waves))) / (1 + np.arange(len(waves))) @ waves
    return shapes + draw.choice([0.03, 0.003]) * signal, linear(signal[:, :20], classes, draw, 9)


def twins(draw, n, d, classes):
    X = draw.normal(size=(n, d))
    y = linear(X * [1, 3, *[1] * (d - 2)], classes, draw)
    X[:, 1] = X[:, 0] + X[:, 1] * draw.choice([1e-2, 1e-3, 1e-4])
    return X, y


def powers(draw, n, d, classes):
    x = draw.uniform(draw.choice([0, 1]), 3, size=(n, 1 + d // 10))
    return np.hstack([x**power for power in range(1, 6)]), linear(np.sin(3 * x), classes, draw)


def heavy_tails(draw, n, d, classes):
    X = draw.standard_t(draw.choice([1, 2]), size=(n, d))
    return X, linear(np.clip(X, -3, 3) if draw.random() < 0.5 else X, classes, draw)


def sentinels(draw, n, d, classes):
    X = draw.normal(size=(n, d))
    y = linear(X, classes, draw)
    count = draw.choice([1, 3, 20])
    X[draw.integers(n, size=count), draw.integers(d, size=count)] = draw.choice([999, 9999999])
    return X, y


def rare_classes(draw, n, d, classes):
    X = draw.normal(size=(n, d))
    y = linear(X, classes - 1, draw)
    y[np.argsort(X[:, 0] + draw.normal(size=n))[: draw.choice([2, 8])]] = classes - 1
    return X, y


def sorted_rows(draw, n, d, classes):
    X = draw.normal(size=(n, d)) + draw.normal(size=(n, 1))
    y = linear(X, classes, draw)
    order = np.lexsort([X[:, 0], y])
    return X[order] * 10.0 ** draw.uniform(-2, 2, d) + 1000, y[order]


def extreme_weights(draw, n, d, classes):
    X = draw.normal(size=(n, d))
    return X, linear(X, classes, draw), 10 ** draw.uniform(-6, 3, n)


def few_rows(draw, n, d, classes):
    X = draw.normal(size=(5 * d, 8 * d))
    return X, linear(X, classes, draw)


def sparse_rows(draw, n, d, classes):
    X = draw.poisson(3 / np.arange(1, 6 * d) ** 1.2, size=(n, 6 * d - 1)).astype(float)
    return X, linear(X - X.mean(0), classes, draw, strength=15)


def wide_rows(draw, n, d, classes):
    """Fewer rows than columns, which share a few factors, and at times have heavy tails."""
    n, d = min(n // 3, 120), 12 * d
    X = draw.standard_t(draw.choice([1, 3, 30]), size=(n, d))
    y = linear(np.clip(X, -3, 3), classes, draw)
    return X + draw.choice([0, 1, 10]) * draw.normal(size=(n, 3)) @ draw.normal(size=(3, d)), y


def many_classes(draw, n, d, classes):
    X = draw.normal(size=(min(n, 600), d // 2)) + draw.normal(size=(min(n, 600), 1))
    return X, linear(X, 12 * classes, draw, strength=draw.choice([1, 10]))


def ids_and_amounts(draw, n, d, classes):
    """Skewed numbers, and the logarithm of one of them, beside an id for every row or two."""
    n = min(n, 300)
    logs = draw.normal(size=(n, 2))
    amounts = np.exp(draw.choice([1, 2, 4]) * logs)
    amounts[: draw.choice([0, 1, 3]), 1] = 9999999
    ids = np.eye(n)[draw.integers(n, size=n)]
    return np.c_[amounts, logs[:, 0], ids], linear(logs, classes, draw, draw.choice([0, 3]))


KINDS = [spectra, twins, powers, heavy_tails, sentinels, rare_classes, sorted_rows]
KINDS += [extreme_weights, few_rows, sparse_rows, wide_rows, many_classes, ids_and_amounts]
ALWAYS_SEPARATED = spectra, few_rows, wide_rows, many_classes, ids_and_amounts


def make(seed, kind=None, *, quick=False):
    """The name of its kind, X, y, the rows' weights, and the model's options."""
    draw = np.random.default_rng(seed)
    kind = kind or KINDS[seed % len(KINDS)]
    n = int(draw.choice([150, 600] if quick else [150, 600, 2500, 9000]))
    d = int(draw.choice([4, 12] if quick else [4, 12, 30]))
    X, y, *weights = kind(draw, n, d, int(draw.choice([2, 3] if quick else [2, 2, 3, 5])))
    options = {"C": float(draw.choice([1e-4, 1, 1, 1, 100, 1e4, inf]))}
    if kind in ALWAYS_SEPARATED:
        options["C"] = min(options["C"], 100)
    if draw.random() < 0.15 and options["C"] <= 100:
        options["l1_ratio"] = float(draw.choice([0.5, 1]))
    if draw.random() < 0.25:
        options["tol"] = float(draw.choice([1e-3, 1e-6, 1e-9]))
    if draw.random() < 0.2:
        options["standardize"] = False
    if draw.random() < 0.1:
        options["fit_intercept"] = False
    path = draw.choice(["default", "packed", "lists"], p=[0.5, 0.35, 0.15])
    if path == "packed" or (path == "lists" and X.size <= 10_000):
        options.update(backend=str(path), solver="lbfgs")
    y = np.unique(y, return_inverse=True)[1]
    return kind.__name__, X, y, weights[0] if weights else np.ones(len(y)), options


def lower_median(values, weights):
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    return values[order][np.searchsorted(totals, totals[-1] * (0.5 - 1e-13))]


def scale_of(column, weights, centred):
    """A column's centre and scale, as docs/penalty.md defines them."""
    centre = lower_median(column, weights) if centred else 0.0
    distances, weights = abs(column - centre)[column != centre], weights[column != centre]
    if not len(distances):
        return centre, 1.0
    capped = np.minimum(distances, 10 * lower_median(distances, weights))
    return centre, np.average(capped**2, weights=weights) ** 0.5


class Truth:
    """The objective, on centred columns in their own scales. `W` has a row for each class."""

    def __init__(self, X, y, weights, options):
        self.has_intercept = options.get("fit_intercept", True)
        scales = [scale_of(column, weights, self.has_intercept) for column in X.T]
        self.centres, self.scales = np.array(scales).T
        self.X = np.c_[(X - self.centres) / self.scales, np.full(len(y), 1.0 * self.has_intercept)]
        self.y, self.row_weights = y, weights / weights.sum()
        factors = np.ones(X.shape[1]) if options.get("standardize", True) else 1 / self.scales
        strength, ratio = 1 / (options.get("C", 1) * weights.sum()), options.get("l1_ratio", 0)
        self.ridge = np.r_[(1 - ratio) * strength * factors**2, 0]
        self.lasso = np.r_[ratio * strength * factors, 0]

    def weights_of(self, model):
        coef = np.array(model.coef_)
        return np.c_[coef * self.scales, model.intercept_ + coef @ self.centres]

    def log_probabilities(self, W):
        z = self.X @ W.T
        z = np.c_[0 * z, z] if len(W) == 1 else z
        return z - logsumexp(z, 1, keepdims=True)

    def value(self, W, softness=0.0):
        """With a `softness`, the corners of L1 are rounded off."""
        loss = -self.row_weights @ self.log_probabilities(W)[np.arange(len(self.y)), self.y]
        return loss + np.sum(self.ridge * W**2 / 2 + self.lasso * np.hypot(W, softness))

    def newton_step(self, W, softness):
        p = np.exp(self.log_probabilities(W))
        residuals = (p - np.eye(p.shape[1])[self.y])[:, -len(W) :]
        p = p[:, -len(W) :]
        size = np.hypot(W, softness)
        gradient = (
            (residuals.T * self.row_weights) @ self.X + self.ridge * W + self.lasso * W / size
        )
        classes = range(len(W))
        curvatures = [
            [self.row_weights * p[:, k] * ((k == m) - p[:, m]) for m in classes] for k in classes
        ]
        hessian = np.block([[self.X.T * c @ self.X for c in row] for row in curvatures])
        hessian += np.diag((self.ridge + self.lasso * softness**2 / size**3).ravel())
        root = np.sqrt(hessian.diagonal() + 1e-200)
        hessian = hessian / root / root[:, None] + 1e-13 * np.eye(len(root))
        step = -np.linalg.solve(hessian, gradient.ravel() / root) / root
        return step.reshape(W.shape), gradient.ravel() @ step

    def optimum(self, W):
        """The least value that Newton's method can find from here, in 300 tries of each kind."""
        lowest = self.value(W)
        for softness in 10.0 ** -np.arange(2, 13) if self.lasso.any() else [1e-100]:
            value, quiet = self.value(W, softness), 0
            for _ in range(300):
                step, slope = self.newton_step(W, softness)
                t = 1.0
                while t > 1e-12 and not self.value(W + t * step, softness) <= value + t * slope / 9:
                    t /= 2
                if t <= 1e-12:
                    break
                W = W + t * step
                value = self.value(W, softness)
                # An outlier's curvature can hide a gain for dozens of steps.
                quiet = quiet + 1 if -slope < 1e-13 * value else 0
                if quiet > (1 if self.lasso.any() else 5):
                    break
            lowest = min(lowest, self.value(W))
        return lowest


def promise(X, y, options):
    """How far above the optimum `converged_` allows, as docs/reference.md has it."""
    n_rows = y.max() + 1 if y.max() > 1 else 1
    if "tol" in options:
        return 10 * options["tol"]
    return 0.02 if n_rows * X.shape[1] >= 5000 and n_rows * X.size >= 1e6 else 0.001


def judge(Model, kind, X, y, weights, options):
    """The fitted model, and its distance above the optimum as a fraction of the promise."""
    rows, names = X.tolist(), None
    if kind in ("sparse_rows", "ids_and_amounts"):
        rows, names = [{j: x for j, x in enumerate(row) if x} for row in rows], range(X.shape[1])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = Model(**options).fit(rows, y.tolist(), weights.tolist(), feature_names=names)
        if not model.converged_:
            return model, None
        truth = Truth(X, y, weights, options)
        W = truth.weights_of(model)
        return model, (truth.value(W) / truth.optimum(W) - 1) / promise(X, y, options)
