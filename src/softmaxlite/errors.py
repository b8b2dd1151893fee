"""The one error and the one warning that softmaxlite gives."""


class InputError(ValueError):
    """Data, an option or a file cannot be used. The message says where, and what to do."""


class FitWarning(UserWarning):
    """A model was fitted, but it may not be the one you hoped for."""
