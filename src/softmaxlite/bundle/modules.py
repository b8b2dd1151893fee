"""What a program needs of the package, found by following each name to its definition."""

from __future__ import annotations

import ast
import re
from importlib.util import resolve_name
from typing import Collection, Iterable, Iterator, NamedTuple

from .definitions import Definition, definitions_in, joined
from .sources import find_source

ROOT = "softmaxlite"
EVERYTHING = "*"  # in place of a name: all of a module's definitions are needed
NOTHING = ""  # the module must exist, as a parent package must, but none of its names is needed

# The library imports these modules late. Each comes only if one of its words is mentioned.
ON_MENTION = {
    "softmaxlite.online": "partial_fit",
    "softmaxlite.explain": "explain",
    "softmaxlite.storage": "save load",
    "softmaxlite.records.frames": "numpy pandas polars pyarrow scipy sklearn",
}
PARTS = "fast", "cells", "records", "choice"  # that can be left out
# The entry points of a part. Without them, nothing leads to the rest of its code.
CELLS = {
    "softmaxlite.inputs": "_has_cells _numbers_in refuse_label_among_features",
    "softmaxlite.formats.delimited": "split_table",
    "softmaxlite.formats.jsonl": "JsonLines",
    "softmaxlite.records.columns": "Category Date Empty Number",
    "softmaxlite.records.encoder": "Interaction",
    "softmaxlite.records.gather": "_table_of take_out_column",
    "softmaxlite.records.infer": "_kind _new_column _presumed _unclear_error check_sparse_strings",
    "softmaxlite.records.survey": "Survey",
}
RECORDS = {  # beside those
    "softmaxlite.formats.lines": "are_labelled_texts labelled_texts",
    "softmaxlite.records.columns": "Text WordCounts",
    "softmaxlite.records.encoder": "Encoder",
    "softmaxlite.records.gather": "raw_rows without_label",
    "softmaxlite.records.infer": "infer_types with_empty_inferred",
    "softmaxlite.records.options": "Features changed",
    "softmaxlite.records.rows": "EncodedRows encoded_rows parsed_rows training_rows",
    "softmaxlite.records.table": "Table table_of_records",
    "softmaxlite.online.columns": "refuse_ids start_stream with_columns",
}
CHOICE = {
    "softmaxlite.choice": "way_to_choose_C _choose_and_solve _is_long",
    "softmaxlite.tuning": "best_C",
}
ENTRY_POINTS = {"cells": [CELLS], "records": [CELLS, RECORDS], "choice": [CHOICE]}
# Of those, these are called in every fit, so their stand-in does nothing and raises nothing.
SKIPPED = (
    "_has_cells are_labelled_texts check_sparse_strings refuse_ids refuse_label_among_features"
    " way_to_choose_C without_label"
).split()
# A pickle names our classes and their attributes. So a program that imports one of these gets
# every module that a model may hold objects of, and no name is shortened.
PICKLERS = {"pickle", "shelve", "joblib", "dill", "cloudpickle"}
PICKLED = "layout", "online", "records.columns", "records.frames"


class Need(NamedTuple):
    module: str
    name: str = EVERYTHING


class Module(NamedTuple):
    path: str  # within the package
    package: str  # where its relative imports start from
    definitions: list[Definition]
    kept: set[int]  # the places, among those, of the ones that are needed so far


def files_needed(needs: Iterable[Need], without: Collection[str]) -> dict[str, str]:
    """Each module's path and its source, with only the definitions that these needs reach."""
    modules: dict[str, Module | None] = {}
    seen = set()
    waiting = [Need(ROOT), *needs]
    while waiting:
        need = waiting.pop()
        if need.module not in modules:
            modules[need.module] = _read(need.module, without)
        module = modules[need.module]
        if not module or need in seen:
            continue
        seen.add(need)
        waiting.append(Need(need.module.rpartition(".")[0], NOTHING))
        for i, definition in enumerate(module.definitions):
            is_needed = need.name in (EVERYTHING, *definition.names) or not definition.names
            if is_needed and i not in module.kept:
                module.kept.add(i)
                waiting += _needs_of_definition(definition, need.module, module.package)
    found = filter(None, (modules[name] for name in sorted(modules)))
    return {x.path: joined(x.definitions[i] for i in sorted(x.kept)) for x in found}


def _read(name: str, without: Collection[str]) -> Module | None:
    """None if it is no module of ours, or is left out."""
    root, *parts = name.split(".")
    # Some file systems would take the class `Model` for the module `model`.
    if root != ROOT or not name.islower() or ("fast" in without and parts[:1] == ["fast"]):
        return None
    tables = (table for part in without for table in ENTRY_POINTS.get(part, ()))
    absent = {entry for table in tables for entry in table.get(name, "").split()}
    as_package = "/".join([*parts, "__init__.py"]), name
    as_module = "/".join(parts) + ".py", name.rpartition(".")[0]
    for path, package in as_package, as_module:
        source = find_source(path)
        if source is not None:
            present = [x for x in definitions_in(source) if not x.names & absent]
            return Module(path, package, _stand_ins(absent, package) + present, kept=set())
    return None


def _stand_ins(names: set[str], package: str) -> list[Definition]:
    root = "." * len(package.split("."))
    stand_ins = {x: "skipped" if x in SKIPPED else "Absent" for x in sorted(names)}
    lines = [f"from {root}bundle.absent import {x} as {name}" for name, x in stand_ins.items()]
    return definitions_in("\n".join(lines))


def _needs_of_definition(definition: Definition, module: str, package: str) -> Iterator[Need]:
    # Any word may be a name that it uses. One that is not costs a few bytes at worst.
    code = re.sub(r"from [.\w]+ import", "", definition.text)  # the name of a module is no mention
    for word in set(re.findall(r"\.?\w+", code)):
        if word.startswith("."):
            yield from on_mention(word[1:])
        else:
            yield Need(module, word)
    if " import " not in definition.text:  # walking every tree would take most of PyPy's time
        return
    for node in ast.walk(definition.node):
        if isinstance(node, ast.ImportFrom) and node.level:
            origin = resolve_name("." * node.level + (node.module or ""), package)
            if origin not in ON_MENTION:
                yield from needs_of_import(origin, node)
            elif node is definition.node:
                # A top-level import cannot wait for a mention. Bring all of the module, since
                # other modules import other names from it late.
                yield Need(origin)


def needs_of_import(origin: str, node: ast.ImportFrom) -> list[Need]:
    """Each name is either defined in its origin, or a submodule of it."""
    names = [alias.name for alias in node.names]
    return [*(Need(origin, x) for x in names), *(Need(f"{origin}.{x}") for x in names)]


def on_mention(word: str) -> list[Need]:
    return [Need(module) for module, words in ON_MENTION.items() if word in words.split()]
