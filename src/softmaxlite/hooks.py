"""What scikit-learn's tools look for in a classifier, beside its methods."""

from __future__ import annotations

from typing import Any


class ScikitHooks:
    """Their work is in features/scikit.py, which is loaded only when one is called."""

    _estimator_type = "classifier"  # up to scikit-learn 1.5; later ones read the tags
    missing: str

    def __sklearn_tags__(self) -> object:
        from .features.scikit import classifier_tags

        return classifier_tags(allow_nan=self.missing == "median")

    def get_metadata_routing(self) -> Any:
        """Which extra arguments a pipeline or a search should pass on."""
        from .features.scikit import metadata_request

        return metadata_request(self)

    def set_fit_request(self, **aliases: object) -> Any:
        return self._request("fit", aliases)

    def set_score_request(self, **aliases: object) -> Any:
        return self._request("score", aliases)

    def _request(self, method: str, aliases: dict[str, object]) -> Any:
        from .features.scikit import set_request

        set_request(self, method, aliases)
        return self
