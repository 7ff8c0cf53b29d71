"""The model format: one versioned JSON document, flat however deep the trees are."""

import json
import math
import re
from collections.abc import Hashable, Iterable
from enum import Enum, EnumType

from functree.storage.literals import Enums, encoded
from functree.storage.records import Reader, Record, record, require, require_used_up
from functree.values.errors import FunctreeError, ModelError, OptionError
from functree.values.forest import Forest, Model, require_model
from functree.values.tree import Leaf, Part, Tree, assemble, subtrees

VERSION = 1
MOST_BYTES = 1 << 30

_REMEDY = "save the model again"
# What `json` leaves as it is: more control characters, and surrogates, which have no UTF-8.
_UNSAFE = re.compile(r"[\x7f-\x9f\ud800-\udfff]")


def to_json(model: Model[Hashable]) -> str:
    """A tree or forest as strict JSON, one line per leaf or node. O(nodes)."""
    require_model(model)
    head: Record = {"format": "functree", "version": VERSION}
    head["model"] = "forest" if isinstance(model, Forest) else "tree"
    head["features"] = model.schema.features
    head["labels"] = list(map(encoded, model.schema.labels))
    if isinstance(model, Forest):
        head["oob_score"] = encoded(model.oob_score)
    dump = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode
    fields = "".join(f'"{name}": {dump(value)},\n' for name, value in head.items())
    trees = "\n], [\n".join(
        ",\n".join(map(dump, map(record, subtrees(tree))))
        for tree in (model.trees if isinstance(model, Forest) else (model,))
    )
    text = f'{{\n{fields}"trees": [[\n{trees}\n]]\n}}\n'
    text = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    require_size(len(text.encode()), "the model")
    return text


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
    except FunctreeError:
        raise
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
        document = json.loads(text, parse_constant=_finite, parse_float=_finite)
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


def _finite(text: str) -> float:
    require(math.isfinite(number := float(text)), "a number is not finite")
    return number


def _model(document: Record, enums: Enums) -> Model[Hashable]:
    reader = Reader(document.pop("features", None), document.pop("labels", None), enums)
    kind, trees = document.pop("model", None), document.pop("trees", None)
    score = reader.score(document.pop("oob_score", None)) if kind == "forest" else None
    require_used_up(document)
    match kind, trees:
        case "tree", [list(records)]:
            return _tree(records, reader, "the tree")
        case "forest", [_, *_] as members:
            grown = (_tree(each, reader, f"tree {i}") for i, each in enumerate(members, 1))
            return Forest(tuple(grown), score)
    raise ValueError("it holds neither one tree nor a forest")


def _tree(records: object, reader: Reader, name: str) -> Tree[Hashable]:
    parts: list[Part[Hashable]] = []
    awaited = 1
    for fields in records if isinstance(records, list) else ():
        try:
            require(awaited > 0, "it comes after the last leaf")
            parts.append(part := reader.part(fields))
        except FunctreeError:
            raise
        except ValueError as error:
            raise ValueError(f"in node {len(parts) + 1} of {name}, {error}") from None
        awaited += -1 if isinstance(part, Leaf) else part[1] - 1
    require(awaited == 0, f"{name} ends before its last leaf")
    return assemble(parts)


def _require_labels(model: Model[Hashable], label: type[Hashable], source: str) -> None:
    for found in model.schema.labels or (0.0,):
        if not isinstance(found, label):
            what = f"{found!r:.60}" if model.schema.labels else "numbers"
            raise ModelError(
                f"{source} predicts {what}, not a value of type {label.__name__}; change label="
            )
