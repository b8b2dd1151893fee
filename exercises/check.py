"""Checks your work on the exercises of docs/exercises.md, and says what is wrong."""

import argparse
import sys
import traceback
import warnings
from importlib import import_module
from itertools import islice
from math import copysign, inf, isclose, log
from pathlib import Path
from unittest.mock import patch

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "src"))  # your clone, even if another copy is installed

from given import mean_loss, pets, spectra, zeros

from softmaxlite import FitWarning, Model
from softmaxlite.check import check_gradient
from softmaxlite.linalg import add_scaled
from softmaxlite.solvers.newton import newton
from softmaxlite.solvers.table import SOLVERS

softmax_file = import_module("softmaxlite.softmax")  # the plain name is the function's
X, y = pets()
TOLERANCE = 1e-7  # right answers differ from ours only by rounding


class Wrong(Exception):
    """Its message says what is wrong with the work."""


def expect(condition, otherwise):
    if not condition:
        raise Wrong(otherwise)


def close(a, b, tolerance=TOLERANCE):
    return isclose(a, b, abs_tol=tolerance)


def agree(found, expected, tolerance=TOLERANCE):
    """Is `found` a list of the expected numbers?"""
    if not isinstance(found, list) or len(found) != len(expected):
        return False
    return all(close(a, b, tolerance) for a, b in zip(found, expected))


def fit_without_penalty(**options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FitWarning)  # some are stopped early on purpose
        return Model(C=inf, **options).fit(X, y)


def excess(weights):
    """How far the loss of these weights is above the least loss, on the pets."""
    return mean_loss(X, y).at(weights).value - fit_without_penalty().loss(X, y)


def descent_step(objective, weights, rate):
    return add_scaled(weights, -rate, objective.at(weights).gradient)


def check_losses(work):
    results = []
    for solver in "gd", "newton":
        found, model = work.losses(X, y, solver), fit_without_penalty(solver=solver)
        expect(
            isinstance(found, list) and found, "Return a list, with a number for each iteration."
        )
        expect(
            close(found[-1], model.loss(X, y)),
            f"With {solver} you end at {found[-1]:.4f}, but it should be {model.loss(X, y):.4f}."
            " Did you pass on the solver, and switch the penalty off with C=inf?",
        )
        expect(len(found) == model.n_iter_, f"With {solver} there are {model.n_iter_} iterations.")
        first = fit_without_penalty(solver=solver, max_iter=1).loss(X, y)
        expect(close(found[0], first), f"With {solver} the first loss is {first:.4f}.")
        results.append(f"{solver} ends at {found[-1]:.4f} after {len(found)} iterations")
    return ", and ".join(results)


def check_accuracies(work):
    found, n_iter = work.accuracies(X, y), fit_without_penalty(solver="gd").n_iter_
    expect(
        isinstance(found, list) and len(found) == n_iter,
        f'Return a list of {n_iter} accuracies, from Model(C=inf, solver="gd").'
        " A callback that returns a true value stops the fit.",
    )
    for iteration in 1, 5, 20, n_iter:
        expected = fit_without_penalty(solver="gd", max_iter=iteration).score(X, y)
        expect(
            close(found[iteration - 1], expected),
            f"After iteration {iteration} the accuracy is {expected:.3f}, and you have"
            f" {found[iteration - 1]:.3f}. Use that step's weights, and the sorted classes.",
        )
    return f"the accuracy rises from {found[0]:.3f} to {found[-1]:.3f}"


def check_momentum(work):
    objective = mean_loss(X, y)
    first = descent_step(objective, zeros(objective), 0.2)
    expect(
        agree(work.with_momentum(objective, 1, rate=0.2), first),
        "The first step should be -rate times the gradient at zero, as there is no velocity yet.",
    )
    second = add_scaled(descent_step(objective, first, 0.2), 0.5, first)
    expect(
        agree(work.with_momentum(objective, 2, rate=0.2, momentum=0.5), second),
        "The second step should be a plain one from the new weights, plus momentum times step 1.",
    )
    plain, quick = (excess(work.with_momentum(objective, 50, momentum=m)) for m in (0, 0.9))
    expect(
        quick < plain / 5,
        f"After 50 steps you are {quick:.4f} above the least loss, and plain descent {plain:.4f}."
        " The velocity should carry on all the earlier gradients, and not only the last.",
    )
    return f"after 50 steps momentum is {quick:.4f} above the least loss, and descent {plain:.4f}"


def check_batches(work):
    whole = mean_loss(X, y)
    expected = descent_step(whole, descent_step(whole, zeros(whole), 0.2), 0.2)
    expect(
        agree(work.in_batches(X, y, epochs=2, n_batches=1, rate=0.2), expected),
        "With one batch, two epochs should be two steps of plain descent from zero.",
    )
    expected = zeros(whole)
    for b in range(3):
        expected = descent_step(mean_loss(X[b::3], y[b::3], sorted(set(y))), expected, 0.1)
    expect(
        agree(work.in_batches(X, y, epochs=1, n_batches=3), expected),
        "Batch b should be the rows X[b::n_batches], and each step should start where the last"
        " one ended. A batch may lack a class, so pass all the classes to mean_loss.",
    )
    plain, quick = (excess(work.in_batches(X, y, epochs=10, n_batches=n)) for n in (1, 10))
    expect(quick < plain / 2, "Every epoch should take a step for every batch.")
    return f"after 10 epochs batches are {quick:.4f} above the least loss, and descent {plain:.4f}"


def check_smooth(work):
    loss = mean_loss(X, y)
    smooth, point = work.Smooth(loss, strength=2), [1.0, -1.0, 5.0, 0.5, 1.5, -2.0, 0.0, 0.0, 3.0]
    added = smooth.at(point).value - loss.at(point).value
    expect(
        close(added, 2**2 + 1**2),
        f"At {point} with a strength of 2, the penalty is 5, and you add {added:g}.",
    )
    error = check_gradient(lambda w: smooth.at(w).value, lambda w: smooth.at(w).gradient, point)
    expect(error < 1e-6, "The gradient is wrong. Each difference changes two of its entries.")
    for j, row in enumerate(smooth.hessian(point)):
        error = check_gradient(lambda w, j=j: smooth.at(w).gradient[j], lambda _, r=row: r, point)
        expect(error < 1e-5, f"Row {j} of the Hessian is wrong. A difference changes four entries.")

    training, test = spectra(), spectra(500, seed=1)
    smooth = work.Smooth(mean_loss(*training), strength=0.3)
    *_, last = islice(newton(smooth, zeros(smooth), tol=1e-10), 20)
    ours = mean_loss(*test).at(last.weights).value
    l2 = min(Model(C).fit(*training).loss(*test) for C in (0.03, 0.1, 0.3, 1, 3))
    expect(ours < l2, f"Your test loss is {ours:.3f}, which does not beat L2's {l2:.3f}.")
    return f"the test loss is {ours:.3f}, and with the best L2 penalty it is {l2:.3f}"


def check_adam(_):
    if "adam" not in SOLVERS:
        raise NotImplementedError('SOLVERS, in solvers/table.py, has no entry "adam"')
    solver, objective = SOLVERS["adam"], mean_loss(X[:50], y[:50])
    expect(solver.takes == ("learning_rate", "tol"), 'It should take ("learning_rate", "tol").')
    start, first = islice(solver.iterates(objective, zeros(objective), 0.1, 1e-6), 2)
    expect(agree(start.weights, zeros(objective)), "Yield the start before you take a step.")
    expected = [-copysign(0.1, slope) for slope in objective.at(start.weights).gradient]
    expect(
        agree(first.weights, expected, tolerance=1e-4),
        "The first step should move every weight by the learning rate, against its gradient."
        " Did you correct the bias of both averages, with t counted from 1?",
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FitWarning)
        model, best = Model(1, solver="adam", max_iter=2000).fit(X, y), Model(1).fit(X, y)
    expect(
        model.converged_, 'It never ends. Yield the status "converged" once no slope exceeds tol.'
    )
    reached, least = model.history_[-1].objective, best.history_[-1].objective
    expect(close(reached, least, 1e-6), f"It ends at {reached:.6f}, and Newton at {least:.6f}.")
    return f"Adam reaches {reached:.4f} in {model.n_iter_} iterations, and Newton in {best.n_iter_}"


def check_smoothing(_):
    if not hasattr(softmax_file, "SMOOTHING"):
        raise NotImplementedError("softmax.py has no constant SMOOTHING")
    many_X, many_y = pets(900)

    def confidence(backend):
        """The mean probability that the model gives to its own answers."""
        rows = Model(1, backend=backend).fit(many_X, many_y).predict_proba(many_X)
        return sum(map(max, rows)) / len(rows)

    def of_row(scores):
        return softmax_file.loss_and_residuals(scores, 0)

    with patch.object(softmax_file, "SMOOTHING", 0.1):
        # These scores give the probabilities 1/4 and 3/4, and the targets are 0.95 and 0.05.
        found, expected = of_row([log(3)])[0], -0.95 * log(1 / 4) - 0.05 * log(3 / 4)
        expect(
            close(found, expected),
            f"With SMOOTHING = 0.1, the scores [log(3)] and the label 0, the loss is"
            f" {expected:.4f}, and you have {found:.4f}. Two classes have one score, but K is 2.",
        )
        for scores in [0.5], [0.5, -1.0, 2.0]:
            error = check_gradient(lambda z: of_row(z)[0], lambda z: of_row(z)[1], scores)
            expect(error < 1e-6, "The residuals should be the probabilities minus the targets.")
        on_lists, by_default = confidence("lists"), confidence("auto")
    return (
        f'the confidence is {on_lists:.3f} with backend="lists", and still'
        f" {by_default:.3f} on the fast backend"
    )


EXERCISES = {
    1: check_losses,
    2: check_accuracies,
    3: check_momentum,
    4: check_batches,
    5: check_smooth,
    6: check_adam,
    7: check_smoothing,
}


def passes(number, work):
    try:
        print(f"{number} passed: {EXERCISES[number](work)}.")
        return True
    except NotImplementedError as error:
        print(f"{number} is not done yet: {error.args[0] if error.args else 'fill in its stub'}.")
    except Wrong as error:
        print(f"{number} is wrong. {error}")
    except Exception:  # a bug in one exercise should not hide the results of the others
        print(f"{number} raised an error.\n{traceback.format_exc()}")
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", type=int, metavar="N", help="default: all of them")
    parser.add_argument("--solutions", action="store_true", help="check solutions/work.py instead")
    flags = parser.parse_args()
    if not set(flags.numbers) <= set(EXERCISES):
        parser.error(f"the exercises are numbered from 1 to {len(EXERCISES)}")
    work = import_module("solutions.work" if flags.solutions else "work")
    if hasattr(softmax_file, "SMOOTHING"):  # the other exercises are about the plain loss
        softmax_file.SMOOTHING = 0.0
    results = [passes(number, work) for number in flags.numbers or EXERCISES]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
