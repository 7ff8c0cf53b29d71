"""The target of a later table, as a model that was grown on an earlier one reads it."""

from collections.abc import Hashable

from attrs import evolve

from functree.data import encoding
from functree.data.column import Categorical
from functree.data.dataset import Dataset
from functree.data.task import classes_of
from functree.values.errors import DataError
from functree.values.formats import ColumnFormat
from functree.values.summary import Schema


def require_target(schema: Schema[Hashable], data: Dataset[Hashable]) -> None:
    """A table that lacks the target has had its last column taken for it."""
    wanted, found = schema.target or "target", data.target.name
    if found != wanted and (found in schema.features or wanted in data.features):
        raise DataError(
            f"the model predicts {wanted!r}, but the data's target is {found!r}; "
            "name the column of true outcomes in target="
        )


def outcomes(data: Dataset[Hashable], known: tuple[Hashable, ...]) -> Categorical:
    """Each row's class, spelt as the model spells it if it is one of those `known`."""
    target = classes_of(data)
    written = ColumnFormat(target.name, "categories", categories=known)
    respelt = list(map(written.category, target.categories))
    if set(known).isdisjoint(respelt):
        raise DataError(
            f"the model's classes are {list(known)!r:.80}, but {target.name!r} holds "
            f"{respelt!r:.80}; name the column of true outcomes in target=, or spell them as in "
            "training"
        )
    column = encoding.from_codes(target.name, target.codes, respelt)
    typed = {label: label for label in (*respelt, *known)}  # 1 may be the model's 1.0 or True
    return evolve(column, categories=tuple(typed[label] for label in column.categories))
