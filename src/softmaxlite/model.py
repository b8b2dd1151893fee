"""The public face: options and rows in, a fitted model out."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import compress
from math import inf
from typing import TYPE_CHECKING, Any
from warnings import warn

from .arrays import for_model, from_array, to_array
from .clock import Clock
from .errors import FitWarning, InputError
from .features import check_widths, float_row, read_rows
from .labels import as_list, class_numbers, read_labels, read_weights, training_classes
from .linalg import Matrix, dot
from .predictor import Predictor
from .problem import Examples
from .softmax import class_scores, cross_entropy, softmax
from .training import Callback, Step, train

if TYPE_CHECKING:
    from os import PathLike

    from .formats.layout import Layout

CHOICES = {
    "missing": ("error", "median"),
    "solver": ("auto", "newton", "lbfgs", "gd"),
    "backend": ("auto", "lists", "packed"),
    "stop": ("plateau", "gradient"),
    "standardize": (True, False),
    "fit_intercept": (True, False),
}
ADVICE = {
    "max_iter": "the fit stopped short of the optimum: raise max_iter",
    "time_limit": "the fit stopped short of the optimum: raise time_limit",
    "stalled": "the fit stalled at the limit of floating point: raise tol, or lower C",
    "separation": "separation: a plane splits the classes, so no weights are best. Use a finite C",
}


class Model:
    """Logistic regression, binary or multinomial. docs/reference.md describes every option.

    >>> model = Model().fit([[0, 1], [1, 1], [4, 0], [5, 0]], ["low", "low", "high", "high"])
    >>> model.predict([[0.5, 1], [6, 0]])
    ['low', 'high']
    """

    _layout: Layout | None = None  # how the training file was read, if there was one

    def __init__(
        self,
        C: float = 1.0,
        *,
        l1_ratio: float = 0.0,
        standardize: bool = True,
        fit_intercept: bool = True,
        class_weight: str | Mapping[Any, float] | None = None,
        missing: str = "error",
        solver: str = "auto",
        backend: str = "auto",
        tol: float | None = None,
        max_iter: int | None = None,
        time_limit: float | None = None,
        learning_rate: float = 0.1,
        stop: str = "plateau",
        random_state: int | None = 0,
    ) -> None:
        # Checked by `fit`, as in scikit-learn, so that options can be changed in any order.
        self.C, self.l1_ratio, self.standardize = C, l1_ratio, standardize
        self.fit_intercept, self.class_weight, self.missing = fit_intercept, class_weight, missing
        self.solver, self.backend, self.tol, self.max_iter = solver, backend, tol, max_iter
        self.time_limit, self.learning_rate = time_limit, learning_rate
        self.stop, self.random_state = stop, random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        feature_names: Any = None,
        validation: tuple[Any, Any] | None = None,
        callback: Callback = None,
    ) -> Model:
        """Learn from rows X and labels y. If this fails, the model stays as it was."""
        self._check_options()
        clock = Clock(self.time_limit or inf)
        examples = self._examples(X, y, sample_weight, feature_names)
        classes, validate = examples.classes, None
        if callback is not None and not callable(callback):
            raise InputError("callback must be a function of one step")
        if validation is not None:
            held_X, held_y = as_list(validation, "validation=(X, y)", 2)
            held = read_rows(from_array(held_X, examples.names, True)[0])
            numbers = class_numbers(read_labels(held_y, len(held[0])), classes)

            def validate(predictor: Predictor) -> float:
                scores = map(class_scores, predictor.scores(*held, clock))
                return sum(map(cross_entropy, clock.watch(scores), numbers))

        run = train(self, examples, clock, validate, callback)
        predictor = run.problem.predictor(run.weights)
        if len(classes) == 1:
            warn(f"only one class, {classes[0]!r}, so it is always the answer", FitWarning, 2)
        elif run.reason in ADVICE:
            warn(ADVICE[run.reason], FitWarning, 2)
        self._adopt(predictor, classes, run.history, run.reason, X, y)
        return self

    def _check_options(self) -> None:
        def check(name: str, wanted: str, test: Any) -> None:
            value = getattr(self, name)
            try:
                if test(value):
                    return
            except (TypeError, ValueError):
                pass
            raise InputError(f"{name} is {value!r}: it must be {wanted}")

        for name, choices in CHOICES.items():
            check(name, f"one of {choices}", choices.__contains__)
        check("C", "above 0 (math.inf for no penalty)", lambda x: x > 0)
        check("l1_ratio", "from 0 to 1", lambda x: 0 <= x <= 1)
        check("l1_ratio", '0 for solver="gd"', lambda x: x == 0 or self.solver != "gd")
        check("learning_rate", "a learning rate between 0 and 1e100", lambda x: 0 < x < 1e100)
        check("tol", "0 or more", lambda x: x is None or 0 <= x < inf)
        check("time_limit", "seconds, above 0", lambda x: x is None or x > 0)
        check("max_iter", "a whole number above 0", lambda x: x is None or range(x))
        check("random_state", "an int", lambda x: x is None or isinstance(x, int))
        weighting = 'None, "balanced" or a mapping from label to weight'
        check(
            "class_weight", weighting, lambda x: isinstance(x, Mapping) or x in (None, "balanced")
        )

    def _examples(self, X: Any, y: Any, sample_weight: Any, feature_names: Any) -> Examples:
        names = None if feature_names is None else as_list(feature_names, "feature_names")
        X, names = from_array(X, names, False)
        rows, sparse = read_rows(X)
        if not rows:
            raise InputError("X has no rows: fit needs at least one")
        if not sparse:
            check_widths(rows, len(rows[0]))
            names = _term_names(names, len(rows[0]))
        elif names is not None:
            names = _term_names(names, len(names))
        labels, repeats = read_labels(y, len(rows)), read_weights(sample_weight, len(rows))
        if isinstance(self.class_weight, Mapping):
            class_numbers(list(self.class_weight), training_classes(labels))
        places = list(compress(range(len(rows)), repeats))
        labels, repeats = list(compress(labels, repeats)), list(filter(None, repeats))
        classes = training_classes(labels)
        numbers = class_numbers(labels, classes)
        examples = Examples(rows, sparse, names, classes, places, numbers, repeats, repeats)
        return examples.weighted(self.class_weight)

    def _adopt(
        self, fitted: Predictor, classes: list[Any], history: list[Step], reason: str, *sources: Any
    ) -> None:
        """Become this fitted model. If any of `sources` is an array, show arrays."""
        intercepts = [b - dot(w, fitted.centres) for w, b in zip(fitted.weights, fitted.biases)]
        self._predictor, self._classes = fitted, classes
        self.classes_ = to_array(list(classes), *sources)
        self.coef_ = to_array(fitted.weights, *sources)
        self.intercept_ = to_array(intercepts, *sources)
        self.terms_ = [name if x is None else f"{name}={x}" for name, x in fitted.terms]
        self.n_features_in_ = len(fitted.terms)
        self.history_, self.n_iter_ = history, len(history)
        self.stop_reason_, self.converged_ = reason, reason == "converged"
        vars(self).pop("_layout", None)  # not bundled

    @classmethod
    def from_weights(cls, coef: Any, intercept: Any, classes: Any) -> Model:
        """A model from given weights: one row for each class, or one in all for two classes."""
        labels = read_labels(classes, None)
        if len(set(labels)) != len(labels) or len(labels) < 2:
            raise InputError(f"classes is {labels!r:.200}: it needs two or more different labels")
        count = len(labels) if len(labels) > 2 else 1
        rows, biases = as_list(coef, "coef", count), as_list(intercept, "intercept", count)
        width = len(as_list(rows[0], "coef[0]"))
        rows = [as_list(row, f"coef[{k}]", width) for k, row in enumerate(rows)]
        try:
            *weights, biases = [list(float_row(row, 0, False)) for row in [*rows, biases]]
        except InputError:
            raise InputError("coef and intercept must hold finite numbers only") from None
        terms: list[Any] = [(name, None) for name in _term_names(None, width)]
        model = cls()
        fitted = Predictor(terms, [0.0] * width, [1.0] * width, weights, biases, True, False)
        model._adopt(fitted, labels, [], "converged", coef)
        return model

    def _fitted(self) -> Predictor:
        if not hasattr(self, "_predictor"):
            raise InputError("this model is not fitted yet: call fit(X, y) first")
        return self._predictor

    def _scores(self, X: Any) -> Matrix:
        fitted = self._fitted()
        X = for_model(X, fitted)  # not bundled
        return fitted.scores(*read_rows(X), Clock())

    def _class_scores(self, X: Any) -> list[Any]:
        scores = self._scores(X)
        return scores if len(self._classes) == 1 else list(map(class_scores, scores))

    def decision_function(self, X: Any) -> Any:
        """Each row's score for each class; for two classes, one score, that of the second."""
        scores = [z if len(z) > 1 else z[0] for z in self._scores(X)]
        return to_array(scores, X, self.classes_)

    def predict(self, X: Any) -> Any:
        """The likeliest label of each row. A tie goes to the first class."""
        labels = [self._classes[z.index(max(z))] for z in self._class_scores(X)]
        return to_array(labels, X, self.classes_)

    def predict_proba(self, X: Any) -> Any:
        """Each row's probabilities, in the order of `classes_`."""
        return to_array(list(map(softmax, self._class_scores(X))), X, self.classes_)

    def predict_log_proba(self, X: Any) -> Any:
        """Their logarithms, which stay finite where a probability rounds to 0."""
        logs = []
        for z in self._class_scores(X):
            top = max(z)
            excess = cross_entropy(z, z.index(top))
            logs.append([x - top - excess for x in z])
        return to_array(logs, X, self.classes_)

    def loss(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The mean cross-entropy, without the penalty."""
        scores = self._class_scores(X)
        numbers = class_numbers(read_labels(y, len(scores)), self._classes)
        return _mean(list(map(cross_entropy, scores, numbers)), sample_weight)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        scores = self._class_scores(X)
        pairs = zip(scores, read_labels(y, len(scores)))
        return _mean([self._classes[z.index(max(z))] == x for z, x in pairs], sample_weight)

    def save(self, path: str | PathLike[str]) -> None:  # not bundled
        """Write the model as JSON. If this fails, an older file at that path stays whole."""
        from .storage import save_model

        save_model(self, path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Model:  # not bundled
        """Read a model that `save` wrote. No code in the file is run."""
        from .storage import load_model

        return load_model(cls, path)

    def get_params(self, deep: bool = True) -> dict[str, Any]:  # not bundled
        """The options, by name."""
        return {name: getattr(self, name) for name in ["C", *(Model.__init__.__kwdefaults__ or ())]}

    def set_params(self, **options: Any) -> Model:  # not bundled
        """Change options, for the next fit."""
        for name in options.keys() - self.get_params().keys():
            raise InputError(f"{name!r} is not an option: use one of {list(self.get_params())}")
        vars(self).update(options)
        return self

    def __repr__(self) -> str:  # not bundled
        defaults = Model().get_params()
        changed = [
            f"{k}={x!r}" for k, x in self.get_params().items() if repr(x) != repr(defaults[k])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:  # not bundled
        from .tags import classifier_tags

        return classifier_tags(allow_nan=self.missing == "median")


def _term_names(names: list[Any] | None, width: int) -> list[Any]:
    if names is None:
        return [f"x{j}" for j in range(width)]
    if len(names) != width or len(set(map(str, names))) != width:
        raise InputError(f"feature_names must be {width} different names, one for each column")
    return names


def _mean(values: list[Any], sample_weight: Any) -> float:
    if not values:
        raise InputError("X has no rows: a mean needs at least one")
    weights = read_weights(sample_weight, len(values))
    return dot(weights, values) / sum(weights)
