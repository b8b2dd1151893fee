"""What stands in for each entry point of a part that a bundle was made `--without`."""

from __future__ import annotations

from typing import NoReturn


class Absent:
    """It is a class so that `isinstance` may ask about it. The answer is always no."""

    def __new__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise ImportError(
            "this bundle was made --without records, cells or choice, and this call needs that part"
        )


def skipped(*_: object) -> None:
    """In place of a function that only checks columns, or that asks whether to use the part."""
