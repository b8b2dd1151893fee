"""The public face: options and rows in, a fitted model out."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import Any, Callable, Hashable, Protocol, Sequence

from .backend import can_use_fast, fit_fast, score_rows, subsample
from .choice import solve_at_own_C
from .data.arrays import as_list, is_array, label_type, to_array
from .data.folds import Folding
from .data.labels import Label, check_comparable, class_numbers, read_labels
from .data.rows import float_row, named_terms, numbered_names
from .data.samples import ClassWeight, Samples, count_weight_rows, read_weights
from .data.terms import term_title
from .errors import InputError, warn_caller
from .fitted import (
    Classifier,
    Fitted,
    Predictor,
    Rule,
    for_each_class,
    likeliest,
    make_rule,
    transform,
    usual_positive,
    with_unweighted_classes,
)
from .inputs import Schema, as_input, read_samples, schema_of, split_label
from .linalg import Matrix, Vector, dot
from .options import AUTO, Options, check_options, prefers_fast
from .problem import ListProblem
from .records.options import Features, changed
from .sklearn import ScikitHooks
from .softmax import cross_entropy, softmax
from .training import Clock, LiveStep, Monitor, Reporter, advice_for

Callback = Callable[[LiveStep], object]

NOT_FITTED = "this model is not fitted yet: call fit(X, y) first"


class Learner(Classifier, Protocol):
    """An `OnlineLearner`, whose module is loaded only by `partial_fit`."""

    def fitted(self) -> Fitted: ...

    def copy(self) -> Learner: ...


class Model(ScikitHooks):
    """Logistic regression, binary or multinomial. docs/reference.md describes every option.

    >>> model = Model().fit([[0, 1], [1, 1], [4, 0], [5, 0]], ["low", "low", "high", "high"])
    >>> model.predict([[0.5, 1], [6, 0]])
    ['low', 'high']
    """

    _fitted: Fitted | None = None  # after `fit` or `load`
    _learner: Learner | None = None  # in its place, after `partial_fit`
    _folding: Folding | None = None  # for C="auto", if the rows have groups or times

    def __init__(
        self,
        C: float | str | None = None,
        *,
        l1_ratio: float = 0.0,
        standardize: bool = True,
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        missing: str = "auto",
        solver: str = "auto",
        backend: str = "auto",
        tol: float | None = None,
        max_iter: int | None = None,
        time_limit: float | None = None,
        learning_rate: float = 0.1,
        stop: str = "plateau",
        random_state: int | None = 0,
        features: Features | None = None,
        threshold: float | None = None,
        positive: Label | None = None,
    ) -> None:
        # Checked by `fit`, as in scikit-learn, so that options can be changed in any order.
        self.C = C
        self.l1_ratio = l1_ratio
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.missing = missing
        self.solver = solver
        self.backend = backend
        self.tol = tol
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.learning_rate = learning_rate
        self.stop = stop
        self.random_state = random_state
        self.features = features
        self.threshold = threshold
        self.positive = positive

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
        note = callback.note if isinstance(callback, Reporter) else None
        clock = Clock(options.time_limit, note)

        # Encode: labels, which y may name, become class numbers, and each row gets its weight.
        # Raw records also need an encoder, to make plain rows of them.
        X, y = split_label(X, y, options.features)
        class_weight, features = options.class_weight, options.features
        given = read_samples(X, y, sample_weight, feature_names, class_weight, features)
        options = options.for_rows(given.X)
        make_rule(given.all_classes, options.threshold, options.positive)  # checked before the work
        samples = subsample(given, options, clock) if options.time_limit else given
        samples = samples.fit_encoder()
        monitor = _monitor(clock, validation, callback, samples, options)

        if options.C == AUTO:
            from .tuning import best_C

            options = options._replace(C=best_C(samples, options, self._folding, clock))

        if prefers_fast(options, samples) and can_use_fast(options):
            # An edit to softmax.py has no effect here. backend="lists" takes the other branch.
            fitted = fit_fast(samples, options, monitor, solve_at_own_C)
        else:
            # Scale: centre each column, and divide it by its scale (scaling.py).
            problem = ListProblem(samples, options)
            # Minimise: from scores to probabilities to the loss and the penalty (objective.py),
            # and down its gradient (solvers/) until a rule says stop (training.py).
            # If no C was given, a few rough fits choose it first (evidence.py).
            run, C = solve_at_own_C(problem, monitor)
            # Scale back: the weights in the caller's units.
            fitted = problem.fitted(run, C)

        # Keep the result, and say so if it is not the optimum.
        if samples.n < given.n:
            fitted = fitted._replace(stop_reason="time_limit")
        _warn_if_not_optimal(fitted, options)
        fitted = fitted._replace(schema=fitted.schema.with_source(X))
        self._fitted, self._learner = with_unweighted_classes(fitted, samples.all_classes), None
        self._set_attributes(X, y)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Model:
        """Learn one more batch, with a step for each row. It may have new terms and classes."""
        from .online import learn_batch

        X, y = with_labels(self, X, y)
        current = self._learner or self._fitted
        try:
            learner = learn_batch(current, X, y, classes, sample_weight, options_of(self))
            self._learner, self._fitted = learner, None
            self._set_attributes(X, y)
        except BaseException:  # such as Ctrl-C, after a part of the batch has been learnt
            if self._learner:
                self._set_attributes(vars(self).get("classes_"))
            raise
        learner.checks.warn()
        return self

    def __copy__(self) -> Model:
        """Copies can share a `Fitted`, which never changes, but each needs its own learner."""
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _learner=self._learner and self._learner.copy())
        return twin

    def _set_attributes(self, *sources: object) -> None:
        """They are copies, so no edit can corrupt the model; and arrays, if a source is one."""
        current = classifier_of(self)
        encoder, columns = current.schema.encoder, current.schema.frame_columns
        self.classes_ = to_array(list(current.classes), *sources, dtype=label_type(current.classes))
        self.features_ = encoder.describe() if encoder else None
        self.n_features_in_ = len(columns or current.predictor.terms)
        self.C_ = current.C
        self.history_ = list(current.history)
        self.n_iter_ = len(current.history)
        self.stop_reason_ = current.stop_reason
        self.converged_ = current.stop_reason == "converged"
        for name in "coef_", "intercept_", "terms_", "feature_names_in_":
            vars(self).pop(name, None)
        if columns and all(isinstance(name, str) for name in columns):
            self.feature_names_in_ = to_array(list(columns), *sources, dtype=object)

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
        current = self._learner or self._fitted
        if current is None:
            raise AttributeError(NOT_FITTED)
        return current.predictor

    @classmethod
    def from_weights(cls, coef: Any, intercept: Any, classes: Any) -> Model:
        """A model from given weights: one row for each class, or one in all for two classes."""
        model = cls()
        model._fitted = _given_model(coef, intercept, classes)
        model._set_attributes(coef)
        return model

    def decision_function(self, X: Any) -> Any:
        """Each row's score for each class; for two classes, one score, that of the second."""
        scores = [z if len(z) > 1 else z[0] for z in _scores(self, X)]
        return to_array(scores, X, self.classes_)

    def predict(self, X: Any) -> Any:
        """Each row's likeliest label, unless there is a `threshold`. A tie goes to the first."""
        answers = _answers(self, X)
        if not (is_array(X) or is_array(self.classes_)):
            return answers
        return to_array(answers, X, self.classes_, dtype=label_type(classifier_of(self).classes))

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
        from .explain import explain

        return explain(classifier_of(self), _own_rule(self), row)

    def loss(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The mean cross-entropy, without the penalty."""
        X, y = with_labels(self, X, y)
        scores = class_scores_of(self, X)
        numbers = class_numbers(read_labels(y, len(scores)), classifier_of(self).classes)
        return _mean(list(map(cross_entropy, scores, numbers)), sample_weight)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        X, y = with_labels(self, X, y)
        answers = _answers(self, X)
        labels = read_labels(y, len(answers))
        check_comparable(labels, classifier_of(self).classes)
        pairs = zip(answers, labels)
        return _mean([1.0 if answer == label else 0.0 for answer, label in pairs], sample_weight)

    def save(self, path: Any) -> None:
        """Write JSON to a path or a file. If this fails, an older file at the path stays whole."""
        from .storage import save  # late, as json is slow to import

        save(path, fitted_of(self), options_of(self))

    @classmethod
    def load(cls, path: Any) -> Model:
        """Read a model that `save` wrote, from a path or a file. No code in it is run."""
        from .storage import load

        model = cls()
        model._fitted, options = load(path, defaults=options_of(model))
        model.set_params(**options._asdict())
        model._set_attributes()
        return model

    def get_params(self, deep: bool = True) -> dict[str, Any]:  # noqa: FBT001, FBT002
        """The options, by name. scikit-learn passes `deep`, which changes nothing here."""
        return _given_options(self)._asdict()

    def set_params(self, **options: Any) -> Model:
        """Change options, for the next fit. Those of `features` are named as `features__curves`."""
        known, of_features = list(self.get_params()), {}
        for name in list(options):
            if name.startswith("features__"):
                of_features[name.partition("__")[2]] = options.pop(name)
            elif name not in known:
                raise InputError(f"{name!r} is not an option: use one of {known}")
        if of_features:
            options["features"] = changed(options.get("features", self.features), **of_features)
        for name, value in options.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = Model().get_params()
        given = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name])
        ]
        return f"{type(self).__name__}({', '.join(given)})"


# The layers above take a model apart with these. As methods, they would be public for good.


def options_of(model: Model) -> Options:
    return check_options(_given_options(model))


def _given_options(model: Model) -> Options:
    return Options(*(getattr(model, name) for name in Options._fields))


def classifier_of(model: Model) -> Classifier:
    """The model as it is now. After `partial_fit` that is its learner, and nothing is copied."""
    current = model._learner or model._fitted  # noqa: SLF001
    if current is None:
        raise InputError(NOT_FITTED)
    return current


def fitted_of(model: Model) -> Fitted:
    """The whole model, which no later batch will change."""
    fitted = model._learner.fitted() if model._learner else model._fitted  # noqa: SLF001
    if fitted is None:
        raise InputError(NOT_FITTED)
    return fitted


def with_labels(model: Model, X: Any, y: Any) -> tuple[Any, Any]:
    """The rows and their labels. If y names a column, its cells are spelt as the classes are."""
    current = model._learner or model._fitted  # noqa: SLF001
    return split_label(X, y, model.features, current.classes if current else ())


def _own_rule(model: Model) -> Rule:
    return make_rule(classifier_of(model).classes, model.threshold, model.positive)


def rule_of(model: Model, threshold: float | None = None, positive: Label | None = None) -> Rule:
    """The model's own rule, unless these override it."""
    classes, totals = classifier_of(model).classes, classifier_of(model).totals
    positive = model.positive if positive is None else positive
    if threshold is not None:
        return make_rule(classes, threshold, positive)
    own = _own_rule(model)
    if positive is None:
        return Rule(usual_positive(classes, totals)) if own.threshold is None else own
    given = make_rule(classes, None, positive)
    if own.threshold is None:
        return given
    # The same answers, seen from the class that is now the positive one.
    return own if given.positive == own.positive else Rule(given.positive, 1 - own.threshold)


def with_fitted(model: Model, fitted: Fitted, *sources: object) -> Model:
    """A copy of the model that has this fit. Its attributes are arrays if a source is one."""
    twin = copy(model)
    twin._fitted, twin._learner = fitted, None  # noqa: SLF001
    twin._set_attributes(*sources)  # noqa: SLF001
    return twin


def use_folding(model: Model, folding: Folding) -> None:
    """Say how C="auto" is to divide the rows of the next fit."""
    model._folding = folding  # noqa: SLF001


def class_scores_of(model: Model, X: Any) -> Sequence[Sequence[float]]:
    return for_each_class(_scores(model, X), len(classifier_of(model).classes))


def _answers(model: Model, X: Any) -> list[Label]:
    classes, rule = classifier_of(model).classes, _own_rule(model)
    return [classes[rule.answer(z)] for z in class_scores_of(model, X)]


def _scores(model: Model, X: Any) -> Matrix:
    current = classifier_of(model)
    return score_rows(current.predictor, transform(current, X), model.backend)


def _given_model(coef: object, intercept: object, classes: object) -> Fitted:
    labels = read_labels(classes)
    if len(set(labels)) != len(labels) or len(labels) < 2:
        raise InputError(f"classes is {labels!r:.200}: it needs two or more different labels")
    n_rows = count_weight_rows(len(labels))
    rows = as_list(coef, "coef", n_rows)
    intercepts = as_list(intercept, "intercept", n_rows)
    width = len(as_list(rows[0], "coef[0]"))
    rows = [as_list(row, f"coef[{k}]", width) for k, row in enumerate(rows)]
    try:
        weights = [list(float_row(row, k, fill=False)) for k, row in enumerate(rows)]
        biases = list(float_row(intercepts, 0, fill=False))
    except InputError:
        raise InputError("coef and intercept must hold finite numbers only") from None
    names = numbered_names(width)
    terms, centres, spreads = named_terms(names), [0.0] * width, [1.0] * width
    predictor = Predictor(terms, centres, spreads, weights, biases, fill=False)
    return Fitted(Schema(names), predictor, labels, history=[], stop_reason="converged")


def _monitor(
    clock: Clock, validation: Any, callback: Callback | None, samples: Samples, options: Options
) -> Monitor:
    if callback is not None and not callable(callback):
        raise InputError("callback must be a function of one step")
    if validation is None:
        return Monitor(clock, callback=callback)
    X, y = as_list(validation, "validation=(X, y)", 2)
    X, y = split_label(X, y, options.features, samples.classes)
    rows = as_input(X, schema_of(samples.X)).transformed()
    labels = class_numbers(read_labels(y, len(rows)), samples.classes)

    def held_out_loss(predictor: Predictor) -> float:
        scores = score_rows(predictor, rows, options.backend, clock)
        return sum(map(cross_entropy, for_each_class(scores, len(samples.classes)), labels))

    return Monitor(clock, held_out_loss, callback)


def _warn_if_not_optimal(fitted: Fitted, options: Options) -> None:
    advice = advice_for(options.solver)
    if len(fitted.classes) == 1:
        message = f"only one class, {fitted.classes[0]!r}, so it is always the answer"
        warn_caller(message)
    elif fitted.stop_reason in advice:
        warn_caller(advice[fitted.stop_reason])


def _mean(values: Vector, sample_weight: Any) -> float:
    if not values:
        raise InputError("X has no rows: a mean needs at least one")
    weights = read_weights(sample_weight, len(values))
    return dot(weights, values) / sum(weights)
