"""The command line's grammar. A flag not given is absent, so the library's default holds."""

from __future__ import annotations

import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from typing import Any, Callable, Dict, NoReturn

from .. import __version__
from ..layout import FORMATS
from ..options import CHOICES
from .output import is_open

Flags = Dict[str, Any]
AddArgument = Callable[..., object]

COMMANDS = {
    "label": "learn from a file's labelled rows, and answer its ? rows (the default command)",
    "train": "fit a model and save it",
    "predict": "answer every row with a saved model",
    "evaluate": "measure a saved model, or a fit on held-out rows: accuracy, log loss and more",
    "cv": "cross-validate, and choose the regularisation C",
    "summary": "fit with no regularisation, and print standard errors, p-values and odds ratios",
    "report": "draw a saved model, or a fit on held-out rows, and its results on one HTML page",
    "export": "write a saved model as a Python predictor that imports nothing",
    "bundle": "write your program and this library as one Python file",
}
JUDGING = "evaluate", "report"  # with no model, these fit one
FITTING = "label", "train", "cv", *JUDGING  # these take the options of `Model`
USING_A_MODEL = "predict", "export"


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if not is_open(sys.stderr):  # argparse would print the usage among the results
            raise SystemExit(2)
        super().error(message)


def parse(argv: list[str]) -> Flags:
    top = Parser(
        prog="softmaxlite",
        description="Logistic regression in pure Python. `softmaxlite FILE` answers its ? rows.",
        epilog="`softmaxlite COMMAND --help` lists that command's flags.",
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
    """Help shows the groups in this order: the everyday flags first, and the solver's last."""

    def group(title: str, description: str | None = None) -> AddArgument:
        return parser.add_argument_group(title, description).add_argument

    _files(parser.add_argument, command)
    _own_flags(parser.add_argument, command)
    if command == "bundle":
        return
    _data_flags(group("data options"), command)
    if command not in USING_A_MODEL:
        _feature_flags(group("feature options"))
    if command in FITTING:
        _model_flags(group("model options"), command)
        uses = None if command == "cv" else "These say how --C auto divides the rows."
        _fold_flags(group("cross-validation options", uses))
        _solver_flags(group("solver and teaching options", "The defaults need no tuning."))


def _files(add: AddArgument, command: str) -> None:
    if command in USING_A_MODEL:
        add("model", metavar="MODEL", help="a file from `softmaxlite train`")
    elif command in JUDGING:
        text = "a file from `softmaxlite train` (default: hold out a quarter, and fit the rest)"
        add("model", metavar="MODEL", nargs="?", help=text)
    if command in ("label", "predict"):
        add("data", metavar="FILE", nargs="?", default="-", help="a data file (default: stdin)")
    elif command == "export":
        text = "rows on which to compare the predictor with the model"
        add("data", metavar="DATA", nargs="?", default=None, help=text)
    elif command == "bundle":
        add("script", metavar="SCRIPT", nargs="?", default=None, help="your Python program")
    else:
        add("data", metavar="DATA", help="a data file, or - for standard input")
    if command in ("train", "report", "export", "bundle"):
        add("-o", "--output", metavar="FILE", required=command != "train", help="the file to write")


def _own_flags(add: AddArgument, command: str) -> None:
    if command == "train":
        _flag(add, "--online", "learn as the file is read, with one step for each row")
        add("--resume", metavar="MODEL", help="go on training MODEL online; without -o, update it")
    if command in ("evaluate", "cv", "summary"):
        _flag(add, "--json", "print the results as JSON")
    if command == "predict":
        _flag(add, "--proba", "print CSV, with the probability of each class")
        add("--keep", action="append", metavar="COLUMNS", help="print CSV, with these columns too")
        _flag(add, "--explain", "print CSV, with the three main reasons for each answer")
        add("--top", type=count, metavar="K", help="print CSV, with the K likeliest answers")
    if command in ("predict", "evaluate"):
        text = "answer ? when the answer's probability is below P"
        add("--min-probability", type=probability, metavar="P", help=text)
    if command in (*FITTING, "predict"):
        text = "answer the positive class when its probability is at least P"
        add("--threshold", type=float, metavar="P", help=text)
        add("--positive", metavar="CLASS", help="which of two to flag, and to report on")
    if command == "summary":
        add("--base", metavar="CLASS", help="the class to compare against (default: the first)")
        text = "the level of a category to compare against (default: its first)"
        add("--reference", action="append", metavar="COLUMN=LEVEL,...", help=text)
        _flag(add, "--firth", "use Firth's correction, which is finite even under separation")
        _flag(add, "--robust", "give robust (sandwich) standard errors")
        add("--cluster", metavar="COLUMN", help="give standard errors clustered by this column")
        _flag(add, "--survey", "take --weights as sampling weights; implies --robust")
    if command == "export":
        text = "quantise and prune the weights until the file has at most N bytes"
        add("--max-bytes", type=int, metavar="N", help=text)
    if command == "bundle":
        add(
            "--without",
            action="append",
            metavar="PARTS",
            help="leave out fast, cells, records or choice, given as a,b",
        )
        _flag(add, "--readable", "write plain source, which is larger than the compressed form")
        _flag(add, "--no-main", "with no SCRIPT, define the library's names and run nothing")
        _flag(add, "--online", "with no SCRIPT, include partial_fit")


def _data_flags(add: AddArgument, command: str) -> None:
    uses_labels = command not in USING_A_MODEL
    label = "the label's column, by name or by number from 1 (default: the last)"
    if command in USING_A_MODEL:
        label = "the label's name, in JSON Lines or for a model that was fitted in Python"
    add("--label", metavar="COLUMN", help=label)
    if command not in USING_A_MODEL:  # a saved model has settled its columns
        for name, text in [
            ("--drop", "leave out these columns, given as a,b,c"),
            ("--use", "use these columns alone, even if they look like ids"),
            ("--numeric", "read these columns as numbers"),
            ("--text", "read these columns as texts"),
            ("--categorical", "read these columns as categories, with every spelling kept"),
        ]:
            add(name, action="append", metavar="COLUMNS", help=text)
    if uses_labels:
        add("--weights", metavar="COLUMN", help="count each row as many times as this column says")
    add("--format", choices=FORMATS, help="the file's format (default: found from its content)")
    _switch(add, "header", "the first row names the columns", "the first row is data")
    add("--delimiter", metavar="C", help="what separates the cells: a character, tab or space")
    add("--decimal", metavar="C", help="the decimal separator: . or ,")
    _switch(add, "day-first", "03/04/2024 is the third of April", "it is the fourth of March")
    text = "the cells that mean a missing value, given as a,b,c"
    add("--missing-values", type=between_commas, metavar="LIST", help=text)
    add("--encoding", metavar="NAME", help="the file's text encoding (default: utf-8)")
    if uses_labels:
        add("--labels", metavar="FILE", help="the label file of IDX data")


def _feature_flags(add: AddArgument) -> None:
    add("--ngrams", type=int, metavar="N", help="in texts, use runs of up to N words (default: 1)")
    _flag(add, "--curves", "give each numeric column a curve, as well as its straight term")
    _flag(add, "--missing-indicators", "add a term that says when a number or date is missing")
    add("--interactions", action="append", metavar="A:B,...", help="add products of two columns")


def _model_flags(add: AddArgument, command: str) -> None:
    default = "try ten values" if command == "cv" else "one that suits the data"
    text = "inverse strength of the regularisation: a number, auto, or inf for none"
    add("--C", type=number_or_auto, help=f"{text} (default: {default})")
    add("--l1-ratio", type=float, metavar="R", help="0 is an L2 penalty, and 1 is L1 (default: 0)")
    add("--class-weight", metavar="W", help="balanced, or weights given as yes=3,no=1")
    text = "refuse a missing number, or fill it with the median (auto: median for a table)"
    add("--missing", choices=CHOICES["missing"], help=text)
    add("--time-limit", type=float, metavar="S", help="fit for at most S seconds")


def _fold_flags(add: AddArgument) -> None:
    add("--folds", type=int, metavar="N", help="the number of folds (default: 5)")
    add("--groups", metavar="COLUMN", help="keep each group in one fold, and out of the features")
    add("--ordered-by", metavar="COLUMN", help="test only on rows that come after those trained on")


def _solver_flags(add: AddArgument) -> None:
    add("--solver", choices=CHOICES["solver"], help="gd is plain gradient descent (default: auto)")
    text = "lists is the tutorial's code, and packed is the fast backend (default: auto)"
    add("--backend", choices=CHOICES["backend"], help=text)
    add("--tol", type=float, help="how near the optimum to stop (default: set by the solver)")
    add("--max-iter", type=int, metavar="N", help="stop after at most N iterations")
    add("--learning-rate", type=float, metavar="R", help="the step size of gd (default: 0.1)")
    add("--stop", choices=CHOICES["stop"], help="the stop rule of gd (default: plateau)")
    text = "the seed for the folds, and for the start of gd (default: 0)"
    add("--random-state", type=int, metavar="N", help=text)
    on, off = "penalise the weights of scaled columns (default)", "penalise those of raw columns"
    _switch(add, "standardize", on, off)
    _switch(add, "fit-intercept", "fit an intercept (default)", "hold the intercept at 0")


def _flag(add: AddArgument, name: str, text: str) -> None:
    add(name, action="store_true", help=text)


def _switch(add: AddArgument, name: str, on: str, off: str) -> None:
    _flag(add, f"--{name}", on)
    add(f"--no-{name}", action="store_false", dest=name.replace("-", "_"), help=off)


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
