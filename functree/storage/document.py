"""The model format: one versioned JSON document, flat however deep the trees are."""

import json
from collections.abc import Hashable, Iterable
from enum import Enum, EnumType
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from functree.storage.formats import decoded_formats, encoded_formats
from functree.storage.joining import joined
from functree.storage.literals import Enums, Record, decoded, encoded, number, require
from functree.storage.parsing import Parser, faults, tree_names
from functree.storage.records import dumped, records_of
from functree.values.arrays import Arrays
from functree.values.errors import ModelError, OptionError
from functree.values.flatten import arrays_of
from functree.values.forest import Forest, Model, require_model, trees_of
from functree.values.freezing import distinct
from functree.values.summary import Schema

VERSION = 2
MOST_BYTES = 1 << 30

_REMEDY = "save the model again"


def to_json(model: Model[Hashable]) -> str:
    """A tree or forest as strict JSON, one line per leaf or node. O(nodes)."""
    require_model(model)
    try:
        members = list(map(arrays_of, trees_of(model)))
        head = _head(model, members)
        _require_readable(head, members)
        fields = {"format": "functree", "version": VERSION, **head}
        lines = "".join(f'"{name}": {dumped(value)},\n' for name, value in fields.items())
        text = joined("", chain(["{\n", lines, '"trees": '], records_of(members), ["\n}\n"]))
    except (ValueError, TypeError) as error:  # the latter for a label that cannot be hashed
        raise ModelError(f"the model cannot be saved: {error}") from None
    require_size(len(text if text.isascii() else text.encode()), "the model")
    return text


def _require_readable(head: Record, members: list[Arrays]) -> None:
    _heading(dict(head), {})
    for tree, name in zip(members, tree_names(len(members)), strict=True):
        for node, fault in faults(tree):
            raise ValueError(f"in node {node + 1} of {name}, {fault}")


def _head(model: Model[Hashable], members: list[Arrays]) -> Record:
    schema = model.schema
    others = dict.fromkeys(x for tree in members for x in tree.labels[len(schema.labels) :])
    if others:  # then a regression's numbers are labels too
        others |= dict.fromkeys(
            x for tree in members if not tree.labels for x in tree.label.tolist()
        )
    tested = {t.inputs[i].feature for t in members for i in np.unique(t.input[~t.is_leaf]).tolist()}
    head: Record = {"model": "forest" if isinstance(model, Forest) else "tree"}
    head["features"] = list(map(encoded, schema.features))
    head["labels"] = list(map(encoded, schema.labels))
    optional = {
        "other_labels": [encoded(x) for x in others if x is not None or not schema.labels],
        "target": encoded(schema.target),
        "formats": encoded_formats(schema.formats, {*tested, schema.target}),
        "costs": list(map(list, schema.costs)),
        "strength": encoded(schema.strength),
    }
    if isinstance(model, Forest):
        head["oob_score"] = encoded(model.oob_score)
        optional["oob_importances"] = list(map(encoded, model.oob_importances))
    return head | {name: value for name, value in optional.items() if value}


def parsed(
    text: str | bytes,
    source: str,
    label: type[Hashable] | None,
    enums: Iterable[type[Enum]],
    forest: bool | None,
) -> Model[Hashable]:
    """The model in a document, which errors call `source`."""
    restored = _by_name(label, enums)
    document = _document(text, source)
    try:
        model = _model(document, restored)
    except ValueError as error:
        raise ModelError(f"{source} is damaged: {error}; {_REMEDY}") from None
    if forest is not None and forest != isinstance(model, Forest):
        found = "one tree" if forest else "a forest"
        raise ModelError(f"{source} holds {found}; give forest={not forest}")
    if label is not None:
        _require_labels(model, label, source)
    return model


def require_size(size: int, source: str) -> None:
    if size > MOST_BYTES:
        raise ModelError(
            f"{source} is over the {MOST_BYTES >> 20} MiB that a model file may take; "
            "use fewer or smaller trees"
        )


def _by_name(label: object, enums: object) -> Enums:
    if label is not None and not isinstance(label, type):
        raise OptionError(f"label is {label!r:.60}; give a type, such as str or an enum")
    given = list(enums) if isinstance(enums, Iterable) and not isinstance(enums, type) else [enums]
    if not all(isinstance(enum, EnumType) for enum in given):
        raise OptionError(f"enums is {enums!r:.60}; give a list of Enum classes")
    return {e.__name__: e for e in (*given, label) if isinstance(e, type) and issubclass(e, Enum)}


def _document(text: object, source: str) -> Record:
    if not isinstance(text, str | bytes):
        raise ModelError(f"{text!r:.60} is not JSON text; for a file, use load")
    require_size(len(text), source)
    try:
        document = json.loads(text, parse_constant=_refused)
    except RecursionError:
        raise ModelError(f"{source} nests deeper than any model; {_REMEDY}") from None
    except ValueError as error:
        raise ModelError(
            f"{source} is not a model, or is damaged ({error!s:.100}); {_REMEDY}"
        ) from None
    if not isinstance(document, dict) or document.pop("format", None) != "functree":
        raise ModelError(f"{source} is not a functree model; give what save or to_json wrote")
    version = document.pop("version", None)
    if type(version) is not int or version < 1:
        raise ModelError(f"{source} is damaged: it has no version; {_REMEDY}")
    if version > VERSION:
        raise ModelError(
            f"{source} is of format version {version!r:.20}, and this functree reads up to "
            f"{VERSION}; upgrade functree"
        )
    return document


def _refused(constant: str) -> float:
    raise ValueError("a number is not finite")


def _listed(document: Record, name: str, default: object = None) -> list[Any]:
    require(isinstance(items := document.pop(name, default), list), f"{name} is not a list")
    return list(items)


def _heading(document: Record, enums: Enums) -> tuple[Schema[Hashable], tuple[Hashable, ...]]:
    """Takes out the schema, and its labels followed by any others."""
    listed = partial(_listed, document)
    require(isinstance(document.get("target", ""), str), "the target is not a name")
    schema = Schema(
        tuple(listed("features")),
        tuple(decoded(label, enums) for label in listed("labels")),
        costs=tuple(listed("costs", [])),
        target=document.pop("target", None),
        formats=decoded_formats(listed("formats", []), enums),
        strength=number(document.pop("strength", 0), "the strength"),
    )
    labels = (*schema.labels, *(decoded(label, enums) for label in listed("other_labels", [])))
    distinct("the labels", labels)
    return schema, labels


def _model(document: Record, enums: Enums) -> Model[Hashable]:
    schema, labels = _heading(document, enums)
    kind, members = document.pop("model", None), _listed(document, "trees")
    if kind == "forest":
        score = document.pop("oob_score", None)
        importances = _listed(document, "oob_importances", [])
    for name in document:
        raise ValueError(f"the field {name!r:.40} does not belong there")
    fitting = members if kind == "forest" else kind == "tree" and len(members) == 1
    require(fitting, "it holds neither one tree nor a forest")
    trees = Parser(schema, labels, enums).trees(members)
    if kind == "tree":
        return trees[0]
    return Forest(
        tuple(trees),
        None if score is None else number(score, "oob_score"),
        oob_importances=tuple(number(each, "an importance") for each in importances),
    )


def _require_labels(model: Model[Hashable], label: type[Hashable], source: str) -> None:
    labels = dict.fromkeys(label for tree in trees_of(model) for label in arrays_of(tree).labels)
    for found in labels or (0.0,):
        if found is not None and not isinstance(found, label):
            what = f"{found!r:.60}" if labels else "numbers"
            raise ModelError(
                f"{source} predicts {what}, not a value of type {label.__name__}; change label="
            )
