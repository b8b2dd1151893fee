"""Logistic regression, binary and multinomial, in pure Python."""

from .errors import FitWarning, InputError
from .features.options import Features
from .features.text import words
from .model import Model
from .softmax import sigmoid, softmax

__version__ = "0.1.0"
__all__ = ["Features", "FitWarning", "InputError", "Model", "sigmoid", "softmax", "words"]
