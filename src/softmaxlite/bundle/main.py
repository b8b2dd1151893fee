"""What a bundle with no script offers: these names, and a `main` for the contest format."""

from __future__ import annotations

import sys

from .. import Features, FitWarning, InputError, Model, sigmoid, softmax, words
from ..formats import read_contest

PUBLIC = Features, FitWarning, InputError, Model, read_contest, sigmoid, softmax, words


def main() -> None:
    for stream in sys.stdin, sys.stdout:
        if hasattr(stream, "reconfigure"):  # a judge may have put a StringIO there
            stream.reconfigure(encoding="utf-8", newline=None)
    try:
        X, y, questions = read_contest(sys.stdin or ())
        for answer in Model().fit(X, y).predict(questions):
            print(answer)
    except ValueError as error:
        print("error:", error, file=sys.stderr)
        sys.exit(2)
