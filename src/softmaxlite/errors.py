"""What can go wrong."""


class InputError(ValueError):
    """Data, an option or a file cannot be used. The message says where, and what to do."""


class FitWarning(UserWarning):
    """A model was fitted, but it may not be the one you hoped for."""


class OutOfTime(Exception):
    """`time_limit` has passed. It never reaches a caller, who gets the best model so far."""
