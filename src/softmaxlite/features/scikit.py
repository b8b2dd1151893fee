"""What scikit-learn asks an estimator about itself, answered without importing scikit-learn."""

from __future__ import annotations

import sys
from types import SimpleNamespace
from typing import Any, Mapping

from ..errors import InputError

WEIGHTED_METHODS = "fit", "partial_fit", "score"


def metadata_request(model: object) -> Any:
    """The model's own, which `clone` copies by this name; at first, it takes sample weights."""
    if "_metadata_request" in vars(model):
        return vars(model)["_metadata_request"]
    routing = sys.modules.get("sklearn.utils.metadata_routing")
    if routing is None:
        raise InputError("metadata routing is part of scikit-learn 1.3 and later: import it first")
    request = routing.MetadataRequest(owner=type(model).__name__)
    for method in WEIGHTED_METHODS:
        getattr(request, method).add_request(param="sample_weight", alias=True)
    return request


def set_request(model: object, method: str, aliases: Mapping[str, object]) -> None:
    request = metadata_request(model)
    for name, alias in aliases.items():
        getattr(request, method).add_request(param=name, alias=alias)
    vars(model)["_metadata_request"] = request


def classifier_tags(*, allow_nan: bool) -> SimpleNamespace:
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
