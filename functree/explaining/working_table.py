"""One node's table in a calculation by hand: a line for each branch of each test tried."""

from collections.abc import Hashable, Iterator
from itertools import groupby

from attrs import evolve

from functree.explaining.wording import shown, shown_label, shown_weight
from functree.explaining.working_nodes import WorkedNode
from functree.explaining.working_notation import Notation, branch_text
from functree.growing.candidates import Candidate
from functree.values.algorithm import J48, Algorithm
from functree.values.summary import Summary


def worked_table(node: WorkedNode, algorithm: Algorithm, notation: Notation) -> list[list[str]]:
    """Its header comes first. A test's scores stand on the line of its first branch."""
    labels, missing = [label for label, _ in node.summary.counts], dict(node.missing)
    is_j48 = isinstance(algorithm, J48)
    charged = is_j48 or bool(algorithm.charge)
    size = "rows" if node.summary.rows == node.summary.weight else "weight"
    header = ["", "branch", size, *(map(shown, labels) if labels else [notation.average])]
    header += [notation.name, "after", *["charge"] * charged, "gain"]
    header += ["split", "ratio", ""] if algorithm.by_ratio else [""]

    def figures(summary: Summary[Hashable]) -> list[str]:
        counts = [shown_weight(dict(summary.counts).get(label, 0)) for label in labels]
        impurity = notation.figure(notation.impurity(summary))
        return [shown_weight(summary.weight), *(counts or [shown_label(summary)]), impurity]

    def lines_of(test: Candidate[Hashable]) -> Iterator[list[str]]:
        branches, after = list(test.branches), test.conditional_impurity
        if is_j48:
            lacking, whole = missing.get(test.feature), node.summary.weight
            branches = [_less(b, lacking, b.weight / whole) if lacking else b for b in branches]
            known = sum(branch.weight for branch in branches) or 1
            after = sum(notation.impurity(branch) * branch.weight / known for branch in branches)
        scores = [*map(notation.figure, (after, *[test.charge] * charged, test.gain))]
        if algorithm.by_ratio:
            scores += [notation.figure(test.split_information), f"{test.gain_ratio:.6f}"]
        first, *others = (
            [branch_text(test.split, i, incomplete=test.feature in missing), *figures(branch)]
            for i, branch in enumerate(branches)
        )
        yield [shown(test.feature), *first, *scores, "←" * (test is node.winner)]
        yield from (["", *line] for line in others)

    table = [header]
    for feature, tests in groupby(node.tried, lambda test: test.feature):
        if is_j48 and feature in missing:
            known = _less(node.summary, missing[feature], 1)
            table.append([shown(feature), "known", *figures(known)])
        table += [line for test in tests for line in lines_of(test)]
    return [line + [""] * (len(header) - len(line)) for line in table]


def _less(summary: Summary[Hashable], part: Summary[Hashable], share: float) -> Summary[Hashable]:
    """Without that share of the part's counts."""
    taken = dict(part.counts)
    left = [(label, round(n - share * taken.get(label, 0), 9)) for label, n in summary.counts]
    counts = tuple(pair for pair in left if pair[1] > 0)
    return evolve(summary, weight=sum(n for _, n in counts), counts=counts)
