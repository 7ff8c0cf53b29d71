"""Saving and loading, typed so that the caller says what comes back."""

import os
from collections.abc import Hashable, Iterable
from enum import Enum
from typing import Literal, overload

from functree.storage.atomic import write_text
from functree.storage.document import MOST_BYTES, parsed, require_size, to_json
from functree.values.errors import ModelError
from functree.values.forest import Forest, Model
from functree.values.tree import Tree

type Path = str | os.PathLike[str]
type Enums = Iterable[type[Enum]]


def save(model: Model[Hashable], path: Path) -> None:
    """Write a tree or forest as JSON. A failure leaves what was at the path."""
    write_text(path, to_json(model))


@overload
def load[T: Hashable = Hashable](
    path: Path, *, label: type[T] = ..., enums: Enums = (), forest: Literal[False]
) -> Tree[T]: ...
@overload
def load[T: Hashable = Hashable](
    path: Path, *, label: type[T] = ..., enums: Enums = (), forest: Literal[True]
) -> Forest[T]: ...
@overload
def load[T: Hashable = Hashable](
    path: Path, *, label: type[T] = ..., enums: Enums = (), forest: bool | None = None
) -> Model[T]: ...
def load(
    path: Path,
    *,
    label: type[Hashable] | None = None,
    enums: Enums = (),
    forest: bool | None = None,
) -> Model[Hashable]:
    """The model in a file, with the options of `from_json`."""
    source = repr(str(path))
    try:
        with open(os.fspath(path), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            content = file.read(size or MOST_BYTES + 1) if size <= MOST_BYTES else b""
    except (OSError, ValueError, TypeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ModelError(f"cannot read {source:.200}: {reason}; check the path") from error
    require_size(size, source)
    return parsed(content, source, label, enums, forest)


@overload
def from_json[T: Hashable = Hashable](
    text: str | bytes, *, label: type[T] = ..., enums: Enums = (), forest: Literal[False]
) -> Tree[T]: ...
@overload
def from_json[T: Hashable = Hashable](
    text: str | bytes, *, label: type[T] = ..., enums: Enums = (), forest: Literal[True]
) -> Forest[T]: ...
@overload
def from_json[T: Hashable = Hashable](
    text: str | bytes, *, label: type[T] = ..., enums: Enums = (), forest: bool | None = None
) -> Model[T]: ...
def from_json(
    text: str | bytes,
    *,
    label: type[Hashable] | None = None,
    enums: Enums = (),
    forest: bool | None = None,
) -> Model[Hashable]:
    """The model that `to_json` wrote. Nothing in the text is ever run or imported.

    `label` checks the type of the labels, and restores them if it is an enum. `enums` restores
    those among the categories. `forest=False` insists on one tree, and `True` on a forest.
    """
    return parsed(text, "the text", label, enums, forest)
