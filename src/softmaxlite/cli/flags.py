"""The command line's grammar. A flag not given is absent, so the library's default holds."""

from __future__ import annotations

import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from typing import Any, Callable, Dict, NoReturn

from .. import __version__
from ..data.layout import FORMATS
from ..options import CHOICES
from .output import is_open

Flags = Dict[str, Any]
AddArgument = Callable[..., object]

COMMANDS = {
    "label": "answer the ? rows of FILE or standard input, one a line (the default command)",
    "train": "fit a model and save it",
    "predict": "answer every row with a saved model",
    "evaluate": "accuracy, loss and AUC beside the base rates; confusions and thresholds",
    "cv": "cross-validate, and choose C",
    "summary": "the unpenalised fit, with standard errors, z, p and intervals",
    "report": "draw a model and its results on one HTML page",
    "export": "write a saved model as a Python predictor that imports nothing",
    "bundle": "write your program and this library as one Python file",
}


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if not is_open(sys.stderr):  # argparse would print the usage among the results
            raise SystemExit(2)
        super().error(message)


def parse(argv: list[str]) -> Flags:
    top = Parser(
        prog="softmaxlite",
        description="Logistic regression in pure Python. `softmaxlite FILE` answers its ? rows.",
        epilog="`softmaxlite COMMAND --help` lists a command's flags: --C, --solver and so on.",
    )
    top.add_argument("--version", action="version", version=f"softmaxlite {__version__}")
    if not argv or argv[0] not in (*COMMANDS, "-h", "--help", "--version"):
        argv = ["label", *argv]
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    for name, text in COMMANDS.items():
        parser = commands.add_parser(
            name, help=text, description=text, argument_default=SUPPRESS, allow_abbrev=False
        )
        if name == argv[0]:
            _command_flags(parser, name)
            flags = {"command": name, **vars(parser.parse_intermixed_args(argv[1:]))}
            if name == "train" and flags.setdefault("output", flags.get("resume")) is None:
                parser.error("the following arguments are required: -o/--output")
            return flags
    return vars(top.parse_args(argv))


def _command_flags(parser: ArgumentParser, command: str) -> None:
    add = parser.add_argument
    if command in ("predict", "evaluate", "report", "export"):
        add("model", metavar="MODEL", help="a file from `softmaxlite train`")
    if command in ("label", "predict"):
        add("data", metavar="FILE", nargs="?", default="-", help="default: standard input")
    elif command == "export":
        add("data", metavar="DATA", nargs="?", default=None, help="rows to measure agreement on")
        add("--max-bytes", type=int, metavar="N", help="quantise and prune to fit")
    elif command == "bundle":
        add("script", metavar="SCRIPT", nargs="?", default=None, help="your Python program")
    else:
        add("data", metavar="DATA", help="a data file, or - for standard input")
    if command in ("train", "report", "export", "bundle"):
        add("-o", "--output", metavar="FILE", required=command != "train", help="the file to write")
    if command == "train":
        add("--online", action="store_true", help="stream the file, with one step for each row")
        add(
            "--resume", metavar="MODEL", help="go on from this model, online; without -o, update it"
        )
    if command in ("evaluate", "cv", "summary"):
        add("--json", action="store_true", help="print JSON")
    if command == "predict":
        add("--proba", action="store_true", help="print CSV: a column of probabilities a class")
        add("--keep", action="append", metavar="COLUMNS", help="print CSV: these, then the answer")
        add("--explain", action="store_true", help="print CSV: each row's three main reasons")
        add("--top", type=count, metavar="K", help="print CSV: the K likeliest answers")
    if command in ("predict", "evaluate"):
        add("--min-probability", type=probability, metavar="P", help="answer ? below this")
    if command in ("label", "train", "cv", "predict", "evaluate", "report"):
        add(
            "--threshold",
            type=float,
            metavar="P",
            help="answer the positive class from this probability",
        )
        add("--positive", metavar="CLASS", help="of two classes (default: the second)")
    if command in ("label", "train", "cv", "summary", "evaluate", "report"):
        add("--weights", metavar="COLUMN", help="a row counts that many times")
    if command in ("label", "train", "cv"):
        add("--folds", type=int, metavar="N", help="of cross-validation (default 5)")
        add("--groups", metavar="COLUMN", help="keep each group in one fold; it is no feature")
        add("--ordered-by", metavar="COLUMN", help="test each fold on later rows only")
        _model_flags(parser.add_argument_group("model options").add_argument)
    if command in ("label", "train", "cv", "summary"):
        add("--ngrams", type=int, metavar="N", help="in texts, runs of up to N words too (1)")
        add("--curves", action="store_true", help="give each numeric column a curve too")
        add(
            "--missing-indicators",
            action="store_true",
            help="give each number or date with missing values a term that says so",
        )
        add("--interactions", action="append", metavar="A:B,...", help="products of two columns")
    if command == "summary":
        add("--base", metavar="CLASS", help="the class to compare against (default: the first)")
        add(
            "--reference",
            action="append",
            metavar="COLUMN=LEVEL,...",
            help="the level to compare to",
        )
        add("--firth", action="store_true", help="Firth's correction: finite under separation")
        add("--robust", action="store_true", help="robust (sandwich) standard errors")
        add("--cluster", metavar="COLUMN", help="robust to correlation within each of these ids")
        add("--survey", action="store_true", help="--weights are sampling weights; implies robust")
    if command == "bundle":
        add("--without", action="append", metavar="PARTS", help="leave out fast, records or both")
        add("--readable", action="store_true", help="plain source, not compressed; it is larger")
        add(
            "--no-main", action="store_true", help="with no script: define the library's names only"
        )
        add("--online", action="store_true", help="with no script: include partial_fit")
    else:
        _data_flags(parser.add_argument_group("data options").add_argument)


def _model_flags(add: AddArgument) -> None:
    add("--C", type=number_or_auto, help="inverse regularisation strength (1); inf or auto too")
    add("--l1-ratio", type=float, metavar="R", help="the penalty's fraction of L1, from 0 to 1 (0)")
    _switch(add, "standardize", "regularise the weights of scaled columns (on)")
    _switch(add, "fit-intercept", "fit an intercept (on)")
    add("--class-weight", metavar="W", help="balanced, or LABEL=WEIGHT,LABEL=WEIGHT")
    add("--missing", choices=CHOICES["missing"], help="missing cells (median)")
    add("--solver", choices=CHOICES["solver"], help="(auto)")
    add("--backend", choices=CHOICES["backend"], help="changes only the time (auto)")
    add("--tol", type=float, help="when to stop (depends on the solver)")
    add("--max-iter", type=int, metavar="N", help="the most iterations")
    add("--time-limit", type=float, metavar="S", help="the most seconds for fitting")
    add("--learning-rate", type=float, metavar="R", help="the step of gd (0.1)")
    add("--stop", choices=CHOICES["stop"], help="the stop rule of gd (plateau)")
    add("--random-state", type=int, metavar="N", help="seeds gd's start, and the folds (0)")


def _data_flags(add: AddArgument) -> None:
    add("--format", choices=FORMATS, help="default: recognised from the content")
    add("--label", metavar="COLUMN", help="a name, or a number from 1 (the last column)")
    add("--drop", action="append", metavar="COLUMNS", help="leave these out: a,b,...")
    add("--text", action="append", metavar="COLUMNS", help="take these as texts")
    add("--categorical", action="append", metavar="COLUMNS", help="take these as categories")
    _switch(add, "header", "whether the first row names the columns")
    add("--delimiter", metavar="C", help="one character, or tab or space")
    add("--decimal", metavar="C", help="the decimal separator: . or ,")
    _switch(add, "day-first", "whether 03/04/2024 is the third of April")
    add(
        "--missing-values",
        type=between_commas,
        metavar="LIST",
        help="the cells that mean missing: a,b",
    )
    add("--encoding", metavar="NAME", help="(utf-8)")
    add("--labels", metavar="FILE", help="the label file of IDX data")


def _switch(add: AddArgument, name: str, text: str) -> None:
    add(f"--{name}", action="store_true", help=text)
    add(f"--no-{name}", action="store_false", dest=name.replace("-", "_"))


def between_commas(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"{text!r} is not a probability, from 0 to 1")
    return float(text)


def number_or_auto(text: str) -> float | str:
    return text if text == "auto" else float(text)
