"""How to read a file for a model that is fitted already."""

from __future__ import annotations

from typing import Hashable, Sequence

from ..features.choices import markers_of
from ..features.encoder.fields import Category, Date, Field, Number
from ..features.encoder.shapes import Curve
from ..features.implied import implied_fields, layout_kind
from ..features.kinds import Survey, only, read_cells, survey
from ..features.layout import Layout
from ..features.records import Records
from ..features.rows import numbered_names
from ..fitted import Fitted
from ..model import Model, fitted_of
from .cells import FileRecords
from .options import ReadOptions


def layout_of(model: Model, flags: ReadOptions) -> Layout:
    """The training file's layout, with columns made up from the model if it had none."""
    fitted = fitted_of(model)
    if fitted.layout and fitted.layout.columns:
        return fitted.layout
    kinds: dict[Hashable, str]
    if fitted.encoder:
        kinds = dict.fromkeys(fitted.encoder.order or (), "drop")
        kinds.update((field.name, layout_kind(field)) for field in fitted.encoder.fields)
        kinds.update((x, "drop") for x in getattr(model.features, "drop", ()) if x not in kinds)
    else:
        terms = fitted.predictor.terms
        kinds = {name: "number" if level is None else "category" for name, level in terms}
    is_libsvm = not fitted.predictor.positional and all(isinstance(name, int) for name in kinds)
    has_names = not is_libsvm and list(kinds) != numbered_names(len(kinds))
    label = flags.label if isinstance(flags.label, str) else ""
    columns = [(str(name), kind) for name, kind in kinds.items() if name != label or kind != "drop"]
    layout = fitted.layout or Layout("libsvm" if is_libsvm else "contest")
    return layout._replace(columns=[*columns, (label, "label")], header=has_names)


def straight(field: Field) -> Field:
    """Without its curve, if it has one."""
    return field.number if isinstance(field, Curve) else field


class LaterReader:
    """Reads cells with a model's fields, but in the notation that this file shows, if another."""

    def __init__(self, fitted: Fitted, known: Layout, flags: ReadOptions) -> None:
        encoder = fitted.encoder
        fields = encoder.fields if encoder else implied_fields(known, fitted.predictor.terms)
        self.fields = list(map(straight, fields))
        self.keys = [field.name for field in fields]
        self.features = flags.features()
        self.delimiter = known.delimiter

    def read(self, raw: FileRecords) -> Records:
        """What one batch has shown holds for the next."""
        surveys = {
            field.name: survey(list(raw.columns[field.name]), field.markers)
            for field in self.fields
            if isinstance(field, (Number, Date))
        }
        foreign_mark = self._foreign_mark(raw, surveys)
        self.fields = [self._adapted(x, surveys.get(x.name), foreign_mark) for x in self.fields]
        self.delimiter = raw.layout.delimiter
        return read_cells(raw, self.fields, {} if self.features.missing_values else surveys)

    def _foreign_mark(self, raw: FileRecords, surveys: dict[Hashable, Survey]) -> str:
        """The decimal mark to presume, if the file was not written as the model's was."""
        numbers: Sequence[Number] = [x for x in self.fields if isinstance(x, Number)]
        for field in numbers:
            shown = only(surveys[field.name].marks)
            if shown and shown != (field.decimal or field.presumed):
                return str(shown)
        is_new_delimiter = raw.layout.delimiter != self.delimiter
        return "," if is_new_delimiter and raw.usual_mark == "," else ""

    def _adapted(self, field: Field, found: Survey | None, foreign_mark: str) -> Field:
        flags, name = self.features, field.name
        markers = field.markers if flags.missing_values is None else markers_of(flags)
        if isinstance(field, Number) and found:
            decimal, presumed = field.decimal, field.presumed
            if foreign_mark and foreign_mark != decimal:
                decimal, presumed = "", foreign_mark
            decimal = flags.decimal or only(found.marks) or decimal
            notation = {"decimal": decimal, "presumed": presumed}
            return Number(name, markers, **notation, percents=field.percents)
        if isinstance(field, Date) and found:
            orders = flags.day_first, field.day_first, found.day_first
            day_first = next((x for x in orders if x is not None), None)
            return Date(name, markers, day_first=day_first, has_hours=field.has_hours)
        if isinstance(field, Category) and markers != field.markers:
            return Category(name, markers, levels=field.levels)
        return field
