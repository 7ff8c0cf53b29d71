"""How the columns of a training table were written, so that later tables are read alike."""

from typing import Literal, TypeAlias, final

from attrs import frozen

Kind: TypeAlias = Literal["numbers", "dates", "categories"]


@final
@frozen
class ColumnFormat:
    name: str
    kind: Kind
