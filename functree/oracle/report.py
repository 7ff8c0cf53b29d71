"""What an audit says."""

from collections.abc import Mapping
from decimal import Context
from fractions import Fraction
from typing import Literal, final

from attrs import field, frozen

from functree.explaining.wording import counted

type Kind = Literal[
    "structure", "split", "stop", "limit", "count", "label", "pruning", "prediction", "crash"
]
_MOST_SHOWN = 10


@final
@frozen
class Finding:
    """One fault: the branches that lead to it, what is there, and what should be.

    `margin` is by how much it lost, where that is a quantity. `rule` tells apart the faults of one
    kind, and `row` is the row that a wrong prediction was made for.
    """

    kind: Kind
    path: tuple[str, ...]
    found: str
    allowed: str
    margin: float | None = None
    rule: str = field(default="", kw_only=True, repr=False)
    row: Mapping[str, object] | None = field(default=None, kw_only=True, eq=False, repr=False)

    def __str__(self) -> str:
        lost = "" if self.margin is None else f"\n  off by:  {self.margin:.6g}"
        placed = self.path or self.kind not in ("prediction", "crash")
        head = f"{self.kind} {_where(self.path)}" if placed else self.kind
        return f"{head}\n  found:   {self.found}\n  allowed: {self.allowed}{lost}"


@final
@frozen
class Unverified:
    """Something that the audit could neither confirm nor refute."""

    path: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        return f"unverified {_where(self.path)}: {self.reason}"


type Remark = Finding | Unverified


@final
@frozen
class Report:
    """It counts the `nodes` that were audited, or the `probes` compared. True without a finding."""

    findings: tuple[Finding, ...]
    unverified: tuple[Unverified, ...]
    nodes: int
    probes: int = 0

    @property
    def ok(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        among = counted(self.probes, "probe") if self.probes else counted(self.nodes, "node")
        head = f"{counted(len(self.findings), 'finding')} in {among}"
        lines = [head + (f", {len(self.unverified)} unverified" if self.unverified else "")]
        for remarks in (self.findings, self.unverified):
            lines += map(str, remarks[:_MOST_SHOWN])
            if len(remarks) > _MOST_SHOWN:
                lines.append(f"and {len(remarks) - _MOST_SHOWN} more")
        return "\n".join(lines)


def rounded(value: Fraction | float) -> float:
    """The nearest float, infinite where there is none."""
    return float(Context(prec=40).divide(*value.as_integer_ratio()))


def figure(value: Fraction | float) -> str:
    """To six digits, even beyond the range of a float."""
    short = Context(prec=6).divide(*value.as_integer_ratio())
    return f"{float(short):g}" if abs(short.adjusted()) < 300 else f"{short:g}"


def _where(path: tuple[str, ...]) -> str:
    steps = path if len(path) <= 12 else (*path[:4], f"({len(path) - 10} more)", *path[-6:])
    return f"at {' / '.join(steps)}" if path else "at the root"
