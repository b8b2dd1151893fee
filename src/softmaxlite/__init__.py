"""Logistic regression, binary and multinomial, in pure Python."""

from .errors import FitWarning, InputError
from .model import Model
from .records.options import Features
from .records.text import words
from .softmax import sigmoid, softmax

__version__ = "0.1.0"
__all__ = ["Features", "FitWarning", "InputError", "Model", "sigmoid", "softmax", "words"]
