"""The public face: options and rows in, a fitted model out."""

from __future__ import annotations

from functools import cached_property
from os import PathLike
from typing import Any, Callable, Hashable, Sequence
from warnings import warn

from .door import affordable, fit_fast, needs_speed, score_rows
from .errors import FitWarning, InputError
from .features.arrays import frame_columns, label_type, to_array
from .features.choices import Features
from .features.encoder.whole import Encoder
from .features.examples import Examples, read_examples, read_given_model, read_validation
from .features.labels import (
    ClassWeight,
    Label,
    check_comparable,
    class_numbers,
    class_totals,
    read_labels,
    read_weights,
)
from .features.layout import Layout
from .features.learning import describe
from .features.rows import Term, numbered_names, term_title
from .fitted import Fitted, Predictor, for_each_class, likeliest
from .hooks import ScikitHooks
from .linalg import Matrix, Vector, dot
from .options import Options, check_options
from .problem import ListProblem
from .softmax import cross_entropy, softmax
from .training import Clock, LiveStep, Monitor, advice_for

Callback = Callable[[LiveStep], object]

# The default of `missing`. It is a string of its own, so that `is` tells it from a caller's.
UNSTATED = "".join(["err", "or"])
NOT_FITTED = "this model is not fitted yet: call fit(X, y) first"


class Model(ScikitHooks):
    """Logistic regression, binary or multinomial. docs/reference.md describes every option.

    >>> model = Model().fit([[0, 1], [1, 1], [4, 0], [5, 0]], ["low", "low", "high", "high"])
    >>> model.predict([[0.5, 1], [6, 0]])
    ['low', 'high']
    """

    _fitted: Fitted | None = None
    _stream: Any = None  # what `partial_fit` remembers beside the model

    def __init__(
        self,
        C: float = 1.0,
        *,
        l1_ratio: float = 0.0,
        standardize: bool = True,
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        missing: str = UNSTATED,
        solver: str = "auto",
        backend: str = "auto",
        tol: float | None = None,
        max_iter: int | None = None,
        time_limit: float | None = None,
        learning_rate: float = 0.1,
        stop: str = "plateau",
        random_state: int | None = 0,
        features: Features | None = None,
    ) -> None:
        # Checked by `fit`, as in scikit-learn, so that options can be changed in any order.
        self.C = C
        self.l1_ratio = l1_ratio
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        # Records have gaps, and are filled as a file's are.
        fills_gaps = missing is UNSTATED and isinstance(features, Features)
        self.missing = "median" if fills_gaps else missing
        self.solver = solver
        self.backend = backend
        self.tol = tol
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.learning_rate = learning_rate
        self.stop = stop
        self.random_state = random_state
        self.features = features

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        feature_names: Any = None,
        validation: tuple[Any, Any] | None = None,
        callback: Callback | None = None,
    ) -> Model:
        """Learn from rows X and labels y. If this fails, the model stays as it was."""
        # Check the options.
        options = options_of(self)
        clock = Clock(options.time_limit, getattr(callback, "note", None))

        # Encode: labels become class numbers, and each row gets its weight.
        # Raw records also need an encoder, to make plain rows of them.
        class_weight, features = options.class_weight, options.features
        given = read_examples(X, y, sample_weight, feature_names, class_weight, features)
        examples = affordable(given, options, clock).with_encoder(features)
        monitor = _monitor(clock, validation, callback, examples, options)

        if needs_speed(examples, options):
            fitted = fit_fast(examples, options, monitor)
        else:
            # Scale: put each column in its own unit (scaling.py).
            problem = ListProblem(examples, options)
            # Minimise: from scores to probabilities to the loss and the penalty (objective.py),
            # and down its gradient (solvers/) until a rule says stop (training.py).
            run = problem.solve(options.C, monitor)
            # Scale back: the weights in the caller's units.
            fitted = problem.fitted(run)

        # Keep the result, and say so if it is not the optimum.
        if examples.n < given.n:
            fitted = fitted._replace(stop_reason="time_limit")
        _warn_of_doubts(fitted, options)
        totals = class_totals(examples.labels, examples.repeats, len(examples.classes))
        fitted = fitted._replace(encoder=examples.encoder, totals=totals, columns=frame_columns(X))
        self._keep(fitted, X, y)
        self._stream = None
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Model:
        """Learn one more batch, with a step for each row. It may have new terms and classes."""
        from .incremental import Stream

        stream = self._stream or Stream(is_new=self._fitted is None)
        columns = self._fitted.columns if self._fitted else frame_columns(X)
        fitted = stream.learn(self._fitted, X, y, classes, sample_weight, options_of(self))
        self._keep(fitted._replace(columns=columns), X, y)
        self._stream = stream
        stream.warn_if_sorted()
        return self

    def _keep(self, fitted: Fitted, *sources: object) -> None:
        """The attributes are copies, so no edit can corrupt the model; arrays, if a source is."""
        self._fitted = fitted
        self.classes_ = to_array(list(fitted.classes), *sources, dtype=label_type(fitted.classes))
        self.features_ = describe(fitted.encoder) if fitted.encoder else None
        self.n_features_in_ = len(fitted.predictor.terms)
        self.history_ = list(fitted.history)
        self.n_iter_ = len(fitted.history)
        self.stop_reason_ = fitted.stop_reason
        self.converged_ = fitted.stop_reason == "converged"
        for name in "coef_", "intercept_", "terms_", "feature_names_in_":
            vars(self).pop(name, None)
        if fitted.columns and all(isinstance(name, str) for name in fitted.columns):
            self.feature_names_in_ = to_array(list(fitted.columns), *sources, dtype=object)

    # These three are as large as the model, so they are copied only when they are asked for.

    @cached_property
    def coef_(self) -> Any:
        return to_array([list(row) for row in self._predictor().weights], self.classes_)

    @cached_property
    def intercept_(self) -> Any:
        return to_array(self._predictor().intercepts(), self.classes_)

    @cached_property
    def terms_(self) -> list[Hashable]:
        return list(map(term_title, self._predictor().terms))

    def _predictor(self) -> Predictor:
        if self._fitted is None:
            raise AttributeError(NOT_FITTED)
        return self._fitted.predictor

    @classmethod
    def from_weights(cls, coef: Any, intercept: Any, classes: Any) -> Model:
        """A model from given weights: one row for each class, or one in all for two classes."""
        weights, biases, labels = read_given_model(coef, intercept, classes)
        width = len(weights[0])
        terms: list[Term] = [(name, None) for name in numbered_names(width)]
        centres, spreads = [0.0] * width, [1.0] * width
        predictor = Predictor(terms, centres, spreads, weights, biases, positional=True, fill=False)
        model = cls()
        model._keep(Fitted(predictor, labels, history=[], stop_reason="converged"), coef)
        return model

    def decision_function(self, X: Any) -> Any:
        """Each row's score for each class; for two classes, one score, that of the second."""
        scores = [z if len(z) > 1 else z[0] for z in _scores(self, X)]
        return to_array(scores, X, self.classes_)

    def predict(self, X: Any) -> Any:
        """The likeliest label of each row. A tie goes to the first class."""
        dtype = label_type(fitted_of(self).classes)
        return to_array(_answers(self, X), X, self.classes_, dtype=dtype)

    def predict_proba(self, X: Any) -> Any:
        """Each row's probabilities, in the order of `classes_`."""
        return to_array(list(map(softmax, class_scores_of(self, X))), X, self.classes_)

    def predict_log_proba(self, X: Any) -> Any:
        """Their logarithms, which stay finite where a probability rounds to 0."""
        logs = []
        for scores in class_scores_of(self, X):
            best = likeliest(scores)
            log_of_best = -cross_entropy(scores, best)
            logs.append([z - scores[best] + log_of_best for z in scores])
        return to_array(logs, X, self.classes_)

    def explain(self, row: Any) -> Any:
        """The log-odds of one row's answer against the runner-up, split among its columns."""
        from .explanation import explain

        return explain(fitted_of(self), row)

    def loss(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The mean cross-entropy, without the penalty."""
        scores = class_scores_of(self, X)
        numbers = class_numbers(read_labels(y, len(scores)), fitted_of(self).classes)
        return _mean(list(map(cross_entropy, scores, numbers)), sample_weight)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        answers = _answers(self, X)
        labels = read_labels(y, len(answers))
        check_comparable(labels, fitted_of(self).classes)
        pairs = zip(answers, labels)
        return _mean([1.0 if answer == label else 0.0 for answer, label in pairs], sample_weight)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON. If this fails, an older file at that path stays whole."""
        from .storage import save  # late, as json is slow to import

        save(path, fitted_of(self), options_of(self))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Model:
        """Read a model that `save` wrote. No code in the file is run."""
        from .storage import load

        model = cls()
        fitted, options = load(path, defaults=options_of(model))
        model.set_params(**options._asdict())
        model._keep(fitted)
        return model

    def get_params(self, deep: bool = True) -> dict[str, Any]:  # noqa: FBT001, FBT002
        """The options, by name. scikit-learn passes `deep`, which changes nothing here."""
        return {name: getattr(self, name) for name in Options._fields}

    def set_params(self, **options: Any) -> Model:
        """Change options, for the next fit."""
        known = list(self.get_params())
        for name in options:
            if name not in known:
                raise InputError(f"{name!r} is not an option: use one of {known}")
        vars(self).update(options)
        return self

    def __repr__(self) -> str:
        defaults = {**Model(features=self.features).get_params(), "features": None}
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"


# The layers above take a model apart with these. As methods, they would be public for good.


def options_of(model: Model) -> Options:
    return check_options(Model.get_params(model))  # ours alone, though a subclass may add more


def fitted_of(model: Model) -> Fitted:
    fitted = model._fitted  # noqa: SLF001
    if fitted is None:
        raise InputError(NOT_FITTED)
    return fitted


def remember_file(model: Model, layout: Layout, encoder: Encoder | None) -> None:
    model._keep(fitted_of(model)._replace(layout=layout, encoder=encoder))  # noqa: SLF001


def begin_stream(model: Model, stream: object) -> None:
    model._stream = stream  # noqa: SLF001


def class_scores_of(model: Model, X: Any) -> Sequence[Sequence[float]]:
    return for_each_class(_scores(model, X), len(fitted_of(model).classes))


def _answers(model: Model, X: Any) -> list[Label]:
    classes = fitted_of(model).classes
    return [classes[likeliest(z)] for z in class_scores_of(model, X)]


def _scores(model: Model, X: Any) -> Matrix:
    fitted = fitted_of(model)
    return score_rows(fitted.predictor, fitted.rows(X), model.backend)


def _monitor(
    clock: Clock, validation: Any, callback: Callback | None, examples: Examples, options: Options
) -> Monitor:
    if callback is not None and not callable(callback):
        raise InputError("callback must be a function of one step")
    if validation is None:
        return Monitor(clock, callback=callback)
    rows, labels = read_validation(validation, examples)

    def held_out_loss(predictor: Predictor) -> float:
        scores = score_rows(predictor, rows, options.backend, clock)
        return sum(map(cross_entropy, for_each_class(scores, len(examples.classes)), labels))

    return Monitor(clock, held_out_loss, callback)


def _warn_of_doubts(fitted: Fitted, options: Options) -> None:
    advice = advice_for(options.solver)
    if len(fitted.classes) == 1:
        message = f"only one class, {fitted.classes[0]!r}, so it is always the answer"
        warn(message, FitWarning, stacklevel=3)
    elif fitted.stop_reason in advice:
        warn(advice[fitted.stop_reason], FitWarning, stacklevel=3)


def _mean(values: Vector, sample_weight: Any) -> float:
    if not values:
        raise InputError("X has no rows: a mean needs at least one")
    weights = read_weights(sample_weight, len(values))
    return dot(weights, values) / sum(weights)
