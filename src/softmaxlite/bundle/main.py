"""What a bundle does when it is run: the contest format in, and the answers out."""

from __future__ import annotations

import sys

from ..formats.contest import read_contest
from ..model import Model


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
