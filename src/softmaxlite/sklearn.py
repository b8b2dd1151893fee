"""What scikit-learn asks of a classifier beside its methods, answered without importing it."""

from __future__ import annotations

import sys
from types import SimpleNamespace
from typing import Any

from .errors import InputError
from .records.options import Features

WEIGHTED_METHODS = "fit", "partial_fit", "score"


class ScikitHooks:
    _estimator_type = "classifier"  # up to scikit-learn 1.5; later ones read the tags
    missing: str
    features: Features | None

    def __sklearn_tags__(self) -> object:
        takes_records = self.missing == "auto" and self.features is not None
        return _classifier_tags(allow_nan=self.missing == "median" or takes_records)

    def get_metadata_routing(self) -> Any:
        """Which extra arguments a pipeline or a search should pass on: at first, sample weights."""
        if "_metadata_request" in vars(self):
            return self._metadata_request
        routing = sys.modules.get("sklearn.utils.metadata_routing")
        if routing is None:
            raise InputError("metadata routing is part of scikit-learn 1.3 and later: import it")
        request = routing.MetadataRequest(owner=type(self).__name__)
        for method in WEIGHTED_METHODS:
            getattr(request, method).add_request(param="sample_weight", alias=True)
        return request

    def set_fit_request(self, **aliases: object) -> Any:
        return self._set_request("fit", aliases)

    def set_score_request(self, **aliases: object) -> Any:
        return self._set_request("score", aliases)

    def _set_request(self, method: str, aliases: dict[str, object]) -> Any:
        request = self.get_metadata_routing()
        for name, alias in aliases.items():
            getattr(request, method).add_request(param=name, alias=alias)
        self._metadata_request: object = request  # `clone` copies it by this name
        return self


def _classifier_tags(*, allow_nan: bool) -> SimpleNamespace:
    def tags(false: str, **others: object) -> SimpleNamespace:
        return SimpleNamespace(**dict.fromkeys(false.split(), False), **others)

    return tags(
        "array_api_support no_validation non_deterministic _skip_test",
        estimator_type="classifier",
        requires_fit=True,
        transformer_tags=None,
        regressor_tags=None,
        classifier_tags=tags("poor_score multi_label", multi_class=True),
        target_tags=tags(
            "one_d_labels two_d_labels positive_only multi_output",
            required=True,
            single_output=True,
        ),
        input_tags=tags(
            "one_d_array three_d_array categorical string dict positive_only pairwise",
            two_d_array=True,
            sparse=True,
            allow_nan=allow_nan,
        ),
    )
