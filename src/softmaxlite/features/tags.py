"""What scikit-learn asks an estimator about itself, answered without importing scikit-learn."""

from __future__ import annotations

from types import SimpleNamespace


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
