"""The model format: one versioned JSON document, flat however deep the trees are."""

import json
import re
from collections.abc import Hashable, Iterable
from enum import Enum, EnumType

from functree.storage.formats import decoded_formats, encoded_formats
from functree.storage.literals import Enums, decoded, encoded
from functree.storage.records import Record, listed, number, part, record, require, require_used_up
from functree.values.errors import ModelError, OptionError
from functree.values.forest import Forest, Model, require_model
from functree.values.summary import Schema
from functree.values.tree import Leaf, Node, Part, Tree, assemble, subtrees

VERSION = 2
MOST_BYTES = 1 << 30

_REMEDY = "save the model again"
# What `json` leaves as it is: more control characters, and surrogates, which have no UTF-8.
_UNSAFE = re.compile(r"[\x7f-\x9f\ud800-\udfff]")


def to_json(model: Model[Hashable]) -> str:
    """A tree or forest as strict JSON, one line per leaf or node. O(nodes)."""
    require_model(model)
    members = model.trees if isinstance(model, Forest) else (model,)
    head, trees = _head(model), [list(map(record, subtrees(tree))) for tree in members]
    try:
        _model({**head, "trees": trees}, {})  # so that nothing is written that cannot be read
    except ValueError as error:
        raise ModelError(f"the model cannot be saved: {error}") from None
    dump = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode
    head = {"format": "functree", "version": VERSION, **head}
    fields = "".join(f'"{name}": {dump(value)},\n' for name, value in head.items())
    lines = "\n], [\n".join(",\n".join(map(dump, records)) for records in trees)
    text = f'{{\n{fields}"trees": [[\n{lines}\n]]\n}}\n'
    text = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    require_size(len(text.encode()), "the model")
    return text


def _head(model: Model[Hashable]) -> Record:
    schema = model.schema
    members = model.trees if isinstance(model, Forest) else (model,)
    used = dict.fromkeys(top.label for tree in members for top in subtrees(tree) if schema.labels)
    tested = {x.split.feature for tree in members for x in subtrees(tree) if isinstance(x, Node)}
    head: Record = {"model": "forest" if isinstance(model, Forest) else "tree"}
    head |= {"features": list(schema.features), "labels": list(map(encoded, schema.labels))}
    optional = {
        "other_labels": [encoded(x) for x in used if x is not None and x not in schema.labels],
        "target": schema.target,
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


def _model(document: Record, enums: Enums) -> Model[Hashable]:
    labels, others = (
        [decoded(item, enums) for item in listed(document.pop(name, default), name)]
        for name, default in (("labels", None), ("other_labels", []))
    )
    require(isinstance(document.get("target", ""), str), "the target is not a name")
    schema = Schema(
        document.pop("features", None),
        tuple(labels),
        costs=document.pop("costs", ()),
        target=document.pop("target", None),
        formats=decoded_formats(document.pop("formats", []), enums),
        strength=number(document.pop("strength", 0), "the strength"),
    )
    known = {label: label for label in (None, *others, *labels)}
    kind, trees = document.pop("model", None), document.pop("trees", None)
    if kind == "forest":
        score = document.pop("oob_score", None)
        given = listed(document.pop("oob_importances", []), "oob_importances")
    require_used_up(document)
    match kind, trees:
        case "tree", [list(records)]:
            return _tree(records, schema, known, enums, "the tree")
        case "forest", [_, *_] as members:
            return Forest(
                tuple(
                    _tree(x, schema, known, enums, f"tree {i}") for i, x in enumerate(members, 1)
                ),
                None if score is None else number(score, "oob_score"),
                oob_importances=tuple(number(each, "an importance") for each in given),
            )
    raise ValueError("it holds neither one tree nor a forest")


def _tree(
    records: object,
    schema: Schema[Hashable],
    labels: dict[Hashable, Hashable],
    enums: Enums,
    name: str,
) -> Tree[Hashable]:
    parts: list[Part[Hashable]] = []
    awaited = 1
    for fields in listed(records, name):
        try:
            require(awaited > 0, "it comes after the last leaf")
            parts.append(last := part(fields, schema, labels, enums))
        except ValueError as error:
            raise ValueError(f"in node {len(parts) + 1} of {name}, {error}") from None
        awaited += -1 if isinstance(last, Leaf) else last[1] - 1
    require(awaited == 0, f"{name} ends before its last leaf")
    return assemble(parts)


def _require_labels(model: Model[Hashable], label: type[Hashable], source: str) -> None:
    trees = model.trees if isinstance(model, Forest) else (model,)
    used = {top.label for tree in trees for top in subtrees(tree)} - {None}
    for found in (*model.schema.labels, *used) if model.schema.labels else (0.0,):
        if not isinstance(found, label):
            what = f"{found!r:.60}" if model.schema.labels else "numbers"
            raise ModelError(
                f"{source} predicts {what}, not a value of type {label.__name__}; change label="
            )
