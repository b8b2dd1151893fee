"""Which column of a file is which: by the flags, or by the columns that a model needs."""

from __future__ import annotations

from collections import defaultdict
from typing import Container, Hashable, NamedTuple, Sequence

from ..data.rows import numbered_names
from ..errors import InputError
from ..layout import Layout
from ..model import Model, classifier_of
from ..records.columns import Column, are_numbers, plain_columns
from ..records.options import NAMING, Features, changed
from .header import name_key
from .options import Hints, ReadOptions, Split

ONE_COLUMN = ". If a line has several cells, name what separates them with --delimiter"
UNKNOWN_LABEL = ""  # the name of the label's column, for a model that was fitted in Python


class Roles(NamedTuple):
    """A name for each of a row's cells, and the places among them of the features and the label."""

    names: Sequence[str]
    features: dict[Hashable, int]
    label: int | None
    has_exact_labels: bool = False  # is every spelling a class of its own?


class Names:
    """Finds columns by their names, in any spelling, or by their numbers."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.alike: dict[str, list[int]] = defaultdict(list)
        for j, name in enumerate(names):
            self.alike[name_key(name)].append(j)

    def called(self, name: str) -> list[int]:
        """The columns of this very spelling, or else of any."""
        alike = self.alike.get(name_key(name), [])
        return [j for j in alike if self.names[j] == name] or alike

    def places(self, reference: str | int) -> list[int]:
        """By name, by number from 1, or by several of those with commas between."""
        text, names = str(reference).strip(), self.names
        found = self.called(text) if isinstance(reference, str) else []
        if found:
            return found
        if "," in text:
            return [j for part in text.split(",") for j in self.places(part)]
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= len(names)):
            raise InputError(f"no column {text!r}: use 1 to {len(names)}, or one of {names!r:.300}")
        return [int(text) - 1]

    def one_place(self, reference: str | int) -> int:
        place, *others = self.places(reference)
        if others:
            raise InputError(f"{reference!r} must be one column")
        return place


def training_roles(
    split: Split, options: ReadOptions, keep: Sequence[str]
) -> tuple[Roles, Features]:
    """The roles of the columns, and features that say how the flags want them read."""
    names = list(split.layout.columns)
    if split.layout.format == "lines":
        return Roles(names, {names[1]: 1}, label=0, has_exact_labels=True), Features(text=names[1])
    finder = Names(names)
    chosen = {x: {j for name in getattr(options, x) for j in finder.places(name)} for x in NAMING}
    other_roles = [finder.one_place(reference) for reference in keep]
    if options.weights is not None:
        other_roles.append(finder.one_place(options.weights))
        chosen["drop"].add(other_roles[-1])
    last = max(set(range(len(names) - split.n_spare)).difference(other_roles), default=0)
    label, *others = [last] if options.label is None else finder.places(options.label)
    if others or label in chosen["text"] | chosen["drop"]:
        raise InputError("the label must be one column, not dropped or text: name it with --label")
    if split.has_row_names and not any(0 in places for places in chosen.values()):
        chosen["drop"].add(0)
    places = sorted((chosen["use"] or set(range(len(names)))) - chosen["drop"] - {label})
    if not places:
        hint = ONE_COLUMN if len(names) == 1 else ": drop fewer"
        raise InputError(f"no column is left beside the label{hint}")
    named = {option: [names[j] for j in places if j in chosen[option]] for option in NAMING}
    roles = Roles(names, {names[j]: j for j in places}, label, label in chosen["categorical"])
    return roles, changed(options.notation(), **named)


def model_columns(model: Model) -> Sequence[Column]:
    """Its encoder's; or for a model of plain rows, a column for each name among its terms."""
    classifier = classifier_of(model)
    encoder = classifier.schema.encoder
    return encoder.columns if encoder else plain_columns(classifier.predictor.terms)


def hints_for(model: Model, columns: Sequence[Column], flags: ReadOptions, use: Hints) -> Hints:
    """What a reader should expect of a prediction file, which is read for this `use`."""
    classifier = classifier_of(model)
    layout = classifier.schema.layout
    if not (layout and layout.columns):
        layout = _made_up_layout(model, columns, flags)
    has_no_others = len(layout.columns) == len(columns) + 1
    is_one_text = has_no_others and [column.kind for column in columns] == ["text"]
    return use._replace(
        layout=layout,
        needed=[str(column.name) for column in columns],
        may_be_contest=has_no_others and are_numbers(columns),
        takes_sequences=_are_strings(classifier.schema.names),
        classes=classifier.classes,
        may_be_texts=is_one_text and use.answers_all and not (use.keep or flags.delimiter),
    )


def _are_strings(names: Sequence[Hashable] | None) -> bool:
    """In a sequence, a name that is a number would be taken for a place."""
    return names is not None and all(isinstance(name, str) for name in names)


def _made_up_layout(model: Model, columns: Sequence[Column], flags: ReadOptions) -> Layout:
    """For a model that was not trained on a table: its columns, and then the label."""
    schema = classifier_of(model).schema
    used = dict.fromkeys(column.name for column in columns)
    names = list(used)
    if encoder := schema.encoder:
        dropped = model.features.drop if isinstance(model.features, Features) else ()
        names = list(dict.fromkeys([*(encoder.order or ()), *used, *dropped, *encoder.ids]))
    is_libsvm = schema.names is None and all(isinstance(name, int) for name in names)
    label = flags.label if isinstance(flags.label, str) else UNKNOWN_LABEL
    return (schema.layout or Layout("libsvm" if is_libsvm else "contest"))._replace(
        columns=[*(str(name) for name in names if name != label or name in used), label],
        label=label,
        header=not is_libsvm and names != numbered_names(len(names)),
    )


def prediction_roles(
    split: Split,
    columns: Sequence[Column],
    training: Layout,
    flags: ReadOptions,
    keep: Sequence[str],
) -> Roles:
    """By name if both files have a header, and otherwise by position. The label may be absent."""
    needed = dict.fromkeys(str(column.name) for column in columns)
    label = training.label
    if split.layout.format == "lines":
        if [column.kind for column in columns] != ["text"]:
            raise InputError(
                "labelled lines are for a model of one text, and this has other columns"
            )
        return Roles(["label", *needed], {columns[0].name: 1}, label=0, has_exact_labels=True)
    if split.layout.format == "jsonl":  # an object is asked for each name
        label = flags.label if isinstance(flags.label, str) else label
        extras = [*keep, *([] if flags.weights is None else [flags.weights])]
        others = (name.strip() for text in extras for name in str(text).split(","))
        names = list(dict.fromkeys([*needed, label or UNKNOWN_LABEL, *others]))
    elif split.layout.header and training.header:
        names, label = _by_name(split.layout.columns, training, needed)
    else:
        names = _by_position(len(split.layout.columns), training)
    place = {name: j for j, name in enumerate(names)}
    features = {column.name: place[str(column.name)] for column in columns}
    return Roles(names, features, None if label is None else place.get(label))


def _by_name(
    header: Sequence[str], training: Layout, needed: Container[str]
) -> tuple[list[str], str | None]:
    """The header, spelt as in the training file where both have a name; and the label's name."""
    finder, names = Names(header), list(header)
    spare = set(range(len(header)))
    # Those that are spelt alike go first, so that no other spelling can take their columns.
    spellings = set(header)
    for name in sorted(training.columns, key=lambda name: name not in spellings):
        places = finder.called(name)
        if len(places) == 1 and places[0] in spare:
            names[places[0]] = name
            spare.remove(places[0])
        elif name in needed:
            raise InputError(
                f"the model needs one column named {name!r:.40}, but the header is"
                f" {header!r:.200}. If that line is data, pass --no-header"
            )
    is_label_spare = training.label == UNKNOWN_LABEL and len(spare) == 1
    return names, names[spare.pop()] if is_label_spare else training.label


def _by_position(width: int, training: Layout) -> list[str]:
    unlabelled = [name for name in training.columns if name != training.label]
    if width not in (len(training.columns), len(unlabelled)):
        raise InputError(
            f"the rows have {width} columns, but the model needs {len(unlabelled)}, and may have"
            f" a label too{ONE_COLUMN if width == 1 else ''}"
        )
    return list(training.columns) if width == len(training.columns) else unlabelled
