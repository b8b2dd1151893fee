"""Stochastic descent with no learning rate: one step for each row, as it arrives.

A row's gradient for class k is r x, with the residual r = p - y. Newton's method would divide it
by the Hessian. We keep only the Hessian's diagonal, summed over the rows so far, and call it the
*evidence* for each weight:

    evidence   h_j = 1 / C + sum of c * x_j^2
    step       w_j -= r x_j / h_j / (1 + c * sum_j x_j^2 / h_j)

So a word that is new moves far, and one that has been seen a thousand times hardly moves. The last
factor is the row's own curvature, which keeps a long row from overshooting. The loss's true
curvature c is p (1 - p), but that vanishes where the model is surely wrong, so we take
min(|r|, 1/2) / 2, and less only where the loss is very large.
"""

from __future__ import annotations

from operator import add

from ..fitted import Evidence
from ..linalg import Matrix, SparseVector, Vector, sparse_matvec
from ..softmax import loss_and_residuals

# Of many classes, most are not worth a step: their residuals are tiny, or so beside the label's.
TINY, SMALL_FRACTION = 2e-3, 0.02
LARGE_LOSS = 4  # past it the curvature falls, so that one step can undo any error


def learn_row(
    weights: Matrix, biases: Vector, evidence: Evidence, x: SparseVector, label: int, repeat: float
) -> float:
    """Take one step, in place, and return the row's loss before it.

    `repeat` is the row's sample weight. With no evidence for a bias, there is no intercept.

    >>> weights, evidence = [[0.0]], Evidence(units=[1], for_weights=[[1]], for_biases=[0])
    >>> loss = learn_row(weights, [0.0], evidence, {0: 2}, label=1, repeat=1)
    >>> weights, evidence.for_weights
    ([[0.5]], [[2.0]])
    """
    scores = list(map(add, sparse_matvec(weights, x), biases))
    loss, residuals = loss_and_residuals(scores, label)
    scales, for_weights, for_biases = evidence
    # The evidence is for a scaled value v, but the weight is not: so its step is scaled again.
    scaled = ((j, value / scales[j]) for j, value in x.items())
    cells = [(j, v / scales[j], v * v) for j, v in scaled]
    negligible = TINY + SMALL_FRACTION * abs(residuals[label]) if len(weights) > 1 else 0.0
    flattening = LARGE_LOSS / max(loss, LARGE_LOSS)
    for k, residual in enumerate(residuals):
        error = abs(residual)
        if error <= negligible:
            continue
        w, h = weights[k], for_weights[k]
        curvature = repeat * min(error, 0.5) / 2 * flattening
        bias_rate = 1 / for_biases[k] if for_biases[k] else 0.0
        leverage = bias_rate + sum([square / h[j] for j, _, square in cells])
        step = repeat * residual / (1 + curvature * leverage)
        for j, direction, square in cells:
            w[j] -= step * direction / h[j]
            h[j] += curvature * square
        if bias_rate:
            biases[k] -= step * bias_rate
            for_biases[k] += curvature
    return loss
