"""What a model remembers of its training table's columns, in JSON."""

from collections.abc import Collection, Iterable
from typing import Any, get_args

import attrs

from functree.storage.literals import Enums, decoded, encoded
from functree.values.formats import ColumnFormat, DateOrder, Kind, Mark, Use


def encoded_formats(formats: Iterable[ColumnFormat], used: Collection[str | None]) -> list[object]:
    """Not of the features that go unused, so that a model reveals nothing of them."""
    return [
        {
            name: list(map(encoded, value)) if isinstance(value, tuple) else value
            for name, value in attrs.asdict(column, recurse=False).items()
            if value not in (None, ())
        }
        for column in formats
        if column.name in used or column.use
    ]


def decoded_formats(items: list[Any], enums: Enums) -> tuple[ColumnFormat, ...]:
    """The inverse of `encoded_formats`. Raises ValueError for anything else."""
    if not all(isinstance(item, dict) for item in items):
        raise ValueError("the formats are not a list of objects")
    formats = []
    for item in items:
        missing, categories = item.get("missing", []), item.get("categories", [])
        if not (
            item.keys() <= attrs.fields_dict(ColumnFormat).keys()
            and isinstance(missing, list)
            and isinstance(categories, list)
            and all(
                isinstance(text, str) for text in (item.get("name"), item.get("unit", ""), *missing)
            )
            and item.get("kind") in get_args(Kind)
            and item.get("decimal", ".") in get_args(Mark)
            and item.get("dates", "dmy") in get_args(DateOrder)
            and item.get("use", "counts") in get_args(Use)
        ):
            raise ValueError(f"the format of the column {item.get('name')!r:.40} is not valid")
        known = tuple(decoded(category, enums) for category in categories)
        formats.append(ColumnFormat(**item | {"missing": tuple(missing), "categories": known}))
    return tuple(formats)
