"""A tree as if-then rules, one per leaf."""

from typing import Generic, final

from attrs import frozen

from functree.data.source import Row
from functree.explaining.condition import Condition, condition, narrowed
from functree.explaining.wording import shown, shown_label, shown_share, shown_weight, support
from functree.predicting.row import cell_of, class_shares
from functree.values.summary import L_co
from functree.values.tree import Leaf, Tree, require_tree, subtrees


@final
@frozen(weakref_slot=False)
class Rule(Generic[L_co]):
    """Conditions, at most one per feature, and the leaf that they lead to."""

    conditions: tuple[Condition, ...]
    leaf: Leaf[L_co]

    @property
    def label(self) -> L_co:
        return self.leaf.label

    @property
    def support(self) -> float:
        """The weight of the training rows that the rule covers."""
        return self.leaf.weight

    @property
    def shares(self) -> dict[L_co, float]:
        """Each class present with its share of the support, or a shrunk tree's probabilities."""
        return class_shares(self.leaf.summary) if self.leaf.summary.counts else {}

    def matches(self, row: Row) -> bool:
        # Absent features come last: the row needs them only if all else holds.
        ordered = sorted(self.conditions, key=lambda c: c.feature not in row)
        return all(c.holds(cell_of(row, c.feature)) for c in ordered)

    def __str__(self) -> str:
        conditions = " and ".join(map(str, self.conditions))
        premise = f"if {conditions} then" if conditions else "always"
        largest_first = sorted(self.shares.items(), key=lambda pair: -pair[1])
        # Shrinking gives every class some probability, and the list would have no end.
        present = self.leaf.counts
        notable = [
            (c, p) for c, p in largest_first if c in present or p >= 0.01 or len(self.shares) < 3
        ]
        shares = ", ".join(f"{shown(label)} {shown_share(share)}" for label, share in notable)
        weighted = (summary := self.leaf.summary).rows != summary.weight
        evidence = f"support {support(summary) if weighted else shown_weight(summary.rows)}"
        evidence += f"; {shares}" if shares else ""
        return f"{premise} {shown_label(summary)} ({evidence})"


def rules[L](tree: Tree[L]) -> tuple[Rule[L], ...]:
    """The rules, in the order of `leaves`. O(nodes × features).

    Exactly one matches any row, except one that `J48` spreads over several leaves.
    """
    require_tree(tree, "rules")
    found, schema = [], tree.schema
    pending: list[tuple[Condition, ...]] = [()]
    for top in subtrees(tree):
        above = pending.pop()
        if isinstance(top, Leaf):
            found.append(Rule(above, top))
        else:
            for branch in reversed(range(len(top.children))):
                pending.append(narrowed(above, condition(top.split, branch, schema)))
    return tuple(found)
