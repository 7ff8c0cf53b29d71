"""How the columns of a training table were written, so that later tables are read alike."""

from collections.abc import Hashable
from functools import cached_property
from typing import Literal, final

from attrs import field, frozen

from functree.values.cell import is_missing
from functree.values.errors import DataError
from functree.values.matching import aliases, as_in_a_column, close_key, loose_key

Kind = Literal["numbers", "dates", "categories"]
Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
Use = Literal["weights", "counts", "groups"]


@final
@frozen
class ColumnFormat:
    """`decimal`, `dates` and `unit` are None where the training table did not show them.

    `unit` is "" for bare numbers. `missing` holds the words that were read as missing, and
    `categories` all the values of a feature that is tested by category. `use` is the option that
    named a column which is no feature.
    """

    name: str
    kind: Kind
    decimal: Mark | None = None
    dates: DateOrder | None = None
    unit: str | None = None
    missing: tuple[str, ...] = ()
    categories: tuple[Hashable, ...] = field(default=(), repr=False)
    use: Use | None = None

    def category(self, cell: object) -> object:
        """The training category that the cell stands for, or else the cell itself.

        >>> answers = ColumnFormat("x", "categories", categories=("no", "yes"))
        >>> answers.category(" Yes"), answers.category(False), answers.category("maybe")
        ('yes', 'no', 'maybe')
        """
        try:
            if cell in self.known or is_missing(cell):
                return cell
        except TypeError:
            raise DataError(f"{self.name!r} is {cell!r}; give one category") from None
        close = self.aliases.get(close_key(cell), cell) if isinstance(cell, str) else cell
        if (held := as_in_a_column(cell)) is not cell:
            close = self.aliases.get(loose_key(held), cell)
        return self.aliases.get(loose_key(cell), close)

    @cached_property
    def aliases(self) -> dict[str, Hashable]:
        """A word for missing gives None, unless it is a number or is spelt like a category."""
        found = aliases(self.categories)
        words = (w for w in self.missing if not (loose_key(w) in found or any(map(str.isdigit, w))))
        return {close_key(word): None for word in words if word not in self.known} | found

    @cached_property
    def known(self) -> frozenset[Hashable]:
        return frozenset(self.categories)
